lambert_layer(lambert_thermal
  heat/contacts.c heat/elements.c heat/enclosure.c heat/heat.c heat/network.c heat/refine.c heat/surfaces.c
  output/picture.c output/view3d.c output/vtk.c
  viewfactors/closure.c viewfactors/counts.c viewfactors/factors.c viewfactors/faults.c
  viewfactors/integrals.c viewfactors/layout.c viewfactors/masks.c viewfactors/matrix.c
  viewfactors/polygons.c)

# A program of its own, so that neither it nor the lighting waits for the other's kernels.
lambert_embed(lambert_thermal factor_kernels ${LAMBERT_TRACING_LIBRARY} sim/kernels/region.cl
  sim/kernels/surface.cl thermal/viewfactors/types.h thermal/viewfactors/rays.cl)
lambert_embed(lambert_thermal heat_kernels thermal/heat/sweep.cl)
