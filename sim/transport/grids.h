/* Adaptive meshing: a k-d tree on each side of every chart, with a uniform grid of cells in each
 * leaf. Cells are fine where importance samples are dense, and coarse elsewhere. */
#ifndef SIM_TRANSPORT_GRIDS_H
#define SIM_TRANSPORT_GRIDS_H

#include "sim/transport/charts.h"
#include "sim/transport/importance.h"

typedef struct grid_set {
    size_t count;
    grid *grids;
    double cell_count;  /* may be far too many, if the scene set the size */
    double cell_size_m; /* the typical size, weighted by importance */
} grid_set;

lambert_status grids_lay(const lambert_scene *scene, const mesh *m, const chart_set *charts,
                         const importance_list *importance, grid_set *laid, arena *memory,
                         lambert_error *error);

#endif
