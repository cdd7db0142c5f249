# lambert as its users get it. Each test is a script, and all but the first three need a device.
function(package_test name)
  add_test(NAME package_${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh
    ${PROJECT_BINARY_DIR} ${PROJECT_VERSION})
  set(environment CMAKE=${CMAKE_COMMAND} CPACK=${CMAKE_CPACK_COMMAND} CC=${CMAKE_C_COMPILER}
    LIBRARY=$<TARGET_FILE:liblambert> LIBDIR=${CMAKE_INSTALL_LIBDIR})
  if(TARGET lambert-mpi AND MPI_C_LIBRARY_VERSION_STRING MATCHES "Open MPI")
    list(APPEND environment MPIEXEC=${MPIEXEC_EXECUTABLE})
  endif()
  set_tests_properties(package_${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 ${ARGN})
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
package_test(exports)

# A plain program cannot load a library that has sanitizers. Installing writes to the build folder.
if(NOT LAMBERT_SANITIZE)
  package_test(importer)
  package_test(manual RESOURCE_LOCK installing)
  package_test(install LABELS slow RESOURCE_LOCK installing)
  package_test(deb LABELS slow RESOURCE_LOCK installing)
  package_test(fetch LABELS slow)
endif()

# For the warnings and the linter.
add_library(package_consumer OBJECT consumer/main.c)
target_link_libraries(package_consumer PRIVATE lambert::lambert)
