/* The cluster hierarchy over the patches. Level by level, nodes in one voxel that face the same way
 * and see each other become a cluster. So clusters span charts, but never a wall. */
#ifndef SIM_TRANSPORT_CLUSTERS_H
#define SIM_TRANSPORT_CLUSTERS_H

#include "sim/transport/transport.h"

/* Builds the transport's clusters from a hierarchy_node for each patch. `rows` is scratch memory
 * with each patch's row: the order of a depth-first walk, which keeps neighbours together. */
lambert_status clusters_build(job *j, const geometry *g, const device_buffer *patches,
                              device_buffer **rows, transport *t);

/* Queues a kernel that sums clusters, level after level, in a buffer with a value for each node. */
lambert_status clusters_run(const job *j, const transport *t, const char *kernel,
                            const device_buffer *values);

/* Queues the work that sets every cluster's float4 to the mean of its patches': the "pull" of
 * hierarchical radiosity. */
static inline lambert_status clusters_sum(const job *j, const transport *t,
                                          const device_buffer *values) {
    return clusters_run(j, t, "sum_clusters", values);
}

#endif
