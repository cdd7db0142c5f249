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

/* A ray of the light that leaves a lit point diffusely, on either side if it is translucent. */
ray draw_diffuse_ray(const world *w, surface_point lit, uint64_t *random);

typedef struct edge_list {
    size_t count;
    uint *items; /* 3 * triangle + first corner; in the job's scratch memory */
} edge_list;

/* The edges beside which the sun may pass; none without a sun. */
lambert_status silhouette_edges(job *j, const world *w, edge_list *edges);

/* The sun's photons beside some of those: enough to find a gap, but not to outline it. */
lambert_status photons_of_sun(job *j, const world *w, edge_list edges, photon_hits *hits);

#endif
