/* A face may lie under another, as a floor does under a rug. A solid's face may also touch another
 * face, as a cupboard's back touches a wall. A ray skips whatever is coplanar with its start, so
 * the cupboard's back would see through the wall. Rays leave a translucent solid freely, so the
 * floor on which one stands would see through that. */
#include "sim/receivers/averages.h"

#include "base/threads.h"
#include "scene/material/surface.h"
#include "scene/shape/triangle_tree.h"
#include "sim/geometry/surroundings.h"

/* Rays behind a face tell a solid from a two-sided sheet: none escapes, and some hit back faces.
 * The fronts that touch a solid hide its backs, up to three quarters of them in a corner. A space
 * as large as a room must show more backs, since a one-sided partition in a room shows some. */
enum { INWARD_RAYS = 12 };
#define MIN_BACKS_IN_FURNITURE 0.125
#define MIN_BACKS_IN_ROOM 0.375

/* The points that a test still applies to, and room for their rays. */
typedef struct point_set {
    const receiver *points;
    const uint *triangles; /* by point */
    size_t count;
    size_t *indices; /* into `points` */
    ray *rays;
    ray_result *results;
} point_set;

static const scene_triangle *source_of(const world *w, uint triangle) {
    return &w->scene->triangles[w->geometry->mesh.triangles[triangle].source];
}

/* The hemisphere behind a point's triangle, one ray offset from it. */
static hemisphere behind(const world *w, const point_set *set, size_t point) {
    const triangle_attributes *f = &w->geometry->mesh.attributes[set->triangles[point]];
    vec3 inward = vec_scale(unpack(f->normal), -1);
    vec3 origin = vec_madd(unpack(set->points[point].point.position), inward, 2 * f->ray_offset);
    return (hemisphere){INWARD_RAYS, 0, origin, .axis = inward};
}

static bool is_opaque_front(const world *w, uint side) {
    return !is_back(side) &&
           !material_is_glass(&w->scene->materials[source_of(w, side / 2)->material]);
}

/* Selects the points at which a coplanar face hides the triangle's front or, if `back` is set, at
 * which an opaque front hides the triangle's back. A ray from one offset away finds the face. */
static lambert_status select_hidden(const job *j, const world *w, size_t point_count, bool back,
                                    point_set *set) {
    const mesh *m = &w->geometry->mesh;
    size_t count = 0;
    for (size_t i = 0; i < point_count; i++) {
        const triangle_attributes *f = &m->attributes[set->triangles[i]];
        if (!(f->hidden_sides >> back & 1))
            continue;
        hemisphere h = behind(w, set, i);
        set->rays[count] = back ? (ray){pack(h.origin), f->normal}
                                : (ray){set->points[i].point.position, pack(h.axis)};
        set->indices[count++] = i;
    }
    TRY(query_rays(j, w->geometry, w->transport, set->rays, count, set->results));
    set->count = 0;
    for (size_t i = 0; i < count; i++) {
        uint own = set->triangles[set->indices[i]];
        surface_point hit = set->results[i].point;
        double distance = vec_length(vec_sub(unpack(hit.position), unpack(set->rays[i].origin)));
        if (hit.side != NONE && distance < m->attributes[own].ray_offset &&
            source_of(w, hit.side / 2)->face != source_of(w, own)->face &&
            (!back || is_opaque_front(w, hit.side)))
            set->indices[set->count++] = set->indices[i];
    }
    return LAMBERT_OK;
}

/* Whether the first of a tree's faces that a ray meets is the inside of a solid. */
static bool is_inside(const lambert_scene *scene, const triangle_tree *tree, vec3 origin,
                      vec3 direction) {
    tree_search s = search_along(scene, tree, origin, direction, HUGE_VAL);
    bool leaves = false;
    while (next_crossing(&s))
        if (s.distance_m > 0) {
            leaves = scene_exit_sides(scene, s.triangle) >> (s.plane.height_m < 0) & 1;
            s.length_m = s.distance_m;
        }
    return leaves;
}

static bool is_translucent_block(const lambert_scene *scene, const scene_triangle *t) {
    return scene_bounds_thick_solid(scene, (size_t)(t - scene->triangles)) &&
           scene->materials[t->material].has_exits;
}

static lambert_status mark_under_blocks(const job *j, const world *w, const point_set *set,
                                        size_t count, bool is_back, bool *is_covered,
                                        arena *scratch) {
    const lambert_scene *scene = w->scene;
    uint32_t *faces = NULL;
    size_t face_count = 0;
    for (uint32_t i = 0; scene->exit_sides && i < scene->triangle_count; i++)
        if (is_translucent_block(scene, scene->triangles + i))
            TRY(APPEND(scratch, faces, face_count, j->error, i));
    if (face_count == 0)
        return LAMBERT_OK;
    triangle_tree *tree;
    TRY(triangle_tree_of(scene, faces, face_count, scratch, &tree, j->error));
    IN_PARALLEL(64 * count)
    for (size_t i = 0; i < count; i++) {
        const oriented_point *front = &set->points[i].point;
        vec3 origin = is_back ? behind(w, set, i).origin : unpack(front->position);
        is_covered[i] = !is_translucent_block(scene, source_of(w, set->triangles[i])) &&
                        is_inside(scene, tree, vec_add(origin, w->geometry->mesh.centre),
                                  vec_scale(unpack(front->normal), is_back ? -1 : 1));
    }
    return LAMBERT_OK;
}

static lambert_status mark_covered(const job *j, const world *w, point_set *set, size_t count,
                                   bool is_back, bool *is_covered, arena *scratch) {
    TRY(ALLOCATE_UNSET(scratch, set->indices, count, j->error));
    TRY(ALLOCATE_UNSET(scratch, set->rays, count * INWARD_RAYS, j->error));
    TRY(ALLOCATE_UNSET(scratch, set->results, count * INWARD_RAYS, j->error));
    TRY(mark_under_blocks(j, w, set, count, is_back, is_covered, scratch));
    TRY(select_hidden(j, w, count, is_back, set));
    for (size_t i = 0; i < set->count; i++)
        is_covered[set->indices[i]] = true;
    if (is_back)
        return LAMBERT_OK;

    TRY(select_hidden(j, w, count, true, set));
    for (size_t i = 0; i < set->count; i++)
        hemisphere_rays(behind(w, set, set->indices[i]), set->rays + i * INWARD_RAYS);
    TRY(query_rays(j, w->geometry, w->transport, set->rays, set->count * INWARD_RAYS,
                   set->results));
    for (size_t i = 0; i < set->count; i++) {
        size_t point = set->indices[i];
        surroundings s = surroundings_of(behind(w, set, point), set->results + i * INWARD_RAYS);
        double min_backs = s.mean_m < ROOM_PATH_M ? MIN_BACKS_IN_FURNITURE : MIN_BACKS_IN_ROOM;
        is_covered[point] |= s.dome.escaped == 0 && s.dome.backs > min_backs;
    }
    return LAMBERT_OK;
}

lambert_status find_covered_points(const job *j, const world *w, const receiver *points,
                                   const uint *triangles, size_t count, bool is_back,
                                   bool *is_covered) {
    for (size_t i = 0; i < count; i++)
        is_covered[i] = false;
    arena scratch = {0};
    point_set set = {points, .triangles = triangles};
    lambert_status status = mark_covered(j, w, &set, count, is_back, is_covered, &scratch);
    arena_release(&scratch);
    return status;
}
