/* Fits portals: a few boxes around the places where bright pilot rays are densest. The points are
 * clustered top-down with binned splits, as in a BVH builder. */
#ifndef SIM_RECEIVERS_PORTAL_FITTING_H
#define SIM_RECEIVERS_PORTAL_FITTING_H

#include "base/memory.h"
#include "sim/kernels/host_types.h"

/* `count` is at least 1. Ray density is measured on the scale of the mean free path, and no box is
 * thinner than a fraction of a cell. */
lambert_status portals_fit(const pilot_sample *rays, size_t count, double mean_free_path_m,
                           double cell_size_m, portal_set *portals, arena *scratch,
                           lambert_error *error);

#endif
