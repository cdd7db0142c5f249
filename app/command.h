/* What a command declares. One declaration drives parsing, checks and help. */
#ifndef APP_COMMAND_H
#define APP_COMMAND_H

#include "app/console.h"

typedef struct flag {
    const char *name;           /* with its dashes */
    const char *value;          /* a word for it in the help; NULL for a switch or a choice */
    const char *const *choices; /* ended by NULL; or NULL if any text will do */
    const char *help;
    bool names_output; /* its value is a file that the command writes */
    bool names_picture;
} flag;

enum { MAX_OPERANDS = 2 };

struct arguments;

typedef struct command {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* words for the files that it reads */
    const char *summary;
    const flag *const *flags; /* ended by NULL */
    bool is_shared;           /* by the ranks under mpirun; else rank 0 runs it alone */
    exit_status (*run)(const struct arguments *given);
} command;

extern const command render_command, view_command, measure_command, bake_command,
    viewfactors_command, heat_command, compare_command, check_command, init_command,
    devices_command;
extern const command *const commands[]; /* ended by NULL */

/* The flags that several commands take. */
extern const flag camera_flag, quality_flag, device_flag, set_flag, frames_flag, cache_flag,
    stats_flag, json_flag, quiet_flag;

#endif
