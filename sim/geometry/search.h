/* Rays and boxes against the BVH on the host, for the little that is done without a device. */
#ifndef SIM_GEOMETRY_SEARCH_H
#define SIM_GEOMETRY_SEARCH_H

#include "sim/geometry/bvh.h"

typedef struct host_bvh {
    const mesh *mesh;
    bvh tree;
} host_bvh;

typedef struct host_hit {
    uint side;     /* 2 * triangle, + 1 on its back; NONE if the ray escaped */
    vec3 normal;   /* of that side */
    vec3 position; /* lifted */
    double distance;
} host_hit;

/* Where a front and a back coincide, it hits the front. The work is bounded, so in a heap of
 * thousands of triangles it may miss the nearest. */
host_hit search_ray(const host_bvh *world, vec3 origin, vec3 direction);

/* Lists triangles near a box, and gives their number. The work is bounded by `capacity`. */
size_t search_box(const host_bvh *world, box3 box, uint *triangles, size_t capacity);

#endif
