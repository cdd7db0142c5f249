/* Builds a scene's weather from its [weather] section. */
#include "scene/build.h"
#include "scene/weather/steps.h"

#include <string.h>

static lambert_status read_steps(scene_builder *builder, const char *path, scene_weather *weather) {
    weather_table table;
    TRY(weather_table_read(&builder->scratch, path, &table, builder->error));
    return weather_make_steps(&builder->scene->memory, &table, builder->listener, weather);
}

/* Only the loaded scene outlives an edit, so only its steps can be shared. */
static lambert_status inherit_steps(lambert_scene *scene, scene_weather *weather,
                                    lambert_error *error) {
    const scene_weather *before = scene->weather, *loaded = scene->loaded->weather;
    bool is_turned = !same_vec(before->north, weather->north);
    if (!is_turned && loaded && before->steps == loaded->steps)
        return LAMBERT_OK;
    TRY(ALLOCATE_UNSET(&scene->memory, weather->steps, weather->step_count, error));
    memcpy(weather->steps, before->steps, weather->step_count * sizeof *weather->steps);
    for (size_t i = 0; is_turned && i < weather->step_count; i++) {
        weather_step *step = &weather->steps[i];
        weather_place_sun(weather, weather_sun(weather, step->day_of_year, step->hour), step);
    }
    return LAMBERT_OK;
}

lambert_status weather_build(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const config_section *section = config_first(scene->config, SECTION_WEATHER);
    if (!section) {
        scene->weather = NULL;
        return LAMBERT_OK;
    }
    scene_weather *weather;
    TRY(ALLOCATE(&scene->memory, weather, 1, builder->error));
    if (scene->weather)
        *weather = *scene->weather;
    weather->north = scene->north;
    weather->up = scene->up;
    weather->occupied_from = config_vector(section, WEATHER_OCCUPIED).x;
    weather->occupied_to = config_vector(section, WEATHER_OCCUPIED).y;
    weather->target_lux = config_number(section, WEATHER_TARGET);
    weather->ground_reflectance =
        config_vector(config_first(scene->config, SECTION_SKY), SKY_GROUND_REFLECTANCE);

    const config_entry *file = config_given(section, WEATHER_FILE);
    TRY(scene->weather
            ? inherit_steps(scene, weather, builder->error)
            : blame(file->place, read_steps(builder, file->value.text, weather), builder->error));
    scene->weather = weather;
    return LAMBERT_OK;
}
