#include "scene/shape/triangle_tree.h"

#include <float.h>

#include "base/sort.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"

enum { LEAF_TRIANGLES = 32 };

/* The file's order may leave all boxes large, and each query then tests every triangle. So a tree
 * is sorted for more than this many lights, or if many leaves are this many times as wide as their
 * widest triangle. */
enum { MAX_LIGHTS_UNSORTED = 16, SCATTERED_WIDTH = 32 };

/* Node i has the children 2 i and 2 i + 1. The root is 1, and the leaves start at `leaf_count`. */
struct triangle_tree {
    size_t count;      /* of triangles */
    size_t leaf_count; /* a power of two */
    box3 *boxes;
    const uint32_t *order;  /* of the triangles in the leaves; NULL for the file's */
    double min_tolerance_m; /* from the scene's size */
};

uint32_t triangle_at(const triangle_tree *tree, size_t index) {
    return tree->order ? tree->order[index] : (uint32_t)index;
}

static box3 bounds_of(const lambert_scene *scene, const scene_triangle *t) {
    box3 box = box_empty();
    for (int i = 0; i < 3; i++)
        box = box_include(box, scene->positions[t->vertex[i]]);
    return box;
}

/* Two and a half of the mesh's ray offsets, since shadow rays stop two short of a lamp. */
static double tolerance_of(const triangle_tree *tree, const scene_triangle *t, box3 bounds) {
    double rounding_m = greater(t->rounding_m, FLT_EPSILON * vec_largest(box_size(bounds)));
    return greater(tree->min_tolerance_m, 2.5 * RAY_OFFSET_PER_ROUNDING * rounding_m);
}

/* ---- Building ---- */

static lambert_status sort_triangles(const lambert_scene *scene, triangle_tree *tree, arena *owner,
                                     arena *scratch, lambert_error *error) {
    box3 bounds = scene->outline->bounds;
    double voxel_m = greater(vec_largest(box_size(bounds)), FLT_MIN) / (1 << 17);
    keyed *keys;
    uint32_t *order;
    TRY(ALLOCATE_UNSET(scratch, keys, tree->count, error));
    for (size_t i = 0; i < tree->count; i++) {
        vec3 corner = vec_sub(scene_corner(scene, triangle_at(tree, i), 0), bounds.min);
        keys[i] = (keyed){morton_code(corner, voxel_m), triangle_at(tree, i)};
    }
    TRY(sort_keyed(keys, tree->count, error));
    TRY(ALLOCATE_UNSET(owner, order, tree->count, error));
    for (size_t i = 0; i < tree->count; i++)
        order[i] = keys[i].value;
    tree->order = order;
    return LAMBERT_OK;
}

/* Sets the boxes. Gives up, and returns false, once more than `max_scattered` leaves are scattered.
 */
static bool fit_boxes(const lambert_scene *scene, const triangle_tree *tree, size_t max_scattered) {
    size_t scattered = 0;
    for (size_t leaf = 0; leaf < tree->leaf_count; leaf++) {
        box3 all = box_empty();
        double widest_m = 0;
        size_t first = leaf * LEAF_TRIANGLES, end = min_size(first + LEAF_TRIANGLES, tree->count);
        for (size_t i = first; i < end; i++) {
            const scene_triangle *t = &scene->triangles[triangle_at(tree, i)];
            box3 box = bounds_of(scene, t);
            widest_m = greater(widest_m, vec_largest(box_size(box)));
            all = box_join(all, box_grow(box, tolerance_of(tree, t, box)));
        }
        tree->boxes[tree->leaf_count + leaf] = all;
        scattered += first < end && vec_largest(box_size(all)) > SCATTERED_WIDTH * widest_m;
        if (scattered > max_scattered)
            return false;
    }
    for (size_t i = tree->leaf_count; --i > 0;)
        tree->boxes[i] = box_join(tree->boxes[2 * i], tree->boxes[2 * i + 1]);
    return true;
}

/* The tree has its `count` and `order`. */
static lambert_status build(const lambert_scene *scene, triangle_tree *tree, bool must_sort,
                            arena *owner, arena *scratch, lambert_error *error) {
    double size_m = vec_largest(box_size(scene->outline->bounds));
    tree->min_tolerance_m = 2.5 * lesser(RAY_OFFSET_PER_SIZE * size_m, MAX_RAY_OFFSET_BY_SIZE_M);
    for (tree->leaf_count = 1; tree->leaf_count * LEAF_TRIANGLES < tree->count;)
        tree->leaf_count *= 2;
    TRY(ALLOCATE_UNSET(owner, tree->boxes, 2 * tree->leaf_count, error));
    if (!must_sort && fit_boxes(scene, tree, tree->leaf_count / 4))
        return LAMBERT_OK;
    TRY(sort_triangles(scene, tree, owner, scratch, error));
    fit_boxes(scene, tree, SIZE_MAX);
    return LAMBERT_OK;
}

