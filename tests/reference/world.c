#include "tests/reference/world.h"

#include "tests/reference/sampler.h"

#include <float.h>
#include <string.h>

/* Faces that meet at a wider angle than about a degree cross; they do not coincide. */
static const double PARALLEL_COSINE = 0.9998;

static const vec3 *corners_of(const world *space, size_t triangle) {
    return &space->corners[3 * triangle];
}

static bool emits(const triangle_attributes *surface) {
    return luminance(surface->material->emission) > 0;
}

static void place_corners(world *built) {
    const lambert_scene *scene = built->scene;
    box3 bounds = box_empty();
    double rounding_m = 0;
    for (size_t i = 0; i < 3 * scene->triangle_count; i++) {
        built->corners[i] = scene->positions[scene->triangles[i / 3].vertex[i % 3]];
        bounds = box_include(bounds, built->corners[i]);
        rounding_m = greater(rounding_m, scene->triangles[i / 3].rounding_m);
    }
    built->centre = box_centre(bounds);
    built->gap_m = 2 * rounding_m + 8 * FLT_EPSILON * vec_largest(box_size(bounds));
    for (size_t i = 0; i < 3 * scene->triangle_count; i++)
        built->corners[i] = vec_sub(built->corners[i], built->centre);
}

static triangle_attributes measure_facet(const world *built, size_t triangle) {
    const lambert_scene *scene = built->scene;
    const vec3 *corner = corners_of(built, triangle);
    vec3 cross = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
    return (triangle_attributes){.normal = vec_unit(cross),
                                 .area_m2 = vec_length(cross) / 2,
                                 .material =
                                     &scene->materials[scene->triangles[triangle].material]};
}

static void measure_faces(world *built) {
    const scene_triangle *triangles = built->scene->triangles;
    size_t count = built->scene->triangle_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double face_area_m2 = 0;
        for (; end < count && triangles[end].face == triangles[first].face; end++) {
            built->attributes[end] = measure_facet(built, end);
            face_area_m2 += built->attributes[end].area_m2;
        }
        for (size_t i = first; i < end; i++)
            built->attributes[i].face_area_m2 = face_area_m2;
    }
}

static void list_emitters(world *built) {
    double sum_cd = 0;
    for (uint32_t i = 0; i < built->scene->triangle_count; i++) {
        double cd =
            luminance(built->attributes[i].material->emission) * built->attributes[i].area_m2;
        if (cd > 0) {
            sum_cd += cd;
            built->emitters[built->emitter_count] = i;
            built->running_cd[built->emitter_count++] = sum_cd;
        }
    }
}

lambert_status world_build(const lambert_scene *scene, world *built, lambert_error *error) {
    *built = (world){.scene = scene};
    size_t count = scene->triangle_count;
    for (size_t i = 0; i < scene->material_count; i++)
        built->has_glass |= material_is_glass(&scene->materials[i]);
    if (count > 0) {
        TRY(ALLOCATE(&built->memory, built->corners, 3 * count, error));
        TRY(ALLOCATE(&built->memory, built->attributes, count, error));
        TRY(ALLOCATE(&built->memory, built->emitters, count, error));
        TRY(ALLOCATE(&built->memory, built->running_cd, count, error));
        place_corners(built);
        measure_faces(built);
        list_emitters(built);
    }
    return oracle_build(built->corners, count, &built->rays, error);
}

void world_release(world *built) {
    oracle_release(&built->rays);
    arena_release(&built->memory);
}

vec3 world_lift(const world *space, vec3 position, vec3 normal) {
    return vec_step(position, normal, space->gap_m);
}

vec3 world_point(const world *space, uint32_t triangle, double u, double v) {
    const vec3 *corner = corners_of(space, triangle);
    return vec_step(vec_step(vec_scale(corner[0], 1 - u - v), corner[1], u), corner[2], v);
}

static surface_sample look_at(const world *space, uint32_t triangle, vec3 point) {
    const triangle_attributes *surface = &space->attributes[triangle];
    const vec3 *corner = corners_of(space, triangle);
    vec3 offset = vec_sub(point, corner[0]);
    vec3 scaled = vec_scale(surface->normal, surface->area_m2 > 0 ? 0.5 / surface->area_m2 : 0);
    return surface_at(space->scene, triangle,
                      vec_dot(vec_cross(offset, vec_sub(corner[2], corner[0])), scaled),
                      vec_dot(vec_cross(vec_sub(corner[1], corner[0]), offset), scaled));
}

/* The chance is drawn from the bits of the point and the luck, so asking twice is harmless. */
static bool is_there(const world *space, uint32_t triangle, vec3 point, double luck) {
    if (!material_has_alpha(space->attributes[triangle].material))
        return true;
    uint64_t bits;
    double mixed = luck + vec_dot(point, (vec3){1, sqrt(2), sqrt(3)});
    memcpy(&bits, &mixed, sizeof bits);
    sampler numbers = sampler_start(triangle, bits, 0);
    return sampler_draw(&numbers).u < look_at(space, triangle, point).opacity;
}

