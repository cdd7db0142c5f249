/* Reads the rows of a PLY file's body, binary or text, or passes over them to count triangles. */
#include "scene/model/ply/ply.h"

/* ---- Values and rows ---- */

static lambert_status fail_cut(const ply_file *file) {
    return FAIL_IN(file->source, "it is cut short at %.60s %zu of %zu", file->element->name,
                   file->row + 1, file->element->count);
}

static inline lambert_status read_binary_value(ply_file *file, const ply_type *type,
                                               double *value) {
    scanner *s = file->s;
    const unsigned char *bytes = (const unsigned char *)scan_ahead(s);
    if (s->filled - s->next < type->bytes)
        return fail_cut(file);
    s->next += type->bytes;
    bool is_negative =
        type->kind == SIGNED && bytes[file->is_big_endian ? 0 : type->bytes - 1] >> 7;
    uint64_t bits = is_negative ? UINT64_MAX : 0;
    for (size_t i = 0; i < type->bytes; i++)
        bits = bits << 8 | bytes[file->is_big_endian ? i : type->bytes - 1 - i];
    float single;
    if (type->kind != REAL) {
        *value = (double)(int64_t)bits;
    } else if (type->bytes == sizeof single) {
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        *value = single;
    } else {
        memcpy(value, &bits, sizeof *value);
    }
    return LAMBERT_OK;
}

/* Reads any word but a plain number. Where a value hardly matters, anything may stand for NaN. */
static lambert_status read_odd_word(ply_file *file, ply_role role, double *value) {
    char word[128] = "";
    const char *text = scan_ahead(file->s);
    size_t length = 0;
    while ((unsigned char)text[length] > ' ' && !blank_length(text + length))
        length++;
    if (length == 0)
        return FAIL_IN_ROW(file, "too few numbers for a %.60s", file->element->name);
    file->s->next += length;
    text_normalise(memcpy(word, text, min_size(length, sizeof word - 1)));
    number_field field = number_parse(word);
    *value = field_has_value(field) ? field.value : NAN;
    if (field.kind == FIELD_WORD && (role <= Z || role == CORNERS))
        return FAIL_IN_ROW(file, "\"%.*s\" %s", FIELD_TEXT(field), number_fault(&field));
    return LAMBERT_OK;
}

static inline lambert_status read_value(ply_file *file, const ply_type *type, ply_role role,
                                        double *value) {
    if (!file->is_text)
        return read_binary_value(file, type, value);
    scanner *s = file->s;
    const char *text = scan_blanks(s);
    size_t length = number_read_plain(text, value);
    if (length == 0 || (unsigned char)text[length] > ' ')
        return read_odd_word(file, role, value);
    s->next += length;
    return LAMBERT_OK;
}

static lambert_status read_length(ply_file *file, const ply_property *property, size_t *length) {
    double value;
    TRY(read_value(file, property->length_type, CORNERS, &value));
    if (!(value >= 0 && value <= UINT32_MAX))
        return FAIL_IN_ROW(file, "a list of a %.60s has the length %g", file->element->name, value);
    *length = (size_t)value;
    return LAMBERT_OK;
}

static lambert_status read_list(ply_file *file, const ply_property *property) {
    ply_list *list = property->role == CORNERS      ? &file->corners
                     : property->role == CORNER_UVS ? &file->uvs
                                                    : NULL;
    size_t length;
    TRY(read_length(file, property, &length));
    for (double value; length > 0; length--) {
        TRY(read_value(file, property->type, property->role, &value));
        if (list)
            TRY(APPEND(file->source->memory, list->values, list->count, file->source->error,
                       value));
    }
    return LAMBERT_OK;
}

/* A colour's byte counts to 255, even if it is declared as signed. */
lambert_status ply_read_row(ply_file *file) {
    const ply_element *element = file->element;
    file->corners.count = file->uvs.count = 0;
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *p = &element->properties[i];
        double unused, *value = p->role < CORNERS ? &file->values[p->role] : &unused;
        TRY(p->length_type ? read_list(file, p) : read_value(file, p->type, p->role, value));
        if (p->role >= RED && p->role <= ALPHA && p->type->bytes == 1)
            *value = (*value < 0 ? *value + 256 : *value) / 255;
    }
    double alpha = file->values[ALPHA];
    file->has_alpha |= alpha > 0 && alpha != 1 && alpha != UINT8_MAX && alpha != UINT16_MAX;
    return LAMBERT_OK;
}

/* Goes to the next line of a text that is no comment. False if there is none. */
static bool find_row(scanner *s) {
    while (scan_next_line(s))
        if (is_digit(s->block[s->next]) ||
            (*scan_ahead(s) != '#' && !text_after(scan_ahead(s), "comment")))
            return true;
    return false;
}

lambert_status ply_visit_rows(ply_file *file, const ply_element *element,
                              lambert_status (*visit)(ply_file *file)) {
    file->element = element;
    memset(file->values, 0, sizeof file->values);
    for (file->row = 0; file->row < element->count; file->row++) {
        if (file->is_text && !find_row(file->s))
            return fail_cut(file);
        TRY(visit(file));
    }
    return LAMBERT_OK;
}

/* A text's rows each start by going to the next line, so its body starts a line early. */
void ply_seek_body(ply_file *file) {
    scan_seek(file->s, file->header_bytes - (file->is_text && file->header_bytes > 0));
    file->s->line = file->header.number;
}

/* ---- Skipping and counting ---- */

static lambert_status skip_values(ply_file *file, const ply_type *type, size_t count) {
    for (double unused; file->is_text && count > 0; count--)
        TRY(read_value(file, type, UNUSED, &unused));
    scanner *s = file->s;
    uint64_t end = scan_offset(s) + count * type->bytes;
    scan_seek(s, end);
    return end <= s->size ? LAMBERT_OK : fail_cut(file);
}

static lambert_status count_strips(ply_file *file, const ply_type *type, size_t length) {
    for (double last[3] = {-1, -1, -1}; length > 0 && file->skipped <= MAX_TRIANGLES; length--) {
        last[0] = last[1];
        last[1] = last[2];
        TRY(read_value(file, type, CORNERS, &last[2]));
        file->skipped += is_strip_triangle(last);
    }
    return LAMBERT_OK;
}

/* The rest of a text's line needs no reading. */
lambert_status ply_skip_row(ply_file *file) {
    const ply_element *element = file->element;
    bool is_left = element->kind == FACE || element->kind == STRIPS;
    for (size_t i = 0; i < element->property_count && (is_left || !file->is_text); i++) {
        const ply_property *property = &element->properties[i];
        size_t length = 1;
        if (property->length_type)
            TRY(read_length(file, property, &length));
        if (!is_left || property->role != CORNERS) {
            TRY(skip_values(file, property->type, length));
            continue;
        }
        is_left = false;
        if (element->kind == STRIPS) {
            TRY(count_strips(file, property->type, length));
            continue;
        }
        if (file->is_text)
            length = min_size(length, scan_count_numbers(file->s));
        else
            TRY(skip_values(file, property->type, length));
        file->skipped += triangles_of_face(length);
    }
    return file->skipped > MAX_TRIANGLES ? FAIL_TOO_LARGE(file->source) : LAMBERT_OK;
}

size_t precount_ply(const model_source *source, scanner *s) {
    ply_file file = {.source = source, .s = s};
    lambert_status status = ply_read_header(&file);
    ply_seek_body(&file);
    for (size_t i = 0; i < file.element_count && status == LAMBERT_OK; i++)
        status = ply_visit_rows(&file, &file.elements[i], ply_skip_row);
    return file.skipped;
}
