/* Commands and their arguments. One declaration of a command drives parsing, checks and help. */
#ifndef APP_COMMAND_H
#define APP_COMMAND_H

#include "app/console.h"

typedef struct flag {
    const char *name;           /* such as "--output" */
    const char *value;          /* the value's name in the help; NULL for a switch or a choice */
    const char *const *choices; /* a list that ends with NULL; or NULL if any text will do */
    const char *help;
    bool is_output; /* the value is a file that the command writes */
    bool is_image;
} flag;

enum { MAX_OPERANDS = 2 };

struct arguments;

typedef struct command {
    const char *name;
    const char *operands[MAX_OPERANDS]; /* the help's names for the files that it reads */
    const char *summary;
    const flag *const *flags; /* ended by NULL */
    bool uses_all_ranks;      /* under mpirun; otherwise rank 0 runs the command alone */
    exit_status (*run)(const struct arguments *args);
} command;

extern const command render_command, view_command, measure_command, annual_command, bake_command,
    viewfactors_command, heat_command, compare_command, check_command, init_command,
    devices_command;
extern const command *const commands[]; /* ended by NULL */

/* The flags that several commands take. */
extern const flag camera_flag, quality_flag, device_flag, set_flag, frames_flag, cache_flag,
    stats_flag, json_flag, quiet_flag;

typedef struct flag_argument {
    const flag *flag;
    const char *value; /* "" for a switch */
    size_t choice;     /* the value's index among the flag's choices */
} flag_argument;

typedef struct arguments {
    const char *command_name;
    const char *operands[MAX_OPERANDS];
    flag_argument *flags; /* in the order given */
    size_t flag_count;
} arguments;

/* Finds a command by name, or fails with a suggestion. */
lambert_status find_command(const char *name, const command **chosen, lambert_error *error);

/* Parses the words after the command's name. `words` ends with NULL and must outlive `args`.
 * Release `args` on failure too. */
lambert_status arguments_parse(const command *chosen, char *const *words, arguments *args,
                               lambert_error *error);
void arguments_release(arguments *args);

/* The value of a flag's last occurrence; NULL if the flag was not given. */
const char *flag_value(const arguments *args, const flag *which);

/* The value of a flag's occurrence number `index`; NULL past the last. */
const char *flag_value_at(const arguments *args, const flag *which, size_t index);

/* The index of the choice in a flag's last occurrence; 0 if the flag was not given. */
size_t flag_choice(const arguments *args, const flag *which);

/* Help texts, on standard output. */
void print_overview(void);
void print_command_help(const command *chosen);
void print_scene_keys(void);

/* ---- Checks on output files, made before the long work ---- */

/* Checks that every output is writable, is no operand and, if an image, has a known format. */
lambert_status check_output_flags(const arguments *args, lambert_error *error);

/* Checks that no output is one of the scene's own files. */
lambert_status check_outputs_against_scene(const arguments *args, const lambert_scene *scene,
                                           lambert_error *error);

/* Checks a path that the command generated, such as a default or a frame's: that it can be written,
 * and is neither an input nor another output. */
lambert_status check_generated_name(const arguments *args, const flag *which,
                                    const lambert_scene *scene, const char *path,
                                    lambert_error *error);

#endif
