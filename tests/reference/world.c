#include "tests/reference/world.h"

#include <float.h>
#include <string.h>

/* Faces that meet at a wider angle than about a degree cross; they do not coincide. */
static const double PARALLEL_COSINE = 0.9998;

static const vec3 *corners_of(const world *w, size_t triangle) {
    return &w->corners[3 * triangle];
}

static bool emits(const triangle_attributes *surface) {
    return luminance(surface->material->emission) > 0;
}

static void centre_corners(world *built) {
    const lambert_scene *scene = built->scene;
    box3 bounds = box_empty();
    double rounding_m = 0;
    for (size_t i = 0; i < 3 * scene->triangle_count; i++) {
        built->corners[i] = scene->positions[scene->triangles[i / 3].vertex[i % 3]];
        bounds = box_include(bounds, built->corners[i]);
        rounding_m = greater(rounding_m, scene->triangles[i / 3].rounding_m);
    }
    built->centre = box_centre(bounds);
    built->radius_m = vec_length(box_size(bounds)) / 2;
    built->ray_offset_m = 2 * rounding_m + 8 * FLT_EPSILON * vec_largest(box_size(bounds));
    for (size_t i = 0; i < 3 * scene->triangle_count; i++)
        built->corners[i] = vec_sub(built->corners[i], built->centre);
}

static triangle_attributes measure_triangle(const world *built, size_t triangle) {
    const lambert_scene *scene = built->scene;
    const vec3 *corner = corners_of(built, triangle);
    vec3 cross = vec_cross(vec_sub(corner[1], corner[0]), vec_sub(corner[2], corner[0]));
    double reach_m =
        greater(vec_largest(corner[0]), greater(vec_largest(corner[1]), vec_largest(corner[2])));
    double offset_m = 2 * scene->triangles[triangle].rounding_m + 32 * FLT_EPSILON * reach_m;
    return (triangle_attributes){
        .ray_offset_m = clamp(offset_m, built->ray_offset_m / 64, built->ray_offset_m),
        .normal = vec_unit(cross),
        .area_m2 = vec_length(cross) / 2,
        .material = &scene->materials[scene->triangles[triangle].material]};
}

static void measure_faces(world *built) {
    const scene_triangle *triangles = built->scene->triangles;
    size_t count = built->scene->triangle_count;
    for (size_t first = 0, end = 0; first < count; first = end) {
        double face_area_m2 = 0;
        for (; end < count && triangles[end].face == triangles[first].face; end++) {
            built->attributes[end] = measure_triangle(built, end);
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
            built->cumulative_cd[built->emitter_count++] = sum_cd;
        }
    }
}

lambert_status world_build(const lambert_scene *scene, world *built, lambert_error *error) {
    *built = (world){.scene = scene};
    size_t count = scene->triangle_count;
    for (size_t i = 0; i < scene->material_count; i++) {
        built->has_glass |=
            material_is_glass(&scene->materials[i]) || material_is_tinted(&scene->materials[i]);
        built->has_mirrors |= world_may_mirror(&scene->materials[i]);
    }
    if (count > 0) {
        TRY(ALLOCATE(&built->memory, built->corners, 3 * count, error));
        TRY(ALLOCATE(&built->memory, built->attributes, count, error));
        TRY(ALLOCATE(&built->memory, built->emitters, count, error));
        TRY(ALLOCATE(&built->memory, built->cumulative_cd, count, error));
        centre_corners(built);
        measure_faces(built);
        list_emitters(built);
    }
    return oracle_build(built->corners, count, &built->rays, error);
}

void world_release(world *built) {
    oracle_release(&built->rays);
    arena_release(&built->memory);
}

/* ---- Ray casting ---- */

/* The whole scene's offset would move a sensor within a slat's penumbra. So it takes only that of
 * the face on which it lies, if any. */
receiver world_sensor(const world *w, vec3 position, vec3 normal) {
    world_hit below;
    vec3 above = world_offset(w, position, normal);
    bool is_on_face = world_cast(w, above, vec_scale(normal, -1), 0, &below) &&
                      vec_length(vec_sub(below.position, position)) < w->ray_offset_m;
    double height_m =
        is_on_face ? vec_dot(vec_sub(below.position, position), normal) + below.ray_offset_m : 0;
    return (receiver){vec_madd(position, normal, greater(height_m, w->ray_offset_m / 64)), normal};
}

vec3 world_offset(const world *w, vec3 position, vec3 normal) {
    return vec_madd(position, normal, w->ray_offset_m);
}

receiver world_receiver(const world_hit *hit) {
    return (receiver){vec_madd(hit->position, hit->normal, hit->ray_offset_m), hit->normal};
}

