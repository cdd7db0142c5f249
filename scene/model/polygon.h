/* Cutting polygons into triangles. Assimp's own way covers more than some concave polygons. */
#ifndef SCENE_MODEL_POLYGON_H
#define SCENE_MODEL_POLYGON_H

#include "scene/model/model.h"

/* Working memory, kept from one polygon to the next. Start with all but `memory` zero. */
typedef struct triangulator {
    arena *memory;
    struct polygon_corner *corners;
    const struct polygon_corner **by_x; /* the same, sorted: to find those that lie in an ear */
    size_t count;
} triangulator;

/* Writes the vertices of count - 2 triangles that keep the polygon's winding. It may be concave or
 * warped, and may touch itself, as one with a hole does. A convex quad is cut from corner 0 to 2.
 */
lambert_status polygon_triangulate(triangulator *ears, const vec3 *positions,
                                   const uint32_t *vertices, size_t count,
                                   model_triangle *triangles, lambert_error *error);

#endif
