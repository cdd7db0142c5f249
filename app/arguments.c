#include "app/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "app/suggest.h"
#include "base/text.h"

value_hint flag_hint(const flag *which) {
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

static void explain_unknown_flag(const command *chosen, const char *name, lambert_error *error) {
    suggestion best = {.typed = name};
    for (const flag *const *known = chosen->flags; *known; known++)
        suggestion_consider(&best, (*known)->name);
    suggestion_consider(&best, "--help");
    suggestion_consider(&best, "--version");
    bool belongs_elsewhere = false;
    for (const command *const *other = commands; *other; other++)
        belongs_elsewhere |= find_flag(*other, name) != NULL;

    if (belongs_elsewhere)
        error_format(error, "%s does not apply to %s; see 'lambert %s --help'", name, chosen->name,
                     chosen->name);
    else if (best.nearest)
        error_format(error, "unknown flag '%s'; did you mean '%s'?", name, best.nearest);
    else
        error_format(error, "unknown flag '%s'; see 'lambert %s --help'", name, chosen->name);
}

static lambert_status match_choice(flag_use *use, lambert_error *error) {
    for (use->choice = 0; use->flag->choices[use->choice]; use->choice++)
        if (text_alike(use->flag->choices[use->choice], use->value))
            return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT, "%s takes %s, not '%s'", use->flag->name,
                flag_hint(use->flag).text, use->value);
}

/* Reads "--flag", "--flag=value" or "--flag value", and leaves `word` on the last word read. */
static lambert_status parse_flag(const command *chosen, char *const **word, flag_use *use,
                                 lambert_error *error) {
    const char *text = **word, *next = (*word)[1], *equals = strchr(text, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    const flag *which = find_flag(chosen, name);
    if (!which) {
        explain_unknown_flag(chosen, name, error);
        return LAMBERT_BAD_INPUT;
    }
    *use = (flag_use){.flag = which, .value = equals ? equals + 1 : ""};
    if (!which->value && !which->choices)
        return equals ? FAIL(error, LAMBERT_BAD_INPUT, "%s takes no value", name) : LAMBERT_OK;
    if (!equals && next && strncmp(next, "--", 2) != 0)
        use->value = *++*word;
    if (!*use->value)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s needs a value: %s", name, flag_hint(which).text);
    return which->choices ? match_choice(use, error) : LAMBERT_OK;
}

lambert_status arguments_parse(const command *chosen, char *const *words, arguments *given,
                               lambert_error *error) {
    size_t word_count = 0, operand_count = 0;
    while (words[word_count])
        word_count++;
    *given = (arguments){.command_name = chosen->name,
                         .uses = calloc(word_count + 1, sizeof *given->uses)};
    if (!given->uses)
        return OUT_OF_MEMORY(error);

    bool flags_ended = false;
    for (char *const *word = words; *word; word++) {
        if (!flags_ended && strcmp(*word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && **word == '-')
            TRY(parse_flag(chosen, &word, &given->uses[given->use_count++], error));
        else if (operand_count < MAX_OPERANDS && chosen->operands[operand_count])
            given->operands[operand_count++] = *word;
        else
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "unexpected argument '%s'; see 'lambert %s --help'", *word, chosen->name);
    }
    if (operand_count < MAX_OPERANDS && chosen->operands[operand_count])
        return FAIL(error, LAMBERT_BAD_INPUT, "%s is missing; see 'lambert %s --help'",
                    chosen->operands[operand_count], chosen->name);
    return LAMBERT_OK;
}

void arguments_release(arguments *given) {
    free(given->uses);
    *given = (arguments){0};
}

static flag_use last_use(const arguments *given, const flag *which) {
    for (size_t i = given->use_count; i-- > 0;)
        if (given->uses[i].flag == which)
            return given->uses[i];
    return (flag_use){0};
}

const char *flag_value(const arguments *given, const flag *which) {
    return last_use(given, which).value;
}

const char *flag_value_at(const arguments *given, const flag *which, size_t index) {
    for (size_t i = 0; i < given->use_count; i++)
        if (given->uses[i].flag == which && index-- == 0)
            return given->uses[i].value;
    return NULL;
}

size_t flag_choice(const arguments *given, const flag *which) {
    return last_use(given, which).choice;
}
