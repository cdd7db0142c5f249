/* Edits of a scene: any setting, and the motion of its first lamp or else its sun. */
#ifndef BENCH_EDITS_H
#define BENCH_EDITS_H

#include "base/error.h"
#include "scene/scene.h"

/* Replaces a scene with a copy that has the formatted setting. On failure the scene is
 * unchanged. */
lambert_status edit_scene(lambert_scene **scene, lambert_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

bool has_movable_light(const lambert_scene *scene);

/* The position of the scene's first lamp or, without lamps, the sun's direction. */
vec3 light_position(const lambert_scene *scene);

/* A lamp goes round a level circle of 0.5 m radius, the sun round one of about 15 degrees. */
vec3 position_on_circle(const lambert_scene *scene, double turn);

typedef struct light_edit {
    char text[512];
} light_edit;

/* The setting that moves the light: at a key frame, or in all frames if `frame` is negative. */
light_edit edit_light(const lambert_scene *scene, vec3 position, int frame);

#endif
