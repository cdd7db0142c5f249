/* Finds misplaced lights, cameras and grids, and the rooms around them that face outward. */
#include "sim/geometry/findings.h"

#include "base/sampling.h"
#include "scene/changes.h"
#include "scene/shape/outline.h"
#include "sim/geometry/surroundings.h"

/* ---- Lights and cameras inside solids ----
 * A point near one face sees little else, so the space around the point is examined from the hits
 * of the point's own rays. A room with outward faces is enclosed as a solid is, and differs by its
 * size and by what stands around it. */

enum { DOME_RAYS = 12, RING_RAYS = 4, POINT_RAYS = DOME_RAYS + RING_RAYS };
enum { HIT_RAYS = 12, ROOF_RAYS = 32, MAX_LAYERS = 4, BRIEF_LIGHTS = 1000 };

typedef struct cavity {
    box3 bounds;
    double mean_free_path_m, back_fraction;
    uint triangle; /* one whose back is seen */
} cavity;

/* Adds the view from one hit. Returns false if light gets out there, or if the view has only
 * fronts, as in the room that a lamp on a wall shines into. */
static bool add_view(const host_bvh *host, host_hit from, double weight, cavity *space) {
    if (!blocks_light(host->mesh, from))
        return false;
    host_hit hits[HIT_RAYS];
    hemisphere h = {HIT_RAYS, 0, from.position, .axis = from.normal};
    surroundings s = surroundings_trace(host, h, hits);
    if (s.dome.backs == 0 && !is_back(from.side))
        return false;
    space->mean_free_path_m += weight * s.mean_m;
    for (const host_hit *hit = hits; hit < hits + HIT_RAYS; hit++) {
        if (!blocks_light(host->mesh, *hit))
            return false;
        space->bounds = box_include(space->bounds, hit->position);
        uint back = back_at_hit(host, *hit);
        space->back_fraction += weight / HIT_RAYS * (back != NONE);
        space->triangle = back != NONE ? back : space->triangle;
    }
    return true;
}

/* The ring's rays only look for a way out: they favour a slab's rim, whose view is too long. */
static bool is_in_cavity(const scene_check *in, vec3 point, cavity *space) {
    *space = (cavity){.bounds = box_empty()};
    for (int sign = -1; sign <= 1; sign += 2) {
        host_hit hits[POINT_RAYS];
        hemisphere h = {DOME_RAYS, RING_RAYS, point, vec_scale(in->scene->up, sign),
                        4 * in->host->mesh->ray_offset_m};
        surroundings_trace(in->host, h, hits);
        for (int i = 0; i < POINT_RAYS; i++)
            if (!add_view(in->host, hits[i], i < DOME_RAYS ? 0.5 / DOME_RAYS : 0, space))
                return false;
    }
    return is_enclosed(space->back_fraction);
}

/* Whether nearly all upward rays from a point leave through back faces and then hit a front. */
static bool is_indoors(const scene_check *in, vec3 point) {
    const mesh *m = in->host->mesh;
    uint64_t random = 0;
    int fronts = 0;
    for (int i = 0; i < ROOF_RAYS; i++) {
        vec3 direction = draw_in_cone(in->scene->up, 0.5, &random);
        host_hit hit = search_ray(in->host, point, direction);
        int layers = 0;
        for (; is_back(hit.side) && layers < MAX_LAYERS; layers++) {
            vec3 beyond =
                vec_madd(hit.position, hit.normal, -2 * m->attributes[hit.side / 2].ray_offset);
            hit = search_ray(in->host, beyond, direction);
        }
        fronts += layers > 0 && hit.side != NONE && !is_back(hit.side);
    }
    return fronts > 0.9 * ROOF_RAYS;
}

static bool is_room(const scene_check *in, vec3 point, const cavity *space) {
    return space->mean_free_path_m >= room_path(in->scene) && !is_indoors(in, point);
}

/* The box around all lamps and emitters, in the mesh's coordinates; empty if there are none. */
static box3 source_bounds(const scene_check *in) {
    const lambert_scene *scene = in->scene;
    const mesh *m = in->host->mesh;
    box3 box = box_empty();
    for (size_t i = 0; i < scene->light_count; i++)
        box = box_include(box, mesh_point(m, scene->lights[i].position));
    for (size_t i = 0; i < m->count; i++)
        if (vec_largest(scene->materials[m->attributes[i].material].emission) > 0)
            box = box_include(box, mesh_corner(m, i, 0));
    return box;
}

