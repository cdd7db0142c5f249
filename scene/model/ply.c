/* Checks that a PLY file holds what its header declares; otherwise Assimp hangs, aborts or invents
 * faces. Assimp gets the header without comments, and text without empty lines. */
#include "base/file.h"
#include "scene/model/precount.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

/* Assimp may take a binary body's first byte for part of a line's end, and each of its releases
 * does so differently. So the body gets a first byte of its own, which Assimp has no use for. */
#define LEAD_ELEMENT "element edge 1\nproperty uchar lead\n"
#define LEAD_BYTE "x"

typedef struct ply_property {
    size_t bytes;
    size_t length_bytes; /* of the count before a list; 0 for a single value */
    bool lists_corners;
} ply_property;

typedef struct ply_element {
    const char *name;
    size_t count, property_count;
    ply_property *properties;
} ply_element;

typedef struct ply_file {
    model_source *source;
    line_reader lines;
    bool is_text, is_big_endian;
    ply_element *elements;
    size_t element_count;
    size_t header_bytes;
} ply_file;

/* ---- The header ---- */

static size_t type_bytes(const char *type) {
    static const struct {
        const char *name, *other_name;
        size_t bytes;
    } types[] = {{"char", "int8", 1},     {"uchar", "uint8", 1},   {"short", "int16", 2},
                 {"ushort", "uint16", 2}, {"int", "int32", 4},     {"uint", "uint32", 4},
                 {"float", "float32", 4}, {"double", "float64", 8}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(type, types[i].name) == 0 || strcmp(type, types[i].other_name) == 0)
            return types[i].bytes;
    return 0;
}

static lambert_status read_format(ply_file *file, char *rest) {
    const char *format = text_take_word(&rest);
    file->is_text = strcmp(format, "ascii") == 0;
    file->is_big_endian = strcmp(format, "binary_big_endian") == 0;
    if (!file->is_text && !file->is_big_endian && strcmp(format, "binary_little_endian") != 0)
        return FAIL_ON_LINE(file->source->error, &file->lines, "unknown format \"%.60s\"", format);
    return LAMBERT_OK;
}

static lambert_status read_element(ply_file *file, char *rest) {
    model_source *source = file->source;
    ply_element element = {.name = text_take_word(&rest)};
    char *end;
    element.count = strtoull(rest, &end, 10);
    if (!is_digit(*rest) || *end)
        return FAIL_ON_LINE(source->error, &file->lines, "an element needs a name and a count");
    return APPEND(source->memory, file->elements, file->element_count, source->error, element);
}

static lambert_status read_property(ply_file *file, char *rest) {
    model_source *source = file->source;
    const char *type = text_take_word(&rest);
    bool is_list = strcmp(type, "list") == 0;
    ply_property property = {.length_bytes = is_list ? type_bytes(text_take_word(&rest)) : 0};
    property.bytes = type_bytes(is_list ? text_take_word(&rest) : type);
    if (file->element_count == 0 || !property.bytes || (is_list && !property.length_bytes) ||
        !*rest)
        return FAIL_ON_LINE(source->error, &file->lines,
                            "a property needs an element above it, a known type and a name");
    ply_element *element = &file->elements[file->element_count - 1];
    property.lists_corners = is_list && strcmp(element->name, "face") == 0 &&
                             strncmp(rest, "vertex_ind", strlen("vertex_ind")) == 0;
    return APPEND(source->memory, element->properties, element->property_count, source->error,
                  property);
}

/* MeshLab names a scan's image in a comment. */
static lambert_status read_comment(model_source *source, char *rest) {
    if (!text_equal_nocase(text_take_word(&rest), "TextureFile") || !*rest)
        return LAMBERT_OK;
    model_map *maps;
    TRY(source_maps_of(source, SOURCE_UNNAMED, &maps));
    maps[MAP_COLOR].layout = PLAIN_TEXTURE;
    return source_add_image(source, source->path, rest, &maps[MAP_COLOR].source);
}

static lambert_status copy_declaration(ply_file *file, const char *keyword, char *rest) {
    if (strcmp(keyword, "comment") == 0)
        return read_comment(file->source, rest);
    lambert_status (*read)(ply_file *, char *) = strcmp(keyword, "format") == 0     ? read_format
                                                 : strcmp(keyword, "element") == 0  ? read_element
                                                 : strcmp(keyword, "property") == 0 ? read_property
                                                                                    : NULL;
    if (!read)
        return LAMBERT_OK;
    TRY(source_put_line(file->source, &file->source->bytes, keyword, rest));
    TRY(read(file, rest));
    return read == read_format && !file->is_text
               ? source_put(file->source, &file->source->bytes, LEAD_ELEMENT)
               : LAMBERT_OK;
}

static lambert_status copy_header(ply_file *file) {
    model_source *source = file->source;
    buffer head;
    TRY(file_read(source->memory, source->path, MAX_HEADER_BYTES, &head, source->error));
    file->lines = (line_reader){.path = source->path, .rest = head.bytes};
    char *rest = lines_next(&file->lines);
    if (!rest || !text_equal_nocase(rest, "ply"))
        return FAIL_IN(source, "it does not start with \"ply\"");
    TRY(source_put(source, &source->bytes, "ply\n"));
    while ((rest = lines_next(&file->lines))) {
        const char *keyword = text_take_word(&rest);
        if (strcmp(keyword, "end_header") == 0) {
            file->header_bytes = (size_t)(file->lines.rest - head.bytes);
            return source_put(source, &source->bytes,
                              file->is_text ? "end_header\n" : "end_header\n" LEAD_BYTE);
        }
        TRY(copy_declaration(file, keyword, rest));
    }
    return FAIL_IN(source, "it is cut short: \"end_header\" is missing");
}

/* ---- The body ---- */

