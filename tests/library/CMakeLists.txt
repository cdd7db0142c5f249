# The library as other programs use it.
foreach(subject arrays options relight)
  lambert_test(library_${subject} SOURCES test_${subject}.c LINK engine_fixture)
endforeach()

lambert_test(library_shares SOURCES test_shares.c LINK engine_fixture SLOW)
lambert_test(library_threads SOURCES test_threads.c LINK liblambert Threads::Threads)

# Turkish has a decimal comma, and its capital I is not that of i.
set(locales ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME library_locale_made COMMAND localedef -i tr_TR -f ISO-8859-9 ${locales}/with-comma)
lambert_test(library_locale SOURCES test_locale.c LINK liblambert SLOW)
set_tests_properties(library_locale_made PROPERTIES FIXTURES_SETUP with-comma)
set_tests_properties(library_locale PROPERTIES
  FIXTURES_REQUIRED with-comma ENVIRONMENT LOCPATH=${locales})

lambert_test(library_cxx SOURCES test_cxx.cpp LINK liblambert)
set_target_properties(test_library_cxx PROPERTIES CXX_STANDARD 11)

add_executable(example_relight ${PROJECT_SOURCE_DIR}/examples/relight.c)
target_link_libraries(example_relight PRIVATE lambert::lambert)
lambert_test(library_example SOURCES test_example.c LINK liblambert SLOW)
target_compile_definitions(test_library_example PRIVATE EXAMPLE="$<TARGET_FILE:example_relight>")
add_dependencies(test_library_example example_relight)
