set(scene_layers lambert_scene lambert_image lambert_base)
foreach(subject accessors animation cameras config daylight edit entities formats geometry glass
    grids hbjson lights luminaires materials obj openings polygon radiance region save sensors
    sky_image template text_variants vs3 weather)
  lambert_test(scene_${subject} SOURCES ${subject}.c fixture.c LINK ${scene_layers})
endforeach()
lambert_test(scene_bare SOURCES bare.c fixture.c LINK ${scene_layers})
target_link_libraries(test_scene_edit PRIVATE Threads::Threads)

lambert_test(scene_vox SOURCES vox.c vox_writer.c fixture.c LINK ${scene_layers})
lambert_test(scene_heightmap SOURCES heightmap.c fixture.c
  LINK ${scene_layers} PkgConfig::PNG)

foreach(subject images textures)
  lambert_test(scene_${subject} SOURCES ${subject}.c fixture.c ../images.c
    LINK ${scene_layers} PkgConfig::STB)
endforeach()

lambert_test(scene_lobes SOURCES lobes.c fixture.c ../images.c ../material_model.c
  LINK lambert_scene lambert_image lambert_base PkgConfig::STB)
lambert_test(scene_gltf SOURCES gltf.c fixture.c ../images.c
  LINK ${scene_layers} PkgConfig::STB meshoptimizer::meshoptimizer)
foreach(subject mtl ply stl)
  lambert_test(scene_${subject} SOURCES ${subject}.c fixture.c ../images.c
    LINK ${scene_layers} PkgConfig::STB)
endforeach()

lambert_test(scene_child SOURCES child.c LINK lambert_base)
set_target_properties(test_scene_child PROPERTIES RUNTIME_OUTPUT_DIRECTORY child)
add_custom_command(TARGET test_scene_child POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink test_scene_child child/lambert-import)

foreach(subject collada fbx 3ds)
  lambert_test(scene_${subject} SOURCES ${subject}.c fixture.c ../images.c
    LINK ${scene_layers} PkgConfig::STB PkgConfig::ZLIB)
endforeach()
