/* Parses the lines of a .vs3 file. The first letter of a line gives its kind. */
#include "scene/view3d/vs3.h"

#include "base/numbers.h"
#include "base/text.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

/* ---- Words ---- */

typedef struct word_reader {
    line_reader lines;
    char *rest; /* of the line, without its comment; it starts with a word, or is empty */
} word_reader;

#define GAPS BLANKS ";"

/* A slash within a word is part of a name, and so is the # of "#3". A semicolon starts a comment
 * only if it is the line's only one. */
static void cut_comment(char *line) {
    const char *semicolon = strchr(line, ';') == strrchr(line, ';') ? strchr(line, ';') : NULL;
    char *c = line;
    for (bool quoted = false; *c; c++) {
        quoted = *c == '"' ? !quoted && strchr(c + 1, '"') : quoted;
        bool starts_word = c == line || strchr(GAPS ",", c[-1]);
        bool is_mark = *c == '/' || c == semicolon || (*c == '#' && (c == line || !is_digit(c[1])));
        if (!quoted && (*c == '!' || (starts_word && is_mark)))
            break;
    }
    *c = '\0';
}

/* Commas may be decimal marks until a word has two of them, or one and a point. */
static bool commas_separate(const char *line) {
    for (const char *word = line; *word; word += strspn(word, GAPS)) {
        size_t commas = 0, points = 0;
        for (; *word && !strchr(GAPS, *word); word++) {
            commas += *word == ',';
            points += *word == '.';
        }
        if (commas > 1 || (commas > 0 && points > 0))
            return true;
    }
    return false;
}

static void blank_separators(char *line) {
    bool commas = commas_separate(line), quoted = false;
    for (char *c = line; *c; c++) {
        quoted ^= *c == '"';
        bool ends_word = *c == ',' && (commas || !c[1] || is_blank(c[1]));
        if (!quoted && (*c == ';' || ends_word))
            *c = ' ';
    }
}

/* Goes to the next line that has a word; false after the last. */
static bool words_next_line(word_reader *words) {
    for (char *line; (line = lines_next(&words->lines));) {
        text_normalise(line);
        cut_comment(line);
        blank_separators(line);
        words->rest = text_trim(line);
        if (*words->rest)
            return true;
    }
    return false;
}

/* The line's next word, or "". One in quotes may have blanks. */
static char *words_take(word_reader *words) {
    char *start = words->rest, *end = *start == '"' ? strchr(start + 1, '"') : NULL;
    if (!end)
        return text_take_word(&words->rest);
    *end++ = '\0';
    words->rest = end + strspn(end, BLANKS);
    return text_trim(start + 1);
}

/* ---- The parser ---- */

/* View3D's replacement for an emissivity of 0, at which a surface would have no temperature. */
#define MIN_EMISSIVITY 0.001

typedef struct parser {
    vs3_file *file;
    word_reader words;
    arena *memory;
    lambert_error *error;
    bool is_form_3a, warned_of_zero, warned_of_unread, warned_of_long_name;
    size_t vertex_count;
    vec3 *vertices;
} parser;

/* Parses a word, which `what` names in a message without a place. Nobody groups the thousands of a
 * coordinate, so a comma within a number marks decimals. */
static lambert_status parse_number(const parser *p, const char *word, const char *what,
                                   double *number) {
    if (!*word)
        return FAIL(p->error, LAMBERT_BAD_INPUT, "%s is missing", what);
    number_field field = number_parse(word);
    if (fabs(field.value) > FLT_MAX)
        field.kind = FIELD_NOT_FINITE;
    if (!field_has_value(field))
        return FAIL(p->error, LAMBERT_BAD_INPUT, "%s, \"%.60s\", %s", what, word,
                    number_fault(&field));
    *number = field.value;
    return LAMBERT_OK;
}

static lambert_status take_number(parser *p, const char *what, double *number) {
    return parse_number(p, words_take(&p->words), what, number);
}

static lambert_status take_index(parser *p, const char *what, size_t *index) {
    const char *word = words_take(&p->words);
    double number;
    TRY(parse_number(p, word, what, &number));
    if (number < 0 || number > UINT32_MAX || number != floor(number))
        return FAIL(p->error, LAMBERT_BAD_INPUT,
                    "%s must be a whole number from 0 to %u, not %.60s", what, UINT32_MAX, word);
    *index = (size_t)number;
    return LAMBERT_OK;
}

