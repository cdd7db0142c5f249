/* Triangulates polygons. Assimp's triangles overshoot some concave ones. */
#ifndef SCENE_MODEL_POLYGON_H
#define SCENE_MODEL_POLYGON_H

#include "scene/model/model.h"

/* Working memory, kept from one polygon to the next. Start with all but `memory` zero. */
typedef struct triangulator {
    arena *memory;
    struct polygon_corner *corners;
    const struct polygon_corner **by_x; /* the corners sorted by x, to find those inside an ear */
    size_t count;
} triangulator;

/* Writes the vertices of count - 2 triangles with the polygon's winding. The polygon may be concave
 * or warped, and may touch itself, as around a hole. A convex quad is split from corner 0 to 2. */
lambert_status polygon_triangulate(triangulator *ears, const vec3 *positions,
                                   const uint32_t *vertices, size_t count,
                                   model_triangle *triangles, lambert_error *error);

#endif
