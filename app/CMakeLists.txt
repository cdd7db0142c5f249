# The program sees only include/lambert.h and the utilities of base/.
add_library(lambert_console STATIC console.c)
target_link_libraries(lambert_console PUBLIC liblambert lambert_utilities)

add_executable(lambert
  annual.c bake.c check.c command.c compare.c devices.c frames.c heat.c init.c json.c main.c
  measure.c output_checks.c ranks.c render.c saver.c tables.c task.c view.c viewfactors.c)
target_link_libraries(lambert PRIVATE lambert_console PkgConfig::CJSON Threads::Threads
  ${CMAKE_DL_LIBS} m)
set_target_properties(lambert PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH $ORIGIN)

# The MPI module lies beside the library, where the program's run path finds it.
if(LAMBERT_MPI AND MPI_C_FOUND)
  add_library(lambert-mpi MODULE mpi.c)
  target_include_directories(lambert-mpi PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(lambert-mpi PRIVATE MPI::MPI_C)
  set_target_properties(lambert-mpi PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(lambert lambert-mpi)
endif()

if(LAMBERT_VIEWER AND SDL2_FOUND)
  add_subdirectory(viewer)
  target_link_libraries(lambert PRIVATE lambert_viewer)
  target_compile_definitions(lambert PRIVATE HAS_VIEWER)
endif()
