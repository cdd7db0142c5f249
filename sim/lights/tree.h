/* A light tree (Conty Estevez and Kulla, 2018), built in Morton order: a BVH from which kernels
 * draw a light by its power, distance and direction. */
#ifndef SIM_LIGHTS_TREE_H
#define SIM_LIGHTS_TREE_H

#include "base/memory.h"
#include "sim/kernels/host_types.h"

typedef struct light_bounds {
    box3 box;
    vec3 axis;
    double spread;    /* radians from the axis: of a lamp's beam, or of emitters' normals */
    double intensity; /* cd */

    double axis_spread;           /* radians from the axis to the lamps' own axes */
    float profile[PROFILE_STEPS]; /* as in light_node, but linear fractions */
} light_bounds;

static inline size_t light_tree_size(size_t light_count) {
    return light_count ? 2 * light_count - 1 : 0;
}

/* Allocates light_tree_size(count) nodes. A leaf's `light` is an index into `bounds`. */
lambert_status light_tree_build(const light_bounds *bounds, size_t count, light_node **nodes,
                                arena *memory, lambert_error *error);

#endif
