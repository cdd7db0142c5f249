lambert_layer(lambert_base
  child.c deduplicate.c digest.c error.c file.c locale.c memory.c morton.c names.c numbers.c
  options.c output.c paths.c sort.c text.c threads.c version.c)
target_link_libraries(lambert_base PUBLIC m Threads::Threads PRIVATE PkgConfig::XXHASH)
set_source_files_properties(version.c PROPERTIES
  COMPILE_DEFINITIONS LAMBERT_VERSION="${PROJECT_VERSION}")

include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_DEFAULT_SOURCE)
check_symbol_exists(closefrom unistd.h LAMBERT_HAS_CLOSEFROM)
if(LAMBERT_HAS_CLOSEFROM)
  set_source_files_properties(child.c PROPERTIES COMPILE_DEFINITIONS HAS_CLOSEFROM)
endif()
