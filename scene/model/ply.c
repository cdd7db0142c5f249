/* Reads PLY (Turk 1994), binary or text. A header declares elements and their properties, and the
 * body has a row of those properties for each element. */
#include "scene/model/builder.h"
#include "scene/model/scanner.h"

#include "base/file.h"
#include "base/paths.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct ply_type {
    const char *name, *other_name;
    size_t bytes;
    enum { UNSIGNED, SIGNED, REAL } kind;
} ply_type;

/* What a property means to this reader. Lists come last. */
typedef enum ply_role {
    X,
    Y,
    Z,
    NORMAL_X,
    NORMAL_Y,
    NORMAL_Z,
    U,
    V,
    RED,
    GREEN,
    BLUE,
    ALPHA,
    MATERIAL,
    TEXTURE,
    CORNERS,
    CORNER_UVS,
    UNUSED
} ply_role;

typedef struct ply_property {
    const ply_type *type;
    const ply_type *length_type; /* of the count before a list; NULL for a single value */
    ply_role role;
} ply_property;

/* In the order of reading, since each kind refers to the earlier ones. */
typedef enum element_kind { MATERIAL_TABLE, VERTEX, FACE, STRIPS, OTHER } element_kind;

typedef struct ply_element {
    const char *name;
    element_kind kind;
    size_t count, property_count;
    ply_property *properties;
    bool has[UNUSED + 1];
} ply_element;

typedef struct ply_list {
    double *values;
    size_t count;
} ply_list;

typedef struct ply_file {
    const model_source *source;
    scanner *s;
    model_builder builder;

    line_reader header;
    size_t header_bytes;
    bool is_text, is_big_endian, has_floats;
    bool has_alpha; /* of partial opacity; exporters write 0 or the maximum for none */
    ply_element *elements;
    size_t element_count;
    const char **images;
    size_t image_count;

    /* The current row */
    const ply_element *element;
    size_t row;
    double values[CORNERS];
    ply_list corners, uvs;
    size_t skipped; /* the triangles in the rows that were passed over */

    size_t vertex_count, material_count;
    vec3 *positions, *normals;
    texcoord *vertex_uvs;
    color4 *colors, *material_colors;
} ply_file;

/* ---- The header ---- */

static const ply_type *find_type(const char *name) {
    static const ply_type types[] = {
        {"char", "int8", 1, SIGNED},   {"uchar", "uint8", 1, UNSIGNED},
        {"short", "int16", 2, SIGNED}, {"ushort", "uint16", 2, UNSIGNED},
        {"int", "int32", 4, SIGNED},   {"uint", "uint32", 4, UNSIGNED},
        {"int64", "int64", 8, SIGNED}, {"uint64", "uint64", 8, UNSIGNED},
        {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL}};
    for (const ply_type *type = types; type < types + COUNT_OF(types); type++)
        if (text_equal_nocase(name, type->name) || text_equal_nocase(name, type->other_name))
            return type;
    return NULL;
}

static ply_role find_role(const char *name, bool is_list) {
    static const char *const names[UNUSED][5] = {
        [X] = {"x"},
        [Y] = {"y"},
        [Z] = {"z"},
        [NORMAL_X] = {"nx", "normal_x"},
        [NORMAL_Y] = {"ny", "normal_y"},
        [NORMAL_Z] = {"nz", "normal_z"},
        [U] = {"u", "s", "texture_u", "texture_s"},
        [V] = {"v", "t", "texture_v", "texture_t"},
        [RED] = {"red", "r", "diffuse_red", "diffuse_r"},
        [GREEN] = {"green", "g", "diffuse_green", "diffuse_g"},
        [BLUE] = {"blue", "b", "diffuse_blue", "diffuse_b"},
        [ALPHA] = {"alpha", "a", "diffuse_alpha"},
        [MATERIAL] = {"material_index"},
        [TEXTURE] = {"texnumber"},
        [CORNERS] = {"vertex_indices", "vertex_index"},
        [CORNER_UVS] = {"texcoord"}};
    for (ply_role role = 0; role < UNUSED; role++)
        if (is_list == (role >= CORNERS) && text_in_list(name, names[role]))
            return role;
    return UNUSED;
}

static lambert_status read_format(ply_file *file, char *rest) {
    const char *format = text_take_word(&rest);
    file->is_text = text_equal_nocase(format, "ascii");
    file->is_big_endian = text_equal_nocase(format, "binary_big_endian");
    if (file->is_text || file->is_big_endian || text_equal_nocase(format, "binary_little_endian"))
        return LAMBERT_OK;
    return FAIL_ON_LINE(file->source->error, &file->header, "unknown format \"%.60s\"", format);
}

