/* Saves a scene as a scene file. */
#include "scene/build.h"

#include "base/paths.h"

static lambert_status check_target(const lambert_scene *scene, const char *path,
                                   lambert_error *error) {
    const char *input = is_same_file(path, scene->absolute_path) ? scene->path : NULL;
    for (size_t i = 0; !input && i < scene->file_count; i++)
        if (is_same_file(path, scene->files[i].absolute_path))
            input = scene->files[i].path;
    if (input)
        return FAIL(error, LAMBERT_BAD_INPUT, "a saved scene may not replace its input %s", input);
    if (!path_has_extension(path, ".ini"))
        return FAIL(error, LAMBERT_BAD_INPUT, "a saved scene's name must end in .ini");
    return LAMBERT_OK;
}

/* Lists the sections in the config's order, but with the chosen camera before the others. */
static void order_sections(const scene_config *config, size_t camera,
                           const config_section **order) {
    const config_section *first = config_first(config, SECTION_CAMERA), *chosen = first;
    while (chosen->kind != SECTION_CAMERA || camera-- > 0)
        chosen++;
    for (size_t i = 0; i < config->section_count; i++) {
        const config_section *section = &config->sections[i];
        if (section == first)
            *order++ = chosen;
        if (section != chosen)
            *order++ = section;
    }
}

static lambert_status compose(arena *scratch, const lambert_scene *scene, size_t camera,
                              const char *path, buffer *text, lambert_error *error) {
    char *absolute;
    const config_section **order;
    TRY(path_absolute(scratch, path, &absolute, error));
    TRY(ALLOCATE(scratch, order, scene->config->section_count, error));
    order_sections(scene->config, camera, order);

    name_table files = {0};
    for (size_t i = 0; i < scene->file_count; i++)
        TRY(names_add(scratch, &files, scene->files[i].path, i, error));
    for (size_t i = 0; i < scene->config->section_count; i++) {
        const char *file = config_file(order[i]), *way = NULL;
        if (file)
            TRY(path_relative(scratch, absolute,
                              scene->files[names_find_exact(&files, file)].absolute_path, &way,
                              error));
        if (i > 0)
            TRY(buffer_print(scratch, text, error, "\n"));
        TRY(config_write_section(scratch, order[i], way, text, error));
    }
    TRY(entities_write_removed(scratch, scene, text, error));
    if (text->size > MAX_CONFIG_BYTES)
        return FAIL(error, LAMBERT_BAD_INPUT, "past the limit of %d MiB for a scene file",
                    MAX_CONFIG_BYTES >> 20);
    return LAMBERT_OK;
}

lambert_status lambert_scene_save(const lambert_scene *scene, size_t camera, const char *path,
                                  lambert_error *error) {
    config_place place = {.source = path};
    if (scene->is_from_arrays)
        return FAIL_AT(error, place, "a scene file cannot hold a scene that was made in memory");
    TRY(scene_check_camera(scene, camera, error));
    TRY(blame(place, check_target(scene, path, error), error));
    arena scratch = {0};
    buffer text = {0};
    lambert_status status =
        blame(place, compose(&scratch, scene, camera, path, &text, error), error);
    if (status == LAMBERT_OK)
        status = lambert_write_file(path, text.bytes, text.size, error);
    arena_release(&scratch);
    return status;
}
