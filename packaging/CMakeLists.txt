# What is installed besides the targets, and the two packages. The build folder is laid out like an installation.

# ---- The CMake package, for authors of plugins ----

include(CMakePackageConfigHelpers)
string(REGEX MATCH "^[0-9]+" fmt_major "${fmt_VERSION}")
file(REAL_PATH "${re2_LINK_LIBRARIES}" re2_file)
string(REGEX MATCH "libre2\\.so\\.[0-9]+" re2_soname "${re2_file}")
get_target_property(yaml_file yaml-cpp LOCATION)
string(REGEX MATCH "libyaml-cpp\\.so\\.[0-9]+\\.[0-9]+" yaml_soname "${yaml_file}")
set(package "${PROJECT_BINARY_DIR}/lib/cmake/flakecast")
configure_file(flakecastConfig.cmake.in "${package}/flakecastConfig.cmake" @ONLY)
write_basic_package_version_file("${package}/flakecastConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/core/sdk/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
install(DIRECTORY "${package}" DESTINATION lib/cmake)

# ---- Data and manuals ----

set(forms man bash zsh fish)
set(places man/man1/flakecast.1 bash-completion/completions/flakecast zsh/vendor-completions/_flakecast
  fish/vendor_completions.d/flakecast.fish)
foreach(form place IN ZIP_LISTS forms places)
  set(file "${PROJECT_BINARY_DIR}/share/${place}")
  get_filename_component(folder "${file}" DIRECTORY)
  add_custom_command(OUTPUT "${file}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND flakecast manual ${form} > "${file}"
    DEPENDS flakecast)
  list(APPEND manuals "${file}")
endforeach()
add_custom_target(manuals ALL DEPENDS ${manuals})

# The manual links to these folders as they lie in the repository.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/doc/flakecast")
foreach(folder config rules schemas)
  file(CREATE_LINK ../../flakecast/${folder} "${PROJECT_BINARY_DIR}/share/doc/flakecast/${folder}" SYMBOLIC)
endforeach()

install(DIRECTORY "${PROJECT_BINARY_DIR}/share/" DESTINATION share)
install(FILES ../demo/history.jsonl.gz DESTINATION share/flakecast/demo)
install(FILES ../README.md DESTINATION share/doc/flakecast)
install(DIRECTORY ../docs DESTINATION share/doc/flakecast)

# ---- Packages ----

# The .tar.gz brings some libraries along. An RPATH, unlike a RUNPATH, also serves the plugins.
# It is set at the link, since CMake would otherwise reserve room for it with entries that mean the working directory.
set_target_properties(flakecast PROPERTIES
  INSTALL_RPATH "$ORIGIN/../lib/flakecast/runtime" INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(flakecast PRIVATE LINKER:--disable-new-dtags)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "flakecast maintainers")
set(CPACK_PACKAGE_VENDOR "flakecast maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "says why CI jobs are red, and whether a re-run will fix them")
set(CPACK_PACKAGE_DESCRIPTION "flakecast reads CI history, gives each red job a verdict, groups the reds
by cause, and alerts once for each cause. This package also holds the kit
for writing plugins.")
set(CPACK_PACKAGE_FILE_NAME "flakecast-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_SOURCE_DIR}/BundleLibraries.cmake")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, g++, git, libfmt-dev, make")
include(CPack)
