#include "annual/skies.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "base/threads.h"

bool step_is_occupied(const scene_weather *weather, const weather_step *step) {
    return step->hour >= weather->occupied_from && step->hour < weather->occupied_to;
}

static bool has_sun(const weather_step *step) {
    return step->direct_lux + step->direct_w_m2 > 0;
}

static daylight_amounts amounts_of(const scene_weather *weather, const weather_step *step,
                                   double direct, double diffuse) {
    double global = diffuse + direct * greater(vec_dot(step->sun, weather->up), 0);
    return (daylight_amounts){(float)direct, (float)diffuse,
                              (float)(luminance(weather->ground_reflectance) * global / PI)};
}

/* Spreads 1 lx of the sun over the patches around a direction. */
static patch_weights spread_sun(const sky_patches *sky, const sky_patch *patches, vec3 sun) {
    patch_weights spread = sky_patches_interpolate(sky, sun);
    for (size_t i = 0; i < SUN_PATCHES; i++)
        spread.weight[i] /= (float)patches[spread.patch[i]].steradians;
    return spread;
}

/* Steps of one time of day follow each other, since their shadow rays go the same way. */
static lambert_status list_steps(year_skies *s, const sky_patch *patches, arena *memory,
                                 lambert_error *error) {
    const scene_weather *weather = s->weather;
    keyed *order;
    TRY(ALLOCATE(memory, order, weather->step_count, error));
    for (uint i = 0; i < weather->step_count; i++) {
        const weather_step *step = &weather->steps[i];
        bool is_occupied = step_is_occupied(weather, step);
        s->all_occupied += is_occupied;
        if (!has_sun(step) && step->diffuse_lux + step->diffuse_w_m2 <= 0)
            continue;
        s->occupied += is_occupied;
        order[s->count++] = (keyed){(uint64_t)(60 * (step->hour + (is_occupied ? 0 : 24))), i};
    }
    TRY(sort_keyed(order, s->count, error));
    TRY(ALLOCATE(memory, s->steps, s->count, error));
    for (uint i = 0; i < s->count; i++) {
        const weather_step *step = &weather->steps[order[i].value];
        s->steps[i] = (lit_step){order[i].value,
                                 amounts_of(weather, step, step->direct_lux, step->diffuse_lux),
                                 amounts_of(weather, step, step->direct_w_m2, step->diffuse_w_m2),
                                 .sun = spread_sun(&s->patches, patches, step->sun)};
        order[i] = (keyed){~(uint64_t)(1000 * step->diffuse_lux), i};
    }
    TRY(sort_keyed(order, s->count, error));
    for (size_t i = 0; i < min_size(s->count, weather->step_count / 2); i++)
        s->steps[order[i].value].is_daylight_hour = true;
    return LAMBERT_OK;
}

static lambert_status list_suns(year_skies *s, arena *memory, lambert_error *error) {
    const scene_weather *weather = s->weather;
    size_t in_a_day = (size_t)lround(24 / SUNLIGHT_STEP_HOURS);
    int equinox = 31 + 28 + weather->is_leap_year + 21; /* 21 March */
    TRY(ALLOCATE(memory, s->suns, s->count + in_a_day + SUN_RUN, error));
    for (; s->sun_count < s->count; s->sun_count++) {
        const weather_step *step = &weather->steps[s->steps[s->sun_count].index];
        s->suns[s->sun_count] = has_sun(step) ? pack(step->sun) : (xyz){0};
    }
    for (size_t i = 0; i < in_a_day; i++) {
        vec3 sun = weather_sun(weather, equinox, ((double)i + 0.5) * SUNLIGHT_STEP_HOURS);
        if (vec_dot(sun, weather->up) > 0)
            s->suns[s->sun_count++] = pack(sun);
    }
    s->sun_count = divide_up(s->sun_count, SUN_RUN) * SUN_RUN;
    return LAMBERT_OK;
}

