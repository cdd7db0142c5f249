/* Reads Wavefront OBJ files. A face may come before its vertices, and a material's name before its
 * library, so the faces are collected first and built at the end. */
#include "scene/model/wavefront.h"

#include "scene/model/builder.h"

#include <float.h>

/* ---- The syntax of OBJ and MTL ---- */

/* Skips separators. Pasted text is indented with no-break spaces, and spreadsheets write commas. */
static char *skip_gaps(char *text) {
    static const char no_break_space[] = "\u00A0";
    while (text_after(text += strspn(text, BLANKS ",;"), no_break_space))
        text += strlen(no_break_space);
    return text;
}

/* Whether a line ends in a continuation backslash, and not in a comment's or a folder's. */
static bool is_continued(const char *line, size_t length) {
    return length > 0 && line[length - 1] == '\\' && !strchr(line, '#') &&
           (length == 1 || is_blank(line[length - 2]) || is_digit(line[length - 2]));
}

static void join_continued(line_reader *lines, char *part) {
    size_t length = strlen(part);
    for (const char *more; is_continued(part, length) && (more = lines_next(lines));) {
        part += length;
        part[-1] = ' ';
        length = strlen(more);
        memmove(part, more, length + 1);
    }
}

bool statement_next(line_reader *lines, obj_statement *statement) {
    for (char *line; (line = lines_next(lines));) {
        line = *line == ';' ? line : skip_gaps(line);
        if (!*line || strchr("#;!", *line) || text_after(line, "//"))
            continue;
        join_continued(lines, line);
        *statement = (obj_statement){0};
        for (size_t length = 0;
             length + 1 < sizeof statement->keyword && (is_letter(*line) || *line == '_'); line++)
            statement->keyword[length++] = (char)lower_case(*line);
        line += *line == ',' || *line == ';';
        statement->rest = line + strspn(line, BLANKS);
        return true;
    }
    return false;
}

char *statement_numbers(const obj_statement *statement) {
    char *text = statement->rest;
    char *hash = strchr(text, '#');
    while (hash && hash > text && hash[-1] == '.' && is_letter(hash[1])) /* Windows' 1.#INF */
        hash = strchr(hash + 1, '#');
    if (hash)
        *hash = '\0';
    text_normalise(text);
    char *semicolon = strrchr(text, ';');
    if (semicolon && is_letter(semicolon[1 + strspn(semicolon + 1, BLANKS)]))
        *semicolon = '\0';
    return text;
}

/* A lone # starts a comment, unlike that of "Material #25". */
char *statement_text(const obj_statement *statement) {
    char *text = skip_gaps(statement->rest);
    for (char *hash = strchr(text, '#'); hash; hash = strchr(hash + 1, '#'))
        if ((hash == text || is_blank(hash[-1])) && (!hash[1] || is_blank(hash[1])))
            *hash = '\0';
    return text_trim(text);
}

char *statement_name(const obj_statement *statement) {
    char *text = statement_text(statement);
    return *text == '"' ? text_unquote(text) : text;
}

/* ---- Vertices ---- */

/* Indices from 1, or 0 for none. */
typedef struct obj_corner {
    uint32_t position, uv, normal;
} obj_corner;

/* A change of object or material. */
typedef struct obj_switch {
    const char *name;
    bool is_object;
    size_t line, face; /* where it is, and the first face after it */
} obj_switch;

typedef struct obj_file {
    const model_source *source;
    line_reader lines;
    mtl_libraries libraries;
    bool has_objects; /* once an "o" was seen, a "g" names no object */
    bool warned_of_unread, warned_of_extras;

    vec3 *positions, *normals;
    color4 *colors; /* up to the last vertex that has one; negative for those without */
    texcoord *uvs;
    size_t position_count, normal_count, color_count, uv_count;

    obj_corner *corners;
    uint32_t *face_sizes;
    obj_switch *switches;
    size_t corner_count, face_count, switch_count;
    size_t highest_index, highest_index_line;
} obj_file;

static lambert_status add_color(obj_file *file, const number_field rgb[3]) {
    const model_source *source = file->source;
    for (int i = 0; i < 3; i++)
        if (fabs(rgb[i].value) > UINT16_MAX)
            return LAMBERT_OK;
    TRY(RESERVE(source->memory, file->colors, file->position_count, source->error));
    while (file->color_count < file->position_count)
        file->colors[file->color_count++] = (color4){-1, -1, -1, 1};
    file->colors[file->color_count - 1] =
        (color4){(float)rgb[0].value, (float)rgb[1].value, (float)rgb[2].value, 1};
    return LAMBERT_OK;
}

/* After x y z may come a weight, which matters only in curves, or a colour and its alpha. Other
 * numbers suggest decimal commas or thousands separators. */
