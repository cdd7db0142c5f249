/* Chooses the side of each face for a bake that has room for only one: the front, unless the faces
 * are inside out. Faces that are wound alike across their edges form a shell, which is turned as a
 * whole or not at all. Random walks from both sides of a shell tell what space each side faces. */
#include "bake/atlas/atlas.h"

#include <stdatomic.h>

#include "bake/light/texels.h"
#include "base/sampling.h"
#include "base/sort.h"
#include "base/threads.h"
#include "base/union_find.h"
#include "sim/geometry/surroundings.h"

enum { SOURCE_RAYS = 1 << 16, ALL_WALKS = 1 << 17, MIN_WALKS = 4, MAX_WALKS = 64, WALK_RAYS = 16 };

/* A walk that escapes within this many rays started outdoors: the first may hit the ground. */
enum { OUTDOOR_RAYS = 2 };

/* A shell whose mean normal has this cosine to straight down is a floor or a ceiling. */
#define LEVEL_COSINE 0.9

/* Pairs are by side: the front, then the back. */
typedef struct shell {
    size_t first, count; /* in `by_shell` */
    double area_m2, upward_m2;
    atomic_uint lamp_hits[2], camera_hits[2];
    bool is_inside_out;
} shell;

typedef struct orienter {
    const lambert_scene *scene;
    host_bvh host;
    uint *shell_of;  /* by triangle of the solver's mesh */
    keyed *by_shell; /* the triangles */
    size_t shell_count;
    shell *shells;
} orienter;

/* ---- Shells ---- */

static bool is_emitter(const orienter *o, size_t triangle) {
    return vec_largest(o->scene->materials[o->host.mesh->attributes[triangle].material].emission) >
           0;
}

/* An emitter's front is what shines, and light passes a pane either way. */
static bool may_turn(const orienter *o, size_t triangle) {
    return !is_emitter(o, triangle) && !o->host.mesh->triangles[triangle].non_opaque;
}

/* Joins the two triangles of each edge that only they have, if they run along it in opposite ways.
 */
static lambert_status join_at_edges(const orienter *o, uint *parents, arena *scratch,
                                    lambert_error *error) {
    const mesh *m = o->host.mesh;
    size_t count = 3 * m->count;
    keyed *edges; /* the value is twice the triangle, + 1 if the edge runs to the lower vertex */
    TRY(ALLOCATE_UNSET(scratch, edges, count, error));
    for (size_t i = 0; i < count; i++) {
        const uint *vertex = m->triangles[i / 3].vertex;
        uint64_t from = vertex[i % 3], to = vertex[(i + 1) % 3];
        edges[i] =
            (keyed){from < to ? from << 32 | to : to << 32 | from, (uint)(i / 3 * 2) + (to < from)};
    }
    TRY(sort_keyed(edges, count, error));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && edges[end].key == edges[first].key)
            end++;
        uint a = edges[first].value, b = edges[end - 1].value;
        if (end - first == 2 && (a ^ b) & 1 && may_turn(o, a / 2) && may_turn(o, b / 2))
            unite(parents, a / 2, b / 2);
    }
    return LAMBERT_OK;
}

static lambert_status find_shells(orienter *o, arena *scratch, lambert_error *error) {
    const mesh *m = o->host.mesh;
    uint *parents;
    TRY(ALLOCATE_UNSET(scratch, parents, m->count, error));
    TRY(ALLOCATE_UNSET(scratch, o->shell_of, m->count, error));
    TRY(ALLOCATE_UNSET(scratch, o->by_shell, m->count, error));
    for (uint i = 0; i < m->count; i++)
        parents[i] = i;
    TRY(join_at_edges(o, parents, scratch, error));
    for (uint i = 0; i < m->count; i++) {
        uint root = find_root(parents, i);
        o->shell_of[i] = root == i ? (uint)o->shell_count++ : o->shell_of[root];
        o->by_shell[i] = (keyed){o->shell_of[i], i};
    }
    TRY(sort_keyed(o->by_shell, m->count, error));
    TRY(ALLOCATE(scratch, o->shells, o->shell_count, error));
    for (size_t i = m->count; i-- > 0;) {
        shell *own = &o->shells[o->by_shell[i].key];
        uint triangle = o->by_shell[i].value;
        double area_m2 = m->triangles[triangle].area_m2;
        own->first = i;
        own->count++;
        own->area_m2 += area_m2;
        own->upward_m2 += area_m2 * vec_dot(mesh_side_normal(m, 2 * triangle), o->scene->up);
    }
    return LAMBERT_OK;
}

/* ---- What lamps and cameras see ----
 * A lamp counts however far it is dimmed, so that day and night bakes turn the same shells. */

static shell *shell_at(const orienter *o, uint side) {
    return &o->shells[o->shell_of[side / 2]];
}

static void count_hit(const orienter *o, vec3 origin, vec3 direction, bool is_camera) {
    origin = vec_madd(origin, direction, 4 * o->host.mesh->ray_offset_m);
    uint side = search_ray(&o->host, origin, direction).side;
    if (side != NONE)
        (is_camera ? shell_at(o, side)->camera_hits : shell_at(o, side)->lamp_hits)[side & 1]++;
}

