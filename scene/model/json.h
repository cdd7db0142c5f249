/* Reads the JSON of glTF and HBJSON. Any object may be NULL. */
#ifndef SCENE_MODEL_JSON_H
#define SCENE_MODEL_JSON_H

#include "scene/model/source.h"

#include <cJSON.h>
#include <string.h>

/* Fails with the line at which the text is broken. Release `root` with cJSON_Delete. */
lambert_status json_parse(const model_source *source, buffer text, cJSON **root);

static inline cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* NULL unless the member is a string. */
static inline char *text_member(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(member(object, name));
}

static inline bool has_text(const cJSON *object, const char *name, const char *text) {
    const char *own = text_member(object, name);
    return own && strcmp(own, text) == 0;
}

static inline double number_or(const cJSON *item, double fallback) {
    return cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

/* A count, offset or length; 0 if absent. An absurd one gives a size that nothing can hold, but
 * whose product with an element's size cannot overflow. */
static inline uint64_t size_member(const cJSON *object, const char *name) {
    double size = number_or(member(object, name), 0);
    return (uint64_t)(size >= 0 && size < 0x1p48 ? size : 0x1p48);
}

/* Reads an array of exactly `count` items, with NaN for any that is no number. Otherwise returns
 * false and leaves `numbers` alone. */
bool read_numbers(const cJSON *array, double *numbers, int count);

static inline vec3 vector_or(const cJSON *array, vec3 fallback) {
    double v[3] = {0};
    return read_numbers(array, v, 3) ? vec_load(v) : fallback;
}

/* An indexed JSON array, since cJSON's arrays are linked lists. */
typedef struct json_table {
    const char *noun; /* what an item is called in messages */
    const cJSON **items;
    size_t count;
} json_table;

lambert_status json_index_array(const model_source *source, const cJSON *array, json_table *table);

/* The item at an index, or NULL if there is none. */
static inline const cJSON *item_at(const json_table *table, double index) {
    return index >= 0 && index < (double)table->count ? table->items[(size_t)index] : NULL;
}

/* The item that a JSON number refers to, or NULL. */
static inline const cJSON *item_for(const json_table *table, const cJSON *index) {
    return item_at(table, number_or(index, -1));
}

#endif
