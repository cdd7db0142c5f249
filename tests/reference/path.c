/* At each vertex of a path one lamp, one emitter and the sun are sampled, and a cosine-distributed
 * ray goes on. That ray also finds the sky, and emitters a second time: the power heuristic shares
 * their light between the two ways (Veach and Guibas, 1995). */
#include "tests/reference/path.h"

#include "tests/reference/pane.h"

/* Below this weight a path plays Russian roulette. */
static const double ROULETTE_WEIGHT = 0.25;

static const vec3 BLACK = {0, 0, 0};

/* A point that receives light, already lifted off its surface. */
typedef struct receiver {
    vec3 origin, normal;
} receiver;

static vec3 tint(vec3 a, vec3 b) {
    return (vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* A uniform point of the unit disc that lies across a unit axis. */
static vec3 disc_point(vec3 axis, pair random) {
    vec3 across = vec_unit(vec_cross(axis, fabs(axis.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
    double radius = sqrt(random.u), angle = 2 * PI * random.v;
    return vec_step(vec_scale(across, radius * cos(angle)), vec_cross(axis, across),
                    radius * sin(angle));
}

/* Cosine-distributed within the cone whose half-angle has the given sine. */
static vec3 cosine_direction(vec3 axis, double sine, pair random) {
    return vec_step(vec_scale(disc_point(axis, random), sine), axis,
                    sqrt(1 - sine * sine * random.u));
}

static bool is_glass(const world *space, const world_hit *hit) {
    return material_is_glass(space->attributes[hit->triangle].material);
}

static pane_fate fate_at(const world *space, const world_hit *hit, vec3 direction) {
    return pane_follow(space->attributes[hit->triangle].material->glass.transmittance,
                       fabs(vec_dot(direction, hit->normal)));
}

static vec3 beyond(const world *space, const world_hit *hit) {
    return world_lift(space, hit->position, vec_scale(hit->normal, -1));
}

/* As world_cast, but through glass, which dims `weight`. Given `numbers`, a pane may be the hit. */
static bool cast_through(const world *space, vec3 origin, vec3 direction, double luck,
                         sampler *numbers, vec3 *weight, world_hit *hit) {
    for (; world_cast(space, origin, direction, luck, hit); origin = beyond(space, hit)) {
        if (!is_glass(space, hit))
            return true;
        pane_fate pane = fate_at(space, hit, direction);
        double chance = numbers ? luminance(pane.reflected) : 0;
        if (numbers && sampler_draw(numbers).u < chance) {
            hit->look.reflectance = vec_scale(pane.reflected, 1 / chance);
            return true;
        }
        *weight = tint(*weight, vec_scale(pane.passed, 1 / (1 - chance)));
    }
    return false;
}

/* The share of light that runs a ray's whole length. */
static vec3 share_along(const world *space, oracle_ray ray, double luck) {
    vec3 share = {1, 1, 1};
    world_hit hit;
    while (!world_is_clear(space, ray, luck)) {
        if (!space->has_glass || !world_cast(space, ray.origin, ray.direction, luck, &hit) ||
            !is_glass(space, &hit))
            return BLACK;
        share = tint(share, fate_at(space, &hit, ray.direction).passed);
        ray.length -= vec_length(vec_sub(hit.position, ray.origin));
        ray.origin = beyond(space, &hit);
    }
    return share;
}

static vec3 sky_luminance(const lambert_scene *scene, vec3 direction) {
    const scene_sky *sky = &scene->sky;
    double height = vec_dot(direction, scene->up);
    if (height < 0)
        return sky->ground;
    return vec_scale(vec_step(sky->horizon, vec_sub(sky->zenith, sky->horizon), height),
                     sky_pattern_at(&sky->pattern, direction, scene->up));
}

static vec3 sun_light(const world *space, receiver at, pair random) {
    const scene_sun *sun = &space->scene->sun;
    vec3 direction = cosine_direction(sun->direction, sin(radians(SUN_WIDTH_DEGREES / 2)), random);
    double cosine = vec_dot(direction, at.normal);
    if (cosine <= 0)
        return BLACK;
    vec3 share = share_along(space, (oracle_ray){at.origin, direction, HUGE_VAL}, random.u);
    return vec_scale(tint(sun->illuminance, share), cosine / vec_dot(direction, sun->direction));
}

static double beam_share(const scene_light *lamp, double cosine) {
    if (cosine >= lamp->cos_inner)
        return 1;
    if (cosine <= lamp->cos_outer)
        return 0;
    double t = (cosine - lamp->cos_outer) / (lamp->cos_inner - lamp->cos_outer);
    return t * t;
}

/* The weight of one of some angles, in a sum that is linear between them. */
static double tent(const angle_list *angles, size_t i, double at) {
    double own = angles->degrees[i];
    if (at == own || angles->count == 1)
        return 1;
    if (at < own ? i == 0 : i + 1 == angles->count)
        return 0;
    return greater(1 - (at - own) / (angles->degrees[at < own ? i - 1 : i + 1] - own), 0);
}

static double table_share(const scene_light *lamp, vec3 way) {
    const intensity_table *table = &lamp->luminaire->table;
    double gamma = degrees(acos(clamp(vec_dot(way, lamp->direction), -1, 1)));
    double sine = vec_dot(vec_cross(way, lamp->c0), lamp->direction);
    double c = fmod(360 + degrees(atan2(sine, vec_dot(way, lamp->c0))), 360), sum = 0;
    for (size_t ring = 0; ring < table->rings.count; ring++) {
        double weight = tent(&table->rings, ring, gamma);
        for (size_t plane = 0; weight > 0 && plane < table->planes.count; plane++)
            sum += weight * tent(&table->planes, plane, c) *
                   table->values[plane * table->rings.count + ring];
    }
    return sum;
}

/* From a lamp's position to a uniform point of its opening, if it has one. */
static vec3 opening_offset(const scene_light *lamp, pair random) {
    vec3 point = lamp->luminaire && lamp->luminaire->is_round
                     ? vec_scale(disc_point((vec3){0, 0, 1}, random), 0.5)
                     : (vec3){random.u - 0.5, random.v - 0.5, 0};
    return vec_step(vec_scale(lamp->c0, point.x * lamp->opening.length_m),
                    vec_cross(lamp->direction, lamp->c0), point.y * lamp->opening.width_m);
}

static vec3 towards_lamp(const world *space, const scene_light *lamp, receiver at) {
    return vec_sub(vec_sub(lamp->position, space->centre), at.origin);
}

static vec3 unshadowed_light(const world *space, const scene_light *lamp, receiver at,
                             pair random) {
    vec3 offset = vec_add(towards_lamp(space, lamp, at), opening_offset(lamp, random));
    double height = vec_dot(offset, at.normal);
    if (height <= 0)
        return BLACK;
    double distance = vec_length(offset);
    vec3 way = vec_scale(offset, -1 / distance);
    double share = lamp->luminaire ? table_share(lamp, way)
                                   : beam_share(lamp, greater(vec_dot(way, lamp->direction), -1));
    return vec_scale(lamp->intensity, share * height / (distance * distance * distance));
}

static vec3 lamp_share(const world *space, const scene_light *lamp, receiver at, pair random) {
    vec3 offset = towards_lamp(space, lamp, at);
    vec3 aside = lamp->radius_m > 0
                     ? vec_scale(disc_point(vec_unit(offset), random), lamp->radius_m)
                     : opening_offset(lamp, random);
    if (vec_length(aside) > 0) {
        vec3 near_side = vec_step(offset, vec_unit(offset), -space->gap_m);
        vec3 start = vec_add(at.origin, near_side);
        world_hit wall;
        if (world_cast(space, start, vec_unit(aside), random.v, &wall) &&
            vec_length(vec_sub(wall.position, start)) < vec_length(aside))
            aside = vec_scale(vec_sub(wall.position, start), 0.5);
        offset = vec_add(near_side, aside);
    }
    return share_along(space, (oracle_ray){at.origin, vec_unit(offset), vec_length(offset)},
                       random.u);
}

/* Keeps one lamp, each with a chance in proportion to the lux that it would give unshadowed. */
static vec3 lamp_light(const world *space, receiver at, sampler *numbers) {
    const lambert_scene *scene = space->scene;
    double choice = sampler_draw(numbers).u, total_lux = 0;
    pair on_disc = sampler_draw(numbers);
    for (size_t i = 0; i < scene->light_count; i++)
        total_lux += luminance(unshadowed_light(space, &scene->lights[i], at, on_disc));

    double running_lux = 0;
    for (size_t i = 0; i < scene->light_count; i++) {
        vec3 light = unshadowed_light(space, &scene->lights[i], at, on_disc);
        running_lux += luminance(light);
        if (running_lux > choice * total_lux)
            return tint(lamp_share(space, &scene->lights[i], at, on_disc),
                        vec_scale(light, total_lux / luminance(light)));
    }
    return BLACK;
}

static double emitted_cd(const world *space) {
    return space->running_cd[space->emitter_count - 1];
}

/* Each with a chance in proportion to its flux. */
static uint32_t choose_emitter(const world *space, double choice) {
    size_t low = 0, high = space->emitter_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (space->running_cd[middle] > choice * emitted_cd(space))
            high = middle;
        else
            low = middle + 1;
    }
    return space->emitters[low];
}

/* How much likelier a point of an emitter is found by sampling emitters than by a cosine ray. */
static double emitter_odds(const world *space, receiver at, const triangle_attributes *emitter,
                           vec3 point) {
    vec3 offset = vec_sub(point, at.origin);
    double distance2 = vec_dot(offset, offset);
    double cosines =
        fabs(vec_dot(offset, at.normal) * vec_dot(offset, emitter->normal)) / distance2;
    double per_m2 = luminance(emitter->material->emission) / emitted_cd(space);
    return per_m2 * PI * distance2 / cosines;
}

static vec3 emitter_light(const world *space, receiver at, sampler *numbers) {
    uint32_t triangle = choose_emitter(space, sampler_draw(numbers).u);
    const triangle_attributes *emitter = &space->attributes[triangle];
    pair random = sampler_draw(numbers);
    double reach = sqrt(random.u);
    vec3 point = world_point(space, triangle, reach * (1 - random.v), reach * random.v);
    vec3 direction = vec_unit(vec_sub(point, at.origin));
    if (vec_dot(direction, at.normal) <= 0 || vec_dot(direction, emitter->normal) >= 0)
        return BLACK;
    /* Another face may stand in the way, or win where the two coincide. */
    world_hit hit;
    vec3 share = {1, 1, 1};
    if (!cast_through(space, at.origin, direction, random.u, NULL, &share, &hit) ||
        hit.triangle != triangle)
        return BLACK;
    double odds = emitter_odds(space, at, emitter, point);
    return vec_scale(tint(hit.look.emission, share), PI / (odds + 1 / odds));
}

/* The cosine ray's share of the light of an emitter that it has met. */
static vec3 met_emitter_light(const world *space, receiver at, const world_hit *hit) {
    const triangle_attributes *emitter = &space->attributes[hit->triangle];
    if (!hit->is_front || luminance(emitter->material->emission) <= 0)
        return BLACK;
    double odds = emitter_odds(space, at, emitter, hit->position);
    return vec_scale(hit->look.emission, PI / (1 + odds * odds));
}

static vec3 sampled_light(const world *space, receiver at, sampler *numbers) {
    vec3 light = BLACK;
    if (luminance(space->scene->sun.illuminance) > 0)
        light = sun_light(space, at, sampler_draw(numbers));
    if (space->scene->light_count > 0)
        light = vec_add(light, lamp_light(space, at, numbers));
    if (space->emitter_count > 0)
        light = vec_add(light, emitter_light(space, at, numbers));
    return light;
}

static vec3 follow_path(const world *space, receiver at, sampler *numbers) {
    vec3 sum = BLACK, weight = {1, 1, 1};
    for (int bounce = 0;; bounce++) {
        sum = vec_add(sum, tint(weight, sampled_light(space, at, numbers)));

        vec3 direction = cosine_direction(at.normal, 1, sampler_draw(numbers));
        world_hit hit;
        if (!cast_through(space, at.origin, direction, direction.x, numbers, &weight, &hit))
            return vec_step(sum, tint(weight, sky_luminance(space->scene, direction)), PI);
        sum = vec_add(sum, tint(weight, met_emitter_light(space, at, &hit)));
        if (bounce == space->scene->solver.bounces)
            return sum;

        weight = tint(weight, hit.look.reflectance);
        double survival = lesser(vec_largest(weight) / ROULETTE_WEIGHT, 1);
        if (sampler_draw(numbers).u >= survival)
            return sum;
        weight = vec_scale(weight, 1 / survival);
        at = (receiver){world_lift(space, hit.position, hit.normal), hit.normal};
    }
}

vec3 path_illuminance(const world *space, vec3 position, vec3 normal, sampler *numbers) {
    return follow_path(space, (receiver){world_lift(space, position, normal), normal}, numbers);
}

vec3 path_luminance(const world *space, vec3 eye, vec3 direction, sampler *numbers) {
    world_hit hit;
    vec3 weight = {1, 1, 1};
    if (!cast_through(space, world_lift(space, eye, direction), direction, direction.x, numbers,
                      &weight, &hit))
        return tint(weight, sky_luminance(space->scene, direction));
    /* Rays that a tilted normal sends below the face meet the face itself and take its light, so
     * a smooth shape still vanishes in a furnace. */
    receiver at = {world_lift(space, hit.position, hit.normal), world_shading_normal(space, &hit)};
    vec3 reflected = tint(hit.look.reflectance, follow_path(space, at, numbers));
    return tint(weight, vec_step(hit.is_front ? hit.look.emission : BLACK, reflected, 1 / PI));
}
