/* Caustic photons that end where a cell's sample points found no surface, as at the foot of a light
 * pipe, have no patch to take their flux. Walks from the receivers cannot see that light either. So
 * it is counted, and followed to the spaces that it would have lit, which completes the check of
 * verification.h. */
#ifndef SIM_RECEIVERS_DROPPED_PHOTONS_H
#define SIM_RECEIVERS_DROPPED_PHOTONS_H

#include "sim/receivers/gather.h"

/* One step of a walk from a dropped photon. */
typedef struct dropped_step {
    surface_point start; /* of the walk */
    uint space;          /* in which the step ends */
    float flux_lm;
} dropped_step;

/* The lists lie in scratch memory. */
typedef struct dropped_light {
    double *flux_lm; /* by space: what its patches lack */
    size_t step_count;
    dropped_step *steps;
} dropped_light;

lambert_status dropped_light_find(job *j, const world *w, dropped_light *found);

/* Adds importance samples where a space's light was dropped, enough for a grid of their own. */
lambert_status dropped_light_add_importance(job *j, const world *w, const dropped_light *found,
                                            uint space, importance_list *list);

#endif
