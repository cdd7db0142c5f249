/* Removes outline hulls. The inverted hull technique draws a cartoon's outline with a slightly
 * larger copy of a surface, turned inside out and single-sided. As a real surface it would shut out
 * light. */
#include "scene/build.h"

#include "base/sampling.h"
#include "scene/shape/triangle_tree.h"

enum { HULL_SAMPLES = 48 };

/* The widest gap between a hull and its surface, as a fraction of the hull's diagonal. */
#define MAX_GAP 0.04
/* A copy of a triangle faces it within about 45 degrees, and has at most this ratio of areas. */
#define FACING_COSINE 0.7
#define MAX_AREA_RATIO 3
/* Samples in creases miss their originals, so this fraction of a hull's may. */
#define MAX_MISSED_FRACTION (1.0 / 3)

/* A hull that does not wrap its surface is like a ceiling over a floor. It counts only if it is
 * larger than that surface, and no brighter than this, as ink is. */
#define MAX_INK_REFLECTANCE 0.1

typedef struct hull_finder {
    const lambert_scene *scene;
    triangle_tree *tree; /* NULL until a part needs it */
    size_t tests;
} hull_finder;

typedef struct hull {
    size_t first, end; /* its triangles */
    uint32_t slot;
    double diagonal_m;
    bool is_ink;
} hull;

/* Whether a part is single-sided, and either hollow or flat and dark. */
static bool may_be_hull(const lambert_scene *scene, hull *h) {
    h->slot = scene->triangles[h->first].material;
    const model_material *own = &scene->slots->items[h->slot].own;
    if (!own->is_single_sided || own->transmission > 0)
        return false;
    h->is_ink = vec_largest(vec_add(own->reflectance, own->emission)) <= MAX_INK_REFLECTANCE;
    box3 bounds = box_empty();
    vec3 origin = scene_corner(scene, h->first, 0), facing = {0};
    double flux = 0, area_m2 = 0; /* of the position through the part: three times the volume */
    for (size_t i = h->first; i < h->end; i++) {
        vec3 normal = scene_area_vector(scene, i);
        for (int k = 0; k < 3; k++)
            bounds = box_include(bounds, scene_corner(scene, i, k));
        flux += vec_dot(normal, vec_sub(scene_corner(scene, i, 0), origin));
        facing = vec_add(facing, normal);
        area_m2 += vec_length(normal);
    }
    flux -= vec_dot(facing, vec_sub(box_centre(bounds), origin));
    h->diagonal_m = vec_length(box_size(bounds));
    return flux < (h->is_ink ? 1e-4 : -1e-4) * area_m2 * h->diagonal_m;
}

/* The area of a triangle of another material that a hull's triangle may be the copy of, or 0. */
static double original_area(hull_finder *f, const hull *h, size_t triangle, vec3 area) {
    tree_search s = search_along(f->scene, f->tree, scene_point_on(f->scene, triangle, 0.31, 0.35),
                                 vec_unit(area), MAX_GAP * h->diagonal_m);
    double found_m2 = 0;
    while (next_crossing(&s)) {
        double area_m2 = vec_length(scene_area_vector(f->scene, s.triangle));
        if (s.distance_m > 0 && f->scene->triangles[s.triangle].material != h->slot &&
            vec_dot(s.plane.normal, s.direction) < -FACING_COSINE &&
            fabs(log(area_m2 / vec_length(area))) < log(MAX_AREA_RATIO)) {
            found_m2 = area_m2;
            s.length_m = s.distance_m;
        }
    }
    f->tests += s.tests;
    return found_m2;
}

static bool is_hull(hull_finder *f, const hull *h) {
    size_t count = min_size(h->end - h->first, HULL_SAMPLES), missed = 0;
    double own_m2 = 0, original_m2 = 0;
    vec3 facing = {0};
    for (size_t i = 0; i < count; i++) {
        size_t triangle = h->first + stratified_index(i, count, h->end - h->first);
        vec3 area = scene_area_vector(f->scene, triangle);
        double found_m2 = original_area(f, h, triangle, area);
        if (found_m2 == 0 && (double)++missed > MAX_MISSED_FRACTION * (double)count)
            return false;
        original_m2 += found_m2;
        own_m2 += found_m2 > 0 ? vec_length(area) : 0;
        facing = vec_madd(facing, vec_unit(area), found_m2 > 0);
    }
    bool wraps = vec_length(facing) < FACING_COSINE * (double)(count - missed);
    return wraps || (h->is_ink && own_m2 > 1.001 * original_m2);
}

static void remove_parts(lambert_scene *scene, const bool *is_removed) {
    size_t part_count = 0, triangle_count = 0;
    for (size_t i = 0; i < scene->part_count; i++) {
        size_t first = scene->parts[i].first_triangle, end = scene_part_end(scene, i);
        if (is_removed[i])
            continue;
        scene->parts[part_count] = scene->parts[i];
        scene->parts[part_count++].first_triangle = triangle_count;
        while (first < end)
            scene->triangles[triangle_count++] = scene->triangles[first++];
    }
    scene->part_count = part_count;
    scene->triangle_count = triangle_count;
}

lambert_status hulls_remove(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    hull_finder f = {.scene = scene};
    bool *is_removed, removes_any = false;
    TRY(ALLOCATE(&builder->scratch, is_removed, scene->part_count, builder->error));
    size_t budget = scene->part_count > 1 ? search_budget(scene->triangle_count) : 0;
    for (size_t i = 0; i < scene->part_count && f.tests < budget; i++) {
        hull h = {.first = scene->parts[i].first_triangle, .end = scene_part_end(scene, i)};
        if (h.first == h.end || !may_be_hull(scene, &h))
            continue;
        if (!f.tree)
            TRY(triangle_tree_of(scene, NULL, scene->triangle_count, &builder->scratch, &f.tree,
                                 builder->error));
        removes_any |= is_removed[i] = is_hull(&f, &h);
    }
    if (removes_any)
        remove_parts(scene, is_removed);
    return LAMBERT_OK;
}
