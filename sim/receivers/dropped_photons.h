/* Caustic photons that end where a cell's sample points found no surface, as at the foot of a light
 * pipe, have no patch to take their flux. And a patch that shares its cell with others counts its
 * area in those points, so rays find more or less flux there than the photons brought. Walks from
 * the receivers can see neither error. So both are followed to the spaces that their light reaches,
 * which completes the check of verification.h. */
#ifndef SIM_RECEIVERS_DROPPED_PHOTONS_H
#define SIM_RECEIVERS_DROPPED_PHOTONS_H

#include "sim/receivers/gather.h"

/* One step of a walk from a dropped photon or a patch. */
typedef struct dropped_step {
    surface_point start; /* of the walk */
    uint source;         /* twice the patch there, if any, plus 1 in every other walk */
    uint space;          /* in which the step ends */
    double flux_lm;
} dropped_step;

/* The lists lie in scratch memory. */
typedef struct dropped_light {
    double *flux_lm; /* by space: what its patches lack, plus the standard error from the areas */
    double *bounced_lm; /* by space: the indirect light that they have */
    size_t step_count;
    dropped_step *steps;
} dropped_light;

/* `illuminance` is that of the world's patches. */
lambert_status dropped_light_find(job *j, const world *w, const float4 *illuminance,
                                  dropped_light *found);

/* Adds importance samples where a space's light was dropped, enough for a grid of their own. */
lambert_status dropped_light_add_importance(job *j, const world *w, const dropped_light *found,
                                            uint space, importance_list *list);

#endif
