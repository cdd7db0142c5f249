# Each target is a libFuzzer program if scripts/fuzz builds it. Otherwise it is a test that replays
# its corpus.
option(LAMBERT_FUZZ "Link the fuzz targets with libFuzzer; see scripts/fuzz" OFF)
mark_as_advanced(LAMBERT_FUZZ)

if(APPLE OR WIN32) # their linkers have no --wrap
  return()
endif()

add_library(fuzz_harness OBJECT harness.c luminaires.c scenes.c wrappers.c)
target_link_libraries(fuzz_harness PUBLIC lambert_scene lambert_image lambert_base)
foreach(function malloc calloc realloc arena_reserve path_resolve)
  target_link_options(fuzz_harness INTERFACE LINKER:--wrap=${function})
endforeach()
if(LAMBERT_SANITIZE)
  target_compile_definitions(fuzz_harness PRIVATE LAMBERT_SANITIZE)
endif()

# Both are always compiled, so that neither goes stale.
foreach(driver mutator replay)
  add_library(fuzz_${driver} OBJECT ${driver}.c)
  target_link_libraries(fuzz_${driver} PRIVATE lambert_base)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_harness lambert_scene lambert_image lambert_base)
  if(LAMBERT_FUZZ)
    target_link_libraries(fuzz_${name} PRIVATE fuzz_mutator -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    file(GLOB corpus CONFIGURE_DEPENDS corpus/${name}/*)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${corpus})
  endif()
endforeach()
target_link_libraries(fuzz_gltf PRIVATE PkgConfig::CJSON)
target_link_libraries(fuzz_fbx_3ds PRIVATE lambert_import_formats)
target_link_options(fuzz_fbx_3ds PRIVATE LINKER:--wrap=posix_spawn,--wrap=send,--wrap=recv)
