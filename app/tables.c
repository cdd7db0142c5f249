#include "app/tables.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "app/console.h"
#include "base/clock.h"
#include "base/paths.h"

/* An apostrophe keeps a spreadsheet from running a name as a formula. Semicolons are quoted, since
 * some spreadsheets split at them. */
void csv_print_name(FILE *stream, const char *name) {
    bool looks_like_formula = strspn(name + strspn(name, " "), "=+-@") > 0;
    const char *quote = looks_like_formula || strpbrk(name, ",;\"") ? "\"" : "";
    fprintf(stream, "%s%s", quote, looks_like_formula ? "'" : "");
    while (*name) {
        if (*name == '"')
            putc('"', stream);
        name = print_character(stream, name);
    }
    fputs(quote, stream);
}

void csv_print_position(FILE *stream, const double position[3]) {
    for (int axis = 0; axis < 3; axis++) /* adding 0 turns -0 into 0 */
        fprintf(stream, ",%.12g", position[axis] + 0.0);
}

/* A name without an extension is allowed, since it may be a pipe or a device. */
lambert_status check_table_name(const char *path, lambert_error *error) {
    if (path && *path_extension(path) && !path_has_extension(path, ".csv") &&
        !path_has_extension(path, ".txt"))
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: a table's name must end in .csv or .txt; --report writes a page", path);
    return LAMBERT_OK;
}

lambert_status check_report_name(const char *path, lambert_error *error) {
    if (path && !path_has_extension(path, ".html") && !path_has_extension(path, ".htm"))
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s: a report's name must end in .html; print it from a browser for a PDF",
                    path);
    return LAMBERT_OK;
}

void csv_end_with_error(FILE *stream, double percent) {
    if (isnan(percent))
        fputs(",\n", stream);
    else
        fprintf(stream, ",%.3g\n", percent);
}

lambert_status table_open(table *t, bool in_memory, lambert_error *error) {
    *t = (table){0};
    t->stream = in_memory ? open_memstream(&t->text, &t->size) : stdout;
    return t->stream ? LAMBERT_OK : OUT_OF_MEMORY(error);
}

void table_close(table *t) {
    if (t->stream && t->stream != stdout)
        fclose(t->stream);
    free(t->text);
}

lambert_status table_print(table *t, table_printer *print, const void *subject,
                           lambert_error *error) {
    errno = 0; /* glibc reports only through errno that a memory stream could not grow */
    TRY(print(t->stream, subject, error));
    if (t->stream == stdout)
        return flush_results(error);
    bool is_cut = fflush(t->stream) || ferror(t->stream) || errno == ENOMEM;
    return is_cut ? OUT_OF_MEMORY(error) : LAMBERT_OK;
}

lambert_status table_write(command_task *task, const char *path, table_printer *print,
                           const void *subject, lambert_error *error) {
    console_erase_bar(&task->terminal);
    double start = now_s();
    table t;
    lambert_status status = table_open(&t, path != NULL, error);
    if (status == LAMBERT_OK)
        status = table_print(&t, print, subject, error);
    if (status == LAMBERT_OK && path)
        status = lambert_write_file(path, t.text, t.size, error);
    table_close(&t);
    task->write_seconds += now_s() - start;
    return status;
}
