/* Loads a scene from a scene file, a bare model or arrays. `build` lists the steps. */
#include "scene/build.h"

#include <errno.h>

#include "base/api.h"
#include "base/file.h"
#include "base/paths.h"
#include "scene/material/surface.h"
#include "scene/shape/triangle_tree.h"

/* A bare model is a config of one section. */
static lambert_status describe_bare_model(scene_config *config, lambert_error *error) {
    size_t size;
    TRY(file_size(config->path, &size, error));
    if (!model_format_known(config->path))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: a scene's name must end in .ini, %s",
                    config->path, MODEL_EXTENSIONS);
    config_section *section;
    config_place nowhere = {0};
    static const char *const z_up[] = {".hbjson", ".rad", ".vs3", NULL};
    if (text_in_list(path_extension(config->path), z_up)) { /* results keep the file's axes */
        TRY(config_add_section(config, SECTION_SCENE, "", nowhere, &section, error));
        TRY(config_store(config, section, SCENE_UP, (key_value){.numbers = {UP_Z, UP_Z, UP_Z}},
                         nowhere, error));
    }
    TRY(config_add_section(config, SECTION_MODEL, "", nowhere, &section, error));
    return config_store(config, section, MODEL_FILE, (key_value){.text = config->path}, nowhere,
                        error);
}

/* Settings that wait until the models are read. */
typedef struct deferred_settings {
    bool of_kind[SECTION_KINDS];
    size_t count;
    config_setting *settings;
} deferred_settings;

/* Whether a setting must wait for the models. Their materials may differ only in letter case, and
 * an unnamed light or camera that is not in the file may be a model's. Later settings of the same
 * kind wait too, to keep their order. */
static bool must_defer(const scene_config *config, const config_setting *setting) {
    bool is_entity = setting->kind == SECTION_LIGHT || setting->kind == SECTION_CAMERA;
    return setting->kind == SECTION_MATERIAL ||
           (is_entity && !*setting->name && config->names[setting->kind].count == 0);
}

static lambert_status read_config(scene_builder *builder, bool bare,
                                  const lambert_scene_options *options,
                                  deferred_settings *deferred) {
    scene_config *config = builder->scene->config;
    lambert_error *error = builder->error;
    if (!builder->arrays)
        TRY(bare ? describe_bare_model(config, error) : config_read(config, error));
    TRY(ALLOCATE(&builder->scratch, deferred->settings, options->setting_count, error));
    for (size_t i = 0; i < options->setting_count; i++) {
        config_setting setting;
        TRY(setting_parse(config->memory, options->settings[i], &setting, error));
        deferred->of_kind[setting.kind] |= must_defer(config, &setting);
        if (deferred->of_kind[setting.kind])
            deferred->settings[deferred->count++] = setting;
        else
            TRY(setting_apply(config, &setting, error));
    }
    size_t light_count; /* too many are refused before any model is read */
    TRY(lights_count(config, &light_count, error));
    return config_check_complete(config, error);
}

static lambert_status complete_config(scene_builder *builder, bool bare,
                                      const deferred_settings *deferred) {
    scene_config *config = builder->scene->config;
    TRY(entities_create_sections(builder));
    for (size_t i = 0; i < deferred->count; i++)
        TRY(setting_apply(config, &deferred->settings[i], builder->error));

    /* A bare model's sun needs no direction: bare_add_lights replaces the zero vector. */
    config_section *sun = config_first(config, SECTION_SUN);
    if (bare && sun && !config_given(sun, SUN_DIRECTION) &&
        !config_alternative_given(sun, SUN_DIRECTION))
        TRY(config_store(config, sun, SUN_DIRECTION, (key_value){0}, sun->place, builder->error));
    return config_check_complete(config, builder->error);
}

/* Whether a lamp gives light now, or may at another frame. */
static bool has_lamps(const lambert_scene *scene) {
    double sum = 0;
    for (size_t i = 0; i < scene->light_count; i++)
        sum += luminance(scene->lights[i].intensity);
    return sum > 0 || animation_changes(scene->config, SECTION_LIGHT) ||
           animation_changes(scene->config, SECTION_GROUP);
}

static bool is_lit(const lambert_scene *scene) {
    double sum = luminance(scene->sun.illuminance) + luminance(scene->sky.zenith);
    for (size_t i = 0; i < scene->material_count; i++)
        sum += luminance(material_mean_emission(&scene->materials[i]));
    return sum > 0 || has_lamps(scene) || animation_changes(scene->config, SECTION_SUN) ||
           animation_changes(scene->config, SECTION_SKY);
}

bool scene_has_light(const lambert_scene *scene) {
    return is_lit(scene) || scene->weather;
}

/* Suggests the brightest step. */
static void ask_for_time(const scene_builder *builder) {
    const scene_weather *weather = builder->scene->weather;
    const weather_step *best = weather->steps;
    for (const weather_step *step = best; step < weather->steps + weather->step_count; step++)
        if (step->direct_lux + step->diffuse_lux > best->direct_lux + best->diffuse_lux)
            best = step;
    int minute = (int)(60 * best->hour), zone = (int)lround(60 * fabs(weather->place.zone_hours));
    report_warning(builder->listener,
                   "%s: nothing gives light; give the [sun] a time, which chooses the hour of the "
                   "weather, as with --set sun.time=%d-%02d-%02dT%02d:%02d%c%02d:%02d",
                   builder->scene->path, weather->is_leap_year ? 2028 : 2026, best->month,
                   best->day, minute / 60, minute % 60, weather->place.zone_hours < 0 ? '-' : '+',
                   zone / 60, zone % 60);
}