/* Reports only the first warning of a kind, since every line may have the same. */
static void warn_once(const parser *p, bool *warned, const char *cause) {
    if (!*warned)
        report_warning(p->file->source->listener, "%s:%zu: %s", p->words.lines.path,
                       p->words.lines.number, cause);
    *warned = true;
}

/* ---- Controls and vertices ---- */

/* Most controls steer View3D's own integration and its log, and mean nothing here. */
static void set_control(parser *p, const char *name, double value) {
    static const char *const known[] = {"encl", "emit", "eps", "epsU", "epsO", "maxU", "maxO",
                                        "minO", "row",  "col", "out",  "list", "prjD", "maxV"};
    if (text_equal_nocase(name, "encl"))
        p->file->is_enclosure = value != 0;
    if (text_equal_nocase(name, "emit"))
        p->file->wants_script_f = value != 0;
    nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_equal_nocase(name, known[i]))
            return;
        nearest_consider(&nearest, known[i]);
    }
    report_warning(p->file->source->listener, "%s:%zu: unknown control \"%.60s\" is ignored%s",
                   p->words.lines.path, p->words.lines.number, name, nearest.hint);
}

static lambert_status read_controls(parser *p) {
    for (char *c = p->words.rest; *c; c++)
        if (*c == '=' || (*c == ',' && !is_digit(c[1])))
            *c = ' ';
    for (const char *name; *(name = words_take(&p->words));) {
        char what[80];
        double value;
        snprintf(what, sizeof what, "the value of %.60s", name);
        TRY(take_number(p, what, &value));
        set_control(p, name, value);
    }
    return LAMBERT_OK;
}

static lambert_status read_form(parser *p) {
    const char *form = words_take(&p->words);
    p->is_form_3a = text_equal_nocase(form, "3a");
    if (!p->is_form_3a && strcmp(form, "3") != 0)
        return FAIL(p->error, LAMBERT_BAD_INPUT, "the form must be 3 or 3a, not \"%.60s\"", form);
    return LAMBERT_OK;
}

static lambert_status take_own_number(parser *p, const char *kind, size_t expected) {
    size_t number;
    char what[40];
    snprintf(what, sizeof what, "the %s's number", kind);
    TRY(take_index(p, what, &number));
    if (number != expected)
        return FAIL(p->error, LAMBERT_BAD_INPUT, "%s %zu is out of order: number %zu comes next",
                    kind, number, expected);
    return LAMBERT_OK;
}

static lambert_status read_vertex(parser *p) {
    TRY(take_own_number(p, "vertex", p->vertex_count + 1));
    TRY(RESERVE(p->memory, p->vertices, p->vertex_count + 1, p->error));
    vec3 *vertex = &p->vertices[p->vertex_count++];
    TRY(take_number(p, "the vertex's x", &vertex->x));
    TRY(take_number(p, "the vertex's y", &vertex->y));
    TRY(take_number(p, "the vertex's z", &vertex->z));
    if (starts_like_number(p->words.rest))
        return FAIL(p->error, LAMBERT_BAD_INPUT, "vertex %zu has more than 3 coordinates",
                    p->vertex_count);
    return LAMBERT_OK;
}

/* ---- Surfaces ---- */

/* Reads a surface's base, combination, emissivity and name. An obstruction may omit them. */
static lambert_status read_properties(parser *p, vs3_surface *surface) {
    if (surface->kind == 'o' && !is_digit(*p->words.rest))
        return LAMBERT_OK;
    TRY(take_index(p, "its base", &surface->base));
    TRY(take_index(p, "the surface to combine it with", &surface->joins));
    TRY(take_number(p, "its emissivity", &surface->emissivity));
    const char *name = words_take(&p->words);
    surface->name = *name ? name : NULL;
    if (*p->words.rest)
        warn_once(p, &p->warned_of_long_name,
                  "a name ends at its first blank, here and below; put quotes around a longer one");
    if (surface->kind == 'o' || surface->kind == 'n') {
        surface->emissivity = 0;
    } else if (surface->emissivity < 0 || surface->emissivity > 1) {
        return FAIL(p->error, LAMBERT_BAD_INPUT, "its emissivity must be from 0 to 1, not %g",
                    surface->emissivity);
    } else if (surface->emissivity == 0) {
        warn_once(p, &p->warned_of_zero, "an emissivity of 0 is taken as 0.001, here and below");
        surface->emissivity = MIN_EMISSIVITY;
    }
    return LAMBERT_OK;
}

