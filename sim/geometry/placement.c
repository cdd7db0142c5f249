#include "sim/geometry/placement.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/locale.h"
#include "base/sampling.h"
#include "base/text.h"
#include "scene/shape/outline.h"
#include "sim/geometry/surroundings.h"

lambert_finding *report_finding(finding_list *list, const char *kind, const char *advice,
                                vec3 position, const char *where, ...) {
    lambert_finding *finding = &list->items[list->count];
    if (list->count > 0 && strcmp(finding[-1].kind, kind) == 0) {
        finding[-1].count++;
        return &finding[-1];
    }
    list->count++;
    *finding = (lambert_finding){.kind = kind, .count = 1};
    vec_store(position, finding->position);
    snprintf(finding->advice, sizeof finding->advice, "%s", advice);
    va_list values;
    va_start(values, where);
    plain_vprint(finding->where, sizeof finding->where, where, values);
    va_end(values);
    return finding;
}

typedef struct placement_check {
    const lambert_scene *scene;
    const host_bvh *host;
    const mesh *mesh;
    finding_list *findings;
} placement_check;

/* ---- Lights and cameras inside solids ----
 * A point near one face sees little else, so the space around the point is examined from the hits
 * of the point's own rays. A room with outward faces is enclosed as a solid is, and differs by its
 * size and by what stands around it. */

enum { DOME_RAYS = 12, RING_RAYS = 4, POINT_RAYS = DOME_RAYS + RING_RAYS };
enum { HIT_RAYS = 12, ROOF_RAYS = 32, MAX_LAYERS = 4 };

typedef struct cavity {
    box3 bounds;
    double mean_free_path_m, back_fraction;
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
        space->back_fraction += weight / HIT_RAYS * (back_at_hit(host, *hit) != NONE);
    }
    return true;
}

/* The ring's rays only look for a way out: they favour a slab's rim, whose view is too long. */
static bool is_in_cavity(const placement_check *in, vec3 point, cavity *space) {
    *space = (cavity){.bounds = box_empty()};
    for (int sign = -1; sign <= 1; sign += 2) {
        host_hit hits[POINT_RAYS];
        hemisphere h = {DOME_RAYS, RING_RAYS, point, vec_scale(in->scene->up, sign),
                        4 * in->mesh->ray_offset_m};
        surroundings_trace(in->host, h, hits);
        for (int i = 0; i < POINT_RAYS; i++)
            if (!add_view(in->host, hits[i], i < DOME_RAYS ? 0.5 / DOME_RAYS : 0, space))
                return false;
    }
    return is_enclosed(space->back_fraction);
}

