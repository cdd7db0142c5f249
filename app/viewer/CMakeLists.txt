# The only code that sees SDL.
add_library(lambert_viewer STATIC
  camera.c canvas.c controls.c edits.c gizmos.c keyboard.c mouse.c navigation.c overlay.c saving.c
  selection.c sensor_map.c sliders.c state.c surroundings.c thread.c viewer.c watcher.c window.c
  worker.c year.c year_worker.c)
target_link_libraries(lambert_viewer PUBLIC lambert_console PkgConfig::SDL2 PRIVATE PkgConfig::STB m)
