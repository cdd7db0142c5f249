/* The pyramid over the patches. Level by level, nodes in one voxel that face the same way and see
 * each other become a cluster. So clusters span charts, but never a wall. */
#ifndef SIM_TRANSPORT_CLUSTERS_H
#define SIM_TRANSPORT_CLUSTERS_H

#include "sim/solution.h"

/* Builds the solution's clusters over its patch_count `patches`, which are pyramid_nodes. Gives
 * each patch's row: the order of a depth-first walk, which keeps neighbours together. */
lambert_status clusters_build(lambert_solution *solution, const device_buffer *patches,
                              device_buffer **rows, workspace *scratch, lambert_error *error);

/* Queues a kernel that sums clusters, level after level. */
lambert_status clusters_run(const lambert_solution *solution, const char *kernel,
                            const device_buffer *pyramid, lambert_error *error);

/* Queues the work that sets every cluster in a pyramid of float4 to the mean of its patches. */
static inline lambert_status clusters_sum(const lambert_solution *solution,
                                          const device_buffer *pyramid, lambert_error *error) {
    return clusters_run(solution, "sum_clusters", pyramid, error);
}

#endif
