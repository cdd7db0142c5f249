#include "importer/collada/xml.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *next_tag(const char *text) {
    while (text && (text = strchr(text, '<')) && *++text == '!')
        text = strstr(text, text[1] == '-' ? "-->" : text[1] == '[' ? "]]>" : ">");
    return text;
}

bool is_tag(const char *tag, const char *name) {
    size_t length = strlen(name);
    return strncmp(tag, name, length) == 0 && strchr(SPACE "/>", tag[length]);
}

const char *find_attribute(const char *tag, const char *name) {
    const char *c = tag + strcspn(tag, SPACE ">");
    for (;;) {
        const char *own = c + strspn(c, SPACE);
        c = own + strcspn(own, "\"'>");
        const char *end = is_quote(*c) ? strchr(c + 1, *c) : NULL;
        if (!end)
            return name ? NULL : c;
        if (name && strcspn(own, SPACE "=") == strlen(name) && text_after(own, name))
            return c + 1;
        c = end + 1;
    }
}

int value_length(const char *value) {
    return (int)(strchr(value, value[-1]) - value);
}

bool refers_to(const char *url, const char *id) {
    return value_length(id) + 1 == value_length(url) &&
           strncmp(id, url + 1, (size_t)value_length(id)) == 0;
}

const char *end_of(const char *tag) {
    const char *end = find_attribute(tag, NULL);
    return end + (*end == '>');
}

const char *content_of(const char *tag) {
    const char *end = end_of(tag);
    return end + strspn(end, SPACE);
}

bool is_empty(const char *tag) {
    return find_attribute(tag, NULL)[-1] == '/';
}

bool take_number(const char **text, double *number) {
    char word[64] = "", *end;
    *text += strspn(*text, SPACE);
    size_t length = strcspn(*text, SPACE "<");
    char *comma = strchr(memcpy(word, *text, min_size(length, sizeof word - 1)), ',');
    if (comma)
        *comma = '.';
    *number = strtod(word, &end);
    *text += end > word ? length : 0;
    return end > word;
}

void scan_numbers(const char *text, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        take_number(&text, &numbers[i]);
}

lambert_status copy_value(const importer *im, const char *value, const char **copy) {
    buffer text = {0};
    TRY(buffer_append(im->memory, &text, value, (size_t)value_length(value), im->error));
    *copy = text.bytes;
    return LAMBERT_OK;
}

lambert_status look_up(const importer *im, const name_table *table, const char *value,
                       size_t skipped, size_t *found) {
    const char *name = "";
    if (value)
        TRY(copy_value(im, value, &name));
    *found = *name ? names_find_exact(table, name + skipped) : NAME_MISSING;
    return LAMBERT_OK;
}