/* A large cavity that daylight alone would have to reach is a hill rather than a room. */
static bool may_be_lit(const scene_check *in, box3 sources, const cavity *space) {
    if (sources.min.x > sources.max.x)
        return !scene_has_light(in->scene);
    vec3 middle = box_centre(space->bounds);
    vec3 nearest = {clamp(middle.x, sources.min.x, sources.max.x),
                    clamp(middle.y, sources.min.y, sources.max.y),
                    clamp(middle.z, sources.min.z, sources.max.z)};
    return box_holds(box_grow(space->bounds, 0.1 * space->mean_free_path_m), nearest);
}

/* A beam is blocked by a back this near, as that of a ceiling below the lamp, or by a front this
 * near. In a scene under 5 m wide, both shrink with the scene. */
#define MAX_BLOCKING_BACK_M 0.1
#define MAX_BLOCKING_FRONT_M 0.025
#define FULL_SIZE_M 5

/* The same for the axis alone, unless it only grazes the surface. */
#define MAX_NEAR_TARGET_M 0.015
#define GRAZING_COSINE 0.1

enum { BEAM_RAYS = 32, MAX_FREE_BEAM_RAYS = 4, SEALED_WALK_RAYS = 256 };

/* Of a room's least mean free path. */
#define NARROW_FRACTION 0.15

static double size_factor(const lambert_scene *scene) {
    return lesser(vec_largest(box_size(scene->outline->bounds)) / FULL_SIZE_M, 1);
}

/* A triangle of the surfaces on which nearly all of a lamp's beam ends at once, or NONE. */
static uint find_blocker(const scene_check *in, const scene_light *light, vec3 point) {
    if (!light_shines_forward(light))
        return NONE;
    uint blocker = NONE;
    for (int i = 0, free_rays = 0; i < BEAM_RAYS; i++) {
        double fraction = (i + 0.5) / BEAM_RAYS;
        double cosine = light->luminaire ? luminaire_cosine_at(light->luminaire, fraction)
                                         : 1 - fraction * (1 - light->cos_outer);
        vec3 direction = cone_direction(light->direction, clamp(cosine, -1, 1), i * GOLDEN_TURN);
        host_hit hit = search_ray(in->host, point, direction);
        double limit_m = is_back(hit.side) ? MAX_BLOCKING_BACK_M : MAX_BLOCKING_FRONT_M;
        if (blocks_light(in->host->mesh, hit) &&
            -hit.distance * vec_dot(direction, hit.normal) < limit_m * size_factor(in->scene))
            blocker = hit.side / 2;
        else if (++free_rays > MAX_FREE_BEAM_RAYS)
            return NONE;
    }
    return blocker;
}

/* A triangle that a lamp aims at from so near that it may be meant to lie in it, or NONE. A lamp
 * that shines all round may stand on a front, so it counts only just above a back. */
static uint find_near_target(const scene_check *in, const scene_light *light, vec3 point) {
    bool is_aimed = light_shines_forward(light);
    vec3 aim = is_aimed ? light_aim(light) : vec_scale(in->scene->up, -1);
    host_hit hit = search_ray(in->host, point, aim);
    if (!blocks_light(in->host->mesh, hit) || (!is_aimed && !is_back(hit.side)))
        return NONE;
    double cosine = -vec_dot(aim, hit.normal);
    bool is_near = hit.distance * cosine < MAX_NEAR_TARGET_M * size_factor(in->scene);
    return is_near && cosine > GRAZING_COSINE ? hit.side / 2 : NONE;
}

/* A triangle of the solid that a lamp is in, or NONE. A solid that is inside out shows only fronts,
 * but a walk finds it sealed and far narrower than any room. */
static uint find_solid(const scene_check *in, vec3 point, vec3 direction) {
    cavity space;
    if (is_in_cavity(in, point, &space))
        return is_room(in, point, &space) ? NONE : space.triangle;
    double max_length_m = SEALED_WALK_RAYS * NARROW_FRACTION * room_path(in->scene);
    host_hit at = {.normal = direction, .position = point};
    walk_totals totals = {0};
    uint64_t random = 0;
    for (int i = 0; i < SEALED_WALK_RAYS; i++)
        if (!walk_step(in->host, &at, &random, &totals) || totals.length_m > max_length_m)
            return NONE;
    return at.side / 2;
}

/* A lamp that shines only forward is tested from just ahead, since it may lie in the face of a
 * solid that it points into. */
static vec3 lamp_point(const mesh *m, const scene_light *light) {
    double ahead_m = light_shines_forward(light) ? 16 * m->ray_offset_m : 0;
    return vec_madd(mesh_point(m, light->position), light_aim(light), ahead_m);
}