/* A step's first luminance; the others follow TILE_STEPS apart. */
static float *luminance_of(const year_skies *s, size_t step) {
    return s->luminance + step / TILE_STEPS * TILE_STEPS * ground_patch(&s->patches) +
           step % TILE_STEPS;
}

static void evaluate_sky(const year_skies *s, const sky_patch *patches, size_t index) {
    const weather_step *step = &s->weather->steps[s->steps[index].index];
    float *values = luminance_of(s, index);
    size_t count = ground_patch(&s->patches);
    double level_lux = 0, gradation = 0;
    for (size_t i = 0; i < count; i++) {
        const sky_patch *p = &patches[i];
        if (i == 0 || p->rise > p[-1].rise)
            gradation = weather_sky_gradation(step, p->rise);
        double value =
            gradation * weather_sky_indicatrix(step, vec_dot(p->direction, step->sky_sun));
        level_lux += value * p->rise * p->steradians;
        values[i * TILE_STEPS] = (float)value;
    }
    for (size_t i = 0; i < count; i++)
        values[i * TILE_STEPS] /= (float)level_lux;
}

static void add_sun(patch_weights sun, double lux, double *by_patch) {
    for (size_t i = 0; i < SUN_PATCHES; i++)
        by_patch[sun.patch[i]] += lux * sun.weight[i];
}

/* Averaging over a patch and interpolating between patches blur the sun by half a patch's width, as
 * a standard deviation along each axis. So do BLUR_POINTS on a circle of this radius. */
#define BLUR_PATCHES 0.7071

static lambert_status find_mean(year_skies *s, const sky_patch *patches, arena *memory,
                                lambert_error *error) {
    size_t ground = ground_patch(&s->patches);
    double blur_cosine = cos(BLUR_PATCHES * PI / 2 / s->patches.rings);
    double weight = 1 / (double)s->all_occupied;
    mean_sky *mean = &s->mean;
    TRY(ALLOCATE(memory, mean->sky, ground + 1, error));
    TRY(ALLOCATE(memory, mean->sun, ground + 1, error));
    TRY(ALLOCATE(memory, mean->blurred_sun, ground + 1, error));
    TRY(ALLOCATE(memory, s->sunny, s->occupied, error));
    for (size_t i = 0; i < s->occupied; i++) {
        daylight_amounts light = s->steps[i].light;
        const float *values = luminance_of(s, i);
        for (size_t k = 0; k < ground; k++)
            mean->sky[k] += weight * light.diffuse * values[k * TILE_STEPS];
        mean->sky[ground] += weight * light.ground;
        add_sun(s->steps[i].sun, weight * light.direct, mean->sun);
        if (light.direct <= 0)
            continue;
        sunny_step *sunny = &s->sunny[s->sunny_count++];
        sunny->step = i;
        for (int k = 0; k < BLUR_POINTS; k++) {
            vec3 aside = cone_direction(unpack(s->suns[i]), blur_cosine, (double)k / BLUR_POINTS);
            sunny->blurred[k] = spread_sun(&s->patches, patches, aside);
            add_sun(sunny->blurred[k], weight * light.direct / BLUR_POINTS, mean->blurred_sun);
        }
    }
    return LAMBERT_OK;
}

lambert_status skies_build(const scene_weather *weather, sky_patches patches, arena *memory,
                           year_skies *skies, lambert_error *error) {
    *skies = (year_skies){weather, .patches = patches};
    size_t patch_count = ground_patch(&patches);
    sky_patch *described;
    TRY(ALLOCATE(memory, described, patch_count, error));
    sky_patches_describe(&patches, described);
    TRY(list_steps(skies, described, memory, error));
    TRY(list_suns(skies, memory, error));
    size_t tiles = divide_up(skies->count, TILE_STEPS);
    TRY(ALLOCATE(memory, skies->luminance, tiles * TILE_STEPS * patch_count, error));
    IN_PARALLEL(skies->count * patch_count)
    for (size_t i = 0; i < skies->count; i++)
        evaluate_sky(skies, described, i);
    return find_mean(skies, described, memory, error);
}
