#include "scene/shape/triangle_tree.h"

#include <float.h>

#include "base/sort.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"

enum { LEAF_TRIANGLES = 32 };

/* The file's order may leave all boxes large, and each query then tests every triangle. Up to this
 * many lights, that is still cheaper than sorting. */
enum { MAX_LIGHTS_UNSORTED = 16 };

/* Node i has the children 2 i and 2 i + 1. The root is 1, and the leaves start at `leaf_count`. */
typedef struct triangle_tree {
    size_t leaf_count; /* a power of two */
    box3 *boxes;
    uint32_t *order;        /* of the triangles in the leaves; NULL for the file's */
    double min_tolerance_m; /* from the scene's size */
} triangle_tree;

static const scene_triangle *triangle_at(const lambert_scene *scene, size_t index) {
    const uint32_t *order = scene->triangle_tree->order;
    return &scene->triangles[order ? order[index] : index];
}

static box3 bounds_of(const lambert_scene *scene, const scene_triangle *t) {
    box3 box = box_empty();
    for (int i = 0; i < 3; i++)
        box = box_include(box, scene->positions[t->vertex[i]]);
    return box;
}

/* Two and a half of the mesh's ray offsets, since shadow rays stop two short of a lamp. */
static double tolerance_of(const lambert_scene *scene, const scene_triangle *t, box3 bounds) {
    double rounding_m = greater(t->rounding_m, FLT_EPSILON * vec_largest(box_size(bounds)));
    return greater(scene->triangle_tree->min_tolerance_m,
                   2.5 * RAY_OFFSET_PER_ROUNDING * rounding_m);
}

/* ---- Building ---- */

static lambert_status sort_triangles(lambert_scene *scene, arena *scratch, lambert_error *error) {
    box3 bounds = scene->outline->bounds;
    double voxel_m = greater(vec_largest(box_size(bounds)), FLT_MIN) / (1 << 17);
    size_t count = scene->triangle_count;
    keyed *keys;
    TRY(ALLOCATE_UNSET(scratch, keys, count, error));
    for (size_t i = 0; i < count; i++) {
        vec3 corner = vec_sub(scene->positions[scene->triangles[i].vertex[0]], bounds.min);
        keys[i] = (keyed){morton_code(corner, voxel_m), (uint32_t)i};
    }
    TRY(sort_keyed(keys, count, error));
    TRY(ALLOCATE_UNSET(&scene->memory, scene->triangle_tree->order, count, error));
    for (size_t i = 0; i < count; i++)
        scene->triangle_tree->order[i] = keys[i].value;
    return LAMBERT_OK;
}

lambert_status triangle_tree_build(lambert_scene *scene, arena *scratch, lambert_error *error) {
    TRY(ALLOCATE(&scene->memory, scene->triangle_tree, 1, error));
    triangle_tree *tree = scene->triangle_tree;
    double size_m = vec_largest(box_size(scene->outline->bounds));
    tree->min_tolerance_m = 2.5 * lesser(RAY_OFFSET_PER_SIZE * size_m, MAX_RAY_OFFSET_BY_SIZE_M);
    if (scene->light_count > MAX_LIGHTS_UNSORTED)
        TRY(sort_triangles(scene, scratch, error));
    for (tree->leaf_count = 1; tree->leaf_count * LEAF_TRIANGLES < scene->triangle_count;)
        tree->leaf_count *= 2;
    TRY(ALLOCATE_UNSET(&scene->memory, tree->boxes, 2 * tree->leaf_count, error));
    box3 *leaves = tree->boxes + tree->leaf_count;
    for (size_t i = 0; i < tree->leaf_count; i++)
        leaves[i] = box_empty();
    for (size_t i = 0; i < scene->triangle_count; i++) {
        const scene_triangle *t = triangle_at(scene, i);
        box3 box = bounds_of(scene, t), *leaf = &leaves[i / LEAF_TRIANGLES];
        *leaf = box_join(*leaf, box_grow(box, tolerance_of(scene, t, box)));
    }
    for (size_t i = tree->leaf_count; --i > 0;)
        tree->boxes[i] = box_join(tree->boxes[2 * i], tree->boxes[2 * i + 1]);
    return LAMBERT_OK;
}

/* ---- Searching ---- */

/* A walk over the opaque triangles whose boxes come within `reach_m` of a segment. */
typedef struct tree_search {
    const lambert_scene *scene;
    vec3 origin, direction;
    double length_m, reach_m;
    size_t node;      /* the next to test; 0 after the last */
    size_t next, end; /* the rest of the current leaf */

    /* The current triangle */
    vec3 corners[3]; /* relative to the origin */
    near_plane plane;
} tree_search;