vec3 world_step_past(const world_hit *hit) {
    return vec_madd(hit->position, hit->normal, -hit->ray_offset_m);
}

vec3 world_point(const world *w, uint32_t triangle, double u, double v) {
    const vec3 *corner = corners_of(w, triangle);
    return vec_madd(vec_madd(vec_scale(corner[0], 1 - u - v), corner[1], u), corner[2], v);
}

static surface_sample sample_surface(const world *w, uint32_t triangle, vec3 point) {
    const triangle_attributes *surface = &w->attributes[triangle];
    const vec3 *corner = corners_of(w, triangle);
    vec3 offset = vec_sub(point, corner[0]);
    vec3 scaled = vec_scale(surface->normal, surface->area_m2 > 0 ? 0.5 / surface->area_m2 : 0);
    return surface_at(w->scene, triangle,
                      vec_dot(vec_cross(offset, vec_sub(corner[2], corner[0])), scaled),
                      vec_dot(vec_cross(vec_sub(corner[1], corner[0]), offset), scaled));
}

static bool is_exit(const world *w, uint32_t triangle, vec3 side) {
    bool is_back = vec_dot(w->attributes[triangle].normal, side) < 0;
    return scene_exit_sides(w->scene, triangle) >> is_back & 1;
}

/* A stochastic alpha test, of the side whose normal is `side`. The sample is a hash of the point
 * and the seed, so it repeats. The side by which a ray leaves a clear solid always fails. */
static bool is_opaque_at(const world *w, uint32_t triangle, vec3 point, vec3 side,
                         double alpha_seed) {
    if (is_exit(w, triangle, side))
        return false;
    if (!material_has_alpha(w->attributes[triangle].material))
        return true;
    uint64_t bits;
    double mixed = alpha_seed + vec_dot(point, (vec3){1, sqrt(2), sqrt(3)});
    memcpy(&bits, &mixed, sizeof bits);
    sampler rng = sampler_start(triangle, bits, 0);
    return sampler_next(&rng).u < sample_surface(w, triangle, point).opacity;
}

#define NO_TRIANGLE UINT32_MAX

typedef struct coplanar_search {
    const world *w;
    vec3 position;
    double alpha_seed;
    vec3 side; /* the normal towards the ray */
    uint32_t first, best;
    bool has_others;
} coplanar_search;

/* Coplanar priority, in order: opaque over glass, front over back, emitter over none, the smaller
 * face, the earlier triangle. */
static bool has_priority(const coplanar_search *search, uint32_t triangle) {
    if (search->best == NO_TRIANGLE)
        return true;
    const triangle_attributes *candidate = &search->w->attributes[triangle],
                              *best = &search->w->attributes[search->best];
    if (material_is_glass(candidate->material) != material_is_glass(best->material))
        return material_is_glass(best->material);
    bool is_front = vec_dot(candidate->normal, search->side) > 0;
    if (is_front != (vec_dot(best->normal, search->side) > 0))
        return is_front;
    if (emits(candidate) != emits(best))
        return emits(candidate);
    if (candidate->face_area_m2 != best->face_area_m2)
        return candidate->face_area_m2 < best->face_area_m2;
    return triangle < search->best;
}

static void consider_coplanar(void *user, uint32_t triangle) {
    coplanar_search *search = user;
    if (fabs(vec_dot(search->w->attributes[triangle].normal, search->side)) <= PARALLEL_COSINE)
        return;
    search->has_others |= triangle != search->first;
    if (has_priority(search, triangle) &&
        is_opaque_at(search->w, triangle, search->position, search->side, search->alpha_seed))
        search->best = triangle;
}

/* The hit's triangle is NO_TRIANGLE if every face there fails the alpha test, and has no tint. */
static bool intersect_next(const world *w, vec3 origin, vec3 direction, double alpha_seed,
                           world_hit *hit) {
    oracle_hit first;
    if (!oracle_closest(&w->rays, (oracle_ray){origin, direction, HUGE_VAL}, &first))
        return false;
    vec3 position = world_point(w, first.triangle, first.u, first.v);
    vec3 front = w->attributes[first.triangle].normal;
    if (vec_largest(front) == 0) /* a line, which only rounding has given a width */
        front = direction;
    vec3 side = vec_dot(front, direction) < 0 ? front : vec_scale(front, -1);

    /* A short ray through the surface finds the coplanar faces. */
    coplanar_search search = {
        w,
        position,
        alpha_seed,
        side,
        first.triangle,
        is_opaque_at(w, first.triangle, position, side, alpha_seed) ? first.triangle : NO_TRIANGLE,
        false};
    oracle_ray crossing = {world_offset(w, position, side), vec_scale(side, -1),
                           2 * w->ray_offset_m};
    oracle_visit_all(&w->rays, crossing, consider_coplanar, &search);
    *hit =
        (world_hit){.triangle = search.best,
                    .position = position,
                    .normal = side,
                    .ray_offset_m = search.has_others ? w->ray_offset_m
                                                      : w->attributes[first.triangle].ray_offset_m};
    hit->is_tint = search.best == NO_TRIANGLE && !is_exit(w, first.triangle, side) &&
                   material_is_tinted(w->attributes[first.triangle].material);
    hit->triangle = hit->is_tint ? first.triangle : hit->triangle;
    return true;
}

