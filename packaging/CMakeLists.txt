# What is installed. Each file finds the others by a relative path, so the whole can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# path_between(VARIABLE FROM TO), for two folders of the installation.
function(path_between variable from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

# The library. It is shared, so its users need not find what it links.
install(TARGETS liblambert EXPORT lambert INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS lambert-import DESTINATION ${CMAKE_INSTALL_LIBDIR}/lambert)
install(FILES ../include/lambert.h TYPE INCLUDE)

set(cmake_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lambert)
write_basic_package_version_file(lambertConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT lambert NAMESPACE lambert:: FILE lambertTargets.cmake DESTINATION ${cmake_dir})
install(FILES lambertConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/lambertConfigVersion.cmake
  DESTINATION ${cmake_dir})

set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
path_between(pkgconfig_to_include ${pkgconfig_dir} ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(lambert.pc.in lambert.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lambert.pc DESTINATION ${pkgconfig_dir})

# A project that holds lambert needs no more than that to run.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The program, whose run path leads to the library and to the module for MPI.
path_between(bin_to_lib ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
if(APPLE)
  set(run_path @loader_path/${bin_to_lib})
else()
  set(run_path $ORIGIN/${bin_to_lib})
endif()
install(TARGETS lambert)
set_property(TARGET lambert APPEND PROPERTY INSTALL_RPATH ${run_path})
if(TARGET lambert-mpi)
  install(TARGETS lambert-mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/lambert)
  set_property(TARGET lambert APPEND PROPERTY INSTALL_RPATH ${run_path}/lambert)
endif()

# Examples and docs. The patterns leave out what trying them in the checkout has written.
set(examples_dir ${CMAKE_INSTALL_DATADIR}/lambert/examples)
install(DIRECTORY ../configs ../assets DESTINATION ${examples_dir}
  FILES_MATCHING REGEX "\\.(ini|pts|obj|mtl|vox|ies|ldt|wea)$")
install(DIRECTORY ../examples/ DESTINATION ${examples_dir} FILES_MATCHING PATTERN *.c)
install(DIRECTORY ../docs TYPE DOC)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)

if(UNIX AND NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(manual)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  include(debian/package.cmake)
endif()
