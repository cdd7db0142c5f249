lambert_layer(lambert_bake
  bake.c baked_texture.c face_map.c junctions.c lightmap_file.c lightmap_mesh.c
  raster.c visibility.c
  atlas/culling.c atlas/existing_uvs.c atlas/islands.c atlas/orientation.c atlas/overlaps.c
  atlas/pack.c atlas/sides.c atlas/split.c
  gltf/copied_materials.c gltf/glb.c gltf/materials.c gltf/meshes.c
  light/filter.c light/light.c light/texels.c
  probes/caustics.c probes/fit.c probes/incident.c probes/probes.c)
target_link_libraries(lambert_bake PRIVATE PkgConfig::CJSON)
lambert_embed(lambert_bake bake_kernels ${LAMBERT_KERNEL_LIBRARY}
  render/kernels/types.h render/kernels/camera.cl render/kernels/shaft.cl
  render/kernels/shadows.cl bake/types.h
  bake/texels.cl)
lambert_embed(lambert_bake probe_kernels ${LAMBERT_KERNEL_LIBRARY}
  bake/probes/types.h bake/probes/samples.cl)
