#include "app/help.h"

#include <string.h>

#include "app/arguments.h"

enum { TERM_COLUMNS = 28, PAGE_COLUMNS = 80 };

static size_t length_of_words_that_fit(const char *text, size_t room) {
    size_t length = strlen(text);
    if (length <= room)
        return length;
    while (room > 0 && text[room] != ' ')
        room--;
    return room ? room : strcspn(text, " ");
}

/* Wraps a text into the right-hand column, on a line that already has `used` characters. */
static void describe(int used, const char *text) {
    if (used > TERM_COLUMNS - 2) {
        putchar('\n');
        used = 0;
    }
    do {
        size_t length = length_of_words_that_fit(text, PAGE_COLUMNS - TERM_COLUMNS);
        printf("%*s%.*s\n", TERM_COLUMNS - used, "", (int)length, text);
        text += length + strspn(text + length, " ");
        used = 0;
    } while (*text);
}

static int print_name_and_operands(const command *chosen) {
    int used = printf("%s", chosen->name);
    for (size_t i = 0; i < MAX_OPERANDS && chosen->operands[i]; i++)
        used += printf(" %s", chosen->operands[i]);
    return used;
}

void print_overview(void) {
    puts("lambert is a radiosity engine: a scene in, pictures and lux values out.\n\n"
         "Usage: lambert COMMAND [FLAGS]\n");
    for (const command *const *each = commands; *each; each++) {
        int indent = printf("  ");
        describe(indent + print_name_and_operands(*each), (*each)->summary);
    }
    describe(printf("  help COMMAND"), "List a command's flags.");
    describe(printf("  help keys"), "List the sections and keys of a scene file.");
    describe(printf("  --version"), "Print the version.");
    puts("\nSCENE is an .ini file or a bare model.\n"
         "Exit status: 0 done; 1 compare found a difference; 2 bad input or usage;\n"
         "3 device, memory or disk.");
}

void print_command_help(const command *chosen) {
    printf("Usage: lambert ");
    print_name_and_operands(chosen);
    printf(" [FLAGS]\n\n%s\n\n", chosen->summary);
    for (const flag *const *each = chosen->flags; *each; each++) {
        value_hint hint = flag_hint(*each);
        describe(printf("  %s%s%s", (*each)->name, *hint.text ? " " : "", hint.text),
                 (*each)->help);
    }
}

void print_scene_keys(void) {
    puts("The keys of a scene file. --set SECTION.KEY=VALUE sets one for a single run.");
    const char *section = "";
    lambert_key key;
    for (size_t i = 0; lambert_scene_key(i, &key); i++) {
        if (strcmp(key.section, section) != 0)
            printf("\n[%s]\n", key.section);
        section = key.section;
        describe(printf("  %s", key.name), key.help);
        char values[256];
        snprintf(values, sizeof values, "(%s%s%s)", key.accepts, key.fallback ? "; default " : "",
                 key.fallback ? key.fallback : "");
        describe(0, values);
    }
}