static lambert_status read_extra_numbers(obj_file *file, const char *rest,
                                         const number_field *fields, size_t found) {
    size_t count = 3;
    while (count < found && field_has_value(fields[count]))
        count++;
    if (count >= 6)
        return add_color(file, fields + 3);
    if (count == 3 || (count == 4 && fields[3].value == 1))
        return LAMBERT_OK;
    if (strchr(rest, ','))
        return FAIL_ON_LINE(file->source->error, &file->lines,
                            "a vertex has %zu numbers; write decimals with a point", count);
    if (!file->warned_of_extras)
        report_warning(file->source->listener,
                       "%s:%zu: a vertex has %zu numbers; only x y z are read, here and below",
                       file->source->path, file->lines.number, count);
    file->warned_of_extras = true;
    return LAMBERT_OK;
}

static lambert_status read_position(obj_file *file, const char *rest) {
    const model_source *source = file->source;
    number_field fields[7];
    size_t found = min_size(numbers_split(rest, fields, COUNT_OF(fields)), COUNT_OF(fields));
    vec3 position;
    TRY(source_take_triple(&file->lines, fields, found, false, &position, source->error));
    TRY(APPEND(source->memory, file->positions, file->position_count, source->error, position));
    return read_extra_numbers(file, rest, fields, found);
}

/* A line that cannot be read still counts, so that later ones keep their numbers. */
static lambert_status read_uv(obj_file *file, const char *rest) {
    number_field fields[3] = {{0}};
    numbers_split(rest, fields, 3);
    for (int i = 0; i < 2; i++)
        if (!field_has_value(fields[i]) || fabs(fields[i].value) > FLT_MAX)
            fields[i].value = 0;
    return APPEND(file->source->memory, file->uvs, file->uv_count, file->source->error,
                  (texcoord){(float)fields[0].value, 1 - (float)fields[1].value});
}

/* Exporters write NaN for the normal of a face without area. Normals only shade, so 0 will do. */
static lambert_status read_normal(obj_file *file, const char *rest) {
    vec3 normal;
    lambert_error ignored;
    if (source_read_triple(&file->lines, rest, false, &normal, &ignored) != LAMBERT_OK)
        normal = (vec3){0};
    return APPEND(file->source->memory, file->normals, file->normal_count, file->source->error,
                  normal);
}

/* ---- Faces ---- */

/* Takes an index, which if negative counts back from the last of `count` elements. Gives 0 if there
 * is none. */
static uint32_t take_index(const char **text, size_t count) {
    bool is_relative = **text == '-';
    uint64_t index = 0;
    for (*text += is_relative || **text == '+'; is_digit(**text); ++*text)
        index = min_size(10 * index + (uint64_t)(**text - '0'), UINT32_MAX);
    if (is_relative)
        index = index > 0 && index <= count ? count + 1 - index : 0;
    return (uint32_t)index;
}

static bool is_gap(char c) {
    return is_blank(c) || c == ',' || c == ';';
}

/* Takes "position/uv/normal". Only the position must be readable. */
static lambert_status take_corner(obj_file *file, const char **text) {
    const model_source *source = file->source;
    const char *start = *text;
    obj_corner corner = {.position = take_index(text, file->position_count)};
    if (corner.position == 0 || (**text && **text != '/' && !is_gap(**text)))
        return FAIL_ON_LINE(source->error, &file->lines, "\"%.*s\" is not the number of a vertex",
                            (int)min_size(strcspn(start, BLANKS ",;"), 60), start);
    *text += **text == '/';
    corner.uv = take_index(text, file->uv_count);
    *text += **text == '/';
    corner.normal = take_index(text, file->normal_count);
    while (**text && !is_gap(**text))
        ++*text;
    if (corner.position > file->highest_index) {
        file->highest_index = corner.position;
        file->highest_index_line = file->lines.number;
    }
    return APPEND(source->memory, file->corners, file->corner_count, source->error, corner);
}

static lambert_status read_face(obj_file *file, const char *rest) {
    const model_source *source = file->source;
    size_t first = file->corner_count;
    for (; *rest; rest += *rest != '\0')
        if (!is_gap(*rest))
            TRY(take_corner(file, &rest));
    size_t size = file->corner_count - first;

    /* Two corners are a loose edge to some exporters, but on the last line mean truncation. */
    if (size < (*file->lines.rest ? 2U : 3U))
        return FAIL_ON_LINE(source->error, &file->lines, "a face needs 3 corners, but has %zu",
                            size);
    if (size == 2) {
        file->corner_count = first;
        return LAMBERT_OK;
    }
    TRY(APPEND(source->memory, file->face_sizes, file->face_count, source->error, (uint32_t)size));
    bool fits = file->corner_count - 2 * file->face_count <= MAX_TRIANGLES;
    return fits ? LAMBERT_OK : FAIL_TOO_LARGE(source);
}

/* ---- Statements ---- */

/* Warns once of an ignored statement, unless it is a line, a point or a display hint. */
static void skip_statement(obj_file *file, const obj_statement *s) {
    static const char *const harmless[] = {"g",      "s",      "l",          "p",         "mg",
                                           "vp",     "bevel",  "c_interp",   "d_interp",  "lod",
                                           "usemap", "maplib", "shadow_obj", "trace_obj", NULL};
    if (file->warned_of_unread || text_in_list(s->keyword, harmless))
        return;
    file->warned_of_unread = true;
    report_warning(file->source->listener, "%s:%zu: %s", file->source->path, file->lines.number,
                   statement_is(s, "cstype")
                       ? "curves and curved surfaces are left out; export the model as a mesh"
                       : "a line that is no statement of OBJ is ignored, here and below");
}