static bool meets_box(const tree_search *s, box3 box) {
    double enter = 0, leave = s->length_m;
    for (int axis = 0; axis < 3; axis++) {
        double low = vec_axis(box.min, axis) - s->reach_m - vec_axis(s->origin, axis);
        double high = vec_axis(box.max, axis) + s->reach_m - vec_axis(s->origin, axis);
        double step = vec_axis(s->direction, axis);
        if (step == 0 ? low > 0 || high < 0 : low > high)
            return false;
        if (step != 0) {
            enter = greater(enter, lesser(low / step, high / step));
            leave = lesser(leave, greater(low / step, high / step));
        }
    }
    return enter <= leave;
}

static bool enter_next_leaf(tree_search *s) {
    const triangle_tree *tree = s->scene->triangle_tree;
    while (s->node > 0 && s->next >= s->end) {
        bool meets = meets_box(s, tree->boxes[s->node]);
        if (meets && s->node < tree->leaf_count) {
            s->node *= 2;
            continue;
        }
        if (meets) {
            s->next = (s->node - tree->leaf_count) * LEAF_TRIANGLES;
            s->end = min_size(s->next + LEAF_TRIANGLES, s->scene->triangle_count);
        }
        while (s->node & 1)
            s->node /= 2;
        s->node += s->node > 0;
    }
    return s->next < s->end;
}

static bool next_triangle(tree_search *s) {
    while (enter_next_leaf(s)) {
        const scene_triangle *t = triangle_at(s->scene, s->next++);
        box3 box = bounds_of(s->scene, t);
        double tolerance_m = tolerance_of(s->scene, t, box);
        if (!meets_box(s, box_grow(box, tolerance_m)) ||
            material_passes_light(&s->scene->materials[t->material]))
            continue;
        vec3 *c = s->corners;
        for (int i = 0; i < 3; i++)
            c[i] = vec_sub(s->scene->positions[t->vertex[i]], s->origin);
        vec3 doubled = vec_cross(vec_sub(c[1], c[0]), vec_sub(c[2], c[0]));
        s->plane = (near_plane){vec_unit(doubled), -vec_dot(vec_unit(doubled), c[0]), tolerance_m};
        if (vec_length(doubled) >
            tolerance_m * vec_largest(box_size(box)) / RAY_OFFSET_PER_ROUNDING)
            return true; /* a sliver's normal would be noise */
    }
    return false;
}

/* Whether a point, relative to the origin, is straight above or below the current triangle. */
static bool is_over_triangle(const tree_search *s, vec3 point) {
    for (int i = 0; i < 3; i++) {
        vec3 edge = vec_sub(s->corners[(i + 1) % 3], s->corners[i]);
        vec3 inward = vec_unit(vec_cross(s->plane.normal, edge));
        if (vec_dot(inward, vec_sub(point, s->corners[i])) < -s->plane.tolerance_m)
            return false;
    }
    return true;
}

size_t find_near_planes(const lambert_scene *scene, vec3 point, double reach_m, near_plane *planes,
                        size_t capacity) {
    tree_search s = {scene, point, .reach_m = reach_m, .node = 1};
    size_t count = 0;
    while (count < capacity && next_triangle(&s)) {
        bool is_new = fabs(s.plane.height_m) <= greater(reach_m, s.plane.tolerance_m) &&
                      is_over_triangle(&s, (vec3){0});
        for (const near_plane *known = planes; is_new && known < planes + count; known++)
            is_new = vec_dot(known->normal, s.plane.normal) < SAME_NORMAL_COSINE ||
                     fabs(known->height_m - s.plane.height_m) > s.plane.tolerance_m;
        if (is_new)
            planes[count++] = s.plane;
    }
    return count;
}

bool ray_is_blocked(const lambert_scene *scene, vec3 origin, vec3 direction, double length_m) {
    tree_search s = {scene, origin, direction, length_m, .node = 1};
    while (next_triangle(&s)) {
        double approach = -vec_dot(s.plane.normal, direction), height_m = s.plane.height_m;
        if (fabs(height_m) > s.plane.tolerance_m && approach * height_m > 0 &&
            height_m / approach <= length_m &&
            is_over_triangle(&s, vec_scale(direction, height_m / approach)))
            return true;
    }
    return false;
}
