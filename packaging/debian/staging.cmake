# CPack runs this on the installed files, before it packs them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(share ${root}/usr/share)

# Where Debian differs from other systems.
file(RENAME ${share}/doc/lambert/LICENSE ${share}/doc/lambert/copyright)
if(EXISTS ${share}/man)
  execute_process(COMMAND gzip -9n ${share}/man/man1/lambert.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()

# CPack's own call of dpkg-shlibdeps would make everyone install MPI, which only mpirun needs.
file(GLOB_RECURSE library ${root}/liblambert.so.${CPACK_PACKAGE_VERSION})
file(GLOB_RECURSE importer ${root}/lambert-import)
file(GLOB_RECURSE module ${root}/lambert-mpi.so)
file(COPY ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} DESTINATION ${root}/DEBIAN)
file(WRITE ${root}/debian/control "") # it expects a source package around it
execute_process(COMMAND dpkg-shlibdeps -O -xlambert --warnings=0
                        ${root}/usr/bin/lambert ${library} ${importer} -dSuggests ${module}
  WORKING_DIRECTORY ${root} OUTPUT_VARIABLE needs COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${root}/DEBIAN ${root}/debian)
if(needs MATCHES "shlibs:Depends=([^\n]+)")
  string(PREPEND CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}, ")
endif()
if(needs MATCHES "shlibs:Suggests=([^\n]+)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS ${CMAKE_MATCH_1})
endif()
