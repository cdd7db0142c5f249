/* Lists the triangles that reach into a convex volume. */
#ifndef THERMAL_VIEWFACTORS_SHAPE_VOLUME_H
#define THERMAL_VIEWFACTORS_SHAPE_VOLUME_H

#include "sim/geometry/search.h"
#include "thermal/viewfactors/shape/convex.h"

enum { MOST_SIDES = 12 };

/* What is inside the box and all the sides, counted from the mesh's centre. */
typedef struct volume {
    box3 bounds;
    int side_count;
    half_space sides[MOST_SIDES];
} volume;

typedef struct volume_search {
    const host_bvh *world;
    const volume *space;
    int height, lane;
    uint leaf, stack[(BVH_BRANCHES - 1) * BVH_DEPTH + 1];
} volume_search;

void volume_search_begin(volume_search *s, const host_bvh *world, const volume *space);

/* The mesh's next such triangle, or NONE. */
uint volume_search_next(volume_search *s);

#endif
