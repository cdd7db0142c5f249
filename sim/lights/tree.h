/* A binary tree over lights, from which kernels draw one by its power, distance and direction. */
#ifndef SIM_LIGHTS_TREE_H
#define SIM_LIGHTS_TREE_H

#include "base/memory.h"
#include "sim/kernels/records.h"

typedef struct light_bounds {
    box3 box;
    vec3 axis;
    double spread;    /* radians from the axis: of a lamp's beam, or of emitters' normals */
    double intensity; /* cd */

    double scatter;               /* of lamps: radians from the axis to their own */
    float profile[PROFILE_STEPS]; /* as in light_node, but plain shares */
} light_bounds;

static inline size_t light_tree_size(size_t bounds) {
    return bounds ? 2 * bounds - 1 : 0;
}

/* Allocates light_tree_size(count) nodes. A leaf's `light` is an index into `bounds`. */
lambert_status light_tree_build(const light_bounds *bounds, size_t count, light_node **nodes,
                                arena *memory, lambert_error *error);

#endif
