#include "scene/model/json.h"

lambert_status json_parse(const model_source *source, buffer text, cJSON **root) {
    const char *end = NULL;
    if ((*root = cJSON_ParseWithLengthOpts(text.bytes, text.size, &end, false)))
        return LAMBERT_OK;
    size_t line = 1;
    for (const char *c = text.bytes; end && c < end; c++)
        line += *c == '\n';
    return FAIL_IN_FILE(source->error, source->path, line, "its JSON is broken or cut short");
}

bool read_numbers(const cJSON *array, double *numbers, int count) {
    const cJSON *item;
    if (cJSON_GetArraySize(array) != count)
        return false;
    cJSON_ArrayForEach(item, array) {
        *numbers++ = number_or(item, NAN);
    }
    return true;
}

lambert_status json_index_array(const model_source *source, const cJSON *array, json_table *table) {
    const cJSON *item;
    TRY(ALLOCATE(source->memory, table->items, (size_t)cJSON_GetArraySize(array), source->error));
    cJSON_ArrayForEach(item, array) {
        table->items[table->count++] = item;
    }
    return LAMBERT_OK;
}
