#include "thermal/viewfactors/panels.h"

#include "base/threads.h"
#include "thermal/viewfactors/shape/covers.h"

/* In lifts: two triangles whose corners leave one plane by more stay apart. */
#define MOST_WARP 0.125

typedef struct tiler {
    layered_scene layers;
    bool *covered; /* by the mesh's triangles */
    panel_list *list;
    arena *owner;
    lambert_error *error;
} tiler;

static uint32_t face_of(const tiler *t, size_t triangle) {
    return t->layers.scene->triangles[t->layers.world.mesh->triangles[triangle].source].face;
}

static bool radiates(const tiler *t, size_t triangle) {
    return scene_face_of(t->layers.scene, face_of(t, triangle)).role != FACE_OBSTRUCTS;
}

/* Appends a shape as a fan of quads, and a triangle if one is left over. */
static lambert_status add_shape(tiler *t, const convex *shape, size_t triangle) {
    const mesh *m = t->layers.world.mesh;
    for (int first = 1; first + 1 < shape->count; first += 2) {
        panel p = {.corner_count = first + 2 < shape->count ? 4 : 3,
                   .triangle = m->triangles[triangle].source,
                   .element = radiates(t, triangle) ? face_of(t, triangle) : NONE};
        for (int i = 0; i < p.corner_count; i++)
            p.corner[i] = vec_add(shape->corner[i ? first + i - 1 : 0], m->centre);
        TRY(RESERVE(t->owner, t->list->panels, t->list->count + 1, t->error));
        t->list->panels[t->list->count++] = p;
    }
    return LAMBERT_OK;
}

static bool is_flat_and_convex(const convex *quad, double ray_offset) {
    half_space plane = convex_plane(quad);
    for (int i = 0; i < 4; i++) {
        vec3 turn = vec_cross(convex_edge(quad, i), convex_edge(quad, (i + 1) % 4));
        if (vec_dot(vec_unit(turn), plane.normal) < 0.9999 ||
            fabs(height_over(plane, quad->corner[i])) > MOST_WARP * ray_offset)
            return false;
    }
    return true;
}

/* Whether a triangle and the next make one panel. Their common edge runs from corner 0 to 2. */
static bool join_with_next(const tiler *t, uint triangle, convex *quad) {
    const mesh *m = t->layers.world.mesh;
    uint next = triangle + 1;
    if (next == m->count || t->covered[next] || face_of(t, next) != face_of(t, triangle))
        return false;
    const uint *own = m->triangles[triangle].vertex, *other = m->triangles[next].vertex;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            if (own[i] != other[k] || own[(i + 2) % 3] != other[(k + 1) % 3])
                continue;
            convex a = layered_triangle(&t->layers, triangle),
                   b = layered_triangle(&t->layers, next);
            *quad = (convex){
                4,
                {a.corner[i], a.corner[(i + 1) % 3], a.corner[(i + 2) % 3], b.corner[(k + 2) % 3]}};
            return is_flat_and_convex(quad, m->attributes[triangle].ray_offset);
        }
    return false;
}

static lambert_status add_uncovered(tiler *t, uint triangle) {
    arena scratch = {0};
    convex_list parts;
    lambert_status status = uncovered_parts(&t->layers, triangle, &parts, &scratch, t->error);
    for (size_t i = 0; status == LAMBERT_OK && i < parts.count; i++)
        status = add_shape(t, &parts.shapes[i], triangle);
    arena_release(&scratch);
    return status;
}

static lambert_status add_triangles(tiler *t) {
    for (uint i = 0; i < t->layers.world.mesh->count; i++) {
        convex shape;
        if (t->covered[i]) {
            TRY(add_uncovered(t, i));
        } else if (join_with_next(t, i, &shape)) {
            TRY(add_shape(t, &shape, i++));
        } else {
            shape = layered_triangle(&t->layers, i);
            TRY(add_shape(t, &shape, i));
        }
    }
    return LAMBERT_OK;
}

static bool has_radiator(const tiler *t) {
    for (size_t i = 0; i < t->layers.world.mesh->count; i++)
        if (radiates(t, i))
            return true;
    return false;
}

static lambert_status tile(tiler *t, mesh *m, arena *scratch) {
    TRY(mesh_build(t->layers.scene, m, scratch, scratch, t->error));
    if (!has_radiator(t))
        return FAIL(t->error, LAMBERT_BAD_INPUT, "%s: there are no faces to exchange radiation",
                    t->layers.scene->path);
    const lambert_scene *scene = t->layers.scene;
    t->list->element_count = (size_t)scene->triangles[scene->triangle_count - 1].face + 1;
    TRY(bvh_build(m, &t->layers.world.tree, scratch, t->error));
    TRY(ALLOCATE(scratch, t->covered, m->count, t->error));
    IN_PARALLEL(64 * m->count)
    for (size_t i = 0; i < m->count; i++)
        t->covered[i] = is_covered(&t->layers, (uint)i);
    return add_triangles(t);
}

lambert_status panels_build(const lambert_scene *scene, panel_list *list, arena *owner,
                            lambert_error *error) {
    *list = (panel_list){0};
    arena scratch = {0};
    mesh m;
    tiler t = {{scene, {.mesh = &m}}, .list = list, .owner = owner, .error = error};
    lambert_status status = tile(&t, &m, &scratch);
    arena_release(&scratch);
    return status;
}
