lambert_layer(lambert_scene
  animation.c arrays.c cameras.c changes.c edit.c fittings.c load.c preset.c save.c scene.c
  template.c
  config/config.c config/ini.c config/keys.c config/moment.c config/settings.c config/tracks.c
  config/values.c config/write.c
  light/almanac.c light/daylight.c light/groups.c light/lights.c light/photometric.c light/sky.c
  material/glass.c material/materials.c material/painting.c material/stock.c material/surface.c
  model/anchor.c model/apart.c model/assimp.c model/census.c model/census_fbx.c model/convert.c
  model/fbx.c model/glb.c model/gltf.c model/gltf_document.c model/gltf_fittings.c
  model/gltf_materials.c model/gltf_meshes.c model/import.c model/materials.c model/mtl.c
  model/mtl_maps.c model/obj.c model/obj_text.c model/paint.c model/ply.c model/polygon.c
  model/scanner.c model/search.c model/source.c model/stl.c
  photometry/eulumdat.c photometry/ies.c photometry/luminaire.c photometry/reader.c
  photometry/unfold.c
  sensor/grids.c sensor/header.c sensor/points.c sensor/sensors.c
  shape/geometry.c shape/hierarchy.c shape/openings.c shape/outline.c shape/shapes.c shape/sources.c
  shape/units.c
  texture/album.c texture/bitmap.c texture/decode.c texture/jpeg.c texture/png.c
  view3d/carving.c view3d/checks.c view3d/records.c view3d/vs3.c view3d/words.c
  voxels/chunks.c voxels/faces.c voxels/fields.c voxels/heightmap.c voxels/nodes.c voxels/palette.c
  voxels/rectangles.c voxels/relief.c voxels/vox.c)
target_link_libraries(lambert_scene PRIVATE PkgConfig::ASSIMP PkgConfig::CJSON PkgConfig::INIH
  PkgConfig::JPEG PkgConfig::PNG PkgConfig::STB PkgConfig::ZLIB)
