/* Puts the camera of a bare model inside it, if the model is an interior: a room with a floor,
 * whose outside shows the backs of its faces, or little of its detail. */
#include "scene/bare/bare.h"

#include "base/paths.h"
#include "base/sampling.h"
#include "scene/material/surface.h"
#include "scene/shape/triangle_tree.h"

enum { VIEW_RAYS = 64, DETAIL_SAMPLES = 96, ROOM_RAYS = 32, CANDIDATES = 48 };
enum { BEST_ROOMS = 5, HEADINGS = 16, FURNITURE_RAYS = 256 };

/* An interior hides this fraction of its triangles from outside, or half as many behind no more
 * than a plain shell's. */
#define HIDDEN_FRACTION 0.8
#define SHELL_TRIANGLES 100

/* The most of its rays that escape from a room, through windows or a courtyard. */
#define MAX_OPEN_FRACTION 0.15
/* The least of its rays that meet level faces, and level or plumb ones, as few do in an object that
 * is turned inside out. */
#define MIN_LEVEL_FRACTION 0.25
#define MIN_SQUARE_FRACTION 0.5
#define LEVEL_COSINE 0.9999
#define PLUMB_COSINE 0.014
/* The least mean distance to a room's faces, as a fraction of the model's height. */
#define MIN_ROOM_SIZE 0.15
/* Height over width. */
#define MIN_VESSEL_ASPECT 1.2

/* Furniture is looked for at this fraction of a room's height. */
#define FURNITURE_LEVEL 0.05

#define EYE_HEIGHT_M 1.6
#define TALLEST_ROOM_M 50
#define INTERIOR_FOV_DEGREES 60

/* ---- Rays ---- */

/* A ray gives up in a pile of overlapping triangles, after this many box tests. */
enum { MAX_RAY_TESTS = 100000 };

bool model_cast(const lambert_scene *scene, vec3 origin, vec3 direction, bool culls,
                model_hit *hit) {
    tree_search s = search_along(scene, scene->triangle_tree, origin, direction, HUGE_VAL);
    bool is_hit = false;
    while (s.tests < MAX_RAY_TESTS && next_crossing(&s)) {
        const scene_material *m = &scene->materials[scene->triangles[s.triangle].material];
        bool is_back = s.plane.height_m < 0;
        if (s.distance_m == 0 || luminance(material_transmittance(m)) > 0.3 ||
            (is_back && culls && m->is_single_sided))
            continue;
        /* A front hides a coplanar back. */
        if (is_back && s.distance_m > s.length_m - 2 * s.plane.tolerance_m)
            continue;
        *hit = (model_hit){s.triangle, vec_madd(origin, direction, s.distance_m),
                           vec_scale(s.plane.normal, is_back ? -1 : 1), s.distance_m, is_back};
        s.length_m = s.distance_m + s.plane.tolerance_m;
        is_hit = true;
    }
    return is_hit;
}

bool model_cast_from(const lambert_scene *scene, const scene_camera *camera, size_t index,
                     size_t count, model_hit *hit) {
    vec3 origin, direction;
    camera_sample_ray(camera, ((double)index + 0.5) / (double)count,
                      fmod(0.5 + (double)index * GOLDEN_TURN, 1), &origin, &direction);
    return model_cast(scene, origin, direction, true, hit);
}

/* ---- The outside ---- */

static vec3 heading(const lambert_scene *scene, double turns, double elevation_degrees) {
    return cone_direction(scene->up, sin(radians(elevation_degrees)), turns);
}

static vec3 sampled_point(const lambert_scene *scene, size_t index, size_t count) {
    return scene_point_on(scene, stratified_index(index, count, scene->triangle_count), 0.31, 0.35);
}

/* Whether rays from all around, towards the middle of the subject, meet mostly backs. */
static bool shows_backs(const lambert_scene *scene) {
    box3 bounds = scene->outline->subject;
    uint64_t random = 0;
    double size_m = vec_length(box_size(bounds));
    int balance = 0;
    for (int i = 0; i < VIEW_RAYS; i++) {
        vec3 outward = heading(scene, i * GOLDEN_TURN, 30);
        vec3 target = vec_add(box_centre(bounds),
                              vec_mul(box_size(bounds), draw_in_cone(scene->up, -1, &random)));
        target = vec_madd(vec_scale(box_centre(bounds), 0.7), target, 0.3);
        model_hit hit;
        if (model_cast(scene, vec_madd(target, outward, size_m), vec_scale(outward, -1), false,
                       &hit))
            balance += hit.is_back ? 1 : -2;
    }
    return balance > 0;
}

