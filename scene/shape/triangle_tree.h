/* An implicit BVH over the scene's triangles, for the few queries that place lamps in surfaces. It
 * takes one pass and a few bytes a triangle to build; the mesh's BVH is for rays in number. */
#ifndef SCENE_SHAPE_TRIANGLE_TREE_H
#define SCENE_SHAPE_TRIANGLE_TREE_H

#include "scene/scene.h"

/* An opaque triangle's plane, as seen from a point. */
typedef struct near_plane {
    vec3 normal;
    double height_m;    /* of the point, above the front */
    double tolerance_m; /* a point that is nearer lies in the plane, as far as rays can tell */
} near_plane;

/* Fills the scene's `triangle_tree`. Needs the outline and the number of lights. */
lambert_status triangle_tree_build(lambert_scene *scene, arena *scratch, lambert_error *error);

/* Lists the distinct planes of the opaque triangles that a point is in, or at most `reach_m` above
 * or below. Returns their number, which is at most `capacity`. */
size_t find_near_planes(const lambert_scene *scene, vec3 point, double reach_m, near_plane *planes,
                        size_t capacity);

/* Whether a ray meets an opaque triangle, other than one that its origin lies in. */
bool ray_is_blocked(const lambert_scene *scene, vec3 origin, vec3 direction, double length_m);

/* Normals with at least this cosine between them count as the same. */
#define SAME_NORMAL_COSINE 0.9999

#endif
