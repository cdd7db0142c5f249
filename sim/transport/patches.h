/* Stage 2: divides both sides of every surface into patches, and builds the clusters over them. */
#ifndef SIM_TRANSPORT_PATCHES_H
#define SIM_TRANSPORT_PATCHES_H

#include "sim/transport/grids.h"

/* The part that needs no device: the charts, and the cells over them. */
lambert_status patches_plan(lambert_solution *solution, const visit_list *visits, chart_set *charts,
                            grid_set *grids, arena *memory, lambert_error *error);

lambert_status patches_build(lambert_solution *solution, workspace *scratch, lambert_error *error);

#endif