static lambert_status add_switch(obj_file *file, const char *name, bool is_object) {
    const model_source *source = file->source;
    TRY(text_own(source->memory, &name, source->error));
    return APPEND(source->memory, file->switches, file->switch_count, source->error,
                  (obj_switch){name, is_object, file->lines.number, file->face_count});
}

static lambert_status read_statement(obj_file *file, const obj_statement *s) {
    if (statement_is(s, "v"))
        return read_position(file, statement_numbers(s));
    if (statement_is(s, "vt"))
        return read_uv(file, statement_numbers(s));
    if (statement_is(s, "vn"))
        return read_normal(file, statement_numbers(s));
    if (statement_is(s, "f") || statement_is(s, "fo"))
        return read_face(file, statement_numbers(s));
    if (statement_is(s, "mtllib"))
        return mtl_add_libraries(&file->libraries, statement_text(s), file->lines.number);
    file->has_objects |= statement_is(s, "o");
    bool is_object = file->has_objects ? statement_is(s, "o") : statement_is(s, "g");
    if (is_object || statement_is(s, "usemtl"))
        return add_switch(file, statement_name(s), is_object);
    skip_statement(file, s);
    return LAMBERT_OK;
}

static lambert_status read_text(obj_file *file, arena *text) {
    const model_source *source = file->source;
    TRY(lines_open_unicode(text, source->path, &file->lines, source->error));
    obj_statement s;
    for (size_t count = 0; statement_next(&file->lines, &s); count++) {
        TRY(source_poll(source, count));
        TRY(read_statement(file, &s));
    }
    if (file->highest_index > file->position_count)
        return FAIL_IN_FILE(source->error, source->path, file->highest_index_line,
                            "a face uses vertex %zu, but the file has only %zu",
                            file->highest_index, file->position_count);
    if (file->face_count == 0 && file->position_count > 0)
        return FAIL_IN(source, "it has no faces, only points, lines or curves");
    if (file->face_count == 0 && file->warned_of_unread)
        return FAIL_IN(source, "it is not Wavefront OBJ: none of its lines is a vertex or a face");
    return LAMBERT_OK;
}

/* ---- Building ---- */

/* The element with an index from 1, or NULL if there is none. */
#define ELEMENT(array, count, index)                                                               \
    ((index) > 0 && (index) <= (count) ? &(array)[(index)-1] : NULL)

static lambert_status build_face(const obj_file *file, model_builder *builder,
                                 const obj_corner *corners, size_t size) {
    for (const obj_corner *c = corners; c < corners + size; c++) {
        const color4 *color = ELEMENT(file->colors, file->color_count, c->position);
        TRY(model_add_corner(builder,
                             &(face_corner){c->position,
                                            &file->positions[c->position - 1],
                                            ELEMENT(file->normals, file->normal_count, c->normal),
                                            {ELEMENT(file->uvs, file->uv_count, c->uv)},
                                            color && color->r >= 0 ? color : NULL}));
    }
    return model_end_face(builder);
}

/* An object becomes a node with its first face. */
static lambert_status build_faces(obj_file *file, model_builder *builder) {
    const char *object = "";
    const obj_corner *corners = file->corners;
    size_t node = 0, material = 0;
    for (size_t i = 0, face = 0; i <= file->switch_count; i++) {
        const obj_switch *next = i < file->switch_count ? &file->switches[i] : NULL;
        for (; face < (next ? next->face : file->face_count); corners += file->face_sizes[face++]) {
            if (node == 0)
                TRY(model_add_node(builder,
                                   (model_node){*object ? object : NULL, 0, transform_identity()},
                                   &node));
            TRY(model_begin_part(builder, node, material));
            TRY(build_face(file, builder, corners, file->face_sizes[face]));
        }
        if (next && !next->is_object)
            TRY(mtl_find(&file->libraries, next->name, next->line, &material));
        if (next && next->is_object && strcmp(next->name, object) != 0) {
            object = next->name;
            node = 0;
        }
    }
    return model_finish(builder);
}

lambert_status obj_read(const model_source *source, model *result) {
    obj_file file = {source, .libraries = {source, result}};
    result->has_double_positions = true;
    TRY(APPEND(source->owner, result->materials, result->material_count, source->error,
               (model_material){0}));
    arena text = {0};
    lambert_status status = read_text(&file, &text);
    arena_release(&text);
    TRY(status);
    TRY(build_faces(&file, &(model_builder){.source = source, .result = result}));

    /* Rhino writes a black material for a mesh that has vertex colours. */
    for (model_material *m = result->materials; m < result->materials + result->material_count; m++)
        m->has_color &= !m->has_vertex_colors || vec_largest(m->reflectance) > 0;
    return LAMBERT_OK;
}
