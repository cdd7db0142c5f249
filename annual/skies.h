/* The weather's steps that have any daylight, as light from the patches of the sky. */
#ifndef ANNUAL_SKIES_H
#define ANNUAL_SKIES_H

#include "annual/types.h"
#include "base/memory.h"
#include "scene/weather/weather.h"
#include "sim/columns/sky_patches.h"

/* In lx and cd/m2, or in W/m2 and W/m2 sr. */
typedef struct daylight_amounts {
    float direct, diffuse; /* facing the sun; from the sky on level ground */
    float ground;          /* the luminance or radiance below the horizon */
} daylight_amounts;

typedef struct lit_step {
    uint index; /* among the weather's */
    daylight_amounts light, energy;
    patch_weights sun;     /* the cd/m2 that stand for 1 lx of the sun, in its reflections */
    bool is_daylight_hour; /* of EN 17037: among the half of all steps with most diffuse light */
} lit_step;

/* The mean light of the occupied steps, in cd/m2 by patch. */
typedef struct mean_sky {
    double *sky; /* with the ground */
    double *sun;
    double *blurred_sun; /* with twice the variance that the patches give the sun's direction */
} mean_sky;

enum { BLUR_POINTS = 3 };

/* An occupied step with direct light, and its sun moved aside by the patches' blur. */
typedef struct sunny_step {
    size_t step;
    patch_weights blurred[BLUR_POINTS];
} sunny_step;

typedef struct year_skies {
    const scene_weather *weather;
    sky_patches patches;

    size_t count, occupied; /* the occupied steps come first */
    lit_step *steps;
    size_t all_occupied; /* with the dark ones */
    float *luminance;    /* for 1 lx of diffuse light; see TILE_STEPS */
    mean_sky mean;
    size_t sunny_count;
    sunny_step *sunny;

    /* Towards each step's sun, or zero without direct light; then through the equinox's day; then
     * zeros, up to a multiple of SUN_RUN */
    size_t sun_count;
    xyz *suns;
} year_skies;

/* The time between the suns of the equinox. */
#define SUNLIGHT_STEP_HOURS (1.0 / 12)

bool step_is_occupied(const scene_weather *weather, const weather_step *step);

lambert_status skies_build(const scene_weather *weather, sky_patches patches, arena *memory,
                           year_skies *skies, lambert_error *error);

#endif