static lambert_status read_element(ply_file *file, char *rest) {
    static const char *const names[OTHER] = {"material", "vertex", "face", "tristrips"};
    const model_source *source = file->source;
    ply_element element = {.name = text_take_word(&rest)};
    while (element.kind < OTHER && !text_equal_nocase(element.name, names[element.kind]))
        element.kind++;
    char *end;
    element.count = strtoull(rest, &end, 10);
    if (!is_digit(*rest) || (*end && !is_blank(*end)))
        return FAIL_ON_LINE(source->error, &file->header, "an element needs a name and a count");
    return APPEND(source->memory, file->elements, file->element_count, source->error, element);
}

static lambert_status read_property(ply_file *file, char *rest) {
    const model_source *source = file->source;
    const char *type = text_take_word(&rest);
    bool is_list = text_equal_nocase(type, "list");
    ply_property property = {.length_type = is_list ? find_type(text_take_word(&rest)) : NULL};
    property.type = find_type(is_list ? text_take_word(&rest) : type);
    if (file->element_count == 0 || !property.type || (is_list && !property.length_type) || !*rest)
        return FAIL_ON_LINE(source->error, &file->header,
                            "a property needs an element above it, a known type and a name");
    ply_element *element = &file->elements[file->element_count - 1];
    property.role = find_role(text_take_word(&rest), is_list);
    property.role = element->has[property.role] ? UNUSED : property.role;
    element->has[property.role] = true;
    if (property.role == X && element->kind == VERTEX)
        file->has_floats = property.type == find_type("float");
    return APPEND(source->memory, element->properties, element->property_count, source->error,
                  property);
}

/* MeshLab names a scan's images in comments, where <this> stands for the model's own name. */
static lambert_status read_comment(ply_file *file, char *rest) {
    const model_source *source = file->source;
    if (!text_equal_nocase(text_take_word(&rest), "TextureFile") || !*rest)
        return LAMBERT_OK;
    const char *name = text_unquote(rest), *suffix = text_after(name, "<this>");
    const char *own = path_leaf(source->path);
    buffer whole = {0};
    if (suffix)
        TRY(buffer_print(source->memory, &whole, source->error, "%.*s%s",
                         (int)(strlen(own) - strlen(".ply")), own, suffix));
    return APPEND(source->memory, file->images, file->image_count, source->error,
                  suffix ? whole.bytes : name);
}

static lambert_status read_header(ply_file *file) {
    static const struct {
        const char *keyword;
        lambert_status (*read)(ply_file *file, char *rest);
    } statements[] = {{"format", read_format},
                      {"element", read_element},
                      {"property", read_property},
                      {"comment", read_comment}};
    const model_source *source = file->source;
    buffer head;
    TRY(file_read(source->memory, source->path, MAX_HEADER_BYTES, &head, source->error));
    file->header = (line_reader){.path = source->path, .rest = head.bytes};
    char *rest = lines_next(&file->header);
    while (rest && !*rest)
        rest = lines_next(&file->header);
    if (!rest || !text_equal_nocase(rest, "ply"))
        return FAIL_IN(source, "%s",
                       text_is_utf16(head.bytes) ? NOT_UTF8 : "it does not start with \"ply\"");
    while ((rest = lines_next(&file->header))) {
        if (!text_after(rest, "comment"))
            text_normalise(rest);
        const char *keyword = text_take_word(&rest);
        file->header_bytes = (size_t)(file->header.rest - head.bytes);
        if (text_equal_nocase(keyword, "end_header"))
            return LAMBERT_OK;
        for (size_t i = 0; i < COUNT_OF(statements); i++)
            if (text_equal_nocase(keyword, statements[i].keyword))
                TRY(statements[i].read(file, rest));
    }
    return FAIL_IN(source, "it is cut short: \"end_header\" is missing");
}

static lambert_status check_elements(const ply_file *file) {
    bool has[OTHER + 1] = {0};
    for (size_t i = 0; i < file->element_count; i++) {
        const ply_element *e = &file->elements[i];
        const char *lacks = e->property_count == 0                           ? "properties"
                            : e->kind == VERTEX && !(e->has[X] && e->has[Y]) ? "x y z"
                            : (e->kind == FACE || e->kind == STRIPS) && !e->has[CORNERS]
                                ? "list \"vertex_indices\""
                                : NULL;
        if (lacks && e->count > 0)
            return FAIL_IN(file->source, "element \"%.60s\" has no %s", e->name, lacks);
        if (has[VERTEX] && e->kind == VERTEX)
            return FAIL_IN(file->source, "it has two elements \"vertex\"");
        has[e->kind] |= e->count > 0;
    }
    if (has[VERTEX] && !has[FACE] && !has[STRIPS])
        return FAIL_IN(file->source,
                       "it has no faces: it is a point cloud; make a mesh of it first");
    return has[VERTEX] ? LAMBERT_OK : FAIL_IN(file->source, "it has no faces");
}

