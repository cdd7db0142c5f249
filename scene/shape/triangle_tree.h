/* An implicit BVH over the scene's triangles, for the few queries of loading a scene. It takes one
 * pass and a few bytes a triangle to build; the mesh's BVH is for rays in number. */
#ifndef SCENE_SHAPE_TRIANGLE_TREE_H
#define SCENE_SHAPE_TRIANGLE_TREE_H

#include "scene/scene.h"

typedef struct triangle_tree triangle_tree;

/* A triangle's plane, as seen from a point. */
typedef struct near_plane {
    vec3 normal;
    double height_m;    /* of the point, above the front */
    double tolerance_m; /* a point that is nearer lies in the plane, as far as rays can tell */
} near_plane;

/* Fills the scene's `triangle_tree`. Needs the outline, and the lights and blinds. */
lambert_status triangle_tree_build(lambert_scene *scene, arena *scratch, lambert_error *error);

/* Builds another tree in `scratch`: of the listed triangles, or of the first `count` if the list is
 * NULL. Needs the outline's bounds. */
lambert_status triangle_tree_of(const lambert_scene *scene, const uint32_t *triangles, size_t count,
                                arena *scratch, triangle_tree **tree, lambert_error *error);

/* The triangle at a place in the tree's order, in which neighbours lie close together. */
uint32_t triangle_at(const triangle_tree *tree, size_t index);

/* A walk over the triangles whose boxes come within `reach_m` of a segment, in no order. */
typedef struct tree_search {
    const lambert_scene *scene;
    const triangle_tree *tree;
    vec3 origin, direction;
    double length_m; /* may be shortened on the way */
    double reach_m;
    size_t node;      /* the next to test; 0 after the last */
    size_t next, end; /* the rest of the current leaf */
    size_t tests;     /* of boxes, so far */

    /* The current triangle */
    uint32_t triangle;
    vec3 corners[3]; /* relative to the origin */
    near_plane plane;
    double distance_m; /* of a crossing; 0 if the origin lies in the triangle */
} tree_search;

static inline tree_search search_along(const lambert_scene *scene, const triangle_tree *tree,
                                       vec3 origin, vec3 direction, double length_m) {
    return (tree_search){scene, tree, origin, direction, length_m, .node = 1};
}

/* Moves to the next triangle that the segment crosses or starts in; false after the last. */
bool next_crossing(tree_search *s);

/* The box tests that searches may take for each triangle of a scene, and in any scene. Piles of
 * overlapping triangles would otherwise take quadratic time. */
static inline size_t search_budget(size_t triangle_count) {
    return 20000000 + 250 * triangle_count;
}

/* Lists the distinct planes of the opaque triangles that a point is in, or at most `reach_m` above
 * or below. Returns their number, which is at most `capacity`. */
size_t find_near_planes(const lambert_scene *scene, vec3 point, double reach_m, near_plane *planes,
                        size_t capacity);

/* Whether a ray meets an opaque triangle, other than one that its origin lies in. */
bool ray_is_blocked(const lambert_scene *scene, vec3 origin, vec3 direction, double length_m);
bool search_is_blocked(tree_search *s);

typedef struct opaque_hit {
    vec3 position, normal; /* the normal faces the ray */
    double distance_m;     /* infinite if the ray escapes */
} opaque_hit;

/* The nearest such triangle. */
opaque_hit nearest_opaque_hit(const lambert_scene *scene, vec3 origin, vec3 direction);

/* Normals with at least this cosine between them count as the same. */
#define SAME_NORMAL_COSINE 0.9999

#endif
