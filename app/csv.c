#include "app/csv.h"

#include <string.h>

#include "app/console.h"

/* An apostrophe keeps a spreadsheet from running a name as a formula. Some split at semicolons. */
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
