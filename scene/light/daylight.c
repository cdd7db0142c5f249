/* Builds the sun, the sky and the ground. */
#include "scene/build.h"

#include <string.h>

#include "base/calendar.h"
#include "scene/light/solar.h"
#include "scene/shape/outline.h"
#include "scene/weather/steps.h"

/* ---- North, sun and sky ---- */

lambert_status north_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_entry *given =
        config_given(config_first(scene->config, SECTION_SCENE), SCENE_NORTH);
    vec3 north = given ? vec_unit(given->value.numbers) : plan_top(scene->up);
    vec3 level = perpendicular_part(north, scene->up);
    if (given && vec_length(level) < 1e-6)
        return FAIL_AT(builder->error, given->place,
                       "north must not point straight up or down, and %c is up in this scene",
                       "xyz"[vec_main_axis(scene->up)]);
    scene->north = vec_unit(level);
    return LAMBERT_OK;
}

static vec3 sun_direction(const config_section *section, const lambert_scene *scene) {
    if (!config_given(section, SUN_TIME))
        return vec_unit(config_vector(section, SUN_DIRECTION));
    vec3 sun =
        solar_position(config_number(section, SUN_LATITUDE), config_number(section, SUN_LONGITUDE),
                       config_number(section, SUN_TIME));
    return from_compass(sun, scene->north, scene->up);
}

static scene_sun sun_towards(vec3 direction, double lux, const config_section *section, vec3 up) {
    vec3 color = config_vector(section, SUN_COLOR);
    return (scene_sun){direction,
                       .illuminance = tinted(color, vec_dot(direction, up) < 0 ? 0 : lux)};
}

static scene_sun sun_of(const config_section *section, const lambert_scene *scene) {
    if (!section)
        return (scene_sun){.direction = scene->up};
    return sun_towards(sun_direction(section, scene), config_number(section, SUN_ILLUMINANCE),
                       section, scene->up);
}

static vec3 ground_luminance(const config_section *section, vec3 sky_lux, scene_sun sun, vec3 up) {
    vec3 on_ground = vec_madd(sky_lux, sun.illuminance, vec_dot(sun.direction, up));
    return vec_mul(vec_scale(config_vector(section, SKY_GROUND_REFLECTANCE), 1 / PI), on_ground);
}

/* Level ground receives pi L from a uniform sky, and 7 pi / 9 times the zenith's L if overcast. */
static scene_sky sky_of(const config_section *section, scene_sun sun, vec3 up) {
    if (!section)
        return (scene_sky){0};
    vec3 lux = tinted(config_vector(section, SKY_COLOR), config_number(section, SKY_ILLUMINANCE));
    bool overcast = config_choice(section, SKY_MODEL) == SKY_OVERCAST;
    vec3 zenith = vec_scale(lux, overcast ? 9 / (7 * PI) : 1 / PI);
    return (scene_sky){
        .zenith = zenith,
        .horizon = vec_scale(zenith, overcast ? 1.0 / 3 : 1),
        .ground = ground_luminance(section, lux, sun, up),
        .level_lux = config_number(section, SKY_ILLUMINANCE),
    };
}

/* ---- A photographed sky ---- */

lambert_status daylight_load_image(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_entry *file = config_given(config_first(scene->config, SECTION_SKY), SKY_IMAGE);
    if (!file)
        return LAMBERT_OK;
    sky_image *image;
    TRY(ALLOCATE(&scene->memory, image, 1, builder->error));
    TRY(blame(file->place, sky_image_read(&scene->memory, file->value.text, image, builder->error),
              builder->error));
    scene->sky_image = image;
    if (image->height > 1 && fabs((double)image->width / (double)image->height - 2) > 0.1)
        warn_at(builder->listener, file->place,
                "%s has %zu x %zu pixels, but an equirectangular picture is twice as wide as high; "
                "it is stretched over the whole sphere",
                image->path, image->width, image->height);
    const config_section *sun = config_first(scene->config, SECTION_SUN);
    if (sun && image->sun.radius > 0 && config_number(sun, SUN_ILLUMINANCE) > 0)
        warn_at(builder->listener, sun->place,
                "%s has a sun of its own, so the scene has two; remove [sun] for one sharp shadow",
                image->path);
    return LAMBERT_OK;
}

/* Makes the image's sun the scene's, unless the ground hides it. */
static void adopt_sun(lambert_scene *scene) {
    sky_map *map = &scene->sky.map;
    const sky_sun *sun = &map->image->sun;
    map->lends_sun = sun->radius > 0 && !(map->has_ground && sun->direction.z < sin(sun->radius));
    if (map->lends_sun)
        scene->sun =
            (scene_sun){sky_map_sun(map, scene->up), vec_mul(scene->sky.zenith, sun->illuminance),
                        sun->radius, map->centre};
}

