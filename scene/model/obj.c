/* Checks Wavefront OBJ and MTL files, with line numbers for errors, and rewrites them for Assimp.
 * Assimp skips indented lines and unreadable vertices, gives faces without a material that of their
 * neighbours, merges objects by their first word, takes "Kd 0.5" for red and reports no missing
 * .mtl file. */
#include "scene/model/source.h"

#include "base/paths.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The syntax of both formats ---- */

typedef struct obj_statement {
    char keyword[16]; /* its first letters; may be "" */
    char *rest;
} obj_statement;

static inline bool statement_is(const obj_statement *statement, const char *keyword) {
    return text_equal_nocase(statement->keyword, keyword);
}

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

/* Skips empty lines and comments, and joins lines that a backslash continues. False at the end. */
static bool statement_next(line_reader *lines, obj_statement *statement) {
    for (char *line; (line = lines_next(lines));) {
        line = *line == ';' ? line : skip_gaps(line);
        if (!*line || strchr("#;!", *line) || text_after(line, "//"))
            continue;
        join_continued(lines, line);
        size_t length = 0;
        for (; length + 1 < sizeof statement->keyword && (is_letter(*line) || *line == '_'); line++)
            statement->keyword[length++] = *line;
        statement->keyword[length] = '\0';
        line += *line == ',' || *line == ';';
        statement->rest = line + strspn(line, BLANKS);
        return true;
    }
    return false;
}

/* A statement's arguments as a row of numbers, without the comment. */
static char *statement_numbers(const obj_statement *statement) {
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

/* A statement's arguments as text. A lone # starts a comment, unlike that of "Material #25". */
static char *statement_text(const obj_statement *statement) {
    char *text = skip_gaps(statement->rest);
    for (char *hash = strchr(text, '#'); hash; hash = strchr(hash + 1, '#'))
        if ((hash == text || is_blank(hash[-1])) && (!hash[1] || is_blank(hash[1])))
            *hash = '\0';
    return text_trim(text);
}

/* A statement's arguments as a name, without double quotes. */
static char *statement_name(const obj_statement *statement) {
    char *text = statement_text(statement);
    return *text == '"' ? text_unquote(text) : text;
}

/* ---- MTL texture maps: options, then a file name that may have blanks ---- */

/* Cuts up to three numbers off the text, but never its last word. */
static texcoord take_numbers(char **text, float fallback) {
    float values[3] = {fallback, fallback, fallback};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        size_t length = strcspn(*text, BLANKS);
        char *end = *text + length, separator = *end;
        *end = '\0';
        number_field field = number_parse(*text);
        *end = separator;
        if (field.kind > FIELD_AMBIGUOUS || !separator)
            break;
        values[i] = (float)clamp(field.value, -1e30, 1e30);
        text_take_word(text);
    }
    return (texcoord){values[0], values[1]};
}

/* Parses a map's options, and leaves the file name in `*text`. */
static scene_texture take_options(char **text) {
    static const char *const of_numbers[] = {"-bm", "-boost", "-mm", "-t", "-texres", NULL};
    scene_texture layout = PLAIN_TEXTURE;
    texcoord shift = {0, 0}, scale = {1, 1};
    while (**text == '-' && strpbrk(*text, BLANKS)) {
        const char *option = text_take_word(text);
        if (text_equal_nocase(option, "-o"))
            shift = take_numbers(text, 0);
        else if (text_equal_nocase(option, "-s"))
            scale = take_numbers(text, 1);
        else if (text_in_list(option, of_numbers))
            take_numbers(text, 0);
        else if (text_equal_nocase(text_take_word(text), "on") &&
                 text_equal_nocase(option, "-clamp"))
            layout.wrap[0] = layout.wrap[1] = WRAP_CLAMP;
    }
    texture_set_bottom_up_transform(&layout, shift, scale);
    return layout;
}

/* Reads what follows a keyword such as "map_Kd" in the file `library`. */
static lambert_status mtl_read_map(const model_source *source, const char *library, char *text,
                                   model_map *map) {
    map->layout = take_options(&text);
    text = text_unquote(text);
    return *text ? source_add_image(source, library, text, &map->source) : LAMBERT_OK;
}

