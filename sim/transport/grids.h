/* Lays cells over both sides of every chart: fine where visits are dense, coarse elsewhere. */
#ifndef SIM_TRANSPORT_GRIDS_H
#define SIM_TRANSPORT_GRIDS_H

#include "sim/transport/charts.h"
#include "sim/transport/importance.h"

typedef struct grid_set {
    size_t count;
    grid *grids;
    double cell_count;  /* may be far too many, if the scene set the size */
    double cell_size_m; /* the usual one, where the visits are */
} grid_set;

lambert_status grids_lay(const lambert_scene *scene, const mesh *m, const chart_set *charts,
                         const importance_list *visits, grid_set *laid, arena *memory,
                         lambert_error *error);

#endif
