/* CSV and other text tables, printed to standard output or written to a file. */
#ifndef APP_TABLES_H
#define APP_TABLES_H

#include <stdio.h>

#include "app/task.h"

/* Prints `subject`. A printer may stop early if the stream fails, which its caller reports. */
typedef lambert_status table_printer(FILE *stream, const void *subject, lambert_error *error);

/* Text that goes to standard output, or is collected in memory. An open table must not move. */
typedef struct table {
    FILE *stream;
    char *text; /* all that was printed into memory */
    size_t size;
} table;

/* Call table_close on failure too. */
lambert_status table_open(table *t, bool in_memory, lambert_error *error);
void table_close(table *t);

/* Runs a printer, and fails unless all its text was written. */
lambert_status table_print(table *t, table_printer *print, const void *subject,
                           lambert_error *error);

/* Runs a printer into a file, replaced atomically, or to standard output for a NULL `path`. */
lambert_status table_write(command_task *task, const char *path, table_printer *print,
                           const void *subject, lambert_error *error);

/* Prints a name from the user's files as a CSV cell that a spreadsheet will read as text. */
void csv_print_name(FILE *stream, const char *name);

/* Prints the cells x, y and z, each after a comma. */
void csv_print_position(FILE *stream, const double position[3]);

/* Fails unless `path`, which may be NULL, is a name for a CSV file. */
lambert_status check_table_name(const char *path, lambert_error *error);

/* The same for a report. */
lambert_status check_report_name(const char *path, lambert_error *error);

/* Ends a row with the cell `error_percent`, which is empty for NaN. */
void csv_end_with_error(FILE *stream, double percent);

#endif
