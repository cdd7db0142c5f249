/* Helpers with which the text formats rewrite a file for Assimp. */
#include "scene/model/source.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

lambert_status source_put(model_source *source, buffer *to, const char *text) {
    return buffer_append(source->memory, to, text, strlen(text), source->error);
}

lambert_status source_put_line(model_source *source, buffer *to, const char *keyword,
                               const char *rest) {
    TRY(source_put(source, to, keyword));
    TRY(source_put(source, to, " "));
    TRY(source_put(source, to, rest));
    return source_put(source, to, " \n"); /* the blank keeps a last backslash from joining lines */
}

/* Assimp takes ".5" for a word, and misreads Fortran's "1.5D+02". */
lambert_status source_put_numbers(model_source *source, buffer *to, const char *keyword,
                                  const number_field fields[3]) {
    TRY(source_put(source, to, keyword));
    for (int i = 0; i < 3; i++) {
        TRY(source_put(source, to, fields[i].text[0] == '.' ? " 0" : " "));
        TRY(buffer_append(source->memory, to, fields[i].text, fields[i].length, source->error));
        char *exponent = strpbrk(to->bytes + to->size - fields[i].length, "dD");
        if (exponent)
            *exponent = 'e';
    }
    return source_put(source, to, "\n");
}

lambert_status source_maps_of(model_source *source, const char *material, model_map **maps) {
    size_t index = names_find_exact(&source->mapped, material);
    if (index == NAME_MISSING) {
        index = source->mapped.count;
        TRY(RESERVE(source->memory, source->maps, index + 1, source->error));
        memset(source->maps[index], 0, sizeof *source->maps);
        TRY(names_add(source->memory, &source->mapped, material, index, source->error));
    }
    *maps = source->maps[index];
    return LAMBERT_OK;
}

lambert_status source_add_image(const model_source *source, const char *path, const char *name,
                                const image_source **image) {
    image_source *fresh;
    TRY(ALLOCATE(source->owner, fresh, 1, source->error));
    TRY(text_own(source->owner, &path, source->error));
    TRY(text_own(source->owner, &name, source->error));
    *fresh = (image_source){.name = name, .referenced_by = path, .model = source->path};
    *image = fresh;
    return LAMBERT_OK;
}

/* No exporter groups thousands, so a comma within a number marks decimals. */
lambert_status source_read_triple(const line_reader *lines, const char *text, bool is_color,
                                  number_field fields[3], lambert_error *error) {
    size_t count = numbers_split(text, fields, 3);
    for (size_t i = 0; i < min_size(count, 3); i++) {
        if (fabs(fields[i].value) > FLT_MAX)
            fields[i].kind = FIELD_NOT_FINITE;
        if (fields[i].kind != FIELD_NUMBER && fields[i].kind != FIELD_AMBIGUOUS)
            return FAIL_ON_LINE(error, lines, "\"%.*s\" %s", FIELD_TEXT(fields[i]),
                                number_fault(&fields[i]));
        if (is_color && fields[i].value < 0)
            return FAIL_ON_LINE(error, lines, "a colour cannot be negative");
    }
    if (is_color && count == 1)
        fields[1] = fields[2] = fields[0];
    else if (count < 3)
        return FAIL_ON_LINE(error, lines, "expected %s numbers, but found %zu",
                            is_color ? "1 or 3" : "3", count);
    return LAMBERT_OK;
}

/* ---- Origin shift ----
 * Assimp keeps positions in single precision, in which map coordinates are half a metre apart. So
 * the text formats give it positions relative to a nearby point. */

/* The smallest shift that is worth making, in the file's units. */
#define MIN_ORIGIN_SHIFT 64

typedef struct origin_search {
    size_t count;
    double local_origin[3]; /* 0 on an axis where a shift would not help every position */
    bool fits_floats;       /* every number is a float, to six decimals */
    bool has_decimals;      /* some number has more than three decimals */
} origin_search;

static void note_position(origin_search *s, const number_field fields[3]) {
    for (int axis = 0; axis < 3; axis++) {
        double value = fields[axis].value;
        if (s->count == 0 && fabs(value) >= MIN_ORIGIN_SHIFT && fabs(value) < 1e15)
            s->local_origin[axis] = round(value);
        if (!(fabs(value - s->local_origin[axis]) < fabs(value) / 2))
            s->local_origin[axis] = 0;
        if (s->local_origin[axis] == 0)
            continue;
        s->fits_floats &= fabs(value - (float)value) <= 1e-6;
        s->has_decimals |= fabs(value - round(value * 1000) / 1000) > 1e-6;
    }
    s->count++;
}

void source_find_origin(model_source *source, const char *text, const char *keyword) {
    origin_search s = {.fits_floats = true};
    for (size_t length; *(text += strspn(text, BLANKS "\r\n")); text += length) {
        length = strcspn(text, "\r\n");
        if (lower_case(*text) != *keyword)
            continue;
        char line[256] = "", *rest = memcpy(line, text, min_size(length, sizeof line - 1));
        number_field fields[3];
        if (!text_equal_nocase(text_take_word(&rest), keyword) ||
            numbers_split(rest, fields, 3) < 3)
            continue;
        note_position(&s, fields);
        if (vec_largest(vec_load(s.local_origin)) == 0)
            return;
    }
    /* A file that was written from single precision has lost its digits already. */
    if (!s.fits_floats || !s.has_decimals)
        source->local_origin = vec_load(s.local_origin);
}

lambert_status source_put_position(model_source *source, const char *keyword,
                                   const number_field fields[3]) {
    if (vec_largest(source->local_origin) == 0)
        return source_put_numbers(source, &source->bytes, keyword, fields);
    char texts[3][48];
    number_field moved[3];
    for (int axis = 0; axis < 3; axis++) {
        /* Printed as two integers, since printf's decimal mark follows the locale. */
        double offset = fields[axis].value - vec_axis(source->local_origin, axis);
        double whole = floor(fabs(offset));
        snprintf(texts[axis], sizeof texts[axis], "%s%.0f.%09.0f", offset < 0 ? "-" : "", whole,
                 lesser((fabs(offset) - whole) * 1e9, 999999999));
        moved[axis] = (number_field){.text = texts[axis], .length = strlen(texts[axis])};
    }
    return source_put_numbers(source, &source->bytes, keyword, moved);
}
