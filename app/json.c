#include "app/json.h"

#include <string.h>

#include "base/text.h"

lambert_status json_finish(cJSON *document, bool complete, const char *path, lambert_error *error) {
    char *text = complete ? cJSON_Print(document) : NULL;
    cJSON_Delete(document);
    if (!text)
        return OUT_OF_MEMORY(error);
    size_t size = strlen(text);
    text[size++] = '\n'; /* in place of the terminator */
    lambert_status status = LAMBERT_OK;
    if (path)
        status = lambert_write_file(path, text, size, error);
    else
        fwrite(text, 1, size, stdout);
    cJSON_free(text);
    return status;
}

bool json_add_text(cJSON *object, const char *key, const char *text) {
    char *copy = cJSON_GetStringValue(cJSON_AddStringToObject(object, key, text));
    for (const char *rest = text; copy && *rest;) {
        const char *start = rest;
        uint32_t code = text_take_character(&rest);
        bool is_invalid = code >= 0x80 && rest == start + 1;
        if (is_invalid || is_control(code))
            memset(copy + (start - text), '?', (size_t)(rest - start));
    }
    return copy != NULL;
}