bool world_cast(const world *w, vec3 origin, vec3 direction, double alpha_seed, world_hit *hit) {
    do {
        if (!intersect_next(w, origin, direction, alpha_seed, hit))
            return false;
        origin = world_step_past(hit);
    } while (hit->triangle == NO_TRIANGLE);
    hit->is_front = vec_dot(w->attributes[hit->triangle].normal, hit->normal) > 0;
    if (!hit->is_tint)
        hit->surface = sample_surface(w, hit->triangle, hit->position);
    if (!side_emits(w->scene, hit->triangle, !hit->is_front))
        hit->surface.emission = BLACK;
    return true;
}

/* Whether a ray runs its whole length. Faces that its end lies on do not stop it. */
static bool is_unoccluded(const world *w, oracle_ray ray, double alpha_seed) {
    oracle_hit first;
    if (!oracle_closest(&w->rays, ray, &first))
        return true;
    if (material_has_alpha(w->attributes[first.triangle].material) ||
        scene_exit_sides(w->scene, first.triangle)) {
        world_hit stop;
        if (!world_cast(w, ray.origin, ray.direction, alpha_seed, &stop))
            return true;
        first.triangle = stop.triangle;
        first.distance = vec_length(vec_sub(stop.position, ray.origin));
    }
    if (isinf(ray.length))
        return false;
    double left = ray.length - first.distance;
    return left * fabs(vec_dot(ray.direction, w->attributes[first.triangle].normal)) <=
           w->attributes[first.triangle].ray_offset_m;
}

vec3 world_shading_normal(const world *w, const world_hit *hit) {
    const lambert_scene *scene = w->scene;
    if (!scene->normals)
        return hit->normal;
    const vec3 *corner = corners_of(w, hit->triangle);
    vec3 blend = {0};
    for (int i = 0; i < 3; i++) {
        vec3 normal = scene->normals[scene->triangles[hit->triangle].vertex[i]];
        if (vec_largest(normal) == 0)
            return hit->normal;
        /* A corner weighs as much as the part of the triangle opposite it. */
        vec3 opposite = vec_cross(vec_sub(corner[(i + 1) % 3], hit->position),
                                  vec_sub(corner[(i + 2) % 3], hit->position));
        blend = vec_madd(blend, normal, vec_length(opposite));
    }
    double agreement = vec_dot(blend, hit->normal);
    return agreement == 0 ? hit->normal : vec_unit(vec_scale(blend, copysign(1, agreement)));
}

/* ---- Glass and lobes ---- */

static const double REFRACTIVE_INDEX = 1.52;

typedef struct pane_response {
    vec3 transmitted, reflected;
} pane_response;

typedef struct scalar_response {
    double transmitted, reflected;
} scalar_response;

/* Follows light between a pane's two surfaces. `r` is the Fresnel reflectance of one surface, and
 * `t` the internal transmittance of one crossing. */
static scalar_response sum_reflections(double r, double t) {
    scalar_response sum = {0, r};
    double inside = (1 - r) * t;
    for (int crossing = 0; crossing < 1000 && inside > 1e-7; crossing++) {
        *(crossing % 2 ? &sum.reflected : &sum.transmitted) += inside * (1 - r);
        inside *= r * t;
    }
    return sum;
}

/* Angles are in radians. A transmittance above that of clear, uncoated glass becomes a factor. */
static scalar_response channel_response(double transmittance, double in, double refracted) {
    double head_on = pow((REFRACTIVE_INDEX - 1) / (REFRACTIVE_INDEX + 1), 2),
           t = lesser(transmittance, 1);
    for (int i = 0; i < 3 && t > 1e-6; i++)
        t = lesser(t * transmittance / sum_reflections(head_on, t).transmitted, 1);
    double factor = t < 1 ? 1 : transmittance / sum_reflections(head_on, 1).transmitted;
    t = pow(t, 1 / cos(refracted));
    scalar_response s = sum_reflections(pow(sin(in - refracted) / sin(in + refracted), 2), t);
    scalar_response p = sum_reflections(pow(tan(in - refracted) / tan(in + refracted), 2), t);
    double transmitted = lesser(factor * (s.transmitted + p.transmitted) / 2, 1);
    return (scalar_response){transmitted, lesser((s.reflected + p.reflected) / 2, 1 - transmitted)};
}

