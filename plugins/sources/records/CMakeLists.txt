# The readers are a library of their own, since the exec source reads records from a program.
file(GLOB formats CONFIGURE_DEPENDS formats/*.cpp)
add_library(record_formats STATIC ${formats})
target_include_directories(record_formats PUBLIC .)
target_link_libraries(record_formats PUBLIC flakecast::sdk PRIVATE simdjson::simdjson Threads::Threads)

flakecast_plugin(records record_formats)
