/* Reads and writes scene files. inih cuts lines at 199 bytes and section names at 49, takes an
 * indented line as a continuation, skips empty sections and gives its handler no line number. So
 * this reader trims and keeps each line and opens the sections, and inih finds the keys. */
#include "scene/config/config.h"

#include "base/file.h"
#include "base/paths.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

/* ---- Reading ---- */

typedef struct ini_file {
    scene_config *config;
    line_reader lines;
    char *line; /* the whole of the line that inih is looking at */
    config_section *section;
    lambert_status status;
    lambert_error *error;
} ini_file;

static config_place here(const ini_file *file) {
    return (config_place){.source = file->lines.path, .line = file->lines.number};
}

/* Trims a line in place and, unless it has quotes, makes its typographic characters plain. */
static char *ini_plain_line(char *line) {
    if (!strchr(line, '"'))
        text_normalise(line);
    return text_trim(line);
}

/* The first ] with at most a comment after it, since names may hold brackets. If `quote` is not 0,
 * the ] must follow that character. */
static char *closing_bracket(char *text, char quote) {
    char last = '\0';
    for (; *text; text++) {
        if (*text == ']' && (!quote || last == quote)) {
            char next = text[1 + strspn(text + 1, BLANKS)];
            if (!next || next == ';' || next == '#')
                return text;
        }
        if (!is_blank(*text))
            last = *text;
    }
    return NULL;
}

/* The text between a header's brackets, cut in place; NULL if the header is not closed. */
static char *ini_header_in(char *line) {
    char *name = line + 1 + strspn(line + 1, BLANKS);
    name += strcspn(name, BLANKS "]");
    name += strspn(name, BLANKS);
    char *end = is_quote(*name) ? closing_bracket(name + 1, *name) : NULL;
    if (!end)
        end = closing_bracket(line, '\0');
    if (!end)
        return NULL;
    *end = '\0';
    return line + 1;
}

/* The value of a line "key = value", with its comment cut off in place. */
static char *ini_value_in(char *line, key_id key) {
    char *text = line + strcspn(line, "=:") + 1;
    value_cut_comment(&key_specs[key], text);
    return text;
}

static lambert_status open_section(ini_file *file) {
    scene_config *config = file->config;
    char *header = ini_header_in(file->line);
    if (!header)
        return FAIL(file->error, LAMBERT_BAD_INPUT, "a section's line must end with ]");
    section_kind kind;
    const char *name;
    TRY(config_parse_header(header, &kind, &name, file->error));

    /* A model may have two materials that differ in case alone, and each needs its section. */
    const char *called = *name ? name : section_specs[kind].name;
    size_t earlier = kind == SECTION_MATERIAL ? names_find_exact(&config->names[kind], called)
                                              : names_find(&config->names[kind], called);
    if (earlier != NAME_MISSING)
        return FAIL(file->error, LAMBERT_BAD_INPUT,
                    "repeated section [%s%s%.100s], first on line %zu%s", section_specs[kind].name,
                    *name ? " " : "", name, config->sections[earlier].place.line,
                    section_specs[kind].takes_name ? "; give each a name of its own" : "");
    return config_add_section(config, kind, name, here(file), &file->section, file->error);
}

static lambert_status check_unrepeated(const ini_file *file, key_id key, long frame) {
    const key_spec *spec = &key_specs[key];
    const config_entry *earlier = config_given(file->section, key);
    if (earlier && !earlier->track != (frame == NO_FRAME))
        return FAIL(file->error, LAMBERT_BAD_INPUT,
                    "give %s either plainly or at frames, not both; it is also on line %zu",
                    spec->name, earlier->place.line);
    if (earlier && !earlier->track)
        return FAIL(file->error, LAMBERT_BAD_INPUT, "repeated key \"%s\", first on line %zu",
                    spec->name, earlier->place.line);
    earlier = config_alternative_given(file->section, key);
    if (earlier)
        return FAIL(file->error, LAMBERT_BAD_INPUT,
                    "give %s or %s (line %zu), not both, for %s \"%.100s\"", spec->name,
                    key_specs[earlier->key].name, earlier->place.line,
                    section_specs[spec->section].name, file->section->name);
    return LAMBERT_OK;
}

static lambert_status store_key(ini_file *file, const char *name) {
    if (!file->section)
        return FAIL(file->error, LAMBERT_BAD_INPUT, "key \"%.100s\" comes before any [section]",
                    name);
    key_id key;
    long frame;
    char words[INI_MAX_LINE];
    snprintf(words, sizeof words, "%s", name);
    TRY(track_parse_key(file->section->kind, words, &key, &frame, file->error));
    TRY(check_unrepeated(file, key, frame));

    key_value value;
    TRY(value_parse(&key_specs[key], ini_value_in(file->line, key), &value, file->error));
    if (key_specs[key].type == VALUE_PATH) {
        char *path;
        TRY(path_resolve(file->config->memory, file->lines.path, value.text, &path, file->error));
        path_correct_case(path);
        value.text = path;
    }
    return track_store(file->config, file->section, key, frame, value, here(file), file->error);
}

static char *next_line(char *line, int size, void *user) {
    ini_file *file = user;
    if (file->status != LAMBERT_OK)
        return NULL;
    file->line = lines_next(&file->lines);
    if (!file->line)
        return NULL;
    file->line = ini_plain_line(file->line);
    bool is_header = file->line[0] == '[';
    if (is_header)
        file->status = open_section(file);
    size_t length = is_header ? 0 : strnlen(file->line, (size_t)size - 2);
    memcpy(line, file->line, length);
    line[length] = '\0';
    return line;
}

