/* The host's estimate of the patches in a cell. */
#ifndef CHECK_CELLS_H
#define CHECK_CELLS_H

#include "sim/geometry/search.h"
#include "sim/transport/charts.h"

/* `index` counts the grid's own cells. */
int cell_patch_count(const host_bvh *world, const chart_set *charts, const grid *g, uint index,
                     uint64_t *random);

#endif
