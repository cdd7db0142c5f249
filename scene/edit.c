/* Derives an edited scene, or a scene at another frame. The config is copied and changed, and
 * whatever needs no triangles is rebuilt. The new scene refers only to the loaded one, so
 * a chain of edits keeps no intermediate scene alive. */
#include "scene/build.h"

#include "base/paths.h"

#include <string.h>

static bool is_editable(const config_setting *edit) {
    section_kind kind = edit->kind;
    return kind == SECTION_SOLVER || kind == SECTION_MATERIAL || kind == SECTION_LIGHT ||
           kind == SECTION_GROUP || kind == SECTION_SUN || kind == SECTION_SKY ||
           kind == SECTION_WEATHER || kind == SECTION_CAMERA || edit->key == SCENE_NORTH;
}

static lambert_status apply_edits(scene_builder *builder, const char *const *texts, size_t count) {
    scene_config *config = builder->scene->config;
    lambert_error *error = builder->error;
    config_setting *edits;
    bool removed_any = false;
    TRY(ALLOCATE(&builder->scratch, edits, count, error));
    for (size_t i = 0; i < count; i++) {
        config_setting *edit = &edits[i];
        bool removes = texts[i][0] == '-';
        TRY(removes ? setting_parse_removal(config->memory, texts[i], edit, error)
                    : setting_parse(config->memory, texts[i], edit, error));
        if (!is_editable(edit))
            return FAIL_AT(error, edit->place,
                           "an edit cannot change [%s]: geometry and sensors are fixed on loading",
                           section_specs[edit->kind].name);
        TRY(setting_apply(config, edit, error));
        removed_any |= removes;
        if (edit->key == WEATHER_FILE)
            builder->scene->weather = NULL; /* so that the file is read, even under the same name */
    }
    if (removed_any)
        TRY(config_copy(config->memory, config, config, error));
    for (const config_setting *edit = edits; edit < edits + count; edit++)
        if (weather_replaces(config, edit->key)) /* loading would warn, but there is no listener */
            return FAIL_AT(error, edit->place, REPLACED_BY_WEATHER, key_specs[edit->key].name);
    return LAMBERT_OK;
}

/* An edited scene lists the loaded one's files, and then its weather file if that is another. */
static lambert_status list_weather_file(lambert_scene *scene, lambert_error *error) {
    const char *path = config_text(config_first(scene->config, SECTION_WEATHER), WEATHER_FILE);
    const scene_file *before = scene->files;
    size_t before_count = scene->file_count, count = scene->loaded->file_count, known = 0;
    while (path && known < before_count && strcmp(before[known].path, path) != 0)
        known++;
    scene->files = scene->loaded->files;
    scene->file_count = count;
    if (!path || known < count)
        return LAMBERT_OK;
    TRY(ALLOCATE(&scene->memory, scene->files, ++scene->file_count, error));
    for (size_t i = 0; i < count; i++)
        scene->files[i] = before[i];
    scene->files[count].path = path;
    return path_absolute(&scene->memory, known < before_count ? before[known].absolute_path : path,
                         &scene->files[count].absolute_path, error);
}

/* A section that an edit adds for no material at all is misspelt. Loading would warn of it, but an
 * edit has no listener. */
static lambert_status check_new_materials(const lambert_scene *scene, const scene_config *before,
                                          lambert_error *error) {
    FOR_SECTIONS (section, scene->config, SECTION_MATERIAL) {
        if (names_find_exact(&before->names[SECTION_MATERIAL], section->name) != NAME_MISSING ||
            names_find(&scene->slots->defined, section->name) != NAME_MISSING ||
            material_find(scene, section->name))
            continue;
        nearest_name nearest = {.wanted = section->name};
        for (size_t i = 0; i < scene->material_count; i++)
            nearest_consider(&nearest, scene->materials[i].name);
        return FAIL_AT(error, section->place, "the scene has no material \"%.100s\"%s",
                       section->name, nearest.hint);
    }
    return LAMBERT_OK;
}

/* Builds the parts of a scene that may differ from frame to frame. */
static lambert_status build_animated(scene_builder *builder) {
    TRY(daylight_build(builder));
    TRY(lights_build(builder));
    TRY(lights_mount(builder));
    return cameras_build(builder);
}

static lambert_status rebuild(scene_builder *builder, const scene_config *config,
                              const char *const *edits, size_t edit_count) {
    lambert_scene *scene = builder->scene;
    TRY(config_copy(&scene->memory, config, scene->config, builder->error));
    TRY(tracks_copy(scene->config, builder->error));
    TRY(apply_edits(builder, edits, edit_count));
    TRY(entities_restore_light_keys(scene, builder->error));
    TRY(config_check_complete(scene->config, builder->error));
    TRY(animation_build(builder));
    solver_build(builder);
    TRY(materials_rebuild(builder));
    TRY(check_new_materials(scene, config, builder->error));
    TRY(north_build(builder));
    TRY(weather_build(builder));
    TRY(list_weather_file(scene, builder->error));
    TRY(build_animated(builder));
    return solids_find(builder);
}

/* Evaluates a scene at a frame. The tracks are shared, so their length adds almost no cost. */
static lambert_status build_frame(scene_builder *builder, const lambert_scene *from, long frame) {
    lambert_scene *scene = builder->scene;
    scene->keyed = scene_retain(from->keyed ? from->keyed : from);
    scene->frame = frame;
    TRY(config_copy(&scene->memory, from->config, scene->config, builder->error));
    tracks_evaluate(scene->config, frame, scene->up);
    lambert_status status = build_animated(builder);
    if (status == LAMBERT_OK)
        return LAMBERT_OK;
    lambert_error cause = *builder->error;
    return FAIL(builder->error, status, "%.4000s at frame %ld", cause.message, frame);
}

static lambert_status begin_copy(const lambert_scene *scene, scene_builder *builder,
                                 lambert_error *error) {
    static const lambert_listener silent = {0};
    *builder = (scene_builder){.listener = &silent, .error = error};
    TRY(scene_create(scene, &builder->scene, error));
    builder->scene->loaded = scene_retain(scene->loaded ? scene->loaded : scene);
    return LAMBERT_OK;
}

static lambert_status end_copy(scene_builder *builder, lambert_status status,
                               lambert_scene **copy) {
    arena_release(&builder->scratch);
    if (status != LAMBERT_OK)
        lambert_scene_destroy(&builder->scene);
    *copy = builder->scene;
    return status;
}

lambert_status lambert_scene_edit(const lambert_scene *scene, const char *const *edits,
                                  size_t edit_count, lambert_scene **edited, lambert_error *error) {
    scene_builder builder;
    lambert_status status = begin_copy(scene, &builder, error);
    if (status == LAMBERT_OK)
        status = rebuild(&builder, scene->config, edits, edit_count);
    return end_copy(&builder, status, edited);
}

lambert_status scene_at_frame(const lambert_scene *scene, long frame, lambert_scene **at_frame,
                              lambert_error *error) {
    scene_builder builder;
    lambert_status status = begin_copy(scene, &builder, error);
    if (status == LAMBERT_OK)
        status = build_frame(&builder, scene, frame);
    return end_copy(&builder, status, at_frame);
}