/* ---- MTL libraries ---- */

/* The materials read so far. Set `source` and `model`, and zero the rest. */
typedef struct mtl_libraries {
    model_source *source;
    const line_reader *model; /* where the OBJ file is being read, for warnings */
    name_table named, paths;
    name_table numbers; /* names to indices of `materials` */
    const char **materials;
    bool warned_of_grey, warned_of_repeat, warned_of_second_color;
} mtl_libraries;

/* Starts a material. The first definition counts, so a repeated name gives a NULL `*material`. */
static lambert_status define_material(mtl_libraries *libraries, const line_reader *lines,
                                      const char *name, const char **material) {
    model_source *source = libraries->source;
    *material = names_find_exact(&libraries->numbers, name) == NAME_MISSING ? name : NULL;
    if (!*material) {
        if (!libraries->warned_of_repeat)
            report_warning(source->listener,
                           "%s:%zu: material \"%.100s\" is defined again; the first one counts",
                           lines->path, lines->number, name);
        libraries->warned_of_repeat = true;
        return LAMBERT_OK;
    }
    size_t number = libraries->numbers.count;
    TRY(RESERVE(source->memory, libraries->materials, number + 1, source->error));
    libraries->materials[number] = name;
    TRY(names_add(source->memory, &libraries->numbers, name, number, source->error));
    return source_put_line(source, &source->library, "newmtl", *name ? name : SOURCE_UNNAMED);
}

static lambert_status copy_triple(model_source *source, const line_reader *lines,
                                  const char *keyword, const char *text) {
    number_field fields[3];
    TRY(source_read_triple(lines, text, true, fields, source->error));
    return source_put_numbers(source, &source->library, keyword, fields);
}

/* Passes on the colours and the opacity, and keeps the maps. */
static lambert_status copy_property(model_source *source, const line_reader *lines,
                                    const char *material, const obj_statement *s) {
    static const char *const map_keywords[MAP_KINDS] = {
        [MAP_COLOR] = "map_Kd", [MAP_EMISSION] = "map_Ke", [MAP_OPACITY] = "map_d"};
    if (statement_is(s, "Kd")) {
        TRY(names_add(source->memory, &source->colored, material, 0, source->error));
        return copy_triple(source, lines, "Kd", statement_numbers(s));
    }
    if (statement_is(s, "Ke"))
        return copy_triple(source, lines, "Ke", statement_numbers(s));
    if (statement_is(s, "d") && *s->rest) {
        const char *text = statement_numbers(s), *halo = text_after(text, "-halo");
        return copy_triple(source, lines, "d", halo ? halo : text);
    }
    for (int kind = 0; kind < MAP_KINDS; kind++) {
        model_map *maps;
        if (!statement_is(s, map_keywords[kind]))
            continue;
        TRY(source_maps_of(source, material, &maps));
        return mtl_read_map(source, lines->path, statement_text(s), &maps[kind]);
    }
    return LAMBERT_OK;
}

/* Warns of a second Kd: a misspelt "newmtl" gives one material's colour to the previous one. */
static void note_color(mtl_libraries *libraries, const line_reader *lines, const char *material) {
    if (libraries->warned_of_second_color ||
        names_find_exact(&libraries->source->colored, material) == NAME_MISSING)
        return;
    libraries->warned_of_second_color = true;
    report_warning(libraries->source->listener,
                   "%s:%zu: material \"%.100s\" gets a second Kd; is a \"newmtl\" missing?",
                   lines->path, lines->number, material);
}

static lambert_status copy_library(mtl_libraries *libraries, const char *path) {
    model_source *source = libraries->source;
    if (names_find_exact(&libraries->paths, path) != NAME_MISSING)
        return LAMBERT_OK;
    TRY(names_add(source->memory, &libraries->paths, path, 0, source->error));
    line_reader lines;
    TRY(lines_open(source->memory, path, &lines, source->error));
    TRY(path_list_add(source->owner, &source->dependencies, path, source->error));
    const char *material = NULL;
    for (obj_statement s; statement_next(&lines, &s);) {
        if (material && statement_is(&s, "Kd"))
            note_color(libraries, &lines, material);
        if (statement_is(&s, "newmtl"))
            TRY(define_material(libraries, &lines, statement_name(&s), &material));
        else if (material)
            TRY(copy_property(source, &lines, material, &s));
    }
    return LAMBERT_OK;
}

