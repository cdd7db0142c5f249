/* Guesses from the size of a scene whether its units are wrong. */
#ifndef SCENE_SHAPE_UNITS_H
#define SCENE_SHAPE_UNITS_H

#include "scene/build.h"

/* Metres for each unit of a section's file. */
double unit_of_model(const config_section *section, const model *source);

/* Makes a section the main object if it is the largest so far. Its vertices are the scene's last,
 * and `source` may be NULL. */
void update_main_object(lambert_scene *scene, const config_section *section, const model *source,
                        size_t first_vertex);

typedef struct units_warning {
    const char *units; /* the likely keyword; NULL if none would help */
    char reason[256], advice[256];
} units_warning;

/* Fills `warning` if the scene's size suggests wrong units. */
bool units_look_wrong(const lambert_scene *scene, units_warning *warning);

void warn_of_units(const lambert_scene *scene, const lambert_listener *listener);

#endif
