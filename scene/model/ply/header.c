/* Reads a PLY file's header: its format, elements, properties and images. */
#include "scene/model/ply/ply.h"

#include "base/file.h"
#include "base/paths.h"

#include <stdlib.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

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

lambert_status ply_read_header(ply_file *file) {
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
            return check_elements(file);
        for (size_t i = 0; i < COUNT_OF(statements); i++)
            if (text_equal_nocase(keyword, statements[i].keyword))
                TRY(statements[i].read(file, rest));
    }
    return FAIL_IN(source, "it is cut short: \"end_header\" is missing");
}
