/* A BVH query on the host for the triangles that intersect a convex volume. */
#ifndef THERMAL_VIEWFACTORS_VOLUME_H
#define THERMAL_VIEWFACTORS_VOLUME_H

#include "sim/geometry/search.h"
#include "thermal/viewfactors/convex.h"

enum { MAX_SIDES = 12 };

/* The intersection of a box and some half-spaces, relative to the mesh's centre. */
typedef struct volume {
    box3 bounds;
    int side_count;
    half_space sides[MAX_SIDES];
} volume;

typedef struct volume_search {
    const host_bvh *world;
    const volume *space;
    int height, lane;
    uint leaf, stack[(BVH_BRANCHES - 1) * BVH_DEPTH + 1];
} volume_search;

void volume_search_begin(volume_search *s, const host_bvh *world, const volume *space);

/* The next mesh triangle that intersects the volume, or NONE. */
uint volume_search_next(volume_search *s);

#endif
