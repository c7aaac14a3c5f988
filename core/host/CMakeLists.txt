flakecast_stage(host flakecast_model PRIVATE Boost::headers spdlog::spdlog ${CMAKE_DL_LIBS})
target_compile_definitions(flakecast_host PRIVATE BOOST_DLL_USE_STD_FS)
