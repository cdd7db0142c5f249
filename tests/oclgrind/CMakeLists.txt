# What scripts/oclgrind runs. CTest leaves it alone: without Oclgrind it would prove little.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_executable(oclgrind_tour tour.c wrappers.c ../images.c ../preview/fixture.c)
  target_link_libraries(oclgrind_tour PRIVATE preview_reader engine_fixture PkgConfig::STB)
  target_link_options(oclgrind_tour PRIVATE
    LINKER:--wrap=preset_for,--wrap=layout_assign_rays,--wrap=device_run)

  add_executable(oclgrind_planted planted.c)
  lambert_embed(oclgrind_planted planted_kernels tests/oclgrind/planted.cl)
  target_include_directories(oclgrind_planted PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(oclgrind_planted PRIVATE lambert_internal OpenCL::OpenCL)
endif()