typedef struct ply_body {
    const unsigned char *next;
    size_t left;
} ply_body;

static bool skip(ply_body *body, size_t count, size_t bytes) {
    if (count > body->left / bytes)
        return false;
    body->next += count * bytes;
    body->left -= count * bytes;
    return true;
}

static bool skip_binary_row(const ply_file *file, const ply_element *element, ply_body *body) {
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        const unsigned char *length = body->next;
        size_t bytes = property->length_bytes, count = bytes > 0 ? 0 : 1;
        if (!skip(body, bytes, 1))
            return false;
        for (size_t k = 0; k < bytes; k++)
            count = count << 8 | length[file->is_big_endian ? k : bytes - 1 - k];
        if (!skip(body, count, property->bytes))
            return false;
    }
    return true;
}

static bool is_whole_text_row(const ply_element *element, const char *row) {
    for (size_t i = 0; i < element->property_count; i++) {
        size_t listed = element->properties[i].length_bytes > 0 ? strtoul(row, NULL, 10) : 0;
        for (size_t k = 0; k <= listed; k++) {
            if (!*row)
                return false;
            row += strcspn(row, BLANKS);
            row += strspn(row, BLANKS);
        }
    }
    return true;
}

static lambert_status fail_cut(const ply_file *file, const ply_element *element, size_t row) {
    return FAIL_IN(file->source, "it is cut short at %.60s %zu of %zu", element->name, row + 1,
                   element->count);
}

static lambert_status copy_text_row(ply_file *file, const ply_element *element, size_t index) {
    const char *row = "";
    while (row && !*row)
        row = lines_next(&file->lines);
    if (!row)
        return fail_cut(file, element, index);
    if (!is_whole_text_row(element, row))
        return FAIL_ON_LINE(file->source->error, &file->lines, "too few numbers for a %.60s",
                            element->name);
    TRY(source_put(file->source, &file->source->bytes, row));
    return source_put(file->source, &file->source->bytes, "\n");
}

static lambert_status copy_body(ply_file *file, buffer body) {
    ply_body binary = {(const unsigned char *)body.bytes, body.size};
    file->lines.rest = body.bytes;
    for (size_t i = 0; i < file->element_count; i++) {
        const ply_element *element = &file->elements[i];
        if (element->count > 0 && element->property_count == 0)
            return FAIL_IN(file->source, "element \"%.60s\" has no properties", element->name);
        for (size_t row = 0; row < element->count; row++) {
            if (file->is_text)
                TRY(copy_text_row(file, element, row));
            else if (!skip_binary_row(file, element, &binary))
                return fail_cut(file, element, row);
        }
    }
    model_source *source = file->source;
    return buffer_append(source->memory, &source->bytes, body.bytes, file->is_text ? 0 : body.size,
                         source->error);
}

static size_t count_of(const ply_file *file, const char *name) {
    for (size_t i = 0; i < file->element_count; i++)
        if (strcmp(file->elements[i].name, name) == 0)
            return file->elements[i].count;
    return 0;
}

lambert_status source_read_ply(model_source *source) {
    ply_file file = {.source = source};
    TRY(copy_header(&file));
    if (!count_of(&file, "vertex") || (!count_of(&file, "face") && !count_of(&file, "tristrips")))
        return FAIL_IN(source, "it has no faces");
    buffer whole;
    TRY(file_read(source->memory, source->path, SIZE_MAX, &whole, source->error));
    size_t start = min_size(file.header_bytes, whole.size);
    return copy_body(&file, (buffer){whole.bytes + start, whole.size - start});
}

/* ---- Counting ---- */

static size_t scan_length(const ply_file *file, const ply_property *property, scanner *s) {
    char word[SCAN_WORD_BYTES];
    if (file->is_text)
        return scan_word(s, word) ? strtoul(word, NULL, 10) : 0;
    if (!file->is_big_endian)
        return scan_uint(s, property->length_bytes);
    size_t length = 0;
    for (size_t i = 0; i < property->length_bytes; i++)
        length = length << 8 | scan_byte(s);
    return length;
}

/* Gives the triangles of a row, and none if it is cut short. */
static size_t scan_row(const ply_file *file, const ply_element *element, scanner *s) {
    size_t corners = 0;
    char word[SCAN_WORD_BYTES];
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        size_t length = property->length_bytes > 0 ? scan_length(file, property, s) : 1;
        corners = property->lists_corners ? length : corners;
        if (file->is_text && property->lists_corners) {
            corners = min_size(corners, scan_count_numbers(s));
            break;
        }
        while (file->is_text && length > 0 && scan_word(s, word))
            length--;
        uint64_t end = scan_offset(s) + (file->is_text ? 0 : length * property->bytes);
        corners = end > s->size ? 0 : corners;
        scan_seek(s, end);
    }
    return triangles_of_face(corners);
}

size_t precount_ply(model_source *source, scanner *s) {
    ply_file file = {.source = source};
    if (copy_header(&file) != LAMBERT_OK)
        return 0;
    /* A face takes at least 4 bytes. */
    if (min_size(count_of(&file, "face"), s->size / 4) > MAX_TRIANGLES)
        return count_of(&file, "face");
    scan_seek(s, file.header_bytes);
    size_t triangles = 0;
    for (size_t i = 0; i < file.element_count; i++) {
        const ply_element *element = &file.elements[i];
        bool skips_lines = file.is_text && strcmp(element->name, "face") != 0;
        for (size_t row = 0; row < element->count && element->property_count > 0; row++) {
            triangles += skips_lines ? 0 : scan_row(&file, element, s);
            if (triangles > MAX_TRIANGLES || !(file.is_text ? scan_next_line(s) : scan_has_more(s)))
                return triangles;
        }
    }
    return triangles;
}
