# The program sees only include/lambert.h and the utilities of base/.
add_library(lambert_console STATIC console.c process.c)
target_link_libraries(lambert_console PUBLIC liblambert lambert_utilities)

add_executable(lambert
  arguments.c bake.c check.c compare.c csv.c devices.c frames.c help.c init.c job.c json.c main.c
  measure.c opener.c outputs.c ranks.c render.c saver.c stats.c suggest.c view.c
  heat.c matrices.c tables.c thermal.c viewfactors.c)
target_link_libraries(lambert PRIVATE lambert_console PkgConfig::CJSON Threads::Threads
  ${CMAKE_DL_LIBS} m)
set_target_properties(lambert PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} BUILD_RPATH $ORIGIN)

# It lies beside the library, so the program's run path leads to it.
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
