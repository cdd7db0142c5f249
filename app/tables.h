/* Results that go to standard output or to files. */
#ifndef APP_TABLES_H
#define APP_TABLES_H

#include "app/job.h"

/* May stop early if the stream fails; the caller reports that. */
typedef lambert_status table_printer(FILE *stream, const void *subject, lambert_error *error);

/* Text on its way to standard output, or gathered in memory. It must not move once open. */
typedef struct table {
    FILE *stream;
    char *text; /* all that was printed into memory */
    size_t size;
} table;

/* It is to be closed on failure too. */
lambert_status table_open(table *t, bool in_memory, lambert_error *error);
void table_close(table *t);

/* Fails unless all of it has arrived. */
lambert_status table_print(table *t, table_printer *print, const void *subject,
                           lambert_error *error);

/* Replaces a file in one step or, if `path` is NULL, prints to standard output. */
lambert_status table_write(job *task, const char *path, table_printer *print, const void *subject,
                           lambert_error *error);

#endif
