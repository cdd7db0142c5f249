#include "thermal/viewfactors/layout.h"

#include <float.h>

#include "base/sort.h"
#include "base/threads.h"

/* Ray origins keep this many ray offsets from a triangle's edges, which a rounded wall may cut. */
#define EDGE_MARGIN 0.25
/* The margin is at most this fraction of the triangle's height. */
#define MAX_MARGIN_FRACTION 0.02

/* The opposite edges of a parallelogram differ by at most this many ray offsets. */
#define MAX_SKEW 0.125

/* Builds the mesh from a proxy scene that has one face for each polygon. */
static lambert_status mesh_polygons(const lambert_scene *scene, layout *l, arena *owner,
                                    arena *scratch, lambert_error *error) {
    scene_material plain = {0};
    lambert_scene proxy = {.material_count = 1, .materials = &plain};
    TRY(ALLOCATE(scratch, proxy.positions, 4 * l->list->count, error));
    TRY(ALLOCATE(scratch, proxy.triangles, 2 * l->list->count, error));
    for (uint32_t i = 0; i < l->list->count; i++) {
        const polygon *p = &l->list->items[i];
        uint32_t first = (uint32_t)proxy.vertex_count;
        for (int k = 0; k < p->corner_count; k++)
            proxy.positions[proxy.vertex_count++] = p->corner[k];
        for (uint32_t last = first + 2; last < proxy.vertex_count; last++)
            proxy.triangles[proxy.triangle_count++] =
                (scene_triangle){.vertex = {first, last - 1, last},
                                 .face = i,
                                 .rounding_m = scene->triangles[p->triangle].rounding_m};
    }
    TRY(mesh_build(&proxy, &l->mesh, owner, scratch, error));
    TRY(ALLOCATE(owner, l->polygon_of, l->mesh.count, error));
    for (size_t i = 0; i < l->mesh.count; i++) {
        l->polygon_of[i] = proxy.triangles[l->mesh.triangles[i].source].face;
        l->mesh.triangles[i].non_opaque = true; /* lets a ray skip the triangle at its origin */
    }
    return LAMBERT_OK;
}

/* Whether a triangle and the next form a polygon that is a parallelogram. */
static bool begins_parallelogram(const layout *l, size_t triangle) {
    if (triangle + 1 == l->mesh.count || l->polygon_of[triangle + 1] != l->polygon_of[triangle])
        return false;
    const vec3 *c = layout_polygon(l, triangle)->corner;
    vec3 skew = vec_sub(vec_sub(c[1], c[0]), vec_sub(c[2], c[3]));
    double shortest = lesser(vec_length(vec_sub(c[1], c[0])), vec_length(vec_sub(c[3], c[0])));
    return vec_length(skew) <=
           lesser(MAX_SKEW * l->mesh.attributes[triangle].ray_offset, 1e-4 * shortest);
}

/* Assigns triangles to rows, and lists each sampling primitive's row and first triangle. */
static void assign_rows(layout *l, keyed *primitives) {
    for (size_t i = 0; i < l->mesh.count; i++) {
        const polygon *p = layout_polygon(l, i);
        bool is_new = i == 0 || l->polygon_of[i] != l->polygon_of[i - 1];
        l->row_of[i] = p->surface;
        if (p->surface == NONE)
            continue;
        if (l->has_few_polygons) {
            l->row_count += is_new;
            l->row_of[i] = (uint)l->row_count - 1;
        }
        layout_row *row = &l->rows[l->row_of[i]];
        if (is_new) {
            row->surface = p->surface;
            row->polygon = row->primitive_count == 0 ? l->polygon_of[i] : NONE;
            row->area_m2 += polygon_area(p);
        }
        if (is_new || !begins_parallelogram(l, i - 1)) {
            primitives[l->primitive_count++] = (keyed){l->row_of[i], (uint)i};
            row->primitive_count++;
        }
    }
}

static primitive make_primitive(const layout *l, uint triangle) {
    const mesh *m = &l->mesh;
    bool is_parallelogram = begins_parallelogram(l, triangle);
    vec3 corner = mesh_corner(m, triangle, 0);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner);
    vec3 b = vec_sub(mesh_corner(m, triangle + is_parallelogram, 2), corner);
    double largest = 0;
    for (int i = 0; i < 3; i++)
        largest = greater(largest, vec_largest(mesh_corner(m, triangle, i)));
    /* A barycentric weight is the distance from an edge times its length, over twice the area. */
    double margin =
        EDGE_MARGIN * m->attributes[triangle].ray_offset / (2 * m->triangles[triangle].area_m2);
    vec3 min_weights = {lesser(margin * vec_length(b), MAX_MARGIN_FRACTION),
                        lesser(margin * vec_length(a), MAX_MARGIN_FRACTION),
                        lesser(margin * vec_length(vec_sub(a, b)), MAX_MARGIN_FRACTION)};
    return (primitive){.corner = pack(corner),
                       .edges = {pack(a), pack(b)},
                       .is_parallelogram = is_parallelogram,
                       .min_weights = pack(min_weights),
                       .start_offset = (float)(2 * FLT_EPSILON * largest),
                       .triangle = triangle};
}

static double primitive_area_m2(const mesh *m, const primitive *p) {
    return m->triangles[p->triangle].area_m2 * (p->is_parallelogram ? 2.0 : 1.0);
}

static void build_area_cdf(const mesh *m, primitive *primitives, size_t count) {
    double total = 0, cumulative = 0;
    for (size_t i = 0; i < count; i++)
        total += primitive_area_m2(m, &primitives[i]);
    for (size_t i = 0; i < count; i++) {
        cumulative += primitive_area_m2(m, &primitives[i]);
        primitives[i].cdf = (uint)(cumulative / total * UINT32_MAX);
    }
}

