lambert_layer(lambert_base
  api.c cache.c child.c convex.c digest.c error.c file.c locale.c memory.c names.c
  npy.c numbers.c output.c paths.c sort.c text.c threads.c)
target_link_libraries(lambert_base PUBLIC m Threads::Threads PRIVATE PkgConfig::XXHASH
  ${CMAKE_DL_LIBS})
set_source_files_properties(api.c child.c PROPERTIES
  COMPILE_DEFINITIONS LAMBERT_VERSION="${PROJECT_VERSION}")

# The program's copy of this layer, which the library does not export. It leaves out the files that
# define functions of lambert.h or need those, and the linker takes only what the program calls.
add_library(lambert_utilities STATIC
  "$<FILTER:$<TARGET_OBJECTS:lambert_base>,EXCLUDE,/(api|cache|npy|output)[.]c[.][a-z]+$>")
set_target_properties(lambert_utilities PROPERTIES LINKER_LANGUAGE C)
target_include_directories(lambert_utilities INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(lambert_utilities INTERFACE m)
add_dependencies(lambert_utilities lambert_base)

include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_DEFAULT_SOURCE)
check_symbol_exists(closefrom unistd.h LAMBERT_HAS_CLOSEFROM)
if(LAMBERT_HAS_CLOSEFROM)
  set_property(SOURCE child.c APPEND PROPERTY COMPILE_DEFINITIONS HAS_CLOSEFROM)
endif()