static lambert_status add_library(mtl_libraries *libraries, const char *name) {
    model_source *source = libraries->source;
    if (names_find_exact(&libraries->named, name) != NAME_MISSING)
        return LAMBERT_OK;
    TRY(names_add(source->memory, &libraries->named, name, 0, source->error));
    char *path, *fallback;
    TRY(search_beside(source->memory, source->path, name, &path, source->error));
    if (path)
        return copy_library(libraries, path);

    /* A model renamed with its library still names the old one, so try the model's own name. */
    TRY(text_copy(source->memory, source->path, &fallback, source->error));
    memcpy(fallback + strlen(fallback) - strlen("mtl"), "mtl", sizeof "mtl");
    bool has_fallback = path_correct_case(fallback);
    libraries->warned_of_grey |= !has_fallback;
    report_warning(source->listener, "%s:%zu: \"%.200s\" is missing; %s%s", source->path,
                   libraries->model->number, name,
                   has_fallback ? "using " : "its materials are grey and give no light",
                   has_fallback ? fallback : "");
    return has_fallback ? copy_library(libraries, fallback) : LAMBERT_OK;
}

#define LIBRARY_GAPS BLANKS "\"',;"

/* The end of a library's name. Blanks both separate libraries and occur in names, so a name runs to
 * a double quote, or to the end of the first word that ends in .mtl. */
static char *end_of_name(char *name) {
    for (; *name && *name != '"'; name++) {
        const char *rest = text_after(name, ".mtl");
        if (rest && strchr(LIBRARY_GAPS, *rest))
            return name + strlen(".mtl");
    }
    return name;
}

/* Adds the libraries of an "mtllib" statement to the source's. */
static lambert_status mtl_add_libraries(mtl_libraries *libraries, char *names) {
    while (*(names += strspn(names, LIBRARY_GAPS)) && (*names != '#' || is_digit(names[1]))) {
        char *name = names, *end = end_of_name(name);
        names = end + (*end != '\0');
        *end = '\0';
        TRY(add_library(libraries, name));
    }
    return LAMBERT_OK;
}

/* A material's name as its library spells it, or `name` if none defines it. A file without a
 * library leaves its materials to the config, so that is worth no warning. */
static const char *mtl_find(mtl_libraries *libraries, const char *name) {
    size_t number = names_find(&libraries->numbers, name);
    if (number < NAME_AMBIGUOUS)
        return libraries->materials[number];
    if (*name && libraries->named.count > 0 && !libraries->warned_of_grey) {
        report_warning(libraries->source->listener,
                       "%s:%zu: no .mtl file defines material \"%.100s\"", libraries->source->path,
                       libraries->model->number, name);
        libraries->warned_of_grey = true;
    }
    return name;
}

/* ---- OBJ ---- */

typedef struct obj_file {
    model_source *source;
    line_reader lines;
    mtl_libraries libraries;
    bool has_objects; /* once an "o" was seen, a "g" names no object */
    bool has_colors;  /* some vertex has one */
    bool warned_of_unread, warned_of_extras;
    size_t vertex_count, texcoord_count;
    size_t highest_index, highest_index_line; /* a face may come before its vertices */
} obj_file;

/* Whether a line "v x y z" goes on with a colour, which is then in the last three fields. */
static bool read_color(const char *rest, number_field fields[6]) {
    bool has_color = numbers_split(rest, fields, 6) >= 6;
    for (int i = 3; i < 6 && has_color; i++)
        has_color = fields[i].kind <= FIELD_AMBIGUOUS && fabs(fields[i].value) <= 255;
    return has_color;
}

/* After x y z may come a weight, which is 1 except in curves, or a colour. Other numbers suggest
 * decimal commas or thousands separators. */
