# lambert_embed(TARGET NAME FILE...) joins OpenCL files, in order, into `const device_source NAME`.
# A file with kernels is a unit, which a GPU builds by itself together with the files that have none.
# Run as a script, this file writes that C source, and NAME.cl for compilers outside a driver.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(lambert_embed target name)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${ARGN}" -DOUTPUT=${output}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${inputs} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endfunction()
  return()
endif()

# One literal a line keeps each far below what compilers must accept.
set(arrays "")
set(files "")
set(includes "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  string(REGEX MATCHALL "\n__kernel[^(]* void[ \n][a-z_0-9]+" kernels "${text}")
  string(REGEX MATCHALL "\n__kernel" declared "${text}")
  list(LENGTH kernels named_count)
  list(LENGTH declared declared_count)
  if(NOT named_count EQUAL declared_count) # a CPU would run that kernel, and a GPU not find it
    message(FATAL_ERROR "${file}: cannot find the name of every kernel")
  endif()
  list(TRANSFORM kernels REPLACE ".*[ \n]" "")
  list(TRANSFORM kernels REPLACE ".+" "\"\\0\", ")
  string(JOIN "" kernels ${kernels})
  set(text "#line 1 \"${file}\"\n${text}")
  string(REGEX REPLACE "([\\\"?])" "\\\\\\1" text "${text}")
  string(REPLACE "\n" "\\n\",\n\"" text "${text}")
  string(MAKE_C_IDENTIFIER ${file} id)
  string(APPEND arrays "static const char *const ${id}[] = {\n\"${text}\\n\"};\n")
  string(APPEND includes "#include \"${file}\"\n")
  string(APPEND files "{${id}, COUNT_OF(${id}), (const char *const[]){${kernels}NULL}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"sim/device/device.h\"
${arrays}static const device_file files[] = {\n${files}};
const device_source ${NAME} = {\"${NAME}\", files, COUNT_OF(files)};\n")
file(WRITE ${OUTPUT}l "${includes}")
