/* Light through fine geometry: slats, louvres, leaves and other gaps that are only a few patches
 * wide. The part of such a fine patch that a room sees can be far darker than the patch's mean, so
 * reading the patch would move light through the gap. Where that matters, gather rays scatter off
 * fine patches as a path tracer's do, and end on the first coarse one.
 *
 * The light on the patches is then the Neumann series S E + S W S E + S W S W S E + ..., where W is
 * a gather of those paths, and S is a run of the solver in which fine patches are black. Little
 * light returns to a gap, so a few terms suffice. */
#ifndef SIM_RECEIVERS_FINE_GEOMETRY_H
#define SIM_RECEIVERS_FINE_GEOMETRY_H

#include "sim/receivers/gather.h"

/* For a solved world: whether reading its fine patches biases the light around the viewpoints by
 * more than the quality allows. Pilot rays read them, and the same rays scatter off them. */
lambert_status fine_geometry_matters(job *j, const world *w, bool *matters);

/* Solves the world again, by the series. It must have its sample points. Runs its own stages. */
lambert_status solve_through_fine_geometry(job *j, const world *w);

#endif