#define NOBODY UINT32_MAX

typedef struct contest {
    const world *space;
    vec3 position;
    double luck;
    vec3 side; /* the normal towards the ray */
    uint32_t winner;
} contest;

/* Glass loses, then a front beats a back, then an emitter wins, then the smaller face, then the
 * earlier one. */
static bool beats(const contest *held, uint32_t triangle) {
    if (held->winner == NOBODY)
        return true;
    const triangle_attributes *rival = &held->space->attributes[triangle],
                              *winner = &held->space->attributes[held->winner];
    if (material_is_glass(rival->material) != material_is_glass(winner->material))
        return material_is_glass(winner->material);
    bool is_front = vec_dot(rival->normal, held->side) > 0;
    if (is_front != (vec_dot(winner->normal, held->side) > 0))
        return is_front;
    if (emits(rival) != emits(winner))
        return emits(rival);
    if (rival->face_area_m2 != winner->face_area_m2)
        return rival->face_area_m2 < winner->face_area_m2;
    return triangle < held->winner;
}

static void challenge(void *user, uint32_t triangle) {
    contest *held = user;
    if (fabs(vec_dot(held->space->attributes[triangle].normal, held->side)) > PARALLEL_COSINE &&
        beats(held, triangle) && is_there(held->space, triangle, held->position, held->luck))
        held->winner = triangle;
}

/* Its triangle is NOBODY if the ray finds only holes there. */
static bool meet_next(const world *space, vec3 origin, vec3 direction, double luck,
                      world_hit *hit) {
    oracle_hit first;
    if (!oracle_closest(&space->rays, (oracle_ray){origin, direction, HUGE_VAL}, &first))
        return false;
    vec3 position = world_point(space, first.triangle, first.u, first.v);
    vec3 front = space->attributes[first.triangle].normal;
    if (vec_largest(front) == 0) /* a line, which only rounding has given a width */
        front = direction;
    vec3 side = vec_dot(front, direction) < 0 ? front : vec_scale(front, -1);

    /* A needle through the surface finds the faces that share it. */
    contest held = {space, position, luck, side,
                    is_there(space, first.triangle, position, luck) ? first.triangle : NOBODY};
    oracle_ray needle = {world_lift(space, position, side), vec_scale(side, -1), 2 * space->gap_m};
    oracle_visit_all(&space->rays, needle, challenge, &held);
    *hit = (world_hit){.triangle = held.winner, .position = position, .normal = side};
    return true;
}

bool world_cast(const world *space, vec3 origin, vec3 direction, double luck, world_hit *hit) {
    do {
        if (!meet_next(space, origin, direction, luck, hit))
            return false;
        origin = world_lift(space, hit->position, vec_scale(hit->normal, -1));
    } while (hit->triangle == NOBODY);
    hit->is_front = vec_dot(space->attributes[hit->triangle].normal, hit->normal) > 0;
    hit->look = look_at(space, hit->triangle, hit->position);
    return true;
}

bool world_is_clear(const world *space, oracle_ray ray, double luck) {
    oracle_hit first;
    if (!oracle_closest(&space->rays, ray, &first))
        return true;
    if (material_has_alpha(space->attributes[first.triangle].material)) {
        world_hit stop;
        if (!world_cast(space, ray.origin, ray.direction, luck, &stop))
            return true;
        first.triangle = stop.triangle;
        first.distance = vec_length(vec_sub(stop.position, ray.origin));
    }
    if (isinf(ray.length))
        return false;
    double left = ray.length - first.distance;
    return left * fabs(vec_dot(ray.direction, space->attributes[first.triangle].normal)) <=
           space->gap_m;
}

vec3 world_shading_normal(const world *space, const world_hit *hit) {
    const lambert_scene *scene = space->scene;
    if (!scene->normals)
        return hit->normal;
    const vec3 *corner = corners_of(space, hit->triangle);
    vec3 blend = {0};
    for (int i = 0; i < 3; i++) {
        vec3 normal = scene->normals[scene->triangles[hit->triangle].vertex[i]];
        if (vec_largest(normal) == 0)
            return hit->normal;
        /* A corner weighs as much as the part of the triangle opposite it. */
        vec3 opposite = vec_cross(vec_sub(corner[(i + 1) % 3], hit->position),
                                  vec_sub(corner[(i + 2) % 3], hit->position));
        blend = vec_step(blend, normal, vec_length(opposite));
    }
    double agreement = vec_dot(blend, hit->normal);
    return agreement == 0 ? hit->normal : vec_unit(vec_scale(blend, copysign(1, agreement)));
}
