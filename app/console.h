/* The program's terminal and process: messages, progress, signals and exit statuses. */
#ifndef APP_CONSOLE_H
#define APP_CONSOLE_H

#include <stdio.h>

#include "base/error.h"

typedef enum exit_status { EXIT_DONE, EXIT_DIFFERENT, EXIT_BAD_INPUT, EXIT_FAULT } exit_status;

/* Prints the message if `status` is a failure, and returns the exit status. A secondary rank first
 * waits for rank 0. */
exit_status report(lambert_status status, const lambert_error *error);

/* Under mpirun, the ranks after rank 0 are secondary. They print and write nothing, and leave the
 * exit status to rank 0: if one of them failed first, mpirun would kill rank 0 before it had
 * printed the cause. */
bool has_several_ranks(void);
bool is_secondary_rank(void);

/* How long a failed rank waits for the others to fail too, before it prints its own message. */
enum { ROOT_TIMEOUT_S = 3, SECONDARY_TIMEOUT_S = 4 };
exit_status report_as_rank(lambert_status status, const lambert_error *error);

/* Fails if any text printed to standard output could not be written. */
lambert_status flush_results(lambert_error *error);

/* Prints the first character of a text, or '?' for a control character; returns the rest. */
const char *print_character(FILE *stream, const char *text);

/* Prints untrusted text, from files, arguments or drivers, with '?' for control characters. */
void print_text(FILE *stream, const char *text);

enum { STAGE_COLUMNS = 14 };

/* Shows warnings and progress on standard error. */
typedef struct console {
    bool is_quiet, has_bar, bar_is_drawn;
    char stage[STAGE_COLUMNS + 1]; /* the stage that the bar shows */
    int percent;
} console;

console console_open(bool quiet);
lambert_listener console_listener(console *terminal);
void console_erase_bar(console *terminal);
void console_warn(console *terminal, const char *message);

/* Prints "label: text", unless the console is quiet. */
void console_note(console *terminal, const char *label, const char *text);

/* Sets up signals and standard streams, before any thread starts or file opens. False on failure.
 * SIGINT and SIGTERM keep their default action, which is prompt even inside a driver: outputs are
 * replaced atomically, so nothing needs cleaning up. */
bool process_begin(void);

/* Marks any later exit() as the program's own, and not a library's. */
void process_end(void);

#endif