/* Whether nearly all upward rays from a point leave through back faces and then hit a front. */
static bool is_indoors(const placement_check *in, vec3 point) {
    const mesh *m = in->mesh;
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

static bool is_room(const placement_check *in, vec3 point, const cavity *space) {
    return space->mean_free_path_m >= room_path(in->scene) && !is_indoors(in, point);
}

static bool box_contains(box3 box, vec3 point, double margin) {
    vec3 offset = vec_sub(point, box_centre(box)), half = vec_scale(box_size(box), 0.5);
    return fabs(offset.x) <= half.x + margin && fabs(offset.y) <= half.y + margin &&
           fabs(offset.z) <= half.z + margin;
}

/* The box around all lamps and emitters, in the mesh's coordinates; empty if there are none. */
static box3 source_bounds(const placement_check *in) {
    const lambert_scene *scene = in->scene;
    const mesh *m = in->mesh;
    box3 box = box_empty();
    for (size_t i = 0; i < scene->light_count; i++)
        box = box_include(box, mesh_point(m, scene->lights[i].position));
    for (size_t i = 0; i < m->count; i++)
        if (vec_largest(scene->materials[m->attributes[i].material].emission) > 0)
            box = box_include(box, mesh_corner(m, i, 0));
    return box;
}

/* A large cavity that daylight alone would have to reach is a hill rather than a room. */
static bool may_be_lit(const placement_check *in, box3 sources, const cavity *space) {
    if (sources.min.x > sources.max.x)
        return !scene_has_light(in->scene);
    vec3 middle = box_centre(space->bounds);
    vec3 nearest = {clamp(middle.x, sources.min.x, sources.max.x),
                    clamp(middle.y, sources.min.y, sources.max.y),
                    clamp(middle.z, sources.min.z, sources.max.z)};
    return box_contains(space->bounds, nearest, 0.1 * space->mean_free_path_m);
}

/* A lamp that shines only forward is tested from just ahead, since it may lie in the face of a
 * solid that it points into. */
static void check_lights(const placement_check *in, size_t count) {
    for (size_t k = 0; k < count; k++) {
        size_t i = k * in->scene->light_count / count;
        const scene_light *light = &in->scene->lights[i];
        double ahead_m = light->cos_outer > -DBL_EPSILON ? 16 * in->mesh->ray_offset_m : 0;
        vec3 point = vec_madd(mesh_point(in->mesh, light->position), light->direction, ahead_m);
        cavity space;
        if (luminance(light->intensity) == 0 || !is_in_cavity(in, point, &space) ||
            is_room(in, point, &space))
            continue;
        report_finding(in->findings, "lights_inside_solids",
                       "No light gets out. Move each into the open, or delete the "
                       "faces around it.",
                       in->scene->given_lights[i].position, "light \"%.100s\"", light->name);
    }
}

/* A camera's view starts at its `near` distance. */
static void check_cameras(const placement_check *in) {
    box3 sources = source_bounds(in);
    for (size_t i = 0; i < in->scene->camera_count; i++) {
        const scene_camera *camera = &in->scene->cameras[i];
        vec3 point =
            vec_madd(mesh_point(in->mesh, camera->position), camera->forward, camera->near_m);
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

static void check_partitions(const placement_check *in) {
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

/* A sensor faces into a surface from this near, or less in a scene under 5 m wide. */
#define MAX_FACING_M 0.05
#define MAX_FACING_PER_SIZE 0.01

/* Whether a sensor that lies on a front, and looks through it, sees no room and no sky. Its grid
 * may be right all the same if the faces are flipped, or if it measures a facade. */
static bool sees_nothing(const placement_check *in, vec3 beyond, host_hit front) {
    vec3 normal = vec_scale(front.normal, -1);
    cavity space;
    if (search_ray(in->host, beyond, normal).side != NONE)
        return is_in_cavity(in, beyond, &space) && !is_room(in, beyond, &space);
    uint behind = search_ray(in->host, front.position, front.normal).side;
    return behind != NONE && !is_back(behind) &&
           (!scene_has_daylight(in->scene) || vec_dot(normal, in->scene->up) < -0.5);
}

static bool faces_into_surface(const placement_check *in, const scene_sensor *sensor) {
    double size_m = vec_largest(box_size(in->scene->outline->bounds));
    vec3 point = mesh_point(in->mesh, sensor->position);
    vec3 origin = mesh_sensor_point(in->mesh, sensor);
    host_hit ahead = search_ray(in->host, origin, sensor->normal);
    if (blocks_light(in->mesh, ahead) &&
        ahead.distance < lesser(MAX_FACING_M, MAX_FACING_PER_SIZE * size_m))
        return true;
    vec3 offset = vec_sub(origin, point);
    host_hit under = search_ray(in->host, origin, vec_scale(sensor->normal, -1));
    if (!blocks_light(in->mesh, under) || !is_back(under.side) ||
        under.distance > 2 * vec_length(offset))
        return false;
    host_hit front = {under.side ^ 1, vec_scale(under.normal, -1),
                      .position = vec_sub(point, offset)};
    return sees_nothing(in, vec_madd(point, offset, 16), front);
}

/* Tests a few sensors of each grid, spread by the golden ratio, and goes by most of them. */
static void check_grids(const placement_check *in) {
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

/* ---- All findings ---- */

void check_placement(const lambert_scene *scene, const host_bvh *host, size_t max_lights,
                     finding_list *findings) {
    placement_check in = {scene, host, host->mesh, findings};
    check_lights(&in, min_size(scene->light_count, max_lights));
    check_cameras(&in);
    check_partitions(&in);
    check_grids(&in);
}

void warn_of_placement(const lambert_scene *scene, const finding_list *findings,
                       lambert_focus focus, const lambert_listener *listener) {
    for (const lambert_finding *f = findings->items; f < findings->items + findings->count; f++) {
        lambert_focus needs = text_after(f->kind, "cameras") ? LAMBERT_FOCUS_CAMERAS
                              : text_after(f->kind, "grids") ? LAMBERT_FOCUS_SENSORS
                                                             : focus;
        if (focus == needs || focus == LAMBERT_FOCUS_ALL)
            report_warning(listener, "%s: %s: %s%s. %s", scene->path, f->kind, f->where,
                           f->count > 1 ? " and others, which check counts" : "", f->advice);
    }
}