static lambert_status check_extra_numbers(obj_file *file, const char *rest) {
    number_field fields[6];
    size_t count = 3, found = min_size(numbers_split(rest, fields, 6), 6);
    while (count < found && fields[count].kind <= FIELD_AMBIGUOUS)
        count++;
    if (count == 3 || count == 6 || (count == 4 && fields[3].value == 1))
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

/* Assimp wants a colour for every vertex or for none; a negative one stands for none. */
static lambert_status copy_vertex(obj_file *file, const char *rest) {
    model_source *source = file->source;
    number_field fields[6];
    TRY(source_read_triple(&file->lines, rest, false, fields, source->error));
    if (fields[2].text[fields[2].length])
        TRY(check_extra_numbers(file, rest));
    file->vertex_count++;
    TRY(source_put_position(source, "v", fields));
    if (!file->has_colors)
        return LAMBERT_OK;
    source->bytes.size--; /* the line goes on */
    return read_color(rest, fields) ? source_put_numbers(source, &source->bytes, "", fields + 3)
                                    : source_put(source, &source->bytes, " -1 -1 -1\n");
}

/* A line that cannot be read still counts, so that later ones keep their numbers. */
static lambert_status copy_texcoord(obj_file *file, const char *rest) {
    const number_field zero = {.text = "0", .length = 1};
    number_field fields[3] = {zero, zero, zero};
    numbers_split(rest, fields, 2);
    for (int i = 0; i < 2; i++)
        if (fields[i].kind > FIELD_AMBIGUOUS || fabs(fields[i].value) > FLT_MAX)
            fields[i] = zero;
    file->texcoord_count++;
    return source_put_numbers(file->source, &file->source->bytes, "vt", fields);
}

/* Exporters write NaN for the normal of a face without area. Normals only shade, so 0 will do. */
static lambert_status copy_normal(obj_file *file, const char *rest) {
    number_field normal[3];
    lambert_error ignored;
    if (source_read_triple(&file->lines, rest, false, normal, &ignored) != LAMBERT_OK)
        return source_put(file->source, &file->source->bytes, "vn 0 0 0\n");
    return source_put_numbers(file->source, &file->source->bytes, "vn", normal);
}

/* Copies "/number", unless the index is out of range: the mesh then has no texture coordinates. */
static lambert_status copy_texcoord_number(obj_file *file, const char *text, bool more_follows) {
    char *end;
    long number = strtol(text, &end, 10), count = (long)file->texcoord_count;
    if (number == 0 || number > count || number < -count)
        return source_put(file->source, &file->source->bytes, more_follows ? "/" : "");
    TRY(source_put(file->source, &file->source->bytes, number < 0 ? "/-" : "/"));
    text += strcspn(text, "123456789");
    return buffer_append(file->source->memory, &file->source->bytes, text, (size_t)(end - text),
                         file->source->error);
}

/* Passes on "vertex/texture/normal". */
static lambert_status copy_corner(obj_file *file, char *corner) {
    model_source *source = file->source;
    char *end;
    long index = strtol(corner, &end, 10);
    if (end == corner || (*end && *end != '/') || index == 0 || index < -(long)file->vertex_count)
        return FAIL_ON_LINE(source->error, &file->lines, "\"%.60s\" is not the number of a vertex",
                            corner);
    if (index > (long)file->highest_index) {
        file->highest_index = (size_t)index;
        file->highest_index_line = file->lines.number;
    }
    const char *normal = *end ? strchr(end + 1, '/') : NULL;
    const char *coordinates = *end ? end + 1 : "";
    *end = '\0';
    TRY(source_put(source, &source->bytes, " "));
    TRY(source_put(source, &source->bytes, corner + strspn(corner, "+0")));
    bool has_normal = normal && normal[1];
    TRY(copy_texcoord_number(file, coordinates, has_normal));
    if (!has_normal)
        return LAMBERT_OK;
    TRY(source_put(source, &source->bytes, "/"));
    return source_put(source, &source->bytes, normal + 1 + strspn(normal + 1, "+0"));
}

static lambert_status copy_face(obj_file *file, char *rest) {
    model_source *source = file->source;
    size_t corners = 0;
    TRY(source_put(source, &source->bytes, "f"));
    for (char *mark = rest; (mark = strpbrk(mark, ",;"));)
        *mark = ' ';
    for (rest = text_trim(rest); *rest; corners++)
        TRY(copy_corner(file, text_take_word(&rest)));
    /* Two corners are a loose edge to some exporters, but on the last line mean truncation. */
    if (corners < (*file->lines.rest ? 2U : 3U))
        return FAIL_ON_LINE(source->error, &file->lines, "a face needs 3 corners, but has %zu",
                            corners);
    source->expected_triangles += corners - 2;
    if (source->expected_triangles > MAX_TRIANGLES)
        return FAIL_TOO_LARGE(source);
    return source_put(source, &source->bytes, "\n");
}

static lambert_status copy_name(obj_file *file, const char *keyword, const char *name) {
    return source_put_line(file->source, &file->source->bytes, keyword,
                           *name ? name : SOURCE_UNNAMED);
}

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

static lambert_status copy_statement(obj_file *file, const obj_statement *s) {
    if (statement_is(s, "v"))
        return copy_vertex(file, statement_numbers(s));
    if (statement_is(s, "vt"))
        return copy_texcoord(file, statement_numbers(s));
    if (statement_is(s, "vn"))
        return copy_normal(file, statement_numbers(s));
    if (statement_is(s, "f"))
        return copy_face(file, statement_numbers(s));
    if (statement_is(s, "usemtl"))
        return copy_name(file, "usemtl", mtl_find(&file->libraries, statement_name(s)));
    if (statement_is(s, "mtllib"))
        return mtl_add_libraries(&file->libraries, statement_text(s));
    file->has_objects |= statement_is(s, "o");
    if (statement_is(s, file->has_objects ? "o" : "g"))
        return copy_name(file, "g", statement_name(s));
    skip_statement(file, s);
    return LAMBERT_OK;
}

static bool is_gap(char c) {
    return is_blank(c) || c == ',' || c == ';';
}

/* Scans ahead without changing the text. Only a line of at least seven words can have a colour. */
static bool any_vertex_has_color(const char *text) {
    for (size_t length; *(text += strspn(text, BLANKS "\r\n")); text += length) {
        length = strcspn(text, "\r\n");
        size_t words = 0;
        for (size_t i = 1; i < length; i++)
            words += is_gap(text[i - 1]) && !is_gap(text[i]);
        if (words < 6 || lower_case(text[0]) != 'v' || !is_gap(text[1]))
            continue;
        char line[256];
        number_field fields[6];
        snprintf(line, sizeof line, "%.*s", (int)min_size(length, sizeof line) - 2, text + 2);
        if (read_color(statement_numbers(&(obj_statement){.rest = line}), fields))
            return true;
    }
    return false;
}

lambert_status source_read_obj(model_source *source) {
    obj_file file = {.source = source, .libraries = {.source = source, .model = &file.lines}};
    TRY(lines_open(source->memory, source->path, &file.lines, source->error));
    source_find_origin(source, file.lines.rest, "v");
    file.has_colors = any_vertex_has_color(file.lines.rest);
    TRY(source_put_line(source, &source->library, "newmtl", SOURCE_UNNAMED));
    TRY(source_put(source, &source->bytes,
                   "mtllib " SOURCE_LIBRARY "\ng " SOURCE_UNNAMED "\nusemtl " SOURCE_UNNAMED "\n"));
    for (obj_statement s; statement_next(&file.lines, &s);)
        TRY(copy_statement(&file, &s));
    if (file.highest_index > file.vertex_count)
        return FAIL(source->error, LAMBERT_BAD_INPUT,
                    "%s:%zu: a face uses vertex %zu, but the file has only %zu", source->path,
                    file.highest_index_line, file.highest_index, file.vertex_count);
    return source->expected_triangles > 0 ? LAMBERT_OK : FAIL_IN(source, "it has no faces");
}
