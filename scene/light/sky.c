/* The gradation and indicatrix functions of skies, and their normalisation. */
#include "scene/light/sky.h"

/* clang-format off */
static const sky_pattern types[] = {
    /* scale a  b      c   d     e */
    {1,  4,   -0.7,  0,  -1,   0,    0, {0, 0, 0}},
    {1,  4,   -0.7,  2,  -1.5, 0.15, 0, {0, 0, 0}},
    {1,  1.1, -0.8,  0,  -1,   0,    0, {0, 0, 0}},
    {1,  1.1, -0.8,  2,  -1.5, 0.15, 0, {0, 0, 0}},
    {1,  0,   -1,    0,  -1,   0,    0, {0, 0, 0}},
    {1,  0,   -1,    2,  -1.5, 0.15, 0, {0, 0, 0}},
    {1,  0,   -1,    5,  -2.5, 0.3,  0, {0, 0, 0}},
    {1,  0,   -1,    10, -3,   0.45, 0, {0, 0, 0}},
    {1, -1,   -0.55, 2,  -1.5, 0.15, 0, {0, 0, 0}},
    {1, -1,   -0.55, 5,  -2.5, 0.3,  0, {0, 0, 0}},
    {1, -1,   -0.55, 10, -3,   0.45, 0, {0, 0, 0}},
    {1, -1,   -0.32, 10, -3,   0.45, 0, {0, 0, 0}},
    {1, -1,   -0.32, 16, -3,   0.3,  0, {0, 0, 0}},
    {1, -1,   -0.15, 16, -3,   0.3,  0, {0, 0, 0}},
    {1, -1,   -0.15, 24, -2.8, 0.15, 0, {0, 0, 0}},
};
/* clang-format on */

bool sky_follows_sun(int type) {
    return types[type - 1].c != 0;
}

static double gradation(const sky_pattern *p, double cos_zenith) {
    return 1 + p->a * exp(p->b / greater(cos_zenith, 1e-9));
}

static double indicatrix(const sky_pattern *p, double cos_sun) {
    return p->base + p->c * exp(p->d * acos(clamp(cos_sun, -1, 1))) + p->e * cos_sun * cos_sun;
}

double sky_pattern_at(const sky_pattern *pattern, vec3 direction, vec3 up) {
    if (pattern->scale == 0)
        return 1;
    return pattern->scale * gradation(pattern, vec_dot(direction, up)) *
           indicatrix(pattern, vec_dot(direction, pattern->sun));
}

/* The pattern's cosine-weighted mean. By symmetry, half the sky on one side of the sun suffices. */
static double cosine_weighted_mean(const sky_pattern *p, double sun_height) {
    enum { RINGS = 90, SECTORS = 90 };
    double sun_spread = sqrt(greater(1 - sun_height * sun_height, 0)), sum = 0, weights = 0;
    for (int ring = 0; ring < RINGS; ring++) {
        double zenith = (ring + 0.5) * (PI / 2 / RINGS), height = cos(zenith), spread = sin(zenith);
        double around = 0;
        for (int sector = 0; sector < SECTORS; sector++)
            around += indicatrix(p, height * sun_height +
                                        spread * sun_spread * cos((sector + 0.5) * (PI / SECTORS)));
        sum += height * spread * gradation(p, height) * around / SECTORS;
        weights += height * spread;
    }
    return sum / weights;
}

static sky_pattern normalised(sky_pattern pattern, vec3 up) {
    pattern.scale = 1 / cosine_weighted_mean(&pattern, vec_dot(pattern.sun, up));
    return pattern;
}

sky_pattern sky_pattern_of(int type, vec3 sun, vec3 up) {
    sky_pattern pattern = types[type - 1];
    pattern.base = 1 - pattern.c * exp(pattern.d * PI / 2);
    if (sky_follows_sun(type))
        pattern.sun = sun;
    return normalised(pattern, up);
}

sky_pattern sky_pattern_of_weather(const weather_step *s, vec3 up) {
    return normalised((sky_pattern){1, s->a, s->b, s->c, s->d, s->e, .base = 1, .sun = s->sky_sun},
                      up);
}
