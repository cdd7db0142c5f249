/* Where the fronts of two faces coincide, one covers the other: a rug covers the floor. */
#ifndef THERMAL_VIEWFACTORS_SHAPE_COVERS_H
#define THERMAL_VIEWFACTORS_SHAPE_COVERS_H

#include "thermal/viewfactors/shape/volume.h"

/* A scene with its mesh. Triangles are the mesh's, and shapes count from its centre. */
typedef struct layered_scene {
    const lambert_scene *scene;
    host_bvh world;
} layered_scene;

/* With all the digits that the scene has. */
convex layered_triangle(const layered_scene *s, uint triangle);

bool is_covered(const layered_scene *s, uint triangle);

typedef struct convex_list {
    size_t count;
    convex *shapes;
} convex_list;

/* The parts of a triangle that nothing covers. */
lambert_status uncovered_parts(const layered_scene *s, uint triangle, convex_list *parts,
                               arena *owner, lambert_error *error);

#endif
