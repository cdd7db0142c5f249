/* A light tree (Conty Estevez and Kulla, 2018), built by space and then in Morton order: a BVH from
 * which kernels draw a light by its power, distance and direction. */
#ifndef SIM_LIGHTS_TREE_H
#define SIM_LIGHTS_TREE_H

#include "sim/transport/transport.h"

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

typedef struct light_tree {
    light_node *nodes; /* light_tree_size of them; a leaf's `light` is an index into the bounds */
    uint *own_nodes;   /* by space: the node that has its lights, or 0 */
} light_tree;

/* A light is in the space at which its axis points. The tree lies in scratch memory. */
lambert_status light_tree_build(job *j, const geometry *g, const transport *t,
                                const light_bounds *bounds, size_t count, light_tree *tree);

#endif
