/* The words that follow a command. */
#ifndef APP_ARGUMENTS_H
#define APP_ARGUMENTS_H

#include "app/command.h"

typedef struct flag_use {
    const flag *flag;
    const char *value; /* "" for a switch */
    size_t choice;     /* the value's place among the flag's choices */
} flag_use;

typedef struct arguments {
    const char *command_name;
    const char *operands[MAX_OPERANDS];
    flag_use *uses; /* in the order given */
    size_t use_count;
} arguments;

/* `words` ends with NULL and must outlive the result, which is to be released on failure too. */
lambert_status arguments_parse(const command *chosen, char *const *words, arguments *given,
                               lambert_error *error);
void arguments_release(arguments *given);

/* Of the flag's last use; NULL if it has none. */
const char *flag_value(const arguments *given, const flag *which);

/* Of its use number `index`; NULL past the last. */
const char *flag_value_at(const arguments *given, const flag *which, size_t index);

/* Of the flag's last use; 0 if it has none. */
size_t flag_choice(const arguments *given, const flag *which);

/* What follows a flag, such as "FILE" or "draft|normal|final"; empty for a switch. */
typedef struct value_hint {
    char text[128];
} value_hint;

value_hint flag_hint(const flag *which);

#endif
