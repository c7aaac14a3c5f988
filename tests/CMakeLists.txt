find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Unit and property tests: one program for each folder under tests/core that holds C++ files, linked to that stage.
file(GLOB stages CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/core" core/*)
foreach(stage IN LISTS stages)
  file(GLOB sources CONFIGURE_DEPENDS core/${stage}/*.cpp)
  if(sources)
    add_executable(${stage}_test ${sources})
    target_compile_options(${stage}_test PRIVATE -O0) # they take far longer to compile than to run
    target_include_directories(${stage}_test PRIVATE support)
    target_compile_definitions(${stage}_test PRIVATE FLAKECAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(${stage}_test PRIVATE flakecast_${stage} flakecast_history flakecast_model GTest::gmock_main rapidcheck)
    gtest_discover_tests(${stage}_test TEST_PREFIX "${stage}." PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
endforeach()

flakecast_add_folders(support)
add_subdirectory(bench)
add_subdirectory(fuzz)

# Tests of the whole program with its real plugins: one CTest entry for each Python file.
# The system's Python is the one that sees Debian's packages.
find_program(FLAKECAST_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND "${FLAKECAST_PYTHON}" -m pytest -q tests/${script}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${script} PROPERTIES
    ENVIRONMENT "FLAKECAST_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()

# The dashboard in a real browser.
foreach(name actions dashboard finding_things reading)
  add_test(NAME web/${name}.test.js COMMAND node --test tests/web/${name}.test.js
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(web/${name}.test.js PROPERTIES ENVIRONMENT "FLAKECAST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
