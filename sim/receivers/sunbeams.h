/* Sunbeams that are too narrow for the patches. If one slips between the patches' sample points,
 * the solution lacks its light, and walks from the receivers are as unlikely to meet it. Pilot
 * photons do, so they complete the check of verification.h from the side of the light. */
#ifndef SIM_RECEIVERS_SUNBEAMS_H
#define SIM_RECEIVERS_SUNBEAMS_H

#include "sim/receivers/pilot_photons.h"

typedef struct space_sunbeam {
    double mean_lux;       /* of the space's patches */
    double uncertain_lux;  /* what one sample point in the beam adds to that mean; 0 without sun */
    const photon_hit *hit; /* in the beam where that is most */
} space_sunbeam;

/* Gives an entry for each space, in scratch memory. `illuminance` is that of the world's patches.
 */
lambert_status sunbeams_find(job *j, const world *w, const float4 *illuminance,
                             space_sunbeam **by_space);

/* Adds importance samples around a beam, enough for it to get a grid of its own. */
lambert_status sunbeam_add_importance(job *j, const world *w, const space_sunbeam *beam,
                                      importance_list *list);

#endif
