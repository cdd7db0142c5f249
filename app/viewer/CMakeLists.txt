# The only code that sees SDL.
add_library(lambert_viewer STATIC
  state.c viewer.c window.c
  drawing/canvas.c drawing/controls.c drawing/dome.c drawing/handles.c drawing/legend.c
  drawing/markers.c drawing/overlay.c drawing/status.c drawing/table.c drawing/text.c drawing/tiles.c
  editing/aiming.c editing/clock.c editing/dials.c editing/edits.c editing/history.c
  editing/saving.c editing/selection.c editing/tints.c
  input/keys.c input/mouse.c
  moving/navigation.c moving/pace.c moving/picture.c
  moving/survey.c moving/tour.c moving/viewpoint.c
  threads/thread.c threads/watcher.c threads/worker.c)
target_link_libraries(lambert_viewer PUBLIC lambert_console PkgConfig::SDL2 PRIVATE PkgConfig::STB m)
