/* The mean illuminance of materials, objects and faces. */
#ifndef SIM_RECEIVERS_AVERAGES_H
#define SIM_RECEIVERS_AVERAGES_H

#include "sim/receivers/gather.h"

typedef struct surface_means {
    size_t count;
    lambert_surface *surfaces;
    lambert_surface_detail *details;
} surface_means;

/* The caller frees both lists, also on failure. */
lambert_status surfaces_measure(job *j, const world *w, lambert_grouping by, bool with_backs,
                                surface_means *means);

/* Finds the points on fronts, or on backs, that other faces keep all light from. Point i lies a ray
 * offset above the front of the mesh's triangle `triangles[i]`. */
lambert_status find_covered_points(const job *j, const world *w, const receiver *points,
                                   const uint *triangles, size_t count, bool is_back,
                                   bool *is_covered);

#endif
