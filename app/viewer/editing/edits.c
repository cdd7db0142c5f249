#include "app/viewer/editing/edits.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static char *format_text(const char *format, va_list values) PRINTF_LIKE(1, 0);

static char *format_text(const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, values);
    return text;
}

char *new_text(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = format_text(format, values);
    va_end(values);
    return text;
}

void edits_add(edits *list, const char *format, ...) {
    assert(list->count < MAX_EDITS);
    va_list values;
    va_start(values, format);
    list->lines[list->count++] = format_text(format, values);
    va_end(values);
}

void edits_add_number(edits *list, const char *section, const char *key, double value) {
    char rounded[32]; /* and printed again, since 25000 reads better than 2.5e+04 */
    snprintf(rounded, sizeof rounded, "%.4g", value);
    edits_add(list, "%s.%s=%.15g", section, key, strtod(rounded, NULL));
}

/* Adding 0 turns -0 into 0, which reads better in a saved file. */
static void add_vector(edits *list, const char *section, const char *key, vec3 v, int digits) {
    edits_add(list, "%s.%s=%.*g %.*g %.*g", section, key, digits, v.x + 0.0, digits, v.y + 0.0,
              digits, v.z + 0.0);
}

void edits_add_vector(edits *list, const char *section, const char *key, vec3 value) {
    add_vector(list, section, key, value, 4);
}

void edits_add_position(edits *list, const char *section, const char *key, vec3 value,
                        double distance) {
    double step = pow(10, floor(log10(distance)) - 5);
    vec3 steps = {round(value.x / step), round(value.y / step), round(value.z / step)};
    add_vector(list, section, key, vec_scale(steps, step), 15);
}

void edits_add_stops(edits *list, const char *section, double stops) {
    edits_add_number(list, section, "exposure", clamp(stops, -30, 30));
}

lambert_status edits_apply(edits *list, const lambert_scene *scene, lambert_scene **edited,
                           lambert_error *error) {
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < list->count; i++)
        if (!list->lines[i])
            status = OUT_OF_MEMORY(error);
    if (status == LAMBERT_OK)
        status =
            lambert_scene_edit(scene, (const char *const *)list->lines, list->count, edited, error);
    while (list->count > 0)
        free(list->lines[--list->count]);
    return status;
}

const char *section_name(const char *section) {
    const char *blank = strchr(section, ' ');
    return blank ? blank + 1 : section;
}

static bool read_value(const lambert_scene *scene, const char *section, const char *key,
                       double value[3]) {
    char *name = new_text("%s.%s", section, key);
    bool found = name && lambert_scene_value(scene, name, value);
    free(name);
    return found;
}

bool scene_has(const lambert_scene *scene, const char *section, const char *key) {
    double value[3];
    return read_value(scene, section, key, value);
}

vec3 scene_get(const lambert_scene *scene, const char *section, const char *key) {
    double value[3];
    return read_value(scene, section, key, value) ? vec_load(value) : (vec3){0};
}