/* Whether a lamp shines, and did not from the same place `before`, which may be NULL. */
static bool is_new_lamp(const lambert_scene *scene, const lambert_scene *before, size_t i) {
    return luminance(scene->lights[i].intensity) > 0 &&
           !(before && i < before->light_count && luminance(before->lights[i].intensity) > 0 &&
             same_light_shape(&scene->lights[i], &before->lights[i]));
}

static void check_lights(const scene_check *in) {
    const mesh *m = in->host->mesh;
    size_t count = min_size(in->scene->light_count, in->is_brief ? BRIEF_LIGHTS : SIZE_MAX);
    for (size_t k = 0; k < count; k++) {
        size_t i = k * in->scene->light_count / count;
        const scene_light *light = &in->scene->lights[i];
        if (!is_new_lamp(in->scene, in->before, i))
            continue;
        vec3 point = lamp_point(m, light), given = in->scene->given_lights[i].position;
        uint solid = find_solid(in, point, light->direction);
        uint triangle = solid != NONE ? solid : find_blocker(in, light, point);
        triangle = triangle != NONE ? triangle : find_near_target(in, light, point);
        if (triangle == NONE)
            continue;
        const char *name = in->scene->materials[m->attributes[triangle].material].name;
        if (solid != NONE)
            report_finding(in->findings, "lights_inside_solids",
                           "The solid swallows all of its light. Move each into the open, or "
                           "delete the faces around it.",
                           given, "light \"%.100s\" in \"%.100s\"", light->name, name);
        else
            report_finding(
                in->findings, "lights_facing_surfaces",
                "A surface within centimetres swallows its beam. Move each into that surface "
                "or past it, or aim it away.",
                given, "light \"%.100s\" at \"%.100s\"", light->name, name);
    }
}

/* A camera's view starts at its `near` distance. */
static void check_cameras(const scene_check *in) {
    box3 sources = source_bounds(in);
    for (size_t i = 0; i < in->scene->camera_count; i++) {
        const scene_camera *camera = &in->scene->cameras[i];
        vec3 point =
            vec_madd(mesh_point(in->host->mesh, camera->position), camera->forward, camera->near_m);
        cavity space;
        if (!is_in_cavity(in, point, &space) ||
            (is_room(in, point, &space) && may_be_lit(in, sources, &space)))
            continue;
        report_finding(in->findings, "cameras_inside_solids",
                       "Each sees only the solid's inside. Move it, or set near to "
                       "cut the solid away.",
                       camera->position, "camera \"%.100s\"", camera->name);
    }
}

static void check_partitions(const scene_check *in) {
    for (size_t i = 0; i < in->scene->light_count; i++) {
        const scene_light *light = &in->scene->lights[i];
        if (light->is_in_partition && luminance(light->intensity) > 0)
            report_finding(in->findings, "lights_in_surfaces",
                           "Each lies in a wall with two fronts, and lights both sides. Move it "
                           "1 cm into its room.",
                           in->scene->given_lights[i].position, "light \"%.100s\"", light->name);
    }
}

/* ---- Grids that face into surfaces ---- */

enum { TESTED_SENSORS = 7 };

/* A sensor faces into a surface from this near, or less in a small scene. */
#define MAX_FACING_M 0.05

/* Whether a sensor that lies on a front, and looks through it, sees no room and no sky. Its grid
 * may be right all the same if the faces are flipped, or if it measures a facade. */
static bool sees_nothing(const scene_check *in, vec3 beyond, host_hit front) {
    vec3 normal = vec_scale(front.normal, -1);
    cavity space;
    if (search_ray(in->host, beyond, normal).side != NONE)
        return is_in_cavity(in, beyond, &space) && !is_room(in, beyond, &space);
    uint behind = search_ray(in->host, front.position, front.normal).side;
    return behind != NONE && !is_back(behind) &&
           (!scene_has_daylight(in->scene) || vec_dot(normal, in->scene->up) < -0.5);
}

static bool faces_into_surface(const scene_check *in, const scene_sensor *sensor) {
    vec3 point = mesh_point(in->host->mesh, sensor->position);
    vec3 origin = mesh_sensor_point(in->host->mesh, sensor);
    host_hit ahead = search_ray(in->host, origin, sensor->normal);
    if (blocks_light(in->host->mesh, ahead) &&
        ahead.distance < MAX_FACING_M * size_factor(in->scene))
        return true;
    vec3 offset = vec_sub(origin, point);
    host_hit under = search_ray(in->host, origin, vec_scale(sensor->normal, -1));
    if (!blocks_light(in->host->mesh, under) || !is_back(under.side) ||
        under.distance > 2 * vec_length(offset))
        return false;
    host_hit front = {under.side ^ 1, vec_scale(under.normal, -1),
                      .position = vec_sub(point, offset)};
    return sees_nothing(in, vec_madd(point, offset, 16), front);
}

