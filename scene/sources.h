/* A scene's sources of light. All light is linear in a list of colours: the intensity of each lamp,
 * the emission of each material, and those of the daylight. */
#ifndef SCENE_SOURCES_H
#define SCENE_SOURCES_H

#include "scene/scene.h"

/* The last colours of that list. */
enum { COLOR_SUN, COLOR_ZENITH, COLOR_HORIZON, COLOR_GROUND, DAYLIGHT_COLORS };

static inline size_t first_daylight_color(const lambert_scene *scene) {
    return scene->light_count + scene->material_count;
}

static inline size_t scene_color_count(const lambert_scene *scene) {
    return first_daylight_color(scene) + DAYLIGHT_COLORS;
}

vec3 scene_color(const lambert_scene *scene, size_t index);

/* What a user switches as one: a [light] section, an emitting material, the sun, the sky or the
 * ground. It is a run of colours, and may be dark. */
typedef struct light_source {
    const char *name; /* unique in its list; lives as long as that and the scene */
    size_t first, count;
} light_source;

typedef struct source_list {
    size_t count;
    light_source *items;
} source_list;

/* All frames of an animation have the same list. */
lambert_status scene_list_sources(const lambert_scene *scene, arena *memory, source_list *list,
                                  lambert_error *error);

/* Whether nothing changes the colour of light, so that lux follows from the sources' luminance. */
bool scene_is_grey(const lambert_scene *scene);

#endif
