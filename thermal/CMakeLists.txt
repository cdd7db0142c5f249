lambert_layer(lambert_thermal
  heat/conditions.c heat/contacts.c heat/heat.c heat/joining.c heat/network.c heat/refining.c
  heat/results.c heat/surfaces.c heat/tiles.c
  output/picture.c output/raster.c output/vtk.c
  viewfactors/factors.c viewfactors/masks.c viewfactors/panels.c viewfactors/place.c
  viewfactors/script_f.c viewfactors/surfaces.c viewfactors/view3d.c viewfactors/view_factors.c
  viewfactors/matrix/budget.c viewfactors/matrix/closure.c viewfactors/matrix/counts.c
  viewfactors/matrix/division.c viewfactors/matrix/faults.c viewfactors/matrix/integrals.c
  viewfactors/matrix/layout.c viewfactors/matrix/pairs.c viewfactors/matrix/sobol.c
  viewfactors/shape/contour.c viewfactors/shape/convex.c viewfactors/shape/covers.c
  viewfactors/shape/shaft.c viewfactors/shape/volume.c)

# A program of its own, so that neither it nor the lighting waits for the other's kernels.
set(tracing types.h world.cl maths.cl textures.cl glass.cl trace.cl region.cl surface.cl)
list(TRANSFORM tracing PREPEND sim/kernels/)
lambert_embed(lambert_thermal factor_kernels
  ${tracing} thermal/viewfactors/matrix/types.h thermal/viewfactors/matrix/rays.cl)
lambert_embed(lambert_thermal heat_kernels thermal/heat/sweep.cl)
