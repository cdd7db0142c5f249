/* Interprets the command xform, which includes transformed copies of files. Nothing is ever run. */
#include "base/paths.h"
#include "scene/radiance/rad.h"

enum { MAX_STAGES = 64 };

typedef struct xform_parser {
    const model_source *source;
    const line_reader *lines;
    char *rest;
    xform_command *command;
} xform_parser;

#define FAIL_XFORM(p, ...) FAIL_ON_LINE((p)->source->error, (p)->lines, "!xform: " __VA_ARGS__)

/* Cuts off a comment, and tells whether the rest needs a shell, as a pipe or a variable does. */
static bool needs_shell(char *text) {
    char quote = 0;
    for (char *c = text; *c; c++) {
        if (quote ? *c == quote : is_quote(*c))
            quote = quote ? 0 : *c;
        if (!quote && *c == '#' && c > text && is_blank(c[-1])) {
            *c = '\0';
            break;
        }
        if (strchr(quote ? quote == '"' ? "$`" : "" : "|&;<>$`", *c))
            return true;
    }
    return false;
}

static lambert_status take_numbers(xform_parser *p, const char *option, double *numbers,
                                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *word = rad_take_word(&p->rest);
        number_field field = number_parse(word ? word : "");
        if (!field_has_value(field))
            return FAIL_XFORM(p, "%s needs %s", option, count == 1 ? "a number" : "three numbers");
        numbers[i] = field.value;
    }
    return LAMBERT_OK;
}

static lambert_status add_stage(xform_parser *p, size_t count, bool is_array) {
    xform_command *command = p->command;
    if (command->stage_count > MAX_STAGES)
        return FAIL_XFORM(p, "past the limit of %d -a and -i options", MAX_STAGES);
    return APPEND(p->source->memory, command->stages, command->stage_count, p->source->error,
                  (xform_stage){transform_identity(), count, is_array});
}

static lambert_status read_repetition(xform_parser *p, const char *option) {
    double count;
    bool is_array = option[1] == 'a';
    TRY(take_numbers(p, option, &count, 1));
    if (count != floor(count) || count < is_array || count > MAX_RAD_COPIES)
        return FAIL_XFORM(p, "%s needs a whole number from %d to %d", option, is_array,
                          MAX_RAD_COPIES);
    return add_stage(p, (size_t)count, is_array);
}

static lambert_status read_step(xform_parser *p, const char *option, transform *step) {
    double numbers[3] = {1, 1, 1};
    int axis = strlen(option) == 3 && strchr("xyz", option[2]) ? option[2] - 'x' : -1;
    if (strcmp(option, "-t") == 0) {
        TRY(take_numbers(p, option, numbers, 3));
        *step = transform_identity();
        step->origin = vec_load(numbers);
    } else if (strcmp(option, "-s") == 0) {
        TRY(take_numbers(p, option, numbers, 1));
        if (numbers[0] == 0)
            return FAIL_XFORM(p, "-s cannot be 0");
        *step = transform_scaling(vec_scale((vec3){1, 1, 1}, numbers[0]));
    } else if (axis >= 0 && option[1] == 'r') {
        TRY(take_numbers(p, option, numbers, 1));
        *step = transform_rotation(axis, numbers[0]);
    } else if (axis >= 0 && option[1] == 'm') {
        numbers[axis] = -1;
        *step = transform_scaling(vec_load(numbers));
    } else {
        return FAIL_XFORM(p, "the option %.40s is not read", option);
    }
    return LAMBERT_OK;
}

/* As in xform, the first -m counts. */
static lambert_status read_name(xform_parser *p, const char *option, const char **name) {
    const char *word = rad_take_word(&p->rest);
    if (!word || !*word)
        return FAIL_XFORM(p, "%s needs a name", option);
    *name = *name ? *name : word;
    return LAMBERT_OK;
}

static lambert_status read_option(xform_parser *p, const char *option) {
    xform_command *command = p->command;
    switch (strlen(option) == 2 ? option[1] : 0) {
    case 'm':
        return read_name(p, option, &command->modifier);
    case 'n':
        return read_name(p, option, &command->name);
    case 'a':
    case 'i':
        return read_repetition(p, option);
    case 'I':
        command->is_inverted = !command->is_inverted;
        return LAMBERT_OK;
    case 'c': /* these only say when commands are expanded */
    case 'e':
        return LAMBERT_OK;
    default: {
        transform step, *sum = &command->stages[command->stage_count - 1].step;
        TRY(read_step(p, option, &step));
        *sum = transform_then(*sum, step);
        return LAMBERT_OK;
    }
    }
}

/* A wildcard does not match the file that holds it. */
static lambert_status add_files(xform_parser *p, const char *name) {
    const model_source *source = p->source;
    path_list *paths = &p->command->paths;
    size_t count = paths->count;
    char *path;
    TRY(search_beside(source->memory, p->lines->path, name, &path, source->error));
    if (path)
        return path_list_add(source->memory, paths, path, source->error);
    TRY(path_resolve(source->memory, p->lines->path, name, &path, source->error));
    path_list matches = {0};
    TRY(path_list_add_matches(source->memory, &matches, path, source->error));
    for (size_t i = 0; i < matches.count; i++)
        if (!is_same_file(matches.paths[i], p->lines->path))
            TRY(path_list_add(source->memory, paths, matches.paths[i], source->error));
    return paths->count > count ? LAMBERT_OK : FAIL_XFORM(p, "cannot find \"%.200s\"", name);
}

static lambert_status leave_out(const xform_parser *p, const char *program, bool has_shell) {
    const model_source *source = p->source;
    buffer text = {0};
    TRY(buffer_print(source->memory, &text, source->error, "!%.16s%s at %.24s:%zu", program,
                     has_shell ? " with a shell" : "", path_basename(p->lines->path),
                     p->lines->number));
    return source_leave_out_one(source, program, text.bytes);
}

lambert_status xform_parse(const model_source *source, const line_reader *lines, char *text,
                           xform_command **command) {
    *command = NULL;
    bool has_shell = needs_shell(text);
    xform_parser p = {source, lines, .rest = text};
    const char *word = rad_take_word(&p.rest), *program = path_leaf(word ? word : "");
    bool is_xform = text_in_list(program, (const char *const[]){"xform", "xform.exe", NULL});
    if (!is_xform || has_shell)
        return leave_out(&p, program, is_xform);

    TRY(ALLOCATE(source->memory, p.command, 1, source->error));
    TRY(add_stage(&p, 1, false));
    for (word = rad_take_word(&p.rest); word && *word == '-'; word = rad_take_word(&p.rest))
        TRY(read_option(&p, word));
    if (!word)
        return FAIL_XFORM(&p, "it names no file");
    for (; word; word = rad_take_word(&p.rest))
        TRY(add_files(&p, word));
    *command = p.command;
    return LAMBERT_OK;
}

double xform_copy_count(const xform_command *command) {
    double count = 1;
    for (size_t i = 0; i < command->stage_count; i++)
        if (command->stages[i].is_array)
            count = lesser(count * (double)command->stages[i].count, 1e30);
    return count;
}

transform xform_of_copy(const xform_command *command, size_t copy) {
    transform sum = transform_identity();
    for (size_t i = command->stage_count; i-- > 0;) {
        xform_stage stage = command->stages[i];
        size_t steps = stage.is_array ? copy % stage.count : stage.count;
        copy /= stage.is_array ? stage.count : 1;
        for (; steps > 0; steps /= 2, stage.step = transform_then(stage.step, stage.step))
            if (steps % 2)
                sum = transform_then(stage.step, sum);
    }
    return sum;
}
