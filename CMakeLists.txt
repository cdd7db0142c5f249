cmake_minimum_required(VERSION 3.21)
project(lambert VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Radiosity engine for light and radiant heat")

# Inside another project, lambert builds no more than it must and leaves the settings alone.
option(LAMBERT_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(LAMBERT_VIEWER "Build the viewer, if SDL2 is there" ${PROJECT_IS_TOP_LEVEL})
option(LAMBERT_MPI "Build the module for mpirun, if MPI is there" ${PROJECT_IS_TOP_LEVEL})
option(LAMBERT_WERROR "Treat warnings as errors" OFF)
option(LAMBERT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
  endif()
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17) # for the one file that calls Draco
set(CMAKE_CXX_EXTENSIONS OFF)

# POSIX 2008. Asked for that alone, macOS hides the rest, such as the size of its memory.
add_compile_definitions(_XOPEN_SOURCE=700 $<$<PLATFORM_ID:Darwin>:_DARWIN_C_SOURCE>)

include(cmake/warnings.cmake)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/library.cmake)

add_subdirectory(base)
add_subdirectory(image)
add_subdirectory(scene)
add_subdirectory(importer)
add_subdirectory(sim)
add_subdirectory(render)
add_subdirectory(solution)
add_subdirectory(annual)
add_subdirectory(bake)
add_subdirectory(report)
add_subdirectory(thermal)
add_subdirectory(check)
add_subdirectory(app)
add_subdirectory(packaging)

if(LAMBERT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(assets)
endif()
