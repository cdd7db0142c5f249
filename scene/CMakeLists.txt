lambert_layer(lambert_scene
  animation.c arrays.c blinds.c cameras.c changes.c edit.c entities.c load.c preset.c save.c scene.c
  sources.c template.c variants.c
  bare/camera.c bare/lighting.c bare/up.c
  config/config.c config/datetime.c config/ini.c config/keys.c config/settings.c config/tracks.c
  config/values.c
  honeybee/assets.c honeybee/hbjson.c honeybee/modifiers.c
  light/daylight.c light/lights.c light/mounting.c light/sky.c light/sky_image.c light/solar.c
  material/glass.c material/maps.c material/materials.c material/optics.c material/surface.c
  material/transmission.c
  model/builder.c model/external.c model/fbx.c model/import.c model/json.c model/mtl.c model/obj.c
  model/polygon.c model/precount.c model/region.c model/scanner.c model/search.c model/source.c
  model/stl.c
  model/gltf/accessors.c model/gltf/document.c model/gltf/entities.c model/gltf/extensions.c
  model/gltf/materials.c model/gltf/meshes.c model/gltf/meshopt.c model/gltf/nodes.c
  model/gltf/upgrade.c
  model/ply/header.c model/ply/ply.c model/ply/rows.c
  photometry/eulumdat.c photometry/ies.c photometry/luminaire.c photometry/reader.c
  photometry/unfold.c
  radiance/parse.c radiance/primitives.c radiance/rad.c radiance/surfaces.c radiance/xform.c
  sensor/points.c sensor/sensors.c
  shape/geometry.c shape/hierarchy.c shape/hulls.c shape/outline.c shape/shapes.c shape/solids.c
  shape/subject.c shape/triangle_tree.c shape/units.c
  texture/bitmap.c texture/cache.c texture/decode.c texture/jpeg.c texture/png.c texture/webp.c
  view3d/parse.c view3d/surfaces.c view3d/vs3.c
  voxels/chunks.c voxels/heightmap.c voxels/rectangles.c voxels/vox.c
  weather/epw.c weather/perez.c weather/steps.c weather/table.c weather/wea.c weather/weather.c)
target_link_libraries(lambert_scene PRIVATE PkgConfig::CJSON PkgConfig::INIH PkgConfig::JPEG
  PkgConfig::PNG PkgConfig::STB PkgConfig::WEBP PkgConfig::ZLIB meshoptimizer::meshoptimizer)
