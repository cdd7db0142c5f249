add_executable(make-castle castle.c)
set_target_properties(make-castle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The stored castle is the one that its generator makes.
add_test(NAME castle COMMAND sh -c "\"$0\" castle.vox && cmp castle.vox \"$1\""
  $<TARGET_FILE:make-castle> ${CMAKE_CURRENT_SOURCE_DIR}/castle.vox)

add_executable(make-weather weather.c ../scene/light/solar.c)
target_link_libraries(make-weather PRIVATE lambert_base)
set_target_properties(make-weather PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_test(NAME weather COMMAND sh -c "\"$0\" weather.wea && cmp weather.wea \"$1\""
  $<TARGET_FILE:make-weather> ${CMAKE_CURRENT_SOURCE_DIR}/weather.wea)
