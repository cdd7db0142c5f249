/* Mounts the lamps that lie in surfaces. Rays cannot tell which side of a surface such a lamp is
 * on, so it would light both. Here it gets a side, and then either loses the half of its beam that
 * points into the surface, as a recessed lamp does, or is moved just clear of the surface. */
#include "scene/build.h"

#include <float.h>

#include "base/sampling.h"
#include "base/threads.h"
#include "scene/material/surface.h"
#include "scene/shape/outline.h"
#include "scene/shape/triangle_tree.h"

enum { MAX_PLANES = 12, TESTED_SENSORS = 16 };

/* A lamp is recessed up to this depth, which is less in a scene under a metre wide. */
#define MAX_RECESS_M 0.01
#define MAX_RECESS_PER_SIZE 0.01
/* A space behind a surface is a slab or a plenum up to this depth, and beyond it a room. */
#define MAX_PLENUM_M 1.25

/* The cosines between a lamp's aim and a surface's normal, above which the aim chooses the side,
 * the lamp counts as recessed, and a beam that ends at 90 degrees stays in front. */
#define AIMED_COSINE 0.1
#define RECESSED_COSINE 0.5
#define ALIGNED_COSINE (1 - 5e-9)

/* Less than about this fraction of the flux is stray light. */
#define STRAY_FRACTION 0.02
/* A luminaire is direct, by the CIE's classes, if this fraction of its flux goes forward. */
#define FORWARD_FRACTION 0.9

static bool is_pure_uplight(const scene_light *light) {
    return light->luminaire && luminaire_cosine_at(light->luminaire, STRAY_FRACTION) <= 0;
}

vec3 light_aim(const scene_light *light) {
    bool is_point = !light->luminaire && light->cos_inner <= -1;
    return vec_scale(light->direction, is_point ? 0 : is_pure_uplight(light) ? -1 : 1);
}

bool light_shines_forward(const scene_light *light) {
    if (!light->luminaire)
        return light->cos_outer > -DBL_EPSILON;
    return is_pure_uplight(light) || luminaire_cosine_at(light->luminaire, FORWARD_FRACTION) >= 0;
}

/* The free distance to the next opaque face. */
typedef struct clearance {
    double distance_m; /* infinite if there is no face */
    bool ends_at_back;
} clearance;

static clearance clearance_from(const lambert_scene *scene, vec3 origin, vec3 direction) {
    clearance found = {INFINITY, false};
    tree_search s = search_along(scene, scene->triangle_tree, origin, direction, DBL_MAX);
    while (next_crossing(&s)) {
        const scene_material *m = &scene->materials[scene->triangles[s.triangle].material];
        if (s.distance_m > 0 && !material_passes_light(m)) {
            found = (clearance){s.distance_m, s.plane.height_m < 0};
            s.length_m = s.distance_m;
        }
    }
    return found;
}

static bool is_room(clearance space) {
    return space.distance_m > MAX_PLENUM_M && isfinite(space.distance_m);
}

/* The inside of a pole is as deep as a room, but no slanted ray gets far in it. */
static bool is_wide(const lambert_scene *scene, vec3 origin, vec3 axis) {
    for (int i = 0; i < 4; i++)
        if (!ray_is_blocked(scene, origin, cone_direction(axis, sqrt(0.5), i / 4.0), MAX_PLENUM_M))
            return true;
    return false;
}

/* Without a floor, only sensors tell a ceiling from the ground. */
static bool has_sensors_beyond(const lambert_scene *scene, vec3 origin, vec3 side) {
    for (size_t i = 0, count = min_size(scene->sensor_count, TESTED_SENSORS); i < count; i++) {
        vec3 sensor = scene->sensors[stratified_index(i, count, scene->sensor_count)].position;
        if (vec_dot(vec_sub(sensor, origin), side) > MAX_RECESS_M)
            return true;
    }
    return false;
}

/* Whether a lamp near a plane is meant to shine from the plane's far side, whose normal is `side`.
 */
static bool is_recessed(const lambert_scene *scene, const scene_light *light, const near_plane *p,
                        vec3 side) {
    vec3 at = light->position;
    double cosine = vec_dot(light_aim(light), side), depth_m = fabs(p->height_m);
    vec3 on_plane = vec_madd(at, side, depth_m);
    clearance behind = clearance_from(scene, at, vec_scale(side, -1));
    clearance beyond = clearance_from(scene, on_plane, side);
    bool is_at_back =
        p->height_m < 0 && clearance_from(scene, at, side).distance_m > depth_m - p->tolerance_m;
    if (is_at_back && cosine > RECESSED_COSINE && !is_room(behind))
        return true;
    /* In a solid, even a lamp that aims along the plane would be swallowed. */
    if (is_at_back && behind.ends_at_back && behind.distance_m <= MAX_PLENUM_M)
        return beyond.distance_m > MAX_PLENUM_M;
    /* Nobody means a whole beam to end this near, so the faces may be flipped, doubled or a tile's.
     * A lamp may graze a wall or a floor, but not the top of a ceiling. */
    bool is_ceiling = -vec_dot(side, scene->up) > RECESSED_COSINE && !is_room(behind);
    return light_shines_forward(light) &&
           cosine > (is_at_back || is_ceiling ? AIMED_COSINE : RECESSED_COSINE) &&
           (isfinite(beyond.distance_m) ? is_room(beyond)
                                        : has_sensors_beyond(scene, on_plane, side)) &&
           is_wide(scene, on_plane, side);
}