static void warn_of_darkness(const scene_builder *builder) {
    const lambert_scene *scene = builder->scene;
    if (scene->weather && !daylight_follows_weather(scene->config))
        ask_for_time(builder);
    else
        report_warning(builder->listener, "%s: nothing gives light; %s", scene->path,
                       scene->weather ? "the weather is dark at the [sun]'s time"
                                      : "add " ANY_LIGHT);
}

static lambert_status add_file(lambert_scene *scene, const char *path, lambert_error *error) {
    TRY(RESERVE(&scene->memory, scene->files, scene->file_count + 1, error));
    scene_file *file = &scene->files[scene->file_count++];
    file->path = path;
    return path_absolute(&scene->memory, path, &file->absolute_path, error);
}

static lambert_status list_files(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    name_table named = {0};
    for (size_t i = 0; i < scene->config->section_count; i++) {
        const char *path = config_file(&scene->config->sections[i]);
        if (!path)
            continue;
        TRY(add_file(scene, path, builder->error));
        TRY(names_add(&builder->scratch, &named, path, i, builder->error));
    }
    for (size_t i = 0; i < builder->dependencies.count; i++) {
        const char *path = builder->dependencies.paths[i];
        if (names_find_exact(&named, path) == NAME_MISSING)
            TRY(add_file(scene, path, builder->error));
        TRY(names_add(&builder->scratch, &named, path, i, builder->error));
    }
    return path_absolute(&scene->memory, scene->path, &scene->absolute_path, builder->error);
}

static lambert_status build(scene_builder *builder, const char *path,
                            const lambert_scene_options *options) {
    lambert_scene *scene = builder->scene;
    scene->path = path;
    TRY(text_own(&scene->memory, &scene->path, builder->error));
    scene_config *config = scene->config;
    *config = (scene_config){.memory = &scene->memory, .path = scene->path};
    scene->is_from_arrays = builder->arrays != NULL;
    bool bare = !builder->arrays && !path_has_extension(path, ".ini");
    deferred_settings deferred = {0};
    TRY(read_config(builder, bare, options, &deferred));

    bool z_up = config_choice(config_first(config, SECTION_SCENE), SCENE_UP) == UP_Z;
    scene->up = z_up ? (vec3){0, 0, 1} : (vec3){0, 1, 0};
    TRY(north_build(builder));
    scene->maintenance_factor =
        config_number(config_first(config, SECTION_SCENE), SCENE_MAINTENANCE_FACTOR);
    solver_build(builder);
    TRY(arrays_add_sensors(builder));
    TRY(sensors_build(builder));
    TRY(materials_begin(builder));
    TRY(triangles_build(builder));
    TRY(zones_build(builder));
    if (bare)
        TRY(bare_guess_up(builder));
    TRY(outline_build(builder));
    TRY(hulls_remove(builder));
    TRY(complete_config(builder, bare, &deferred));
    TRY(animation_build(builder));
    TRY(luminaires_load(builder));
    TRY(daylight_load_image(builder));
    TRY(weather_build(builder));
    TRY(lights_build(builder));
    TRY(groups_check(builder));
    TRY(blinds_begin(builder));
    TRY(materials_finish(builder));
    TRY(blinds_finish(builder));
    TRY(triangle_tree_build(scene, &builder->scratch, builder->error));
    TRY(lights_mount(builder));
    TRY(solids_find(builder));
    TRY(list_files(builder));
    TRY(cameras_build(builder));
    cameras_check_names(builder);
    if (bare) {
        TRY(bare_enter_interior(builder));
        TRY(bare_add_lights(builder, has_lamps(scene) || entities_emit_light(scene)));
    }
    TRY(daylight_build(builder));
    daylight_check_keys(builder);

    if (!options->needs_no_light && !is_lit(scene))
        warn_of_darkness(builder);
    return LAMBERT_OK;
}

static lambert_status create_scene(const char *path, const lambert_arrays *arrays,
                                   const lambert_scene_options *options, lambert_scene **scene,
                                   lambert_error *error) {
    lambert_scene_options chosen;
    TRY(TAKE_OPTIONS(&chosen, options, error));
    TRY(scene_create(&(lambert_scene){0}, scene, error));
    scene_builder builder = {
        .scene = *scene, .listener = &chosen.listener, .error = error, .arrays = arrays};
    builder.images = (image_cache){&(*scene)->memory, &builder.scratch, &chosen.listener, error,
                                   .files = &builder.dependencies};
    errno = 0;
    lambert_status status = check_out_of_memory(build(&builder, path, &chosen), error);
    arena_release(&builder.scratch);
    if (status != LAMBERT_OK)
        lambert_scene_destroy(scene);
    return status;
}

lambert_status lambert_scene_load(const char *path, const lambert_scene_options *options,
                                  lambert_scene **scene, lambert_error *error) {
    *scene = NULL;
    return create_scene(path, NULL, options, scene, error);
}

lambert_status lambert_scene_create(const lambert_arrays *arrays,
                                    const lambert_scene_options *options, lambert_scene **scene,
                                    lambert_error *error) {
    *scene = NULL;
    lambert_arrays own;
    TRY(TAKE_OPTIONS(&own, arrays, error));
    return create_scene(ARRAYS_NAME, &own, options, scene, error);
}
