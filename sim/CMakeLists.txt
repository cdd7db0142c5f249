add_subdirectory(device)

lambert_layer(lambert_sim
  solve.c
  columns/blocks.c columns/columns.c columns/joint.c columns/rows.c
  columns/sky_patches.c columns/unreflected.c
  geometry/bvh.c geometry/faces.c geometry/findings.c geometry/geometry.c geometry/groups.c
  geometry/materials.c geometry/mesh.c geometry/mirrors.c geometry/placement.c geometry/search.c
  geometry/surroundings.c
  lights/emitters.c lights/enumeration.c lights/lights.c lights/tree.c
  radiosity/radiosity.c
  receivers/averages.c receivers/buried.c receivers/caustic_discs.c receivers/caustic_images.c
  receivers/caustics.c receivers/covered.c receivers/dropped_photons.c receivers/gather.c
  receivers/hot_spots.c receivers/patch_light.c receivers/pilot_photons.c receivers/portals.c
  receivers/residuals.c receivers/sensors.c receivers/sunbeams.c receivers/verification.c
  relight/animation.c relight/basis.c relight/lightings.c relight/progressive.c relight/shares.c
  transport/charts.c transport/clusters.c transport/grids.c transport/importance.c transport/links.c
  transport/patches.c transport/spaces.c transport/transport.c)
target_link_libraries(lambert_sim PRIVATE lambert_embree)

# The files without kernels, which any program that casts rays starts with.
set(tracing types.h bits.h coplanar.h world.cl maths.cl textures.cl bsdf.cl glass.cl trace.cl)
set(shared ${tracing} packet_trace.cl region.cl surface.cl packet.cl luminaires.cl light_tree.cl
  sky.cl lights.cl lobes.cl portals.cl receivers.cl)
set(stages geometry.cl patches.cl links.cl photons.cl caustics.cl images.cl direct.cl gather.cl
  radiosity.cl many_lamps.cl queries.cl spaces.cl)
list(TRANSFORM tracing PREPEND sim/kernels/)
list(TRANSFORM shared PREPEND sim/kernels/)
list(TRANSFORM stages PREPEND sim/kernels/)
set(LAMBERT_KERNEL_LIBRARY ${shared} PARENT_SCOPE)
set(LAMBERT_TRACING_LIBRARY ${tracing} PARENT_SCOPE)
lambert_embed(lambert_sim sim_kernels ${shared} sim/kernels/paths.cl ${stages})
lambert_embed(lambert_sim column_kernels ${shared} sim/kernels/paths.cl sim/columns/types.h
  sim/columns/sky_bins.cl sim/columns/rows.cl sim/columns/sweeps.cl sim/columns/unreflected.cl)