static void count_source_hits(const orienter *o) {
    const lambert_scene *scene = o->scene;
    const mesh *m = o->host.mesh;
    size_t lamp_rays = scene->light_count > 0 ? SOURCE_RAYS : 0;
    IN_PARALLEL(lamp_rays)
    for (size_t i = 0; i < lamp_rays; i++) {
        uint64_t random = hash_bits(i);
        const scene_light *light = &scene->lights[i * scene->light_count / SOURCE_RAYS];
        count_hit(o, mesh_point(m, light->position),
                  draw_in_cone(light->direction, light->cos_outer, &random), false);
    }
    IN_PARALLEL(SOURCE_RAYS)
    for (size_t i = 0; i < SOURCE_RAYS; i++) {
        uint64_t random = hash_bits(i);
        const scene_camera *camera = &scene->cameras[i % scene->camera_count];
        vec3 origin = vec_madd(mesh_point(m, camera->position), camera->forward, camera->near_m);
        count_hit(o, origin, draw_in_cone(camera->forward, 0, &random), true);
    }
    size_t emitters = 0;
    uint64_t random = 0;
    for (size_t i = 0; i < m->count; i++)
        emitters += is_emitter(o, i);
    for (size_t i = 0, seen = 0, cast = 0; i < m->count && seen < emitters; i++)
        for (seen += is_emitter(o, i); cast < seen * SOURCE_RAYS / emitters; cast++)
            count_hit(o, mesh_point_on(m, i, 0.5, 0.5),
                      draw_cosine(mesh_side_normal(m, 2 * (uint)i), &random), false);
}

/* ---- The space that a side faces ---- */

typedef struct side_survey {
    walk_totals totals;
    double walks, outdoor_walks;
    double occupied_hits; /* on sides that a lamp or a camera sees */
} side_survey;

static void add_walk(const orienter *o, host_hit at, uint64_t *random, side_survey *s) {
    s->walks++;
    for (int i = 0; i < WALK_RAYS; i++) {
        if (!walk_step(&o->host, &at, random, &s->totals)) {
            s->outdoor_walks += i < OUTDOOR_RAYS;
            return;
        }
        const shell *hit = shell_at(o, at.side);
        s->occupied_hits += hit->lamp_hits[at.side & 1] + hit->camera_hits[at.side & 1] > 0;
    }
}

/* Walks start evenly by area, but not from a back that another face's front hides. */
static side_survey survey_side(const orienter *o, const shell *own, bool back) {
    const mesh *m = o->host.mesh;
    double walks = floor(clamp((double)ALL_WALKS / (double)o->shell_count, MIN_WALKS, MAX_WALKS));
    double due = 0.5;
    uint64_t random = hash_bits(own->first);
    side_survey s = {0};
    for (const keyed *t = o->by_shell + own->first; t < o->by_shell + own->first + own->count;
         t++) {
        double ray_offset = m->attributes[t->value].ray_offset;
        vec3 normal = mesh_side_normal(m, 2 * t->value + back);
        due += walks * m->triangles[t->value].area_m2 / own->area_m2;
        int count = (int)due;
        due -= count;
        for (int i = 0; i < count; i++) {
            double u = next_random(&random), v = next_random(&random);
            vec3 point = vec_madd(mesh_point_on(m, t->value, u, v), normal, back * ray_offset);
            if (back &&
                opposite_triangle(&o->host, point, vec_scale(normal, -1), ray_offset) != NONE)
                continue;
            point = vec_madd(point, normal, back * ray_offset);
            add_walk(o, (host_hit){.normal = normal, .position = point}, &random, &s);
        }
    }
    return s;
}

static bool is_occupied(const side_survey *s) {
    return is_enclosed(s->occupied_hits / greater(s->totals.rays, 1));
}

static bool is_outdoors(const side_survey *s) {
    return 2 * s->outdoor_walks > s->walks;
}

/* The inside of a hill or of a building's bare hull is large too, but empty and all backs. */
static bool is_furnished_room(const orienter *o, const side_survey *s) {
    return walks_show_room(o->scene, &s->totals) &&
           (is_occupied(s) || is_enclosed(1 - s->totals.backs / s->totals.rays));
}

static bool is_inside_out(const orienter *o, const shell *own) {
    bool is_seen = own->camera_hits[0] > own->camera_hits[1] && scene_has_daylight(o->scene);
    if (!may_turn(o, o->by_shell[own->first].value) || own->lamp_hits[0] > own->lamp_hits[1])
        return false;
    side_survey front = survey_side(o, own, false);
    bool is_sealed = front.totals.escapes == 0 && !is_occupied(&front);
    if (!is_sealed && (is_seen || !is_outdoors(&front)))
        return false;
    side_survey back = survey_side(o, own, true);
    bool faces_room = is_furnished_room(o, &back);
    if (is_sealed) /* a solid, or else a dark room */
        return mean_free_path(&front.totals) < ROOM_PATH_M ? faces_room || is_outdoors(&back)
                                                           : faces_room && is_occupied(&back);
    bool is_ground =
        front.totals.escapes == front.totals.rays && own->upward_m2 < -LEVEL_COSINE * own->area_m2;
    return faces_room || (is_ground && is_outdoors(&back));
}

lambert_status faces_orient(job *j, const world *w, lightmap_mesh *lm) {
    orienter o = {w->scene, .host.mesh = &w->geometry->mesh};
    uint *mesh_triangles;
    TRY(find_mesh_triangles(w, &mesh_triangles, &j->scratch.host, j->error));
    TRY(bvh_build(o.host.mesh, &o.host.tree, &j->scratch.host, j->error));
    TRY(find_shells(&o, &j->scratch.host, j->error));
    count_source_hits(&o);
    IN_PARALLEL(1024 * o.shell_count)
    for (size_t i = 0; i < o.shell_count; i++)
        o.shells[i].is_inside_out = is_inside_out(&o, &o.shells[i]);
    for (face *f = lm->faces; f < lm->faces + lm->face_count; f++) {
        uint triangle = mesh_triangles[f->triangle];
        if (triangle != NONE && o.shells[o.shell_of[triangle]].is_inside_out)
            *f = face_reversed(f);
    }
    return LAMBERT_OK;
}
