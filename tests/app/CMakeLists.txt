# These run the program itself. All but `usage`, `check` and `compare` need an OpenCL device.
set(subjects usage check compare solving tables cache frames report viewfactors heat warnings
  annual)
if(MPI_C_FOUND AND MPI_C_LIBRARY_VERSION_STRING MATCHES "Open MPI") # whose flags the test uses
  list(APPEND subjects ranks)
endif()
foreach(subject IN LISTS subjects)
  set(label)
  if(subject MATCHES "tables|cache|frames|report|ranks|annual")
    set(label SLOW)
  endif()
  lambert_test(app_${subject} SOURCES test_${subject}.c program.c LINK PkgConfig::CJSON m ${label})
  target_include_directories(test_app_${subject} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(test_app_${subject} PRIVATE
    PROGRAM="$<TARGET_FILE:lambert>" VERSION="${PROJECT_VERSION}" MPIEXEC="${MPIEXEC_EXECUTABLE}")
  add_dependencies(test_app_${subject} lambert)
endforeach()
target_link_libraries(test_app_annual PRIVATE PkgConfig::PNG)