static lambert_status build_rows(layout *l, arena *owner, arena *scratch, lambert_error *error) {
    size_t radiating = 0;
    for (size_t i = 0; i < l->list->count; i++)
        radiating += l->list->items[i].surface != NONE;
    l->has_few_polygons = radiating <= FEW_POLYGONS;
    l->row_count = l->has_few_polygons ? 0 : l->list->surface_count;
    keyed *order;
    TRY(ALLOCATE(owner, l->rows, max_size(l->row_count, FEW_POLYGONS), error));
    TRY(ALLOCATE(owner, l->row_of, l->mesh.count, error));
    TRY(ALLOCATE(scratch, order, l->mesh.count, error));
    assign_rows(l, order);
    TRY(sort_keyed(order, l->primitive_count, error));
    TRY(ALLOCATE(owner, l->primitives, l->primitive_count, error));
    IN_PARALLEL(l->primitive_count)
    for (size_t i = 0; i < l->primitive_count; i++)
        l->primitives[i] = make_primitive(l, order[i].value);
    uint first = 0;
    for (layout_row *row = l->rows; row < l->rows + l->row_count; row++) {
        row->first_primitive = first;
        row->polygon = row->primitive_count > 0 ? row->polygon : NONE;
        build_area_cdf(&l->mesh, l->primitives + first, row->primitive_count);
        first += row->primitive_count;
    }
    return LAMBERT_OK;
}

lambert_status layout_build(const lambert_scene *scene, const polygon_list *list, layout *l,
                            arena *owner, lambert_error *error) {
    *l = (layout){.list = list, .host.mesh = &l->mesh};
    arena scratch = {0};
    lambert_status status = mesh_polygons(scene, l, owner, &scratch, error);
    arena_release(&scratch);
    TRY(status);
    TRY(bvh_build(&l->mesh, &l->host.tree, owner, error));
    status = build_rows(l, owner, &scratch, error);
    arena_release(&scratch);
    return status;
}

/* ---- Ray counts ---- */

/* Ray counts, as powers of two. More rows mean smaller factors, so a fixed total keeps about the
 * same absolute error. With few polygons single factors are large, and the total is higher. */
static const struct ray_budget {
    int total, total_if_few, min_per_row, max_per_surface;
} budgets[] = {[QUALITY_DRAFT] = {22, 22, 8, 18},
               [QUALITY_NORMAL] = {25, 27, 10, 22},
               [QUALITY_FINAL] = {28, 29, 12, 24}};

/* A partition of the rows into groups that get equal numbers of rays. */
typedef struct row_grouping {
    uint *group_of;
    double *group_m2, groups;
} row_grouping;

enum { BY_SURFACE, BY_AREA, BY_MATERIAL, GROUPINGS };

static uint material_of(const lambert_scene *scene, const layout *l, const layout_row *row) {
    const polygon *first = layout_polygon(l, l->primitives[row->first_primitive].triangle);
    return scene->triangles[first->triangle].material;
}

static lambert_status group_rows(const lambert_scene *scene, const layout *l,
                                 row_grouping by[GROUPINGS], arena *scratch, lambert_error *error) {
    size_t group_counts[GROUPINGS] = {l->list->surface_count, 1, scene->material_count};
    for (int kind = 0; kind < GROUPINGS; kind++) {
        by[kind].groups = 0;
        TRY(ALLOCATE(scratch, by[kind].group_of, l->row_count, error));
        TRY(ALLOCATE(scratch, by[kind].group_m2, group_counts[kind], error));
    }
    for (size_t i = 0; i < l->row_count; i++) {
        const layout_row *row = &l->rows[i];
        if (row->area_m2 == 0)
            continue;
        by[BY_SURFACE].group_of[i] = row->surface;
        by[BY_MATERIAL].group_of[i] = material_of(scene, l, row);
        for (row_grouping *d = by; d < by + GROUPINGS; d++) {
            d->groups += d->group_m2[d->group_of[i]] == 0;
            d->group_m2[d->group_of[i]] += row->area_m2;
        }
    }
    return LAMBERT_OK;
}

/* With few polygons each factor matters, so all surfaces get equal numbers of rays. With many, sums
 * of factors matter too: a third of the rays each go by surface, area and material. */
lambert_status layout_assign_rays(const lambert_scene *scene, factor_settings settings,
                                  const bool *is_exact, layout *l, arena *scratch,
                                  lambert_error *error) {
    struct ray_budget budget = budgets[settings.quality];
    int kinds = l->has_few_polygons ? 1 : GROUPINGS;
    row_grouping by[GROUPINGS];
    TRY(group_rows(scene, l, by, scratch, error));
    for (size_t i = 0; i < l->row_count; i++) {
        layout_row *row = &l->rows[i];
        if (row->area_m2 == 0 || is_exact[i])
            continue;
        double fraction = 0;
        for (const row_grouping *d = by; d < by + kinds; d++)
            fraction += row->area_m2 / d->group_m2[d->group_of[i]] / (kinds * d->groups);
        double of_surface = row->area_m2 / by[BY_SURFACE].group_m2[row->surface];
        double bits =
            lesser((l->has_few_polygons ? budget.total_if_few : budget.total) + log2(fraction),
                   budget.max_per_surface + log2(of_surface));
        row->rays = 1U << (int)greater(round(bits) - settings.ray_shift, budget.min_per_row);
    }
    return LAMBERT_OK;
}
