/* The bounding volume hierarchy that sim/kernels/trace.cl traverses, built by Embree with the
 * surface area heuristic. Node 0 is the root. */
#ifndef SIM_GEOMETRY_BVH_H
#define SIM_GEOMETRY_BVH_H

#include "sim/geometry/mesh.h"

/* The widths of bvh_node and bvh_leaf. */
enum { BVH_BRANCHES = 8, BVH_LEAF_SIZE = 4 };

typedef struct bvh {
    size_t node_count, leaf_count;
    bvh_node *nodes;
    bvh_leaf *leaves;
} bvh;

lambert_status bvh_build(const mesh *m, bvh *tree, arena *memory, lambert_error *error);

#endif