/* ---- Values and rows ---- */

/* Writes "path:line: cause" for a text, else "path: cause". */
#define FAIL_IN_ROW(file, ...)                                                                     \
    FAIL_IN_FILE((file)->source->error, (file)->source->path,                                      \
                 (file)->is_text ? (file)->s->line : 0, __VA_ARGS__)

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
static lambert_status read_row(ply_file *file) {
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

/* Calls `visit` at the start of each row of an element. */
static lambert_status visit_rows(ply_file *file, const ply_element *element,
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
static void seek_body(ply_file *file) {
    scan_seek(file->s, file->header_bytes - (file->is_text && file->header_bytes > 0));
    file->s->line = file->header.number;
}

/* ---- Vertices and materials ---- */

static float to_float(double value) {
    return fabs(value) <= FLT_MAX ? (float)value : NAN;
}

static texcoord uv_of(const double values[2]) {
    return (texcoord){to_float(values[0]), to_float(1 - values[1])};
}

/* The row's own colour, else that of its material. False if it has neither. */
static bool find_color(const ply_file *file, color4 *color) {
    const bool *has = file->element->has;
    const double *values = file->values;
    *color = (color4){to_float(values[RED]), to_float(values[GREEN]), to_float(values[BLUE]), 1};
    if (has[RED] && has[GREEN] && has[BLUE])
        return true;
    *color = OPAQUE_WHITE;
    if (!has[MATERIAL] || file->material_count == 0)
        return false;
    if (values[MATERIAL] >= 0 && values[MATERIAL] < (double)file->material_count)
        *color = file->material_colors[(size_t)values[MATERIAL]];
    return true;
}

static lambert_status read_material(ply_file *file) {
    color4 color;
    TRY(read_row(file));
    if (!find_color(file, &color))
        return LAMBERT_OK;
    return APPEND(file->source->memory, file->material_colors, file->material_count,
                  file->source->error, color);
}

static lambert_status read_vertex(ply_file *file) {
    arena *memory = file->source->memory;
    lambert_error *error = file->source->error;
    size_t count[3] = {file->row, file->row, file->row};
    color4 color;
    TRY(read_row(file));
    if (file->element->has[NORMAL_X])
        TRY(APPEND(memory, file->normals, count[0], error, vec_load(&file->values[NORMAL_X])));
    if (file->element->has[U] && file->element->has[V])
        TRY(APPEND(memory, file->vertex_uvs, count[1], error, uv_of(&file->values[U])));
    if (find_color(file, &color))
        TRY(APPEND(memory, file->colors, count[2], error, color));
    return APPEND(memory, file->positions, file->vertex_count, error, vec_load(&file->values[X]));
}

/* ---- Faces ---- */

/* Adds a corner of the row's list. A vertex's colour overrides the face's. */
static lambert_status add_corner(ply_file *file, size_t index, const color4 *face_color) {
    double number = file->corners.values[index];
    if (!(number >= 0 && number < (double)file->vertex_count))
        return FAIL_IN_ROW(file, "a face uses vertex %.0f, but there are only %zu", number,
                           file->vertex_count);
    size_t vertex = (size_t)number;
    face_corner corner = {vertex,
                          &file->positions[vertex],
                          file->normals ? &file->normals[vertex] : NULL,
                          {file->vertex_uvs ? &file->vertex_uvs[vertex] : NULL},
                          file->colors ? &file->colors[vertex] : face_color};
    texcoord own;
    if (file->uvs.count == 2 * file->corners.count) {
        own = uv_of(&file->uvs.values[2 * index]);
        corner.uvs[0] = &own;
    }
    return model_add_corner(&file->builder, &corner);
}

/* Each image has its material, and a last one has no image. */
static void choose_material(ply_file *file) {
    double image = file->values[TEXTURE];
    bool has_image = image >= 0 && image < (double)file->image_count;
    model_use_material(&file->builder, has_image ? (size_t)image : file->image_count);
}

/* Faces of one or two corners are points and edges. */
static lambert_status read_face(ply_file *file) {
    TRY(read_row(file));
    if (file->corners.count < 3)
        return LAMBERT_OK;
    color4 color;
    bool has_color = find_color(file, &color);
    choose_material(file);
    for (size_t i = 0; i < file->corners.count; i++)
        TRY(add_corner(file, i, has_color ? &color : NULL));
    return model_end_face(&file->builder);
}

/* Whether three vertices in a row of strips are a triangle. -1 separates strips, and a repeated
 * vertex joins them. */
static bool is_strip_triangle(const double v[3]) {
    return v[0] >= 0 && v[1] >= 0 && v[2] >= 0 && v[0] != v[1] && v[1] != v[2] && v[0] != v[2];
}

/* Every other triangle of a strip runs clockwise. */
static lambert_status read_strips(ply_file *file) {
    TRY(read_row(file));
    color4 color;
    bool has_color = find_color(file, &color);
    choose_material(file);
    for (size_t i = 0, start = 0; i + 2 < file->corners.count; i++) {
        start = file->corners.values[i] < 0 ? i + 1 : start;
        if (!is_strip_triangle(&file->corners.values[i]))
            continue;
        size_t odd = (i - start) % 2, order[3] = {i + odd, i + 1 - odd, i + 2};
        for (int k = 0; k < 3; k++)
            TRY(add_corner(file, order[k], has_color ? &color : NULL));
        TRY(model_end_face(&file->builder));
    }
    return LAMBERT_OK;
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

/* Passes over a row, and counts its triangles. The rest of a text's line needs no reading. */
static lambert_status skip_row(ply_file *file) {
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
    lambert_status status = read_header(&file);
    status = status == LAMBERT_OK ? check_elements(&file) : status;
    seek_body(&file);
    for (size_t i = 0; i < file.element_count && status == LAMBERT_OK; i++)
        status = visit_rows(&file, &file.elements[i], skip_row);
    return file.skipped;
}

/* ---- The whole file ---- */

/* Reads the elements kind by kind. Going back is needed only if the file has another order. */
static lambert_status read_body(ply_file *file) {
    static lambert_status (*const readers[OTHER])(ply_file *) = {read_material, read_vertex,
                                                                 read_face, read_strips};
    size_t next = SIZE_MAX;
    for (element_kind kind = 0; kind < OTHER; kind++) {
        for (size_t i = 0; i < file->element_count; i++) {
            if (file->elements[i].kind != kind)
                continue;
            if (next > i) {
                seek_body(file);
                next = file->skipped = 0;
            }
            while (next < i)
                TRY(visit_rows(file, &file->elements[next++], skip_row));
            TRY(visit_rows(file, &file->elements[next++], readers[kind]));
        }
    }
    return LAMBERT_OK;
}

static lambert_status add_materials(const ply_file *file, model *result) {
    const model_source *source = file->source;
    result->material_count = file->image_count + 1;
    TRY(ALLOCATE(source->owner, result->materials, result->material_count, source->error));
    for (size_t i = 0; i < file->image_count; i++) {
        model_map *map = &result->materials[i].maps[MAP_COLOR];
        map->layout = PLAIN_TEXTURE;
        TRY(source_add_image(source, source->path, file->images[i], &map->source));
    }
    return LAMBERT_OK;
}

static bool has_face_attributes(const ply_file *file) {
    for (const ply_element *e = file->elements; e < file->elements + file->element_count; e++)
        if (e->has[CORNERS] && (e->has[CORNER_UVS] || e->has[RED] || e->has[MATERIAL]))
            return true;
    return false;
}

static lambert_status note_omissions(const ply_file *file) {
    for (const ply_element *e = file->elements; e < file->elements + file->element_count; e++)
        if (text_after(e->name, "multi_texture") && e->count > 0)
            TRY(source_leave_out(file->source, "multi_texture elements"));
    return file->has_alpha ? source_leave_out(file->source, "the alpha of colours") : LAMBERT_OK;
}

static lambert_status read_file(const model_source *source, scanner *s, model *result) {
    ply_file file = {source, s, .builder = {source, .result = result}};
    TRY(read_header(&file));
    TRY(check_elements(&file));
    TRY(add_materials(&file, result));
    result->has_double_positions = file.is_text || !file.has_floats;
    file.builder.keys_are_vertices = !has_face_attributes(&file);
    TRY(model_begin_part(&file.builder, 0, 0));
    TRY(read_body(&file));
    TRY(note_omissions(&file));
    return model_finish(&file.builder);
}

lambert_status ply_read(const model_source *source, model *result) {
    return scan_file(source, result, read_file);
}