/* Tests a few sensors of each grid, spread by the golden ratio, and goes by most of them. */
static void check_grids(const scene_check *in) {
    const lambert_scene *scene = in->scene;
    for (const scene_grid *own = scene->grids; own < scene->grids + scene->grid_count; own++) {
        int votes = 0;
        for (int i = 1; i <= TESTED_SENSORS && own->columns > 0; i++) {
            size_t index = (size_t)(fmod(i * GOLDEN_TURN, 1) * (double)own->count);
            votes += faces_into_surface(in, &scene->sensors[own->first + index]);
        }
        if (2 * votes > TESTED_SENSORS)
            report_finding(in->findings, "grids_facing_surfaces",
                           "Each faces into a surface, and reads next to nothing. Swap edge1 and "
                           "edge2 to turn it round.",
                           own->corner, "grid \"%.100s\"", own->name);
    }
}

/* ---- Rooms that face outward ---- */

enum { ROOM_STARTS = 16, ROOM_WALKS = 16, ROOM_WALK_RAYS = 12 };

/* Reports the space ahead of a point, if it is a room of back faces. One that has neither a lamp
 * nor a window cannot be told from a solid. */
static bool report_outward_room(const scene_check *in, host_hit start, bool has_lamp) {
    walk_totals totals = {0};
    uint64_t random = 0;
    host_hit back = {.side = NONE};
    for (int walk = 0; walk < ROOM_WALKS; walk++) {
        host_hit at = start;
        for (int i = 0; i < ROOM_WALK_RAYS && walk_step(in->host, &at, &random, &totals); i++)
            back = back.side == NONE && is_back(at.side) ? at : back;
    }
    if (back.side == NONE || !walks_show_room(in->scene, &totals) ||
        !is_enclosed(totals.backs / (totals.rays - totals.escapes)) ||
        (!has_lamp && totals.escapes == 0) || is_indoors(in, start.position))
        return false;
    const mesh *m = in->host->mesh;
    report_finding(
        in->findings, "rooms_facing_outward",
        "Emission, the means of surfaces, view factors and heat are those of the fronts, "
        "which look out. Use a [room] for a [box], or give the model flip = true.",
        vec_add(start.position, m->centre), "the room with material \"%.100s\"",
        in->scene->materials[m->attributes[back.side / 2].material].name);
    return true;
}

/* Starts from a few lamps, cameras, sensors and emitters, and stops at the first such room. */
static void check_rooms(const scene_check *in) {
    const lambert_scene *scene = in->scene;
    const mesh *m = in->host->mesh;
    for (size_t i = 0, count = min_size(scene->light_count, ROOM_STARTS); i < count; i++) {
        const scene_light *light = &scene->lights[i * scene->light_count / count];
        vec3 point =
            vec_madd(mesh_point(m, light->position), light->direction, 16 * m->ray_offset_m);
        if (report_outward_room(in, (host_hit){.normal = light->direction, .position = point},
                                true))
            return;
    }
    for (size_t i = 0; i < min_size(scene->camera_count, ROOM_STARTS); i++) {
        const scene_camera *camera = &scene->cameras[i];
        vec3 point = vec_madd(mesh_point(m, camera->position), camera->forward, camera->near_m);
        if (report_outward_room(in, (host_hit){.normal = camera->forward, .position = point},
                                false))
            return;
    }
    for (size_t i = 0, count = min_size(scene->sensor_count, ROOM_STARTS); i < count; i++) {
        const scene_sensor *sensor =
            &scene->sensors[stratified_index(i, count, scene->sensor_count)];
        host_hit start = {.normal = sensor->normal, .position = mesh_sensor_point(m, sensor)};
        if (report_outward_room(in, start, false))
            return;
    }
    for (uint i = 0, count = 0; i < m->count && count < ROOM_STARTS; i++) {
        if (vec_largest(scene->materials[m->attributes[i].material].emission) == 0)
            continue;
        host_hit start = {2 * i, mesh_side_normal(m, 2 * i),
                          .position = mesh_point_on(m, i, 0.5, 0.5)};
        if (report_outward_room(in, start, true))
            return;
        count++;
    }
}

void check_placement(const scene_check *in) {
    check_lights(in);
    if (!in->before) /* a camera that moves into a solid shows that by itself */
        check_cameras(in);
    check_partitions(in);
    check_grids(in);
    check_rooms(in);
}

bool has_moves(const lambert_scene *scene, const lambert_scene *before) {
    bool found = scene->sensors != before->sensors;
    for (size_t i = 0; i < scene->light_count; i++)
        found |= is_new_lamp(scene, before, i);
    return found;
}
