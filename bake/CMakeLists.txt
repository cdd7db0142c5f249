lambert_layer(lambert_bake
  bake.c flat.c owners.c paint.c sheet.c
  atlas/cuts.c atlas/islands.c atlas/kept.c atlas/knife.c atlas/outskirts.c atlas/overlaps.c
  atlas/pack.c atlas/room.c atlas/sides.c atlas/tiles.c
  gltf/glb.c gltf/materials.c gltf/meshes.c gltf/nodes.c gltf/originals.c
  light/blur.c light/light.c light/seal.c light/seams.c light/texels.c)
target_link_libraries(lambert_bake PRIVATE PkgConfig::CJSON)
lambert_embed(lambert_bake bake_kernels ${LAMBERT_KERNEL_LIBRARY}
  render/kernels/types.h render/kernels/camera.cl bake/types.h bake/texels.cl)
