/* Path guiding with portals: boxes around the places through which bright rays crowd, such as a
 * window, a doorway or a sun patch. Each space has its own, which pilot samples around the
 * viewpoints find. Portals only
 * steer rays, so poor ones cost noise and never bias. */
#ifndef SIM_RECEIVERS_PORTALS_H
#define SIM_RECEIVERS_PORTALS_H

#include "sim/receivers/gather.h"

/* About the relative variance of one ray that portals guide. */
#define GUIDED_VARIANCE 1.5

/* Sets the portals of the world's lights, for the light that `flags` names: GATHER_SKY,
 * GATHER_REFLECTED or both. Reflected light must have been solved for. */
lambert_status portals_find(job *j, const world *w, uint flags);

/* The same for all the light of a solved world, as sensors and pictures will gather it. */
lambert_status portals_find_for_receivers(job *j, const world *w);

#endif
