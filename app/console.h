/* Messages, progress and exit statuses. */
#ifndef APP_CONSOLE_H
#define APP_CONSOLE_H

#include <stdio.h>

#include "base/error.h"

#define OUT_OF_MEMORY(error) FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory")

typedef enum exit_status { EXIT_DONE, EXIT_DIFFERENT, EXIT_BAD_INPUT, EXIT_FAULT } exit_status;

/* Prints the message of a failure, if `status` is one. A follower first waits for rank 0. */
exit_status report(lambert_status status, const lambert_error *error);

/* Under mpirun, the ranks after the first are followers. They print and write nothing, and leave
 * the exit status to rank 0: a failing one would get that killed before it had said why. */
bool is_one_of_several(void);
bool is_follower(void);

/* A rank that failed waits so long for the others to fail too, and then speaks for itself. */
enum { LEADER_PATIENCE_S = 3, FOLLOWER_PATIENCE_S = 4 };
exit_status report_as_rank(lambert_status status, const lambert_error *error);

/* Fails if anything that was printed to standard output did not arrive. */
lambert_status flush_results(lambert_error *error);

/* Prints the first character of a text, or '?' for a control character; returns the rest. */
const char *print_character(FILE *stream, const char *text);

/* For text from files, arguments and drivers, which must not steer the terminal. */
void print_text(FILE *stream, const char *text);

enum { STAGE_COLUMNS = 14 };

/* Shows warnings and progress on standard error. */
typedef struct console {
    bool is_quiet, has_bar, bar_is_drawn;
    char stage[STAGE_COLUMNS + 1]; /* with `percent`, what the bar shows */
    int percent;
} console;

console console_open(bool quiet);
lambert_listener console_listener(console *screen);
void console_erase_bar(console *screen);
void console_warn(console *screen, const char *message);

/* Prints "label: text", unless the console is quiet. */
void console_note(console *screen, const char *label, const char *text);

#endif
