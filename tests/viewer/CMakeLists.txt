# These drive the viewer's own loop with made-up events, under SDL's dummy driver.
add_library(viewer_fixture STATIC fixture.c ../app/program.c)
target_link_libraries(viewer_fixture PUBLIC lambert_viewer PkgConfig::CJSON PkgConfig::CMOCKA m)
foreach(subject moving editing lighting views files year)
  lambert_test(viewer_${subject} SOURCES test_${subject}.c LINK viewer_fixture)
endforeach()

# This runs the program in a real window. It is slow because a display's drivers leak.
lambert_test(viewer_window SOURCES test_window.c LINK viewer_fixture SLOW)
target_compile_definitions(test_viewer_window PRIVATE PROGRAM="$<TARGET_FILE:lambert>")
add_dependencies(test_viewer_window lambert)
