#include "scene/sources.h"

#include "scene/build.h"
#include "scene/material/surface.h"

#include <string.h>

vec3 scene_color(const lambert_scene *scene, size_t index) {
    if (index < scene->light_count)
        return scene->lights[index].intensity;
    if (index < first_daylight_color(scene))
        return scene->materials[index - scene->light_count].emission;
    const vec3 daylight[] = {[COLOR_SUN] = scene->sun.illuminance,
                             [COLOR_ZENITH] = scene->sky.zenith,
                             [COLOR_HORIZON] = scene->sky.horizon,
                             [COLOR_GROUND] = scene->sky.ground};
    return daylight[index - first_daylight_color(scene)];
}

static void append(source_list *list, const char *name, size_t first, size_t count) {
    list->items[list->count++] = (light_source){name, first, count};
}

/* The lower half of an image belongs to the sky, unless the scene has a ground of its own. */
static void append_daylight(const lambert_scene *scene, source_list *list) {
    size_t first = first_daylight_color(scene);
    const sky_map *map = &scene->sky.map;
    bool has_sky =
        config_first(scene->config, SECTION_SKY) || daylight_follows_weather(scene->config);
    bool has_ground = !map->image || map->has_ground;
    if (config_first(scene->config, SECTION_SUN) || (map->image && map->image->sun.radius > 0))
        append(list, "sun", first + COLOR_SUN, 1);
    if (has_sky)
        append(list, "sky", first + COLOR_ZENITH, has_ground ? 2 : 3);
    if (has_sky && has_ground)
        append(list, "ground", first + COLOR_GROUND, 1);
}

/* The daylight keeps its names. A lamp or material whose name is taken gets the kind of its section
 * before it, and if need be its number among all after it. */
static lambert_status make_names_unique(const lambert_scene *scene, arena *memory,
                                        source_list *list, lambert_error *error) {
    name_table taken = {0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].first >= first_daylight_color(scene))
            TRY(names_add(memory, &taken, list->items[i].name, i, error));
    for (size_t i = 0; i < list->count && list->items[i].first < first_daylight_color(scene); i++) {
        light_source *source = &list->items[i];
        section_kind kind = source->first < scene->light_count ? SECTION_LIGHT : SECTION_MATERIAL;
        for (buffer name = {0}; names_find_exact(&taken, source->name) != NAME_MISSING;
             source->name = name.bytes)
            TRY(name.bytes ? buffer_print(memory, &name, error, " %zu", i + 1)
                           : buffer_print(memory, &name, error, "%s %s", section_specs[kind].name,
                                          source->name));
        TRY(names_add(memory, &taken, source->name, i, error));
    }
    return LAMBERT_OK;
}

lambert_status scene_list_sources(const lambert_scene *scene, arena *memory, source_list *list,
                                  lambert_error *error) {
    list->count = 0;
    TRY(ALLOCATE(memory, list->items, scene_color_count(scene), error));
    for (size_t i = 0; i < scene->light_count; i++) {
        if (i == 0 || strcmp(scene->lights[i].name, scene->lights[i - 1].name) != 0)
            append(list, scene->lights[i].name, i, 0);
        list->items[list->count - 1].count++;
    }
    for (size_t i = 0; i < scene->material_count; i++)
        if (vec_largest(scene->materials[i].emission) > 0)
            append(list, scene->materials[i].name, scene->light_count + i, 1);
    append_daylight(scene, list);
    return make_names_unique(scene, memory, list, error);
}

bool scene_is_grey(const lambert_scene *scene) {
    bool is_grey = !scene->sky_image;
    for (const scene_material *m = scene->materials; m < scene->materials + scene->material_count;
         m++)
        is_grey &= material_is_grey(m) && !m->maps[MAP_EMISSION].image;
    return is_grey;
}