lambert_status triangle_tree_build(lambert_scene *scene, arena *scratch, lambert_error *error) {
    TRY(ALLOCATE(&scene->memory, scene->triangle_tree, 1, error));
    scene->triangle_tree->count = scene->triangle_count;
    bool has_many_queries = scene->light_count > MAX_LIGHTS_UNSORTED || scene->blinds_count > 0;
    return build(scene, scene->triangle_tree, has_many_queries, &scene->memory, scratch, error);
}

lambert_status triangle_tree_of(const lambert_scene *scene, const uint32_t *triangles, size_t count,
                                arena *scratch, triangle_tree **tree, lambert_error *error) {
    TRY(ALLOCATE(scratch, *tree, 1, error));
    **tree = (triangle_tree){count, .order = triangles};
    return build(scene, *tree, triangles != NULL, scratch, scratch, error);
}

/* ---- Searching ---- */

static bool meets_box(tree_search *s, box3 box) {
    s->tests++;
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
    const triangle_tree *tree = s->tree;
    while (s->node > 0 && s->next >= s->end) {
        bool meets = meets_box(s, tree->boxes[s->node]);
        if (meets && s->node < tree->leaf_count) {
            s->node *= 2;
            continue;
        }
        if (meets) {
            s->next = (s->node - tree->leaf_count) * LEAF_TRIANGLES;
            s->end = min_size(s->next + LEAF_TRIANGLES, tree->count);
        }
        while (s->node & 1)
            s->node /= 2;
        s->node += s->node > 0;
    }
    return s->next < s->end;
}

static bool next_triangle(tree_search *s) {
    while (enter_next_leaf(s)) {
        s->triangle = triangle_at(s->tree, s->next++);
        const scene_triangle *t = &s->scene->triangles[s->triangle];
        box3 box = bounds_of(s->scene, t);
        double tolerance_m = tolerance_of(s->tree, t, box);
        if (!meets_box(s, box_grow(box, tolerance_m)))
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

bool next_crossing(tree_search *s) {
    while (next_triangle(s)) {
        double approach = -vec_dot(s->plane.normal, s->direction), height_m = s->plane.height_m;
        bool is_in_plane = fabs(height_m) <= s->plane.tolerance_m;
        if (!is_in_plane && approach * height_m <= 0)
            continue;
        s->distance_m = is_in_plane ? 0 : height_m / approach;
        if (s->distance_m <= s->length_m &&
            is_over_triangle(s, vec_scale(s->direction, s->distance_m)))
            return true;
    }
    return false;
}

static bool is_opaque(const tree_search *s) {
    return !material_passes_light(&s->scene->materials[s->scene->triangles[s->triangle].material]);
}

size_t find_near_planes(const lambert_scene *scene, vec3 point, double reach_m, near_plane *planes,
                        size_t capacity) {
    tree_search s = {scene, scene->triangle_tree, point, .reach_m = reach_m, .node = 1};
    size_t count = 0;
    while (count < capacity && next_triangle(&s)) {
        bool is_new = is_opaque(&s) &&
                      fabs(s.plane.height_m) <= greater(reach_m, s.plane.tolerance_m) &&
                      is_over_triangle(&s, (vec3){0});
        for (const near_plane *known = planes; is_new && known < planes + count; known++)
            is_new = vec_dot(known->normal, s.plane.normal) < SAME_NORMAL_COSINE ||
                     fabs(known->height_m - s.plane.height_m) > s.plane.tolerance_m;
        if (is_new)
            planes[count++] = s.plane;
    }
    return count;
}

bool search_is_blocked(tree_search *s) {
    while (next_crossing(s))
        if (s->distance_m > 0 && is_opaque(s))
            return true;
    return false;
}

bool ray_is_blocked(const lambert_scene *scene, vec3 origin, vec3 direction, double length_m) {
    tree_search s = search_along(scene, scene->triangle_tree, origin, direction, length_m);
    return search_is_blocked(&s);
}

opaque_hit nearest_opaque_hit(const lambert_scene *scene, vec3 origin, vec3 direction) {
    opaque_hit nearest = {.distance_m = HUGE_VAL};
    tree_search s = search_along(scene, scene->triangle_tree, origin, direction, HUGE_VAL);
    while (search_is_blocked(&s)) {
        s.length_m = s.distance_m;
        nearest =
            (opaque_hit){vec_madd(origin, direction, s.distance_m),
                         vec_scale(s.plane.normal, s.plane.height_m > 0 ? 1 : -1), s.distance_m};
    }
    return nearest;
}