static bool hides_detail(const lambert_scene *scene) {
    enum { SIDES = 5 };
    box3 subject = subject_with_margin(scene);
    size_t count = min_size(scene->triangle_count, DETAIL_SAMPLES), hidden = 0;
    for (size_t i = 0; i < count; i++) {
        vec3 point = sampled_point(scene, i, count);
        model_hit hit;
        bool is_hidden = true;
        for (int side = 0; side < SIDES && is_hidden; side++)
            is_hidden =
                model_cast(scene, point, heading(scene, (side + 0.1) / SIDES, 20), false, &hit) &&
                box_holds(subject, hit.position);
        hidden += is_hidden;
    }
    double fraction = (double)hidden / (double)count;
    bool is_plain = (1 - fraction) * (double)scene->triangle_count <= SHELL_TRIANGLES;
    return fraction >= (is_plain ? HIDDEN_FRACTION / 2 : HIDDEN_FRACTION);
}

/* A model in the wrong units may be a room at any size, but not if it is also tall like a cup, or
 * open at the top like a drawer. */
static bool is_vessel(const lambert_scene *scene) {
    vec3 size = box_size(scene->outline->subject);
    double height_m = vec_dot(size, scene->up);
    model_hit lid;
    return height_m < EYE_HEIGHT_M &&
           (height_m > MIN_VESSEL_ASPECT * vec_largest(perpendicular_part(size, scene->up)) ||
            !model_cast(scene, box_centre(scene->outline->subject), scene->up, false, &lid));
}

/* ---- The inside ---- */

/* Whether something stands on the floor of the space around a point. That tells a room whose faces
 * look outward from a solid with other parts inside it. */
static bool is_furnished(const lambert_scene *scene, vec3 point) {
    model_hit floor, hit;
    if (!model_cast(scene, point, vec_scale(scene->up, -1), false, &floor))
        return false;
    double height_m = vec_dot(box_size(scene->outline->subject), scene->up);
    if (model_cast(scene, point, scene->up, false, &hit))
        height_m = floor.distance_m + hit.distance_m;
    vec3 origin = vec_madd(floor.position, scene->up, FURNITURE_LEVEL * height_m);
    for (int i = 0; floor.is_back && i < FURNITURE_RAYS; i++)
        if (model_cast(scene, origin, heading(scene, i * GOLDEN_TURN, 0), false, &hit) &&
            !hit.is_back)
            return true;
    return false;
}

/* How good a room lies around a point: the geometric mean of the distances to its faces, less for
 * backs, as in a solid. 0 if the point is in the open, in a cavity or a solid, or has no floor. */
static double room_score(const lambert_scene *scene, vec3 point) {
    model_hit hit;
    double log_sum = 0, hits = 0, fronts = 0, level = 0, plumb = 0;
    for (int i = 0; i < ROOM_RAYS; i++) {
        vec3 direction = cone_direction(scene->up, 1 - (2.0 * i + 1) / ROOM_RAYS, i * GOLDEN_TURN);
        if (model_cast(scene, point, direction, false, &hit)) {
            log_sum += log(hit.distance_m);
            fronts += !hit.is_back;
            level += fabs(vec_dot(hit.normal, scene->up)) > LEVEL_COSINE;
            plumb += fabs(vec_dot(hit.normal, scene->up)) < PLUMB_COSINE;
            hits++;
        } else if (i + 1 - hits > MAX_OPEN_FRACTION * ROOM_RAYS) {
            return 0;
        }
    }
    double size_m = exp(log_sum / hits);
    double height_m = vec_dot(box_size(scene->outline->subject), scene->up);
    bool is_room = size_m >= MIN_ROOM_SIZE * height_m && level >= MIN_LEVEL_FRACTION * ROOM_RAYS &&
                   level + plumb >= MIN_SQUARE_FRACTION * ROOM_RAYS &&
                   (fronts > hits / 2 || is_furnished(scene, point));
    return is_room ? size_m * (0.1 + fronts / hits) : 0;
}

typedef struct room {
    vec3 point;
    double score;
} room;

/* Finds the best rooms, in order. Tries the middle of the model, and then points spread through it
 * by an additive recurrence. */
static void find_rooms(const lambert_scene *scene, room best[BEST_ROOMS]) {
    const vec3 step = {0.8191725134, 0.6710436067, 0.5497004779};
    box3 bounds = scene->outline->subject;
    for (int i = 0; i < CANDIDATES; i++) {
        vec3 offset = {remainder(i * step.x, 1), remainder(i * step.y, 1),
                       remainder(i * step.z, 1)};
        room next = {.point = vec_madd(box_centre(bounds), vec_mul(offset, box_size(bounds)), 0.8)};
        next.score = room_score(scene, next.point);
        for (room *r = best; r < best + BEST_ROOMS; r++) {
            room before = *r;
            if (next.score > before.score) {
                *r = next;
                next = before;
            }
        }
    }
}

/* The distance to the nearest face along a direction or just beside it, or 0 if all rays escape. */
static double clearance(const lambert_scene *scene, vec3 origin, double turns) {
    double nearest_m = HUGE_VAL;
    model_hit hit;
    for (int i = -1; i <= 1; i++)
        if (model_cast(scene, origin, heading(scene, turns + 0.02 * i, 0), false, &hit))
            nearest_m = lesser(nearest_m, hit.distance_m);
    return nearest_m < HUGE_VAL ? nearest_m : 0;
}

