#include "bench/edits.h"

#include <stdarg.h>
#include <stdio.h>

lambert_status edit_scene(lambert_scene **scene, lambert_error *error, const char *format, ...) {
    char setting[512];
    va_list values;
    va_start(values, format);
    int length = vsnprintf(setting, sizeof setting, format, values);
    va_end(values);
    if (length >= (int)sizeof setting)
        return FAIL(error, LAMBERT_BAD_INPUT, "the name in '%s' is too long", setting);
    lambert_scene *edited;
    TRY(lambert_scene_edit(*scene, (const char *[]){setting}, 1, &edited, error));
    lambert_scene_destroy(scene);
    *scene = edited;
    return LAMBERT_OK;
}

bool has_movable_light(const lambert_scene *scene) {
    return scene->light_count > 0 || luminance(scene->sun.illuminance) > 0;
}

vec3 light_position(const lambert_scene *scene) {
    return scene->light_count ? scene->lights[0].position : scene->sun.direction;
}

vec3 position_on_circle(const lambert_scene *scene, double turn) {
    vec3 east = {1, 0, 0}, north = vec_cross(scene->up, east);
    vec3 offset = vec_madd(vec_scale(east, cos(2 * PI * turn)), north, sin(2 * PI * turn));
    return vec_madd(light_position(scene), offset, scene->light_count ? 0.5 : 0.25);
}

light_edit edit_light(const lambert_scene *scene, vec3 position, int frame) {
    light_edit edit;
    char when[16] = "";
    bool lamp = scene->light_count > 0;
    if (frame >= 0)
        (void)snprintf(when, sizeof when, "@%d", frame);
    (void)snprintf(edit.text, sizeof edit.text, "%s %s.%s%s=%.17g %.17g %.17g",
                   lamp ? "light" : "sun", lamp ? scene->lights[0].name : "",
                   lamp ? "position" : "direction", when, position.x, position.y, position.z);
    return edit;
}