static lambert_status build_photographed_sky(scene_builder *builder,
                                             const config_section *section) {
    lambert_scene *scene = builder->scene;
    const sky_image *image = scene->sky_image;
    const config_entry *file = config_given(section, SKY_IMAGE);
    const config_entry *wanted = config_given(section, SKY_ILLUMINANCE);
    if (!image || strcmp(image->path, file->value.text) != 0)
        return FAIL_AT(builder->error, file->place,
                       "an edit can only use the sky image that the scene was loaded with");
    vec3 color = tinted(config_vector(section, SKY_COLOR), image->mean_cd_m2);
    double lux =
        wanted ? wanted->value.numbers.x : image->mean_cd_m2 * luminance(image->level_illuminance);
    double tinted_lux = luminance(vec_mul(color, image->level_illuminance));
    if (lux > 0 && !(lux * vec_largest(color) < MAX_MAGNITUDE * tinted_lux))
        return FAIL_AT(builder->error, wanted ? wanted->place : file->place,
                       "%s is too dark above the horizon to give %g lx", image->path, lux);
    if (wanted || lux > 0)
        color = vec_scale(color, lux > 0 ? lux / tinted_lux : 0);

    bool has_ground = config_given(section, SKY_GROUND_REFLECTANCE);
    vec3 ground =
        ground_luminance(section, vec_mul(color, image->level_illuminance), scene->sun, scene->up);
    vec3 centre =
        vec_turn_towards(vec_cross(scene->north, scene->up),
                         vec_scale(scene->north, radians(config_number(section, SKY_ROTATION))));
    scene->sky = (scene_sky){color, color, has_ground ? ground : color,
                             .map = {image, centre, .has_ground = has_ground}, .level_lux = lux};
    if (!config_first(scene->config, SECTION_SUN))
        adopt_sun(scene);
    return LAMBERT_OK;
}

/* ---- The weather's sun and sky ---- */

bool daylight_follows_weather(const scene_config *config) {
    return config_first(config, SECTION_WEATHER) &&
           config_given(config_first(config, SECTION_SUN), SUN_TIME);
}

bool weather_replaces(const scene_config *config, key_id key) {
    return (key == SUN_LATITUDE || key == SUN_LONGITUDE || key == SUN_ILLUMINANCE ||
            key == SKY_MODEL || key == SKY_IMAGE || key == SKY_ILLUMINANCE) &&
           daylight_follows_weather(config);
}

void daylight_check_keys(const scene_builder *builder) {
    const scene_config *config = builder->scene->config;
    for (key_id key = 0; key < KEY_COUNT; key++) {
        const key_spec *spec = &key_specs[key];
        const config_entry *entry = weather_replaces(config, key)
                                        ? config_typed(config_first(config, spec->section), key)
                                        : NULL;
        if (entry)
            warn_at(builder->listener, entry->place, REPLACED_BY_WEATHER, spec->name);
    }
    const config_section *sky = config_first(config, SECTION_SKY);
    const config_entry *rotation = config_typed(sky, SKY_ROTATION);
    if (rotation && !config_given(sky, SKY_IMAGE))
        warn_at(builder->listener, rotation->place,
                "rotation has no effect without an image; north in [scene] turns the sun's path");
}

/* The light is that of the step which holds the time, but the sun stands where it is just then. */
static lambert_status follow_weather(scene_builder *builder, const config_section *sun,
                                     const config_section *sky) {
    lambert_scene *scene = builder->scene;
    const scene_weather *weather = scene->weather;
    const weather_step *first = weather->steps, *last = first + weather->step_count - 1;
    double utc_s = config_number(sun, SUN_TIME);
    const weather_step *found = weather_step_at(weather, utc_s);
    if (!found)
        return FAIL_AT(builder->error, config_place_of(sun, SUN_TIME),
                       "the time lies outside the weather, which runs from %d %s to %d %s",
                       first->day, month_name(first->month), last->day, month_name(last->month));
    weather_step now = *found;
    weather_place_sun(weather, weather_sun_at(weather, utc_s), &now);
    scene->sun = sun_towards(now.sun, now.direct_lux, sun, scene->up);

    vec3 lux = tinted(config_vector(sky, SKY_COLOR), now.diffuse_lux),
         mean = vec_scale(lux, 1 / PI);
    scene->sky = (scene_sky){mean, mean, ground_luminance(sky, lux, scene->sun, scene->up),
                             .level_lux = now.diffuse_lux};
    if (now.diffuse_lux > 0)
        scene->sky.pattern = sky_pattern_of_weather(&now, scene->up);
    return LAMBERT_OK;
}

/* ---- All daylight ---- */

lambert_status daylight_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_section *sun = config_first(scene->config, SECTION_SUN);
    const config_section *sky = config_first(scene->config, SECTION_SKY);
    scene->surroundings_k =
        config_given(sky, SKY_TEMPERATURE) ? config_number(sky, SKY_TEMPERATURE) : -1;
    if (daylight_follows_weather(scene->config))
        return follow_weather(builder, sun, sky);
    scene->sun = sun_of(sun, scene);
    scene->sky = sky_of(sky, scene->sun, scene->up);
    if (config_given(sky, SKY_IMAGE))
        return build_photographed_sky(builder, sky);
    int type = 1 + config_choice(sky, SKY_MODEL) - SKY_CIE1;
    if (type < 1)
        return LAMBERT_OK;
    if (!sun && sky_follows_sun(type))
        return FAIL_AT(builder->error, config_place_of(sky, SKY_MODEL),
                       "cie%d is brightest around the sun, so it needs a [sun]; one with "
                       "illuminance = 0 only steers the sky",
                       type);
    scene->sky.pattern = sky_pattern_of(type, scene->sun.direction, scene->up);
    return LAMBERT_OK;
}
