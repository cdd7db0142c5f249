#include "app/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/text.h"

/* ---- Suggestions for mistyped words ---- */

/* The known word nearest to a mistyped one. Start from `{.typed = word}`. */
typedef struct suggestion {
    const char *typed;
    const char *nearest; /* NULL while no known word is close */
    size_t distance;
} suggestion;

static void suggestion_consider(suggestion *best, const char *known) {
    const char *typed = best->typed + strspn(best->typed, "-"), *word = known + strspn(known, "-");
    bool is_abbreviation = *typed && text_after(word, typed);
    size_t distance = is_abbreviation ? 1 : edit_distance(typed, word);
    if (distance <= (strlen(word) + 2) / 3 && (!best->nearest || distance < best->distance)) {
        best->nearest = known;
        best->distance = distance;
    }
}

/* ---- Parsing ---- */

lambert_status find_command(const char *name, const command **chosen, lambert_error *error) {
    suggestion best = {.typed = name};
    for (const command *const *each = commands; *each; each++) {
        *chosen = *each;
        if (strcmp(name, (*each)->name) == 0)
            return LAMBERT_OK;
        suggestion_consider(&best, (*each)->name);
    }
    suggestion_consider(&best, *name == '-' ? "--help" : "help");
    suggestion_consider(&best, "--version");
    if (best.nearest)
        return FAIL(error, LAMBERT_BAD_INPUT, "unknown command '%s'; did you mean '%s'?", name,
                    best.nearest);
    return FAIL(error, LAMBERT_BAD_INPUT,
                "expected a command such as render, not '%s'; see 'lambert --help'", name);
}

/* What follows a flag, such as "FILE" or "draft|normal|final"; empty for a switch. */
typedef struct value_hint {
    char text[128];
} value_hint;

static value_hint flag_hint(const flag *which) {
    value_hint hint;
    snprintf(hint.text, sizeof hint.text, "%s", which->value ? which->value : "");
    for (size_t i = 0; which->choices && which->choices[i]; i++) {
        size_t used = strlen(hint.text);
        snprintf(hint.text + used, sizeof hint.text - used, "%s%s", i ? "|" : "",
                 which->choices[i]);
    }
    return hint;
}

static const flag *find_flag(const command *owner, const char *name) {
    for (const flag *const *known = owner->flags; *known; known++)
        if (strcmp((*known)->name, name) == 0)
            return *known;
    return NULL;
}

static lambert_status fail_unknown_flag(const command *chosen, const char *name,
                                        lambert_error *error) {
    for (const command *const *other = commands; *other; other++)
        if (find_flag(*other, name))
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "%s does not apply to %s; see 'lambert %s --help'", name, chosen->name,
                        chosen->name);

    suggestion best = {.typed = name};
    for (const flag *const *known = chosen->flags; *known; known++)
        suggestion_consider(&best, (*known)->name);
    suggestion_consider(&best, "--help");
    suggestion_consider(&best, "--version");
    if (best.nearest)
        return FAIL(error, LAMBERT_BAD_INPUT, "unknown flag '%s'; did you mean '%s'?", name,
                    best.nearest);
    return FAIL(error, LAMBERT_BAD_INPUT, "unknown flag '%s'; see 'lambert %s --help'", name,
                chosen->name);
}

static lambert_status match_choice(flag_argument *arg, lambert_error *error) {
    for (arg->choice = 0; arg->flag->choices[arg->choice]; arg->choice++)
        if (text_equal_nocase(arg->flag->choices[arg->choice], arg->value))
            return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "%s takes %s, not '%s'", arg->flag->name,
                flag_hint(arg->flag).text, arg->value);
}

