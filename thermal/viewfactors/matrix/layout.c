#include "thermal/viewfactors/matrix/layout.h"

#include <float.h>

#include "base/sort.h"
#include "base/threads.h"

/* Rays keep this many lifts from a triangle's edges, where a wall may cross by its rounding, */
#define EDGE_MARGIN 0.25
/* but never more than this share of its height. */
#define MOST_MARGIN_SHARE 0.02

/* In lifts, between the opposite edges of a parallelogram. */
#define MOST_SKEW 0.125

/* Meshes a scene of nothing but the panels, each of which is one of its faces. */
static lambert_status mesh_panels(const lambert_scene *scene, layout *l, arena *owner,
                                  arena *scratch, lambert_error *error) {
    scene_material plain = {0};
    lambert_scene tiled = {.material_count = 1, .materials = &plain};
    TRY(ALLOCATE(scratch, tiled.positions, 4 * l->list->count, error));
    TRY(ALLOCATE(scratch, tiled.triangles, 2 * l->list->count, error));
    for (uint32_t i = 0; i < l->list->count; i++) {
        const panel *p = &l->list->panels[i];
        uint32_t first = (uint32_t)tiled.vertex_count;
        for (int k = 0; k < p->corner_count; k++)
            tiled.positions[tiled.vertex_count++] = p->corner[k];
        for (uint32_t last = first + 2; last < tiled.vertex_count; last++)
            tiled.triangles[tiled.triangle_count++] =
                (scene_triangle){.vertex = {first, last - 1, last},
                                 .face = i,
                                 .rounding_m = scene->triangles[p->triangle].rounding_m};
    }
    TRY(mesh_build(&tiled, &l->mesh, owner, scratch, error));
    TRY(ALLOCATE(owner, l->panel_of, l->mesh.count, error));
    for (size_t i = 0; i < l->mesh.count; i++) {
        l->panel_of[i] = tiled.triangles[l->mesh.triangles[i].source].face;
        l->mesh.triangles[i].non_opaque = true; /* lets a ray pass it, if it starts there */
    }
    return LAMBERT_OK;
}

/* Whether a triangle and the next are a panel whose opposite edges are alike. */
static bool begins_parallelogram(const layout *l, size_t triangle) {
    if (triangle + 1 == l->mesh.count || l->panel_of[triangle + 1] != l->panel_of[triangle])
        return false;
    const vec3 *c = l->list->panels[l->panel_of[triangle]].corner;
    vec3 skew = vec_sub(vec_sub(c[1], c[0]), vec_sub(c[2], c[3]));
    double shortest = lesser(vec_length(vec_sub(c[1], c[0])), vec_length(vec_sub(c[3], c[0])));
    return vec_length(skew) <=
           lesser(MOST_SKEW * l->mesh.attributes[triangle].ray_offset, 1e-4 * shortest);
}

/* Lists each pad's row and first triangle. */
static void assign_rows(layout *l, keyed *pads) {
    for (size_t i = 0; i < l->mesh.count; i++) {
        const panel *p = &l->list->panels[l->panel_of[i]];
        bool is_new = i == 0 || l->panel_of[i] != l->panel_of[i - 1];
        l->row_of[i] = p->element;
        if (p->element == NONE)
            continue;
        if (l->has_few_panels) {
            l->row_count += is_new;
            l->row_of[i] = (uint)l->row_count - 1;
        }
        layout_row *row = &l->rows[l->row_of[i]];
        if (is_new) {
            row->element = p->element;
            row->panel = row->pad_count == 0 ? l->panel_of[i] : NONE;
            row->area_m2 += vec_length(panel_area_vector(p));
        }
        if (is_new || !begins_parallelogram(l, i - 1)) {
            pads[l->pad_count++] = (keyed){l->row_of[i], (uint)i};
            row->pad_count++;
        }
    }
}