/* Form 3: the numbers of four vertices, of which the last is 0 in a triangle. */
static lambert_status read_by_vertices(parser *p, vs3_surface *surface) {
    size_t numbers[4];
    for (int i = 0; i < 4; i++)
        TRY(take_index(p, "the number of a vertex", &numbers[i]));
    TRY(read_properties(p, surface));
    surface->outline.count = numbers[3] ? 4 : 3;
    for (size_t i = 0; i < surface->outline.count; i++) {
        if (numbers[i] < 1 || numbers[i] > p->vertex_count)
            return FAIL(p->error, LAMBERT_BAD_INPUT,
                        "there is no vertex %zu: the lines above give %zu, counted from 1",
                        numbers[i], p->vertex_count);
        surface->outline.corners[i] = p->vertices[numbers[i] - 1];
    }
    return LAMBERT_OK;
}

/* Reads numbers that may run over several lines. */
static lambert_status take_numbers(parser *p, const char *what, double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!*p->words.rest && !words_next_line(&p->words))
            return FAIL(p->error, LAMBERT_BAD_INPUT, "the file ends before %s", what);
        TRY(take_number(p, what, &numbers[i]));
    }
    return LAMBERT_OK;
}

/* Seen from the front, x runs to the right and y up the slope. The azimuth is the compass bearing
 * of the front, and the tilt its angle from straight up. */
static lambert_status read_plane(parser *p, transform *plane) {
    double origin[3], azimuth, tilt;
    TRY(take_numbers(p, "a coordinate of its origin", origin, 3));
    TRY(take_numbers(p, "its azimuth", &azimuth, 1));
    TRY(take_numbers(p, "its tilt", &tilt, 1));
    *plane = transform_then(transform_rotation(0, tilt), transform_rotation(2, 180 - azimuth));
    plane->origin = vec_load(origin);
    return LAMBERT_OK;
}

/* Form 3a: a rectangle, quadrilateral or triangle in a plane, which starts on the next line. */
static lambert_status read_in_plane(parser *p, vs3_surface *surface) {
    const char *word = words_take(&p->words);
    int shape = lower_case(*word);
    if (shape != 'r' && shape != 'q' && shape != 't')
        return FAIL(p->error, LAMBERT_BAD_INPUT, "its shape must be R, Q or T, not \"%.60s\"",
                    word);
    TRY(read_properties(p, surface));
    *p->words.rest = '\0';
    transform plane;
    TRY(read_plane(p, &plane));
    double xy[8] = {0};
    surface->outline.count = shape == 't' ? 3 : 4;
    if (shape == 'r') {
        TRY(take_numbers(p, "its width", &xy[2], 1));
        TRY(take_numbers(p, "its height", &xy[7], 1));
        xy[4] = xy[2];
        xy[5] = xy[7];
    } else {
        TRY(take_numbers(p, "a coordinate of a corner", xy, 2 * surface->outline.count));
    }
    if (starts_like_number(p->words.rest))
        return FAIL(p->error, LAMBERT_BAD_INPUT, "it has more numbers than shape %c takes", *word);
    for (size_t i = 0; i < surface->outline.count; i++)
        surface->outline.corners[i] = transform_point(&plane, (vec3){xy[2 * i], xy[2 * i + 1], 0});
    return LAMBERT_OK;
}

static lambert_status add_surface(parser *p, char kind) {
    vs3_file *file = p->file;
    if (file->surface_count == MAX_TRIANGLES / 2)
        return FAIL(p->error, LAMBERT_BAD_INPUT, "past the limit of %d triangles", MAX_TRIANGLES);
    TRY(take_own_number(p, "surface", file->surface_count + 1));
    TRY(RESERVE(p->memory, file->surfaces, file->surface_count + 1, p->error));
    vs3_surface *surface = &file->surfaces[file->surface_count++];
    *surface =
        (vs3_surface){.kind = kind, .number = file->surface_count, .line = p->words.lines.number};
    return ALLOCATE(p->memory, surface->outline.corners, 4, p->error);
}

