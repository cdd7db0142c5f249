/* Parses Radiance scene files into statements, and sums up their sizes. A primitive is "modifier
 * type name" and three counted lists, of strings, integers and reals. Line ends do not matter. */
#include "base/paths.h"
#include "scene/config/keys.h"
#include "scene/model/scanner.h"
#include "scene/radiance/rad.h"

#include <stdlib.h>

typedef struct file_parser {
    rad_parser *parser;
    const model_source *source;
    rad_file *file;
    line_reader lines;
    char *rest;        /* of the current line */
    rad_statement now; /* the primitive being read */
} file_parser;

#define FAIL_HERE(p, ...) FAIL_ON_LINE((p)->source->error, &(p)->lines, __VA_ARGS__)
#define FAIL_PRIMITIVE(p, format, ...)                                                             \
    FAIL_HERE(p, "%s \"%.100s\" " format, (p)->now.type->name, (p)->now.name, __VA_ARGS__)

/* ---- Words ---- */

char *rad_take_word(char **text) {
    char *word = *text + strspn(*text, BLANKS), *from = word, *to = word, quote = 0;
    if (!*word)
        return NULL;
    for (; *from && (quote || !is_blank(*from)); from++) {
        /* An apostrophe without a partner belongs to a name. */
        if (quote ? *from == quote : is_quote(*from) && strchr(from + 1, *from))
            quote = quote ? 0 : *from;
        else
            *to++ = *from;
    }
    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

static bool next_line(file_parser *p) {
    char *line = lines_next(&p->lines);
    if (line) {
        text_normalise(line);
        p->rest = text_trim(line);
    }
    return line != NULL;
}

/* Goes to the next word, and if need be past comments. False at the end of the file. */
static bool find_word(file_parser *p, bool skips_comments) {
    while (p->rest += strspn(p->rest, BLANKS), !*p->rest || (skips_comments && *p->rest == '#'))
        if (!next_line(p))
            return false;
    return true;
}

static lambert_status take_word(file_parser *p, bool skips_comments, const char **word) {
    if (!find_word(p, skips_comments))
        return FAIL_IN_FILE(p->source->error, p->file->path, p->now.line,
                            "the file ends within this primitive");
    *word = rad_take_word(&p->rest);
    return LAMBERT_OK;
}

static lambert_status take_number(file_parser *p, const char *what, double *number) {
    const char *word;
    TRY(take_word(p, true, &word));
    size_t length = number_read_plain(word, number);
    number_field field =
        length > 0 && !word[length] ? (number_field){.value = *number} : number_parse(word);
    if (!field_has_value(field))
        return FAIL_PRIMITIVE(p, "needs %s here, but has \"%.60s\"", what, word);
    if (fabs(field.value) > MAX_MAGNITUDE)
        return FAIL_PRIMITIVE(p, "has a number past %g", MAX_MAGNITUDE);
    *number = field.value;
    return LAMBERT_OK;
}

static lambert_status take_count(file_parser *p, size_t *count) {
    double number;
    TRY(take_number(p, "a count of arguments", &number));
    if (number < 0 || number != floor(number))
        return FAIL_PRIMITIVE(p, "needs a count of arguments here, but has %g", number);
    *count = (size_t)number;
    return LAMBERT_OK;
}

/* ---- Primitives ---- */

static lambert_status number_of_modifier(rad_parser *parser, const char *name, size_t *number) {
    const model_source *source = parser->source;
    *number = names_find_exact(&parser->modifiers, name);
    if (*number != NAME_MISSING)
        return LAMBERT_OK;
    *number = parser->modifiers.count;
    TRY(RESERVE(source->memory, parser->modifier_names, *number + 1, source->error));
    parser->modifier_names[*number] = name;
    return names_add(source->memory, &parser->modifiers, name, *number, source->error);
}

static lambert_status take_modifier(file_parser *p, size_t *number) {
    const char *name;
    TRY(take_word(p, false, &name));
    return number_of_modifier(p->parser, text_equal_nocase(name, "void") ? "void" : name, number);
}

static lambert_status check_reals(file_parser *p) {
    const primitive_type *type = p->now.type;
    size_t count = p->now.real_count;
    if (type->kind == PRIMITIVE_POLYGON && (count < type->reals || count % 3))
        return FAIL_PRIMITIVE(p, "needs 3 numbers for each of 3 or more corners, but has %zu",
                              count);
    if (count < type->reals)
        return FAIL_PRIMITIVE(p, "needs %zu numbers, but has %zu", type->reals, count);
    for (size_t i = 0; i < type->reals && !is_surface(type); i++)
        if (p->file->reals[p->now.first_real + i] < 0)
            return FAIL_PRIMITIVE(p, "has the negative number %g",
                                  p->file->reals[p->now.first_real + i]);
    return LAMBERT_OK;
}

static lambert_status read_arguments(file_parser *p) {
    rad_file *file = p->file;
    bool is_illum = strcmp(p->now.type->name, "illum") == 0;
    const char *ignored;
    size_t count;
    double number;
    TRY(take_count(p, &count));
    for (size_t i = 0; i < count; i++)
        TRY(i == 0 && is_illum ? take_modifier(p, &p->now.reference)
                               : take_word(p, false, &ignored));
    TRY(take_count(p, &count));
    while (count-- > 0)
        TRY(take_number(p, "an integer", &number));
    TRY(take_count(p, &p->now.real_count));
    for (size_t i = 0; i < p->now.real_count; i++) {
        TRY(take_number(p, "a number", &number));
        TRY(APPEND(p->source->memory, file->reals, file->real_count, p->source->error, number));
    }
    return check_reals(p);
}

static lambert_status add_statement(file_parser *p) {
    p->file->size.statements++;
    return APPEND(p->source->memory, p->file->statements, p->file->statement_count,
                  p->source->error, p->now);
}

static lambert_status read_primitive(file_parser *p) {
    TRY(take_modifier(p, &p->now.modifier));
    const char *first = p->parser->modifier_names[p->now.modifier];
    const char *type = find_word(p, false) ? rad_take_word(&p->rest) : "";
    p->now.type = primitive_type_named(type);
    if (!p->now.type && p->file->statement_count > 0 && number_parse(first).kind != FIELD_WORD)
        return FAIL_IN_FILE(p->source->error, p->file->path, p->now.line,
                            "the primitive before has more numbers than it counts");
    if (!p->now.type)
        return FAIL_HERE(p,
                         "expected a modifier and a type of primitive, but found \"%.60s %.60s\"",
                         first, type);
    TRY(take_word(p, false, &p->now.name));
    TRY(p->now.type->kind == PRIMITIVE_ALIAS ? take_modifier(p, &p->now.reference)
                                             : read_arguments(p));
    if (p->now.type->kind == PRIMITIVE_OTHER_SURFACE)
        return leave_out_named(p->source, p->now.type->name, p->now.name, "");
    if (is_surface(p->now.type))
        p->file->size.triangles += (double)surface_triangle_count(&p->now);
    else
        TRY(number_of_modifier(p->parser, p->now.name, &p->now.defined));
    return add_statement(p);
}

/* ---- Commands ---- */

static lambert_status include(file_parser *p, xform_command *command) {
    const model_source *source = p->source;
    rad_size *size = &p->file->size;
    double copies = xform_copy_count(command);
    TRY(ALLOCATE(source->memory, command->files, command->paths.count, source->error));
    for (size_t i = 0; i < command->paths.count; i++) {
        if (p->parser->depth <= MAX_RAD_DEPTH)
            TRY(rad_parse(p->parser, command->paths.paths[i], &command->files[i]));
        const rad_file *included = command->files[i];
        if (!included || included->size.depth == MAX_RAD_DEPTH)
            return FAIL_HERE(p, "!xform: past the limit of %d files within each other",
                             MAX_RAD_DEPTH);
        if (!included->is_complete)
            return FAIL_HERE(p, "!xform: \"%.200s\" would include itself", included->path);
        size->triangles += copies * included->size.triangles;
        size->statements += copies * included->size.statements;
        size->copies += copies * (included->size.copies + 1);
        size->depth = greater(size->depth, included->size.depth + 1);
    }
    return LAMBERT_OK;
}

/* A backslash continues a command on the next line. */
static lambert_status read_command(file_parser *p) {
    const model_source *source = p->source;
    buffer text = {0};
    bool continues;
    p->rest++;
    do {
        size_t length = strlen(p->rest);
        continues = length > 0 && p->rest[length - 1] == '\\';
        TRY(buffer_append(source->memory, &text, p->rest, length - continues, source->error));
        TRY(buffer_append(source->memory, &text, " ", 1, source->error));
        p->rest += length;
    } while (continues && next_line(p));

    xform_command *command;
    TRY(xform_parse(source, &p->lines, text.bytes, &command));
    if (!command)
        return LAMBERT_OK;
    p->now.xform = command;
    p->now.modifier = NAME_MISSING;
    if (command->modifier)
        TRY(number_of_modifier(p->parser, command->modifier, &p->now.modifier));
    TRY(include(p, command));
    return add_statement(p);
}

/* ---- Files ---- */

static lambert_status read_statements(file_parser *p) {
    const rad_size *size = &p->file->size;
    TRY(lines_open_unicode(p->source->memory, p->file->path, &p->lines, p->source->error));
    for (p->rest = p->lines.rest + strlen(p->lines.rest); find_word(p, true);) {
        TRY(source_poll(p->source, p->file->statement_count));
        p->now = (rad_statement){.line = p->lines.number, .first_real = p->file->real_count};
        TRY(*p->rest == '!' ? read_command(p) : read_primitive(p));
        if (size->triangles > MAX_TRIANGLES || size->statements > MAX_TRIANGLES)
            return FAIL_HERE(p, "past the limit of %d %s", MAX_TRIANGLES,
                             size->triangles > MAX_TRIANGLES ? "triangles" : "primitives");
        if (size->copies > MAX_RAD_COPIES)
            return FAIL_HERE(p, "past the limit of %d copies of files", MAX_RAD_COPIES);
    }
    return LAMBERT_OK;
}

lambert_status rad_parse(rad_parser *parser, const char *path, rad_file **file) {
    const model_source *source = parser->source;
    char *absolute;
    TRY(path_absolute(source->memory, path, &absolute, source->error));
    size_t index = names_find_exact(&parser->paths, absolute);
    if (index != NAME_MISSING) {
        *file = parser->files[index];
        return LAMBERT_OK;
    }
    index = parser->paths.count;
    if (index > 0)
        TRY(path_list_add(source->owner, parser->dependencies, path, source->error));
    TRY(number_of_modifier(parser, "void", &(size_t){RAD_VOID}));
    TRY(number_of_modifier(parser, "inherit", &(size_t){RAD_INHERIT}));
    TRY(ALLOCATE(source->memory, *file, 1, source->error));
    TRY(RESERVE(source->memory, parser->files, index + 1, source->error));
    TRY(names_add(source->memory, &parser->paths, absolute, index, source->error));
    parser->files[index] = *file;
    (*file)->path = path;
    parser->depth++;
    TRY(read_statements(&(file_parser){parser, source, .file = *file}));
    parser->depth--;
    (*file)->is_complete = true;
    return LAMBERT_OK;
}

/* Counts only the file's own polygons. The parser counts the rest before it expands any. */
size_t precount_rad(const model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0, words_to_count = 0;
    char word[SCAN_WORD_BYTES];
    do {
        while (scan_word(s, word) && word[0] != '#' && word[0] != '!')
            if (words_to_count > 0 && --words_to_count == 0)
                triangles += triangles_of_face(min_size(strtoul(word, NULL, 10), s->size / 2) / 3);
            else if (strcmp(word, "polygon") == 0)
                words_to_count = 4; /* its name, and the counts of strings, integers and reals */
    } while (triangles <= MAX_TRIANGLES && scan_next_line(s));
    return min_size(triangles, s->size / strlen("0 0 0 "));
}
