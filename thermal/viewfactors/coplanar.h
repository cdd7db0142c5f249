/* Coplanar faces. Where two fronts coincide, the one with priority covers the other, as a rug
 * covers the floor. The covered parts are removed by polygon clipping. */
#ifndef THERMAL_VIEWFACTORS_COPLANAR_H
#define THERMAL_VIEWFACTORS_COPLANAR_H

#include "sim/geometry/search.h"

/* A scene with its mesh and BVH. Triangle indices are the mesh's, and points are relative to the
 * mesh's centre. */
typedef struct scene_geometry {
    const lambert_scene *scene;
    host_bvh host;
    bool *is_promoted; /* by face, or NULL: has a condition, and priority alone would hide it all */
} scene_geometry;

static inline bool has_boundary_condition(const lambert_scene *scene, uint32_t material_index) {
    scene_thermal own = scene->materials[material_index].thermal;
    return own.temperature_k >= 0 || own.heat_flux != 0;
}

/* Whether a triangle of the scene belongs to a [box] or a [room]. */
bool is_box_or_room(const lambert_scene *scene, size_t triangle);

/* A mesh triangle with the scene's double-precision corners. */
convex exact_triangle(const scene_geometry *s, uint triangle);

bool is_covered(const scene_geometry *s, uint triangle);

typedef struct convex_list {
    size_t count;
    convex *shapes;
} convex_list;

/* The parts of a triangle that nothing covers. */
lambert_status uncovered_parts(const scene_geometry *s, uint triangle, convex_list *parts,
                               arena *owner, lambert_error *error);

#endif
