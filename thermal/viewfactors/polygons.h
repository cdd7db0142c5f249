/* The scene's faces as flat, convex polygons that never overlap, and their grouping into the
 * surfaces between which view factors are reported. */
#ifndef THERMAL_VIEWFACTORS_POLYGONS_H
#define THERMAL_VIEWFACTORS_POLYGONS_H

#include "scene/scene.h"
#include "sim/kernels/host_types.h"

typedef struct polygon {
    vec3 corner[4]; /* in scene coordinates, counter-clockwise from the front */
    int corner_count;
    uint triangle; /* a scene triangle of the same face */
    uint surface;  /* the row of the final matrix; NONE for an obstruction */
} polygon;

typedef struct polygon_list {
    size_t count, surface_count;
    polygon *items;
} polygon_list;

/* The polygon's normal times its area. */
static inline vec3 polygon_area_vector(const polygon *p) {
    vec3 last = p->corner[p->corner_count - 1];
    return vec_scale(vec_cross(vec_sub(p->corner[2], p->corner[0]), vec_sub(last, p->corner[1])),
                     0.5);
}

/* Builds the polygons, each with its face as its surface. A flat, convex quad stays whole. Where
 * fronts are coplanar, the covered part is cut away. */
lambert_status polygons_build(const lambert_scene *scene, polygon_list *list, arena *owner,
                              lambert_error *error);

/* Makes each material, object or face a surface, and describes the surfaces. Faces without area are
 * listed, to keep the numbering; materials and objects without area are not. */
lambert_status polygons_group(const lambert_scene *scene, lambert_grouping by, polygon_list *list,
                              lambert_radiator **surfaces, arena *owner, lambert_error *error);

#endif
