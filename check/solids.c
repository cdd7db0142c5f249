/* Lights and cameras inside solids. Random walks explore the space around a point: in a solid none
 * escapes and most steps end on back sides. A room with outward faces is like that too, and is told
 * apart by its size and by what stands around it. */
#include "check/check.h"

#include "base/sampling.h"
#include "scene/shape/outline.h"

enum { WALKS = 32, STEPS = 8, MOST_LAYERS = 4 };

/* A space's mean step is four times its volume over its area: twice the thickness of a wall, and
 * two thirds of the side of a cube. A room has at least this many metres, */
#define ROOM_STEP_M 1.25
/* or this share of the step in a box around the whole scene. */
#define ROOM_STEP_SHARE 0.7

typedef struct cavity {
    box3 bounds;
    double mean_step_m;
    size_t backs;
} cavity;

/* False if the walk may escape, or meets only fronts as it soon does from a lamp on a surface. */
static bool walk_stays_shut_in(const inspection *in, vec3 point, uint64_t *random, cavity *space) {
    const host_bvh *world = &in->world;
    size_t backs_before = space->backs;
    vec3 direction = draw_in_cone((vec3){0, 0, 1}, -1, random);
    point = vec_step(point, direction, 4 * world->mesh->ray_offset_m);
    for (int step = 0; step < STEPS; step++) {
        host_hit hit = search_ray(world, point, direction);
        if (hit.side == NONE ||
            material_passes_light(
                &in->scene->materials[world->mesh->attributes[hit.side / 2].material]))
            return false;
        space->backs += hit.side & 1;
        space->bounds = box_include(space->bounds, hit.position);
        space->mean_step_m += step > 0 ? hit.distance / (WALKS * (STEPS - 1)) : 0;
        point = hit.position;
        direction = draw_cosine(hit.normal, random);
    }
    return space->backs > backs_before;
}

static bool is_shut_in(const inspection *in, vec3 point, cavity *space) {
    uint64_t random = 0;
    *space = (cavity){.bounds = box_empty()};
    for (int walk = 0; walk < WALKS; walk++)
        if (!walk_stays_shut_in(in, point, &random, space))
            return false;
    return 2 * space->backs > (size_t)WALKS * STEPS;
}

/* Whether upward rays that pass out through its back sides nearly all meet a front. */
static bool stands_indoors(const inspection *in, vec3 point) {
    const mesh *m = in->world.mesh;
    uint64_t random = 0;
    int fronts = 0;
    for (int i = 0; i < WALKS; i++) {
        vec3 direction = draw_in_cone(in->scene->up, 0.5, &random);
        host_hit hit = search_ray(&in->world, point, direction);
        int layers = 0;
        for (; hit.side != NONE && hit.side & 1 && layers < MOST_LAYERS; layers++) {
            vec3 beyond =
                vec_step(hit.position, hit.normal, -2 * m->attributes[hit.side / 2].ray_offset);
            hit = search_ray(&in->world, beyond, direction);
        }
        fronts += layers > 0 && hit.side != NONE && !(hit.side & 1);
    }
    return fronts > 0.9 * WALKS;
}

static bool is_room(const inspection *in, vec3 point, const cavity *space) {
    vec3 size = box_size(in->scene->outline->bounds);
    double scene_step_m = 2 / (1 / size.x + 1 / size.y + 1 / size.z);
    return space->mean_step_m >= lesser(ROOM_STEP_M, ROOM_STEP_SHARE * scene_step_m) &&
           !stands_indoors(in, point);
}

static bool box_holds(box3 box, vec3 point, double margin) {
    vec3 offset = vec_sub(point, box_centre(box)), half = vec_scale(box_size(box), 0.5);
    return fabs(offset.x) <= half.x + margin && fabs(offset.y) <= half.y + margin &&
           fabs(offset.z) <= half.z + margin;
}

/* The box around all lamps and emitters, in the mesh's coordinates; empty if there are none. */
static box3 bound_sources(const inspection *in) {
    const lambert_scene *scene = in->scene;
    const mesh *m = in->world.mesh;
    box3 box = box_empty();
    for (size_t i = 0; i < scene->light_count; i++)
        box = box_include(box, mesh_point(m, scene->lights[i].position));
    for (size_t i = 0; i < m->count; i++)
        if (vec_largest(scene->materials[m->attributes[i].material].emission) > 0)
            box = box_include(box, mesh_corner(m, i, 0));
    return box;
}

/* A large hollow that daylight alone would have to reach is a hill rather than a room. */
static bool may_be_lit(const inspection *in, box3 sources, const cavity *space) {
    if (sources.min.x > sources.max.x)
        return !scene_has_light(in->scene);
    vec3 middle = box_centre(space->bounds);
    vec3 nearest = {clamp(middle.x, sources.min.x, sources.max.x),
                    clamp(middle.y, sources.min.y, sources.max.y),
                    clamp(middle.z, sources.min.z, sources.max.z)};
    return box_holds(space->bounds, nearest, 0.1 * space->mean_step_m);
}

static void check_lights(inspection *in) {
    for (size_t i = 0; i < in->scene->light_count; i++) {
        const scene_light *light = &in->scene->lights[i];
        vec3 point = mesh_point(in->world.mesh, light->position);
        cavity space;
        if (luminance(light->intensity) == 0 || !is_shut_in(in, point, &space) ||
            is_room(in, point, &space))
            continue;
        report_finding(in, "lights_inside_solids",
                       "No light gets out. Move each into the open, or delete the "
                       "faces around it.",
                       light->position, "light \"%.100s\"", light->name);
    }
}

/* A camera sees from where its `near` ends. */
static void check_cameras(inspection *in) {
    box3 sources = bound_sources(in);
    for (size_t i = 0; i < in->scene->camera_count; i++) {
        const scene_camera *camera = &in->scene->cameras[i];
        vec3 point =
            vec_step(mesh_point(in->world.mesh, camera->position), camera->forward, camera->near_m);
        cavity space;
        if (!is_shut_in(in, point, &space) ||
            (is_room(in, point, &space) && may_be_lit(in, sources, &space)))
            continue;
        report_finding(in, "cameras_inside_solids",
                       "Each sees only the solid's inside. Move it, or set near to "
                       "cut the solid away.",
                       camera->position, "camera \"%.100s\"", camera->name);
    }
}

void check_solids(inspection *in) {
    check_lights(in);
    check_cameras(in);
}