/* Of the clear fraction of the area. */
static pane_response pane_at(const world *w, const world_hit *hit, vec3 direction) {
    if (hit->is_tint) {
        const scene_material *m = w->attributes[hit->triangle].material;
        double covered =
            sample_surface(w, hit->triangle, hit->position).opacity / (1 - m->transparency);
        vec3 passed =
            vec_madd(vec_scale(WHITE, 1 - covered), m->clear_tint, covered * m->transparency);
        return (pane_response){vec_scale(passed, 1 / (1 - covered * (1 - m->transparency))), BLACK};
    }
    const scene_glass *glass = &w->attributes[hit->triangle].material->glass;
    vec3 transmittance = vec_scale(glass->transmittance, 1 / glass->clear_fraction);
    double cosine = fabs(vec_dot(direction, hit->normal));
    double in = acos(lesser(cosine, 1 - 1e-12)), refracted = asin(sin(in) / REFRACTIVE_INDEX);
    scalar_response r = channel_response(transmittance.x, in, refracted),
                    g = channel_response(transmittance.y, in, refracted),
                    b = channel_response(transmittance.z, in, refracted);
    return (pane_response){
        vec_scale((vec3){r.transmitted, g.transmitted, b.transmitted}, glass->clear_fraction),
        vec_scale((vec3){r.reflected, g.reflected, b.reflected}, glass->clear_fraction)};
}

bool world_may_mirror(const scene_material *m) {
    return (material_is_specular(m) &&
            (bsdf_alpha(m->roughness) < NARROW_ALPHA || material_is_textured(m))) ||
           material_is_glass(m);
}

static bsdf lobes_at(const world *w, const world_hit *hit, vec3 direction, vec3 pane_reflectance) {
    const scene_material *m = w->attributes[hit->triangle].material;
    if (material_is_glass(m))
        return (bsdf){.normal = hit->normal,
                      .diffuse = m->glass.opaque_reflectance,
                      .mirror = pane_reflectance};
    return bsdf_of(&hit->surface, hit->normal, vec_scale(direction, -1));
}

vertex world_vertex(const world *w, const world_hit *hit, vec3 direction) {
    vec3 pane_reflectance = world_is_glass(w, hit) ? pane_at(w, hit, direction).reflected : BLACK;
    return (vertex){world_receiver(hit).origin, world_step_past(hit), vec_scale(direction, -1),
                    lobes_at(w, hit, direction, pane_reflectance)};
}

vec3 world_clear_share(const world *w, const world_hit *hit, vec3 direction) {
    return world_is_glass(w, hit) ? pane_at(w, hit, direction).transmitted : BLACK;
}

bool world_cast_through_glass(const world *w, vec3 origin, vec3 direction, double alpha_seed,
                              sampler *rng, vec3 *weight, world_hit *hit) {
    for (; world_cast(w, origin, direction, alpha_seed, hit); origin = world_step_past(hit)) {
        if (!world_is_glass(w, hit))
            return true;
        pane_response pane = pane_at(w, hit, direction);
        bsdf lobes = lobes_at(w, hit, direction, pane.reflected);
        double probability = rng ? luminance(bsdf_albedo(&lobes)) : 0;
        if (rng && sampler_next(rng).u < probability) {
            *weight = vec_scale(*weight, 1 / probability);
            return true;
        }
        *weight = vec_mul(*weight, vec_scale(pane.transmitted, 1 / (1 - probability)));
    }
    return false;
}

vec3 world_transmittance(const world *w, oracle_ray ray, double alpha_seed) {
    vec3 fraction = {1, 1, 1};
    world_hit hit;
    while (!is_unoccluded(w, ray, alpha_seed)) {
        if (!w->has_glass || !world_cast(w, ray.origin, ray.direction, alpha_seed, &hit) ||
            !world_is_glass(w, &hit))
            return BLACK;
        fraction = vec_mul(fraction, pane_at(w, &hit, ray.direction).transmitted);
        ray.length -= vec_length(vec_sub(hit.position, ray.origin));
        ray.origin = world_step_past(&hit);
    }
    return fraction;
}
