# The engine as a client of lambert.h sees it. LAMBERT_TEST_DEVICE chooses the device.
add_library(engine_fixture STATIC fixture.c rooms.c)
target_link_libraries(engine_fixture PUBLIC reference_tracer case_list lambert_internal PkgConfig::CMOCKA m)

foreach(subject bounces sources surfaces mounting extremes repeats)
  lambert_test(engine_${subject} SOURCES test_${subject}.c LINK engine_fixture)
endforeach()
foreach(subject animation cases diffusers fisheye gaps lobes means noise plans promise properties
  sky_image year)
  lambert_test(engine_${subject} SOURCES test_${subject}.c LINK engine_fixture SLOW)
endforeach()
lambert_test(engine_textures SOURCES test_textures.c ../images.c
  LINK engine_fixture PkgConfig::STB SLOW)
lambert_test(engine_shadows SOURCES test_shadows.c ../images.c
  LINK engine_fixture PkgConfig::STB SLOW)
lambert_test(engine_cie_daylight SOURCES test_cie_daylight.c LINK engine_fixture SLOW)
lambert_test(engine_luminaires SOURCES test_luminaires.c LINK engine_fixture SLOW)
lambert_test(engine_glass SOURCES test_glass.c LINK engine_fixture SLOW)
lambert_test(engine_reflections SOURCES test_reflections.c ../images.c ../material_model.c
  LINK engine_fixture PkgConfig::STB SLOW)
lambert_test(engine_solids SOURCES test_solids.c ../images.c
  LINK engine_fixture PkgConfig::STB SLOW)
lambert_test(engine_sheets SOURCES test_sheets.c ../images.c ../material_model.c
  LINK engine_fixture PkgConfig::STB SLOW)
lambert_test(engine_files SOURCES test_files.c LINK engine_fixture SLOW)
lambert_test(engine_gltf_materials SOURCES test_gltf_materials.c ../images.c
  LINK engine_fixture PkgConfig::STB SLOW)
