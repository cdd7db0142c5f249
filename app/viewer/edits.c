#include "app/viewer/edits.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* ---- Keys ---- */

static char *allocate_formatted(const char *format, va_list values) PRINTF_LIKE(1, 0);

static char *allocate_formatted(const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, values);
    return text;
}

char *allocate_string(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = allocate_formatted(format, values);
    va_end(values);
    return text;
}

void edits_add(edits *list, const char *format, ...) {
    assert(list->count < MAX_EDITS);
    va_list values;
    va_start(values, format);
    list->lines[list->count++] = allocate_formatted(format, values);
    va_end(values);
}

void edits_add_number(edits *list, const char *section, const char *key, double value) {
    char rounded[32]; /* printed twice, since 25000 reads better than 2.5e+04 */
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
    char *name = allocate_string("%s.%s", section, key);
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

/* ---- Undo history ---- */

static void keep_first(history *self, size_t count) {
    while (self->count > count)
        lambert_scene_destroy(&self->versions[--self->count].scene);
}

static void replace(history *self, version next) {
    lambert_scene_destroy(&self->versions[self->current].scene);
    self->versions[self->current] = next;
}

static void append(history *self, version next) {
    keep_first(self, self->current + 1);
    if (self->count == MAX_VERSIONS) {
        lambert_scene_destroy(&self->versions[0].scene);
        memmove(self->versions, self->versions + 1, --self->count * sizeof *self->versions);
    }
    self->current = self->count++;
    self->versions[self->current] = next;
}

void history_add_edited(history *self, lambert_scene *scene) {
    (self->is_open ? replace : append)(self, (version){scene, .is_edited = true});
    self->is_open = true;
}

void history_add_loaded(history *self, lambert_scene *scene) {
    bool replaces = self->count > 0 && !self->versions[self->current].is_edited;
    (replaces ? replace : append)(self, (version){.scene = scene});
    self->is_open = false;
}

bool history_step(history *self, int direction) {
    self->is_open = false;
    if (direction < 0 ? self->current == 0 : self->current + 1 == self->count)
        return false;
    self->current = direction < 0 ? self->current - 1 : self->current + 1;
    return true;
}

void history_release(history *self) {
    keep_first(self, 0);
}
