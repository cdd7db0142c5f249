/* A scene's weather: the sun and the Perez sky of each step of a year, or of part of one. */
#ifndef SCENE_WEATHER_WEATHER_H
#define SCENE_WEATHER_WEATHER_H

#include "base/vec.h"

#include <stddef.h>

typedef struct weather_place {
    char name[64];              /* UTF-8; may be empty */
    double latitude, longitude; /* degrees north and east */
    double zone_hours;          /* by which standard time is ahead of UTC */
} weather_place;

/* The means over one step, with the sun at its middle. */
typedef struct weather_step {
    int month, day, day_of_year; /* each from 1 */
    double hour;                 /* of the middle, in standard time; from 0 to below 24 */
    vec3 sun; /* towards the sun, in the scene's axes, with refraction; also below the horizon */
    /* The direction around which the sky is brightest. It is `sun`, but a sun that is down counts
     * as standing on the horizon above its place, since such a step may still have diffuse light.
     */
    vec3 sky_sun;
    double direct_lux, direct_w_m2;   /* facing the sun; 0 while it is down */
    double diffuse_lux, diffuse_w_m2; /* from the sky, on level ground */
    double a, b, c, d, e;             /* Perez's coefficients; all 0 without diffuse light */
} weather_step;

typedef struct scene_weather {
    weather_place place;
    vec3 north, up;    /* the scene's */
    bool is_leap_year; /* its calendar has 29 February */
    /* The steps are evenly spaced, and include the nights. They span at most a year, may start and
     * end within a day, and may run on from 31 December to 1 January. */
    size_t step_count; /* at least 1 */
    double step_hours; /* a whole number of minutes that divides a day */
    weather_step *steps;
    double occupied_from, occupied_to; /* hours of standard time; the first is the earlier */
    double target_lux;
    vec3 ground_reflectance;
} scene_weather;

static inline double weather_days(const scene_weather *weather) {
    return (double)weather->step_count * weather->step_hours / 24;
}

/* Some files leave out the first and the last night, so less than a day may be missing. */
static inline bool weather_is_whole_year(const scene_weather *weather) {
    return round(weather_days(weather) * 24 * 60) > (364 + weather->is_leap_year) * 24 * 60;
}

/* The relative luminance of a step's sky above the horizon is the product of these two, which take
 * the cosines of the zenith angle and of the angle from `sky_sun`. It is positive, and is to be
 * scaled to give `diffuse_lux`. A year takes millions of the second, so that is single precision.
 */
static inline double weather_sky_gradation(const weather_step *s, double cos_zenith) {
    return 1 + s->a * exp(s->b / greater(cos_zenith, 1e-9));
}

static inline double weather_sky_indicatrix(const weather_step *s, double cos_sun) {
    return 1 + s->c * expf((float)s->d * acosf((float)clamp(cos_sun, -1, 1))) +
           s->e * cos_sun * cos_sun;
}

/* The direction towards the sun, as in a step, at any hour of standard time. */
vec3 weather_sun(const scene_weather *weather, int day_of_year, double hour);

#endif