/* Where a lamp shines from: the surface that it is recessed in, and aims at most directly. */
static vec3 recessed_position(const lambert_scene *scene, const scene_light *light) {
    vec3 aim = light_aim(light), at = light->position;
    double size_m = vec_largest(box_size(scene->outline->bounds));
    double depth_m = lesser(MAX_RECESS_M, MAX_RECESS_PER_SIZE * size_m);
    near_plane planes[MAX_PLANES];
    size_t count = vec_length(aim) > 0
                       ? find_near_planes(scene, at, (1 + 1e-6) * depth_m, planes, MAX_PLANES)
                       : 0;
    double best_cosine = -AIMED_COSINE;
    for (const near_plane *p = planes; p < planes + count; p++) {
        vec3 side = vec_scale(p->normal, p->height_m < 0 ? 1 : -1);
        if (fabs(p->height_m) > p->tolerance_m && vec_dot(aim, side) > best_cosine &&
            is_recessed(scene, light, p, side)) {
            best_cosine = vec_dot(aim, side);
            at = vec_madd(light->position, side, fabs(p->height_m));
        }
    }
    return at;
}

/* The normal of the side of a plane on which a lamp shines, or zero for both. Faces may be flipped,
 * so a side with nothing on it needs more in its favour than the aim alone or the front alone. */
static vec3 choose_side(const lambert_scene *scene, const scene_light *light, vec3 normal,
                        bool has_two_fronts) {
    double aimed = vec_dot(light_aim(light), normal), down = -vec_dot(scene->up, normal);
    bool has_aim = fabs(aimed) > AIMED_COSINE;
    if (has_two_fronts && !has_aim)
        return vec_scale(normal, fabs(down) > RECESSED_COSINE ? copysign(1, down) : 0);
    vec3 side = vec_scale(normal, has_aim ? copysign(1, aimed) : 1);
    bool is_sure = has_aim && (has_two_fronts || aimed > 0);
    return is_sure || ray_is_blocked(scene, light->position, side, DBL_MAX) ? side : (vec3){0};
}

/* Ends a point light's or a recessed luminaire's beam at 90 degrees. */
static void cut_off_back_half(scene_light *light, vec3 side) {
    const luminaire *l = light->luminaire;
    if (vec_length(light_aim(light)) == 0) {
        light->direction = side;
        light->cos_inner = light->cos_outer = 0;
    } else if (l && l->front_half && !is_pure_uplight(light) &&
               vec_dot(light->direction, side) > RECESSED_COSINE) {
        light->luminaire = l->front_half;
        light->table_digest = l->front_half->digest;
        light->cos_inner = light->cos_outer = 0;
    }
}

static bool stays_in_front(const scene_light *light, vec3 side) {
    return vec_dot(light->direction, side) > ALIGNED_COSINE && light->cos_outer > -DBL_EPSILON;
}

/* The height from which shadow rays see a surface behind a lamp. Far from the scene's middle, it
 * grows with the rounding of positions. */
static double clear_height(const lambert_scene *scene, vec3 at, const near_plane *p) {
    double distance_m = vec_largest(vec_sub(at, box_centre(scene->outline->bounds)));
    return 2 * greater(p->tolerance_m, 4 * RAY_OFFSET_PER_ROUNDING * FLT_EPSILON * distance_m);
}

static void mount(const lambert_scene *scene, scene_light *light) {
    light->position = recessed_position(scene, light);
    const scene_light placed = *light;
    near_plane planes[MAX_PLANES];
    size_t count = find_near_planes(scene, placed.position, 0, planes, MAX_PLANES);
    for (size_t i = 0; i < count; i++) {
        const near_plane *p = &planes[i];
        size_t opposite = 0;
        while (opposite < count &&
               vec_dot(planes[opposite].normal, p->normal) > -SAME_NORMAL_COSINE)
            opposite++;
        if (opposite < i)
            continue;
        vec3 side = choose_side(scene, &placed, p->normal, opposite < count);
        light->is_in_partition |= vec_length(side) == 0 && opposite < count;
        if (vec_length(side) == 0)
            continue;
        cut_off_back_half(light, side);
        double height_m = stays_in_front(light, side) ? 0 : clear_height(scene, placed.position, p);
        light->position =
            vec_madd(light->position, side, height_m - p->height_m * vec_dot(side, p->normal));
    }
}

lambert_status lights_mount(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    scene_light *given;
    TRY(ALLOCATE_UNSET(&scene->memory, given, scene->light_count, builder->error));
    scene->given_lights = given;
    IN_PARALLEL(64 * scene->light_count)
    for (size_t i = 0; i < scene->light_count; i++) {
        given[i] = scene->lights[i];
        mount(scene, &scene->lights[i]);
    }
    return LAMBERT_OK;
}
