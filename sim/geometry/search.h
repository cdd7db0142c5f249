/* BVH queries on the host, in double precision and relative to the mesh's centre: a ray's nearest
 * hit, the triangles in a convex volume, and the triangles that are coplanar with another. */
#ifndef SIM_GEOMETRY_SEARCH_H
#define SIM_GEOMETRY_SEARCH_H

#include "sim/geometry/bvh.h"

enum { SEARCH_STACK = BVH_BRANCHES * (BVH_DEPTH + 1), MAX_SIDES = 12 };

typedef struct host_bvh {
    const mesh *mesh;
    bvh tree;
} host_bvh;

typedef struct host_hit {
    uint side;     /* 2 * triangle, + 1 on its back; NONE if the ray escaped */
    vec3 normal;   /* of the side */
    vec3 position; /* one ray offset above the surface */
    double distance;
} host_hit;

/* The nearest hit. A front hides a coplanar back, but priorities are ignored. The work is bounded,
 * so among thousands of overlapping triangles the nearest may be missed. */
host_hit search_ray(const host_bvh *host, vec3 origin, vec3 direction);

/* The intersection of some half-spaces, and a box around the part of it that is searched. */
typedef struct volume {
    box3 bounds;
    int side_count;
    half_space sides[MAX_SIDES];
} volume;

typedef struct volume_search {
    const host_bvh *host;
    const volume *space;
    int height, lane;
    uint leaf, stack[SEARCH_STACK];
} volume_search;

void volume_search_begin(volume_search *s, const host_bvh *host, const volume *space);

/* The next triangle that reaches inside all sides of the volume, or NONE. The box only culls the
 * BVH's nodes, so a triangle just outside the box may be returned too. */
uint volume_search_next(volume_search *s);

/* The thin volume in which faces are coplanar with one triangle. */
typedef struct coplanar_slab {
    volume space; /* sides 0 to 2 stand on the triangle's edges */
    half_space plane;
    double ray_offset;
} coplanar_slab;

/* The slab leaves out a rim of the triangle that is `rim` ray offsets wide. */
coplanar_slab slab_around(const convex *triangle, double ray_offset, double rim);

/* Whether a triangle faces the slab's way and overlaps it, not just crossing at a slight angle. */
bool lies_in_slab(const mesh *m, uint triangle, const coplanar_slab *slab);

#endif
