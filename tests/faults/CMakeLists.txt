# The hooks rely on glibc and its loader.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ stdlib.h LAMBERT_HAS_GLIBC)
if(NOT LAMBERT_HAS_GLIBC)
  return()
endif()

# They run before a sanitizer has started, and define what fortified headers would. Frame
# pointers let it see through them that a leak is the driver's.
function(lambert_hooks name kind)
  add_library(${name} ${kind} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
    ${OpenCL_INCLUDE_DIRS})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -fno-sanitize=all -fno-builtin -U_FORTIFY_SOURCE
    -fno-omit-frame-pointer)
  set_target_properties(${name} PROPERTIES C_VISIBILITY_PRESET default)
  target_link_libraries(${name} PUBLIC ${CMAKE_DL_LIBS})
endfunction()

lambert_hooks(fault_hooks OBJECT hooks/disk.c hooks/driver.c hooks/injection.c hooks/memory.c)

set(sweep sweep.c folder.c LINK fault_hooks lambert_internal)
lambert_test(faults_files SOURCES test_files.c ../images.c ../scene/vox_writer.c ${sweep}
  PkgConfig::STB)
lambert_test(faults_light SOURCES test_light.c ${sweep})
lambert_embed(test_faults_light sample_program tests/device/sample.cl)
lambert_test(faults_heat SOURCES test_heat.c ${sweep})

# These run the program itself. A sanitizer would not let anything be loaded before it.
lambert_hooks(fault_preload MODULE hooks/preload.c)
foreach(subject outputs signals)
  lambert_test(faults_${subject} SOURCES test_${subject}.c launch.c folder.c ../app/program.c
    LINK PkgConfig::CJSON m SLOW)
  target_include_directories(test_faults_${subject} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(test_faults_${subject} PRIVATE
    PROGRAM="$<TARGET_FILE:lambert>" PRELOAD="$<TARGET_FILE:fault_preload>")
  add_dependencies(test_faults_${subject} lambert fault_preload)
endforeach()
if(MPI_C_FOUND AND MPI_C_LIBRARY_VERSION_STRING MATCHES "Open MPI") # whose flags the test uses
  target_compile_definitions(test_faults_signals PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()