static pad pad_of(const layout *l, uint triangle) {
    const mesh *m = &l->mesh;
    bool is_parallelogram = begins_parallelogram(l, triangle);
    vec3 corner = mesh_corner(m, triangle, 0);
    vec3 a = vec_sub(mesh_corner(m, triangle, 1), corner);
    vec3 b = vec_sub(mesh_corner(m, triangle + is_parallelogram, 2), corner);
    double largest = 0;
    for (int i = 0; i < 3; i++)
        largest = greater(largest, vec_largest(mesh_corner(m, triangle, i)));
    /* A weight is the distance from an edge, times its length, over twice the triangle's area. */
    double margin =
        EDGE_MARGIN * m->attributes[triangle].ray_offset / (2 * m->triangles[triangle].area_m2);
    vec3 least = {lesser(margin * vec_length(b), MOST_MARGIN_SHARE),
                  lesser(margin * vec_length(a), MOST_MARGIN_SHARE),
                  lesser(margin * vec_length(vec_sub(a, b)), MOST_MARGIN_SHARE)};
    return (pad){.corner = pack(corner),
                 .edges = {pack(a), pack(b)},
                 .is_parallelogram = is_parallelogram,
                 .least_weights = pack(least),
                 .rise = (float)(2 * FLT_EPSILON * largest),
                 .triangle = triangle};
}

static double pad_area_m2(const mesh *m, const pad *p) {
    return m->triangles[p->triangle].area_m2 * (p->is_parallelogram ? 2.0 : 1.0);
}

static void share_out_draws(const mesh *m, pad *pads, size_t count) {
    double total = 0, through = 0;
    for (size_t i = 0; i < count; i++)
        total += pad_area_m2(m, &pads[i]);
    for (size_t i = 0; i < count; i++) {
        through += pad_area_m2(m, &pads[i]);
        pads[i].last_draw = (uint)(through / total * UINT32_MAX);
    }
}

static lambert_status lay_rows(layout *l, arena *owner, arena *scratch, lambert_error *error) {
    size_t radiating = 0;
    for (size_t i = 0; i < l->list->count; i++)
        radiating += l->list->panels[i].element != NONE;
    l->has_few_panels = radiating <= FEW_PANELS;
    l->row_count = l->has_few_panels ? 0 : l->list->element_count;
    keyed *order;
    TRY(ALLOCATE(owner, l->rows, max_size(l->row_count, FEW_PANELS), error));
    TRY(ALLOCATE(owner, l->row_of, l->mesh.count, error));
    TRY(ALLOCATE(scratch, order, l->mesh.count, error));
    assign_rows(l, order);
    TRY(sort_keyed(order, l->pad_count, error));
    TRY(ALLOCATE(owner, l->pads, l->pad_count, error));
    IN_PARALLEL(l->pad_count)
    for (size_t i = 0; i < l->pad_count; i++)
        l->pads[i] = pad_of(l, order[i].value);
    uint first = 0;
    for (layout_row *row = l->rows; row < l->rows + l->row_count; row++) {
        row->first_pad = first;
        row->panel = row->pad_count > 0 ? row->panel : NONE;
        share_out_draws(&l->mesh, l->pads + first, row->pad_count);
        first += row->pad_count;
    }
    return LAMBERT_OK;
}

static lambert_status fill(const lambert_scene *scene, layout *l, arena *owner, arena *scratch,
                           lambert_error *error) {
    TRY(mesh_panels(scene, l, owner, scratch, error));
    arena_release(scratch);
    TRY(bvh_build(&l->mesh, &l->world.tree, owner, error));
    return lay_rows(l, owner, scratch, error);
}

lambert_status layout_build(const lambert_scene *scene, const panel_list *list, layout *l,
                            arena *owner, lambert_error *error) {
    *l = (layout){.list = list, .world.mesh = &l->mesh};
    arena scratch = {0};
    lambert_status status = fill(scene, l, owner, &scratch, error);
    arena_release(&scratch);
    return status;
}

shaft_end layout_shaft_end(const layout *l, size_t row) {
    const panel *p = &l->list->panels[l->rows[row].panel];
    shaft_end end;
    end.shape.count = p->corner_count;
    for (int i = 0; i < p->corner_count; i++)
        end.shape.corner[i] = mesh_point(&l->mesh, p->corner[i]);
    end.plane = convex_plane(&end.shape);
    end.slack_m = l->mesh.attributes[l->pads[l->rows[row].first_pad].triangle].ray_offset / 2;
    return end;
}
