/* Pilot photons find where narrow beams and near lamps put their light, which evenly spread points
 * would miss. They carry no flux, and only say where to look. */
#ifndef SIM_RECEIVERS_PILOT_PHOTONS_H
#define SIM_RECEIVERS_PILOT_PHOTONS_H

#include "sim/receivers/gather.h"

typedef struct photon_hit {
    ray_result at;
    double width_m; /* of the photon's beam there */
} photon_hit;

typedef struct photon_hits {
    size_t count;
    photon_hit *items; /* in the job's scratch memory */
} photon_hits;

/* Where the photons end, and each pane that they pass. */
lambert_status photons_of_all_lights(job *j, const world *w, photon_hits *hits);

/* The same for fewer photons from the sun alone: enough to find a gap, but not to outline it. */
lambert_status photons_of_sun(job *j, const world *w, photon_hits *hits);

#endif