static int on_key(void *user, const char *section, const char *name, const char *value) {
    (void)section;
    (void)value;
    ini_file *file = user;
    file->status = store_key(file, name);
    return 1;
}

lambert_status config_read(scene_config *config, lambert_error *error) {
    size_t size;
    TRY(file_size(config->path, &size, error));
    if (size > MAX_CONFIG_BYTES)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: past the limit of %d MiB for a scene file",
                    config->path, MAX_CONFIG_BYTES >> 20);
    ini_file file = {.config = config, .error = error};
    TRY(lines_open(config->memory, config->path, &file.lines, error));

    /* Reading stops at the handler's first error, so any syntax error of inih's came earlier. */
    int bad_line = ini_parse_stream(next_line, &file, on_key, &file);
    if (bad_line < 0)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory while reading %s", config->path);
    if (bad_line > 0)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "%s:%d: expected \"key = value\", \"[section]\" or a comment after ; or #",
                    config->path, bad_line);
    TRY(blame(here(&file), file.status, error));
    return tracks_sort(config, error);
}

/* ---- Writing ----
 * A name or path is tried bare, then in each kind of quotes, and written in the first form that
 * reads back unchanged. The key KEY_COUNT stands for the header. */

typedef struct ini_writer {
    arena *memory;
    const config_section *section;
    buffer *text;
    lambert_error *error;
} ini_writer;

/* Names a character that no quotes can protect, or gives NULL. A line break would start a new line,
 * and a path's backslash is read as a slash. */
static const char *unquotable_mark(key_id key, const char *text) {
    if (strpbrk(text, "\r\n"))
        return "a line break";
    bool is_path = key != KEY_COUNT && key_specs[key].type == VALUE_PATH;
    return is_path && strchr(text, '\\') ? "a backslash" : NULL;
}

static bool reads_back(char *line, key_id key, const char *wanted) {
    line = ini_plain_line(line);
    char *text = key == KEY_COUNT ? ini_header_in(line) : ini_value_in(line, key);
    if (text && key == KEY_COUNT)
        text_take_word(&text);
    return text && strcmp(text_unquote(text), wanted) == 0;
}

static lambert_status print_text(const ini_writer *writer, buffer *to, key_id key, const char *text,
                                 const char *quote) {
    if (key == KEY_COUNT)
        return buffer_print(writer->memory, to, writer->error, "[%s %s%s%s]",
                            section_specs[writer->section->kind].name, quote, text, quote);
    return buffer_print(writer->memory, to, writer->error, "%s = %s%s%s", key_specs[key].name,
                        quote, text, quote);
}

static lambert_status write_text(const ini_writer *writer, key_id key, const char *text) {
    static const char *const quotes[] = {"", "\"", "'"};
    const char *mark = unquotable_mark(key, text);
    for (size_t i = 0; !mark && i < COUNT_OF(quotes); i++) {
        buffer trial = {0};
        TRY(print_text(writer, &trial, key, text, quotes[i]));
        if (reads_back(trial.bytes, key, text))
            return print_text(writer, writer->text, key, text, quotes[i]);
    }
    size_t length = strcspn(text, "\r\n");
    return FAIL(writer->error, LAMBERT_BAD_INPUT,
                "a scene file cannot hold the %s \"%.*s\" of a [%s]: it has %s",
                key == KEY_COUNT ? "name" : key_specs[key].name, (int)min_size(length, 1000), text,
                section_specs[writer->section->kind].name,
                mark ? mark : "this mix of quotes and other marks");
}

static lambert_status write_header(const ini_writer *writer) {
    const config_section *section = writer->section;
    if (section->named)
        return write_text(writer, KEY_COUNT, section->name);
    return buffer_print(writer->memory, writer->text, writer->error, "[%s]", section->name);
}

static lambert_status write_track(const ini_writer *writer, const config_entry *entry) {
    const key_spec *key = &key_specs[entry->key];
    for (size_t i = 0; i < entry->track->count; i++) {
        const track_point *point = &entry->track->points[i];
        char value[128];
        value_format(key, point->numbers, value, sizeof value);
        TRY(buffer_print(writer->memory, writer->text, writer->error, "%s%s@%ld = %s",
                         i > 0 ? "\n" : "", key->name, point->frame, value));
    }
    return LAMBERT_OK;
}

static lambert_status write_entry(const ini_writer *writer, const config_entry *entry,
                                  const char *file) {
    const key_spec *key = &key_specs[entry->key];
    if (entry->track)
        return write_track(writer, entry);
    if (key_takes_text(key))
        return write_text(writer, entry->key, key->type == VALUE_PATH ? file : entry->value.text);
    char value[128];
    value_format(key, entry->value.numbers, value, sizeof value);
    return print_text(writer, writer->text, entry->key, value, "");
}

lambert_status config_write_section(arena *owner, const config_section *section, const char *file,
                                    buffer *text, lambert_error *error) {
    ini_writer writer = {owner, section, text, error};
    TRY(write_header(&writer));
    for (key_id key = 0; key < KEY_COUNT; key++) {
        const config_entry *entry = config_typed(section, key);
        if (!entry)
            continue;
        TRY(buffer_print(owner, text, error, "\n"));
        TRY(write_entry(&writer, entry, file));
    }
    return buffer_print(owner, text, error, "\n");
}
