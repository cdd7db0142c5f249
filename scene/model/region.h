/* A flat region that rings of corners bound: a polygon with holes, less the shapes that are cut out
 * of it. Rings may run either way, and may touch or cross, as a door does the foot of its wall. */
#ifndef SCENE_MODEL_REGION_H
#define SCENE_MODEL_REGION_H

#include "scene/model/builder.h"

/* Working memory, kept from one region to the next. Start with all but `builder` zero. */
typedef struct region {
    model_builder *builder;
    struct region_corner *corners;
    size_t corner_count, ring_start;
    size_t cutout_count;

    /* For the sweep. */
    struct region_corner **by_y;
    struct region_edge *edges; /* those that the current strip meets */
    size_t edge_count;
    bool *is_within;  /* the polygon, then each cutout */
    double tolerance; /* points that are closer count as one */
} region;

/* Adds a corner to the open ring, which region_end_ring closes. */
lambert_status region_add_corner(region *r, vec3 position);
void region_end_ring(region *r);

/* Makes the rings that follow a shape to cut out. A point is within the polygon, or within a
 * cutout, if an odd number of its rings go round it. */
static inline void region_begin_cutout(region *r) {
    r->cutout_count++;
}

/* The normal of the first ring, as long as its area. */
vec3 region_area_vector(const region *r);

/* Adds the region to the builder's part, as faces whose fronts look along `front`, and empties it.
 * A simple polygon stays one face; any other region becomes trapezoids. `name` is for messages. */
lambert_status region_fill(region *r, vec3 front, const char *name);

#endif
