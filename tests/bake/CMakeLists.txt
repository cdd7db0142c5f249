# These read the written files back, as an engine or a viewer would.
set(libraries engine_fixture PkgConfig::CJSON PkgConfig::STB)
lambert_test(bake_files SOURCES test_files.c reader.c LINK ${libraries})
lambert_test(bake_light SOURCES test_light.c reader.c LINK ${libraries} SLOW)
lambert_test(bake_sides SOURCES test_sides.c reader.c LINK ${libraries} SLOW)
lambert_test(bake_overlaps SOURCES test_overlaps.c LINK engine_fixture)
