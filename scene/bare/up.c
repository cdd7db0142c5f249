/* Guesses the up axis of a bare model whose format has none: OBJ, PLY and STL. */
#include "scene/build.h"

#include "base/file.h"
#include "base/paths.h"

#include <string.h>

enum { HEADER_BYTES = 256 };

/* A model stands on a plane if its lowest point is within this fraction of its height of it. */
#define GROUND_TOLERANCE 1e-3
/* A northing is this many times any height, and the model's own size. */
#define MIN_MAP_RATIO 100

/* Programs that name themselves in a file's first lines, and what they write by default. */
static const struct {
    const char *mark;
    bool is_z_up;
} exporters[] = {
    {"IfcOpenShell", true},
    {"FreeCAD", true},
    {"comment Created by Blender", true},
    {"comment Created in Blender", true},
    {"# Blender", false},
};

/* Whether a setting says which way is up, or relies on it. */
static bool is_up_settled(const lambert_scene *scene) {
    const config_section *settings = config_first(scene->config, SECTION_SCENE);
    const config_section *section = config_first(scene->config, SECTION_MODEL);
    static const section_kind shapes[] = {SECTION_QUAD, SECTION_BOX, SECTION_ROOM,
                                          SECTION_HEIGHTMAP, SECTION_SENSORS};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (config_first(scene->config, shapes[i]))
            return true;
    return config_given(settings, SCENE_UP) || config_given(settings, SCENE_NORTH) ||
           config_given(section, MODEL_UP) || config_given(section, MODEL_ROTATION) ||
           config_given(section, MODEL_POSITION) || scene->config->names[SECTION_MODEL].count > 1;
}

/* STL comes from CAD and 3D printing, where z is mostly up. */
static bool looks_z_up(const char *header, box3 bounds, bool is_stl) {
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        if (strstr(header, exporters[i].mark))
            return exporters[i].is_z_up;
    vec3 size = box_size(bounds);
    if (fabs(bounds.min.y) > MIN_MAP_RATIO * greater(fabs(bounds.min.z), vec_largest(size)))
        return true;
    if (lesser(size.y, size.z) <= GROUND_TOLERANCE * vec_largest(size))
        return false; /* a sheet is seen well either way */
    bool on_y = fabs(bounds.min.y) <= GROUND_TOLERANCE * size.y;
    bool on_z = fabs(bounds.min.z) <= GROUND_TOLERANCE * size.z;
    return on_y != on_z ? on_z : is_stl;
}

lambert_status bare_guess_up(scene_builder *builder) {
    lambert_scene *scene = builder->scene;
    const char *path = config_file(config_first(scene->config, SECTION_MODEL));
    bool is_stl = path_has_extension(path, ".stl");
    if (!(is_stl || path_has_extension(path, ".obj") || path_has_extension(path, ".ply")) ||
        is_up_settled(scene))
        return LAMBERT_OK;
    buffer header;
    TRY(file_read(&builder->scratch, path, HEADER_BYTES, &header, builder->error));
    if (!looks_z_up(header.bytes, scene->main_object.bounds, is_stl))
        return LAMBERT_OK;
    scene->up = (vec3){0, 0, 1};
    config_section *section = config_first(scene->config, SECTION_SCENE);
    if (!section)
        TRY(config_add_section(scene->config, SECTION_SCENE, "", (config_place){0}, &section,
                               builder->error));
    TRY(config_store(scene->config, section, SCENE_UP, (key_value){.numbers = {UP_Z, UP_Z, UP_Z}},
                     (config_place){0}, builder->error));
    return north_build(builder);
}
