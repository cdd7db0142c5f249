#include "tests/reference/lights.h"

vec3 sky_luminance(const lambert_scene *scene, vec3 direction) {
    const scene_sky *sky = &scene->sky;
    double height = vec_dot(direction, scene->up);
    if (height < 0)
        return sky->ground;
    return vec_scale(vec_madd(sky->horizon, vec_sub(sky->zenith, sky->horizon), height),
                     sky_pattern_at(&sky->pattern, direction, scene->up));
}

vec3 sample_sun(const scene_sun *sun, pair random) {
    return sample_cosine(sun->direction, sin(radians(SUN_WIDTH_DEGREES / 2)), random);
}

static double cone_falloff(const scene_light *lamp, double cosine) {
    if (cosine >= lamp->cos_inner)
        return 1;
    if (cosine <= lamp->cos_outer)
        return 0;
    double t = (cosine - lamp->cos_outer) / (lamp->cos_inner - lamp->cos_outer);
    return t * t;
}

/* The weight of angle `i` in linear interpolation at `at` degrees. */
static double tent(const angle_list *angles, size_t i, double at) {
    double own = angles->degrees[i];
    if (at == own || angles->count == 1)
        return 1;
    if (at < own ? i == 0 : i + 1 == angles->count)
        return 0;
    return greater(1 - (at - own) / (angles->degrees[at < own ? i - 1 : i + 1] - own), 0);
}

static double interpolate_table(const scene_light *lamp, vec3 outward) {
    const intensity_table *table = &lamp->luminaire->table;
    double gamma = degrees(acos(clamp(vec_dot(outward, lamp->direction), -1, 1)));
    double sine = vec_dot(vec_cross(outward, lamp->c0), lamp->direction);
    double c = fmod(360 + degrees(atan2(sine, vec_dot(outward, lamp->c0))), 360), sum = 0;
    for (size_t ring = 0; ring < table->rings.count; ring++) {
        double weight = tent(&table->rings, ring, gamma);
        for (size_t plane = 0; weight > 0 && plane < table->planes.count; plane++)
            sum += weight * tent(&table->planes, plane, c) *
                   table->values[plane * table->rings.count + ring];
    }
    return sum;
}

vec3 lamp_intensity(const scene_light *lamp, vec3 outward) {
    double cosine = greater(vec_dot(outward, lamp->direction), -1);
    return vec_scale(lamp->intensity, lamp->luminaire ? interpolate_table(lamp, outward)
                                                      : cone_falloff(lamp, cosine));
}

vec3 sample_opening(const scene_light *lamp, pair random) {
    vec3 point = lamp->luminaire && lamp->luminaire->is_round
                     ? vec_scale(sample_disc((vec3){0, 0, 1}, random), 0.5)
                     : (vec3){random.u - 0.5, random.v - 0.5, 0};
    return vec_madd(vec_scale(lamp->c0, point.x * lamp->opening.length_m),
                    vec_cross(lamp->direction, lamp->c0), point.y * lamp->opening.width_m);
}

vec3 lamp_visibility(const world *w, const scene_light *lamp, receiver at, pair random) {
    vec3 offset = vec_sub(vec_sub(lamp->position, w->centre), at.origin);
    vec3 aside = lamp->radius_m > 0
                     ? vec_scale(sample_disc(vec_unit(offset), random), lamp->radius_m)
                     : sample_opening(lamp, random);
    if (vec_length(aside) > 0) {
        vec3 near_side = vec_madd(offset, vec_unit(offset), -w->ray_offset_m);
        vec3 start = vec_add(at.origin, near_side);
        world_hit wall;
        if (world_cast(w, start, vec_unit(aside), random.v, &wall) &&
            vec_length(vec_sub(wall.position, start)) < vec_length(aside))
            aside = vec_scale(vec_sub(wall.position, start), 0.5);
        offset = vec_add(near_side, aside);
    }
    return world_transmittance(w, (oracle_ray){at.origin, vec_unit(offset), vec_length(offset)},
                               random.u);
}

vec3 sample_triangle(const world *w, uint32_t triangle, pair random) {
    double root = sqrt(random.u);
    return world_point(w, triangle, root * (1 - random.v), root * random.v);
}

static double emitted_cd(const world *w) {
    return w->cumulative_cd[w->emitter_count - 1];
}

emitter_sample sample_emitters(const world *w, pair choice, pair random) {
    size_t low = 0, high = w->emitter_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (w->cumulative_cd[middle] > choice.u * emitted_cd(w))
            high = middle;
        else
            low = middle + 1;
    }
    return (emitter_sample){w->emitters[low], sample_triangle(w, w->emitters[low], random)};
}

double emitter_pdf(const world *w, uint32_t triangle) {
    return luminance(w->attributes[triangle].material->emission) / emitted_cd(w);
}
