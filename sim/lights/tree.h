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

    uint space;
    bool is_enumerated;
} light_bounds;

static inline size_t light_tree_size(size_t light_count) {
    return light_count ? 2 * light_count - 1 : 0;
}

typedef struct light_tree {
    light_node *nodes; /* light_tree_size of them; a leaf's `light` is an index into the bounds */
    uint sampled_node; /* has all lights that are not enumerated */
    uint *own_nodes;   /* by space: the node that has its lights, or 0 */
} light_tree;

/* Sets each light's space: the one at which its axis points. */
lambert_status find_light_spaces(job *j, const geometry *g, const transport *t,
                                 light_bounds *bounds, size_t count);

/* Marks at most ENUMERATED_LAMPS of the lamps, which have their spaces; see enumeration.c. */
lambert_status choose_enumerated_lamps(job *j, const geometry *g, const transport *t,
                                       light_bounds *lamps, size_t count);

/* The tree lies in scratch memory. */
lambert_status light_tree_build(job *j, const transport *t, const light_bounds *bounds,
                                size_t count, light_tree *tree);

#endif
