/* The scene's faces as flat, convex polygons that never overlap, and their grouping into the
 * surfaces between which view factors are reported. */
#ifndef THERMAL_VIEWFACTORS_POLYGONS_H
#define THERMAL_VIEWFACTORS_POLYGONS_H

#include "scene/scene.h"
#include "sim/geometry/search.h"
#include "sim/kernels/host_types.h"

/* A scene with its mesh, which numbers the triangles, and BVH. Points count from its centre. */
typedef struct scene_geometry {
    const lambert_scene *scene;
    host_bvh host;
    bool *overrides_priority; /* by face, or NULL: shown for its boundary condition */
} scene_geometry;

static inline bool has_boundary_condition(const lambert_scene *scene, uint32_t material_index) {
    scene_thermal own = scene->materials[material_index].thermal;
    return own.temperature_k >= 0 || own.heat_flux != 0;
}

/* Whether a triangle of the scene belongs to a [box] or a [room]. */
bool is_box_or_room(const lambert_scene *scene, size_t triangle);

/* A mesh triangle with the scene's double-precision corners. */
convex exact_triangle(const scene_geometry *s, uint triangle);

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

static inline double polygon_area(const polygon *p) {
    return vec_length(polygon_area_vector(p));
}

/* The polygon with its corners relative to `origin`. */
static inline convex polygon_shape(const polygon *p, vec3 origin) {
    convex shape = {.count = p->corner_count};
    for (int i = 0; i < shape.count; i++)
        shape.corner[i] = vec_sub(p->corner[i], origin);
    return shape;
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