/* Reads "--flag", "--flag=value" or "--flag value", and leaves `word` on the last word read. */
static lambert_status parse_flag(const command *chosen, char *const **word, flag_argument *arg,
                                 lambert_error *error) {
    const char *text = **word, *next = (*word)[1], *equals = strchr(text, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    const flag *which = find_flag(chosen, name);
    if (!which)
        return fail_unknown_flag(chosen, name, error);
    *arg = (flag_argument){.flag = which, .value = equals ? equals + 1 : ""};
    if (!which->value && !which->choices)
        return equals ? FAIL(error, LAMBERT_BAD_INPUT, "%s takes no value", name) : LAMBERT_OK;
    if (!equals && next && strncmp(next, "--", 2) != 0)
        arg->value = *++*word;
    if (!*arg->value)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s needs a value: %s", name, flag_hint(which).text);
    return which->choices ? match_choice(arg, error) : LAMBERT_OK;
}

lambert_status arguments_parse(const command *chosen, char *const *words, arguments *args,
                               lambert_error *error) {
    size_t word_count = 0, operand_count = 0;
    while (words[word_count])
        word_count++;
    *args = (arguments){.command_name = chosen->name,
                        .flags = calloc(word_count + 1, sizeof *args->flags)};
    if (!args->flags)
        return OUT_OF_MEMORY(error);

    bool flags_ended = false;
    for (char *const *word = words; *word; word++) {
        if (!flags_ended && strcmp(*word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && **word == '-')
            TRY(parse_flag(chosen, &word, &args->flags[args->flag_count++], error));
        else if (operand_count < MAX_OPERANDS && chosen->operands[operand_count])
            args->operands[operand_count++] = *word;
        else
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "unexpected argument '%s'; see 'lambert %s --help'", *word, chosen->name);
    }
    if (operand_count < MAX_OPERANDS && chosen->operands[operand_count])
        return FAIL(error, LAMBERT_BAD_INPUT, "%s is missing; see 'lambert %s --help'",
                    chosen->operands[operand_count], chosen->name);
    return LAMBERT_OK;
}

void arguments_release(arguments *args) {
    free(args->flags);
    *args = (arguments){0};
}

static flag_argument find_last(const arguments *args, const flag *which) {
    for (size_t i = args->flag_count; i-- > 0;)
        if (args->flags[i].flag == which)
            return args->flags[i];
    return (flag_argument){0};
}

const char *flag_value(const arguments *args, const flag *which) {
    return find_last(args, which).value;
}

const char *flag_value_at(const arguments *args, const flag *which, size_t index) {
    for (size_t i = 0; i < args->flag_count; i++)
        if (args->flags[i].flag == which && index-- == 0)
            return args->flags[i].value;
    return NULL;
}

size_t flag_choice(const arguments *args, const flag *which) {
    return find_last(args, which).choice;
}

/* ---- Help ---- */

enum { TERM_COLUMNS = 28, PAGE_COLUMNS = 80 };

static size_t fitting_length(const char *text, size_t columns) {
    size_t length = strlen(text);
    if (length <= columns)
        return length;
    while (columns > 0 && text[columns] != ' ')
        columns--;
    return columns ? columns : strcspn(text, " ");
}

/* Wraps a text into the right-hand column. The current line already has `used` characters. */
static void print_description(int used, const char *text) {
    if (used > TERM_COLUMNS - 2) {
        putchar('\n');
        used = 0;
    }
    do {
        size_t length = fitting_length(text, PAGE_COLUMNS - TERM_COLUMNS);
        printf("%*s%.*s\n", TERM_COLUMNS - used, "", (int)length, text);
        text += length + strspn(text + length, " ");
        used = 0;
    } while (*text);
}

static int print_name_and_operands(const command *chosen) {
    int used = printf("%s", chosen->name);
    for (size_t i = 0; i < MAX_OPERANDS && chosen->operands[i]; i++)
        used += printf(" %s", chosen->operands[i]);
    return used;
}

void print_overview(void) {
    puts("lambert is a radiosity engine: a scene in, pictures and lux values out.\n\n"
         "Usage: lambert COMMAND [FLAGS]\n");
    for (const command *const *each = commands; *each; each++) {
        int indent = printf("  ");
        print_description(indent + print_name_and_operands(*each), (*each)->summary);
    }
    print_description(printf("  help COMMAND"), "List a command's flags.");
    print_description(printf("  help keys"), "List the sections and keys of a scene file.");
    print_description(printf("  --version"), "Print the version.");
    puts("\nSCENE is an .ini file or a bare model.\n"
         "Exit status: 0 done; 1 compare found a difference; 2 bad input or usage;\n"
         "3 device, memory or disk.");
}

void print_command_help(const command *chosen) {
    printf("Usage: lambert ");
    print_name_and_operands(chosen);
    printf(" [FLAGS]\n\n%s\n\n", chosen->summary);
    for (const flag *const *each = chosen->flags; *each; each++) {
        value_hint hint = flag_hint(*each);
        print_description(printf("  %s%s%s", (*each)->name, *hint.text ? " " : "", hint.text),
                          (*each)->help);
    }
}

void print_scene_keys(void) {
    puts("The keys of a scene file. --set SECTION.KEY=VALUE sets one for a single run.");
    const char *section = "";
    lambert_key key;
    for (size_t i = 0; lambert_scene_key(i, &key); i++) {
        if (strcmp(key.section, section) != 0)
            printf("\n[%s]\n", key.section);
        section = key.section;
        print_description(printf("  %s", key.name), key.help);
        char values[256];
        snprintf(values, sizeof values, "(%s%s%s)", key.accepts, key.fallback ? "; default " : "",
                 key.fallback ? key.fallback : "");
        print_description(0, values);
    }
}