/* ---- Lines ---- */

static lambert_status on_this_line(const parser *p, lambert_status status) {
    if (status == LAMBERT_BAD_INPUT)
        error_locate(p->error, p->words.lines.path, p->words.lines.number);
    return status;
}

static lambert_status read_surface(parser *p, char kind) {
    TRY(on_this_line(p, add_surface(p, kind)));
    vs3_surface *surface = &p->file->surfaces[p->file->surface_count - 1];
    /* Files from before form 3a had its name declare form 3, and differ by the shape's letter. */
    int shape = lower_case(*p->words.rest);
    p->is_form_3a |= p->vertex_count == 0 && (shape == 'r' || shape == 'q' || shape == 't');
    lambert_status status =
        p->is_form_3a ? read_in_plane(p, surface) : read_by_vertices(p, surface);
    if (status == LAMBERT_BAD_INPUT) {
        surface->line = p->words.lines.number;
        vs3_locate_error(p->file, surface);
    }
    return status;
}

/* Whether a line is a heading such as "Exterior walls", which only starts like a record. */
static bool is_heading(const char *word, size_t length, const char *rest) {
    int kind = lower_case(*word);
    if (length < 2 || kind == 't')
        return false;
    if (kind == 'e')
        return !text_after(word, "end") && !text_after(word, "eof");
    return kind == 'c' ? !strchr(rest, '=') : !is_digit(*rest);
}

/* Reads a line's kind. The letter may start a word, as in "End of data", or touch a number. */
static char take_kind(word_reader *words) {
    char *start = words->rest + (*words->rest == '"'), *end = start;
    while (is_letter(*end))
        end++;
    size_t length = (size_t)(end - start);
    end += *end == '"';
    words->rest = end + strspn(end, BLANKS ",");
    return (char)(is_heading(start, length, words->rest) ? '?' : lower_case(*start));
}

static lambert_status read_record(parser *p, char kind) {
    if (strchr("somn", kind))
        return read_surface(p, kind);
    if (kind == 'v')
        return on_this_line(p, read_vertex(p));
    if (kind == 'c')
        return on_this_line(p, read_controls(p));
    if (kind == 'f')
        return on_this_line(p, read_form(p));
    if (is_digit(kind) || strchr("+-.", kind))
        return FAIL_ON_LINE(p->error, &p->words.lines,
                            "these numbers belong to nothing: a line starts with a letter such "
                            "as V or S");
    if (kind != 't')
        warn_once(p, &p->warned_of_unread,
                  "a line that is none of the kinds T, C, F, V, S, O, M, N and E is ignored");
    return LAMBERT_OK;
}

/* Warns of surfaces after the end mark, which a banner of stars is too, though by accident. */
static void look_past_end(parser *p) {
    size_t end = p->words.lines.number, number;
    while (words_next_line(&p->words)) {
        char kind = take_kind(&p->words);
        if (kind && strchr("somn", kind) && take_index(p, "", &number) == LAMBERT_OK &&
            number == p->file->surface_count + 1) {
            report_warning(p->file->source->listener,
                           "%s:%zu: an E or * ends the data, so surface %zu and any after it are "
                           "not read",
                           p->words.lines.path, end, number);
            return;
        }
    }
}

lambert_status vs3_parse(vs3_file *file) {
    const model_source *source = file->source;
    parser p = {.file = file, .memory = source->memory, .error = source->error};
    TRY(lines_open(p.memory, source->path, &p.words.lines, p.error));
    while (words_next_line(&p.words)) {
        char kind = take_kind(&p.words);
        if (kind == 'e' || kind == '*')
            break;
        if (kind)
            TRY(read_record(&p, kind));
    }
    if (file->surface_count == 0)
        return FAIL_ON_LINE(p.error, &p.words.lines, "the data end here, and there is no surface");
    look_past_end(&p);
    return LAMBERT_OK;
}