/* Moves a point to the height of a person's eyes, or half way up if the room has no such size. */
static vec3 at_eye_height(const lambert_scene *scene, vec3 point) {
    model_hit floor, ceiling;
    if (!model_cast(scene, point, vec_scale(scene->up, -1), false, &floor))
        return point;
    bool has_ceiling = model_cast(scene, point, scene->up, false, &ceiling);
    double top_m = vec_dot(has_ceiling ? ceiling.position : scene->outline->subject.max, scene->up);
    double height_m = top_m - vec_dot(floor.position, scene->up);
    return vec_madd(floor.position, scene->up,
                    height_m < TALLEST_ROOM_M ? lesser(EYE_HEIGHT_M, 0.55 * height_m)
                                              : height_m / 2);
}

/* A camera that looks through a point and slightly down, from near the wall behind the point. */
static scene_camera camera_through(const lambert_scene *scene, vec3 point, double turns) {
    scene_camera camera = {.fov_degrees = INTERIOR_FOV_DEGREES, .width = 3, .height = 2};
    double behind_m = 0.85 * clearance(scene, point, turns + 0.5);
    camera.position = vec_madd(point, heading(scene, turns, 0), -behind_m);
    camera.target_m = (behind_m + clearance(scene, point, turns)) / 2;
    camera_aim(&camera, heading(scene, turns, -5), scene->up);
    return camera;
}

/* The mean, over a picture, of the logarithms of depth and of detail: triangles a steradian. */
static double view_score(const lambert_scene *scene, const scene_camera *camera, double near_m) {
    const double detail_weight = 0.15, max_detail = 1e4;
    double sum = 0;
    for (size_t i = 0; i < ROOM_RAYS; i++) {
        model_hit hit;
        if (!model_cast_from(scene, camera, i, ROOM_RAYS, &hit))
            continue;
        double detail =
            hit.distance_m * hit.distance_m / vec_length(scene_area_vector(scene, hit.triangle));
        sum += log(hit.distance_m / near_m) + detail_weight * log(clamp(detail, 1, max_detail));
    }
    return sum / ROOM_RAYS;
}

/* The best view from the rooms; its `target_m` is 0 if there is none. */
static scene_camera choose_view(const lambert_scene *scene, const room rooms[BEST_ROOMS]) {
    double near_m = vec_dot(box_size(scene->outline->subject), scene->up) / 2, best = -HUGE_VAL;
    scene_camera chosen = {0};
    for (const room *r = rooms; r < rooms + BEST_ROOMS && r->score > rooms->score / 2; r++) {
        vec3 point = at_eye_height(scene, r->point);
        for (int i = 0; i < HEADINGS; i++) {
            scene_camera camera = camera_through(scene, point, (double)i / HEADINGS);
            double score = view_score(scene, &camera, near_m);
            if (camera.target_m > 0 && score > best) {
                best = score;
                chosen = camera;
            }
        }
    }
    return chosen;
}

lambert_status bare_store(scene_builder *builder, config_section *section, key_id key,
                          vec3 numbers) {
    if (config_given(section, key))
        return LAMBERT_OK;
    return config_store(builder->scene->config, section, key, (key_value){.numbers = numbers},
                        (config_place){0}, builder->error);
}

lambert_status bare_enter_interior(scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    config_section *section = config_first(scene->config, SECTION_CAMERA);
    bool is_aimed = config_given(section, CAMERA_POSITION) ||
                    config_given(section, CAMERA_TARGET) || scene->cameras->view_height_m > 0;
    /* View3D's enclosures are for heat, whose pictures look in from outside. STL describes solids,
     * so a hollow in one is a part's cavity. Honeybee's rooms may have no window, and its views say
     * which to show. */
    const char *path = config_file(config_first(scene->config, SECTION_MODEL));
    if (is_aimed || scene->faces || path_has_extension(path, ".stl") ||
        path_has_extension(path, ".hbjson") || scene->outline->has_open_side || is_vessel(scene) ||
        !(shows_backs(scene) || hides_detail(scene)))
        return LAMBERT_OK;
    room rooms[BEST_ROOMS] = {0};
    find_rooms(scene, rooms);
    scene_camera view = choose_view(scene, rooms);
    if (view.target_m == 0)
        return LAMBERT_OK;
    TRY(bare_store(builder, section, CAMERA_POSITION, view.position));
    TRY(bare_store(builder, section, CAMERA_TARGET,
                   vec_madd(view.position, view.forward, view.target_m)));
    if (!scene->cameras->is_fisheye)
        TRY(bare_store(builder, section, CAMERA_FOV, vec_scale((vec3){1, 1, 1}, view.fov_degrees)));
    return cameras_build(builder);
}
