/* Reads lists of points, "x y z nx ny nz" a line, as Radiance and spreadsheets write them. */
#include "scene/build.h"

#include "base/file.h"
#include "base/numbers.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* ---- Column headers ---- */

enum { POINT_COLUMNS = 6 };

#define NO_CELL ((size_t)-1)

typedef struct point_header {
    char separator;             /* a space stands for any run of blanks */
    size_t cell_count;          /* up to the last that is not empty */
    size_t cell[POINT_COLUMNS]; /* of x, y, z, nx, ny and nz; NO_CELL if it is not named */
    size_t named;               /* the number of `cell` that are named */
    size_t label_cell;          /* of the column "name", or NO_CELL */
    const char *unit;           /* of the positions, if it is given and is not the metre */
} point_header;

/* Cuts the first cell off `*row`, which is NULL after the last, and drops its quotes. */
static char *cell_take(char **row, char separator) {
    char *cell = *row + (separator == ' ' ? strspn(*row, BLANKS) : 0), *end = cell;
    for (bool quoted = false; *end; end++) {
        quoted ^= *end == '"';
        if (!quoted && (separator == ' ' ? is_blank(*end) : *end == separator))
            break;
    }
    *row = *end ? end + 1 : NULL;
    *end = '\0';
    return text_unquote(cell);
}

/* The unit that a word names, or NULL if it is the metre or no unit. */
static const char *non_metre_unit(const char *word) {
    static const char *const units[] = {"mm",          "millimetres", "millimeters", "cm",
                                        "centimetres", "centimeters", "in",          "inch",
                                        "inches",      "ft",          "feet"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal_nocase(word, units[i]))
            return units[i];
    return NULL;
}

typedef struct cell_words {
    char name[16]; /* its letters without those of a unit: "Normal_X [m]" is "normalx" */
    const char *unit;
} cell_words;

static cell_words read_cell_words(char *cell) {
    cell_words words = {0};
    for (char *end; *cell; cell = end + (*end != '\0')) {
        end = cell;
        while (is_letter(*end))
            end++;
        char after = *end;
        *end = '\0';
        const char *unit = non_metre_unit(cell);
        bool is_metre = text_equal_nocase(cell, "m");
        if (unit || is_metre)
            words.unit = unit; /* the last one: "x in m" is not in inches */
        else
            strncat(words.name, cell, sizeof words.name - 1 - strlen(words.name));
        *end = after;
    }
    return words;
}

/* The column that a name means: an axis, before or after a word for position or direction. */
static size_t column_named(cell_words words) {
    char *name = words.name;
    static const char *const positions[] = {"", "p", "pos", "position", "point", "org", NULL};
    static const char *const directions[] = {"n",         "norm", "normal", "d", "dir",
                                             "direction", "vec",  "vector", "v", NULL};
    for (size_t axis = 0, length = strlen(name); length > 0 && axis < 3; axis++) {
        char *stem = name + 1;
        if (lower_case(name[length - 1]) == "xyz"[axis]) {
            name[length - 1] = '\0';
            stem = name;
        } else if (lower_case(name[0]) != "xyz"[axis]) {
            continue;
        }
        return text_in_list(stem, positions)    ? axis
               : text_in_list(stem, directions) ? 3 + axis
                                                : NO_CELL;
    }
    return NO_CELL;
}

/* Guesses a header's separator. Names may have blanks, and commas unless those separate. */
static char separator_of(const char *line) {
    for (const char *mark = "\t;,"; *mark; mark++) {
        size_t count = 0;
        for (const char *c = line + strspn(line, BLANKS); *c; c++)
            count += *c == *mark;
        if (count >= POINT_COLUMNS - 1)
            return *mark;
    }
    return ' ';
}

/* What a line says of units. A lone "in" may be a word, and "grid of 500 mm" gives no unit. */
typedef struct unit_hints {
    const char *unit;
    size_t units, lone_ins, others;
    bool is_of_points; /* the unit follows nothing but columns and words that announce it */
    bool follows_other;
} unit_hints;

static void note_cell(unit_hints *hints, const char *cell, cell_words words, size_t column) {
    static const char *const announcing[] = {"unit",        "units",  "all",       "are",
                                             "coordinates", "points", "positions", "lengths",
                                             "dimensions",  NULL};
    bool is_other = *words.name ? column == NO_CELL && !text_in_list(words.name, announcing)
                                : strpbrk(cell, DIGITS) != NULL;
    hints->others += is_other;
    hints->follows_other = is_other || (hints->follows_other && column == NO_CELL);
    if (text_equal_nocase(cell, "in")) {
        hints->lone_ins++;
    } else if (words.unit && !is_other && (column == NO_CELL || column < 3)) {
        hints->unit = words.unit;
        hints->units++;
        hints->is_of_points |= !hints->follows_other;
    }
}

static const char *unit_from(const unit_hints *hints, size_t named) {
    if (hints->lone_ins >= 3 && named == 0 && hints->others <= 1)
        return "in";
    bool is_row_of_units = hints->units >= 3 && (named >= 3 || hints->others <= hints->units);
    bool is_said = hints->is_of_points && (named >= 3 || hints->others == 0);
    return is_row_of_units || is_said ? hints->unit : NULL;
}

/* Parses any line as a header. A title names no column. */
static point_header header_read(char *line) {
    point_header header = {.separator = separator_of(line), .label_cell = NO_CELL};
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        header.cell[i] = NO_CELL;
    unit_hints hints = {0};
    for (size_t index = 0; line;) {
        char *cell = cell_take(&line, header.separator);
        bool is_empty = !*cell, is_bracketed = *cell == '(' || *cell == '[';
        cell_words words = read_cell_words(cell);
        bool is_unit = !*words.name;
        if (header.label_cell == NO_CELL && text_equal_nocase(cell, "name"))
            header.label_cell = index;
        size_t column = column_named(words);
        note_cell(&hints, cell, words, column);
        if (column != NO_CELL && header.cell[column] == NO_CELL) {
            header.cell[column] = index;
            header.named++;
        }
        if (header.separator == ' ' && (is_empty || (is_bracketed && is_unit)))
            continue; /* such as the unit of "x [m]" */
        index++;
        header.cell_count = is_empty ? header.cell_count : index;
    }
    header.unit = unit_from(&hints, header.named);
    return header;
}

typedef struct point_list {
    line_reader *lines;
    lambert_error *error;
    point_header header;    /* the last that named all six columns, else the default */
    bool has_header_points; /* some point was read under it */
    bool has_plain_header;  /* a header outside a comment, which no comment replaces */
    bool has_points;
    bool has_unknown_header; /* a header of six names that are not all known */
} point_list;

typedef struct point_row {
    number_field fields[POINT_COLUMNS];
    size_t count;
    const char *label; /* in the line; or NULL */
} point_row;

static const point_header default_header = {
    .cell_count = POINT_COLUMNS, .cell = {0, 1, 2, 3, 4, 5}, .label_cell = NO_CELL};

#define LIST_FAIL(list, ...) FAIL_ON_LINE((list)->error, (list)->lines, __VA_ARGS__)

/* ---- The limit ---- */

static lambert_status fail_too_many(const char *path, lambert_error *error) {
    return FAIL(error, LAMBERT_BAD_INPUT, "%s: past the limit of %d sensors", path, MAX_SENSORS);
}

/* Counts the lines that have six runs of digits before any #, in constant memory. */
static size_t count_points(FILE *stream, size_t capacity) {
    char block[1 << 14];
    size_t points = 0, runs = 0;
    bool in_run = false, in_comment = false;
    for (size_t size; points <= capacity && (size = fread(block, 1, sizeof block, stream)) > 0;) {
        for (const char *c = block; c < block + size; c++) {
            bool is_numeric = is_digit(*c) || *c == '.';
            points += is_numeric && !in_run && !in_comment && ++runs == POINT_COLUMNS;
            in_run = is_numeric;
            in_comment |= *c == '#';
            if (*c == '\n' || *c == '\r') {
                runs = 0;
                in_comment = false;
            }
        }
    }
    return points;
}

lambert_status points_precount(const char *path, size_t *capacity, lambert_error *error) {
    size_t size;
    TRY(file_size(path, &size, error));
    FILE *stream = fopen(path, "rb");
    if (!stream) /* reading the list reports the cause */
        return LAMBERT_OK;
    size_t points = count_points(stream, *capacity);
    fclose(stream);
    if (points > *capacity)
        return fail_too_many(path, error);
    *capacity -= points;
    return LAMBERT_OK;
}

/* ---- Comments, titles and headers ---- */

/* Whether a # starts #N/A, #DIV/0!, #NAME? or the like, which must not pass for a comment. */
static bool is_spreadsheet_error(const char *hash) {
    size_t length = 1 + strspn(hash + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return text_after(hash, "#N/A") || (length > 3 && (hash[length] == '!' || hash[length] == '?'));
}

/* The text of a line that is all comment, else NULL. Several semicolons separate cells. */
static char *comment_in(char *line) {
    line += strspn(line, BLANKS);
    bool is_comment = (*line == '#' && !is_spreadsheet_error(line)) || text_after(line, "//") ||
                      (*line == ';' && !strchr(line + 1, ';'));
    return is_comment ? line + strspn(line, "#/;" BLANKS) : NULL;
}

/* A semicolon starts a comment only after a whole point. */
static void cut_comment(char *text) {
    char *hash = strchr(text, '#'), *slashes = strstr(text, "//");
    if (hash && !is_spreadsheet_error(hash))
        *hash = '\0';
    if (slashes)
        *slashes = '\0';
    char *semicolon = strstr(text, " ;") ? strstr(text, " ;") + 1 : strchr(text, ';');
    if (!semicolon)
        return;
    *semicolon = '\0';
    if (numbers_split(text, NULL, 0) < POINT_COLUMNS)
        *semicolon = ';';
}

/* Whether a line was meant as a point, however broken: it must not be skipped as a title. */
static bool is_meant_as_point(const char *line) {
    number_field fields[16 * POINT_COLUMNS];
    size_t count = min_size(numbers_split(line, fields, COUNT_OF(fields)), COUNT_OF(fields));
    size_t numbers = 0, run = 0, longest_run = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_number = fields[i].kind != FIELD_WORD;
        numbers += is_number;
        run = is_number || starts_like_number(fields[i].text) ? run + 1 : 0;
        longest_run = max_size(longest_run, run);
    }
    return numbers >= POINT_COLUMNS - 1 || (numbers >= 2 && numbers == count) ||
           (numbers >= 3 && 3 * numbers >= 2 * count) ||
           (count >= POINT_COLUMNS && longest_run >= (count == POINT_COLUMNS ? 3 : POINT_COLUMNS));
}

static bool is_out_of_order(const point_header *header) {
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        if (header->cell[i] != NO_CELL && header->cell[i] != i)
            return true;
    return false;
}

/* Reads a line that holds no point. NumPy and others write their header as a comment. */
static lambert_status read_words(point_list *list, char *line, bool is_comment) {
    point_header header = header_read(line);
    if (header.unit)
        return LIST_FAIL(list, "the points are in %s, but must be in metres", header.unit);
    if (header.named == POINT_COLUMNS && !(is_comment && list->has_plain_header)) {
        list->has_plain_header = !is_comment;
        list->header = header;
        list->has_header_points = false;
    } else if (!is_comment && header.named >= 3 && header.cell_count == POINT_COLUMNS &&
               is_out_of_order(&header)) {
        return LIST_FAIL(list, "these columns are not x y z nx ny nz; to give them in another "
                               "order, use those six names");
    } else if (!is_comment && header.cell_count == POINT_COLUMNS) {
        list->has_unknown_header |= header.separator != ' ' || header.named >= 3;
    }
    return LAMBERT_OK;
}

/* ---- Rows ---- */

/* A sentence has more words than there are columns. "The points: nx ny nz x y z" still gives their
 * order, but "The normal nx ny nz follows x y z" does not. */
static point_header header_in_sentence(point_header header) {
    size_t first = NO_CELL;
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        first = min_size(first, header.cell[i]);
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        if ((header.cell[i] -= first) >= POINT_COLUMNS)
            return default_header;
    header.cell_count = POINT_COLUMNS;
    return header;
}

/* Splits a row of just six numbers, with any separators. */
static lambert_status split_numbers(const point_list *list, char *line, point_row *row) {
    number_field fields[POINT_COLUMNS + 1];
    cut_comment(line);
    row->count = numbers_split(line, fields, COUNT_OF(fields));
    for (size_t i = 0; i < min_size(row->count, POINT_COLUMNS); i++)
        row->fields[i] = fields[row->count == POINT_COLUMNS ? list->header.cell[i] : i];
    if (row->count <= POINT_COLUMNS)
        return LAMBERT_OK;
    return LIST_FAIL(list,
                     "expected the 6 numbers x y z nx ny nz, but found %zu fields; write numbers "
                     "without units and marks of thousands, and name other columns in a header",
                     row->count);
}

/* Picks the six named cells from a wider row. A row of another length than the header is refused,
 * since its cells may have shifted. */
static lambert_status split_cells(const point_list *list, char *line, point_row *row) {
    static const char *const summaries[] = {"total", "sum", "average", "mean", NULL};
    const point_header *header = &list->header;
    row->count = POINT_COLUMNS;
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        row->fields[i] = number_parse("");
    size_t cell_count = 0;
    for (size_t index = 0; line && !(index >= header->cell_count && comment_in(line)); index++) {
        char *cell = cell_take(&line, header->separator);
        if (index == 0 && text_in_list(cell, summaries))
            return LIST_FAIL(list, "a row \"%s\" is no point; remove or rename it", cell);
        cell_count = *cell ? index + 1 : cell_count;
        row->label = index == header->label_cell ? cell : row->label;
        for (size_t i = 0; i < POINT_COLUMNS; i++) {
            if (header->cell[i] == index) {
                cut_comment(cell);
                row->fields[i] = number_parse(cell);
            }
        }
    }
    if (header->separator == ' ' ? cell_count == header->cell_count
                                 : cell_count <= header->cell_count)
        return LAMBERT_OK;
    return LIST_FAIL(list,
                     "the header has %zu columns, but this row has %zu; put quotes around a "
                     "cell that holds a separator",
                     header->cell_count, cell_count);
}

/* "1,250" is a decimal where semicolons separate, or beside a number such as "0,75". */
static lambert_status check_numbers(const point_list *list, const point_row *row,
                                    bool has_semicolons) {
    bool has_point = false, has_comma = false;
    for (const number_field *f = row->fields; f < row->fields + row->count; f++) {
        has_point |= f->kind == FIELD_NUMBER && memchr(f->text, '.', f->length);
        has_comma |= f->kind == FIELD_NUMBER && memchr(f->text, ',', f->length);
    }
    bool commas_are_decimal = !has_point && (has_comma || has_semicolons);
    for (const number_field *f = row->fields; f < row->fields + row->count; f++) {
        if (f->length == 0)
            return LIST_FAIL(list, "a cell of x y z nx ny nz is empty");
        if (f->kind != FIELD_NUMBER && !(f->kind == FIELD_AMBIGUOUS && commas_are_decimal))
            return LIST_FAIL(list, "\"%.*s\" %s", FIELD_TEXT(*f), number_fault(f));
        if (fabs(f->value) > MAX_MAGNITUDE)
            return LIST_FAIL(list, "\"%.*s\" is past the limit of %g", FIELD_TEXT(*f),
                             MAX_MAGNITUDE);
    }
    if (has_point && has_comma)
        return LIST_FAIL(list, "its numbers have both points and commas; write decimals with a "
                               "point, and thousands without a mark");
    if (row->count < POINT_COLUMNS)
        return LIST_FAIL(list, "expected the 6 numbers x y z nx ny nz, but found %zu", row->count);
    return LAMBERT_OK;
}

static lambert_status read_point(point_list *list, char *line, scene_sensor *sensor) {
    point_header *header = &list->header;
    bool has_semicolons = strchr(line, ';') != NULL;
    if (!list->has_header_points &&
        (header->separator == ' ' || !strchr(line, header->separator)) &&
        numbers_split(line, NULL, 0) == POINT_COLUMNS)
        *header = header_in_sentence(*header);
    list->has_points = list->has_header_points = true;

    point_row row = {0};
    TRY(header->cell_count > POINT_COLUMNS ? split_cells(list, line, &row)
                                           : split_numbers(list, line, &row));
    TRY(check_numbers(list, &row, has_semicolons));
    const number_field *f = row.fields;
    sensor->label = row.label;
    sensor->position = (vec3){f[0].value, f[1].value, f[2].value};
    vec3 normal = {f[3].value, f[4].value, f[5].value};
    if (list->has_unknown_header && !list->has_plain_header && fabs(vec_length(normal) - 1) > 0.02)
        return LIST_FAIL(list, "the header does not name x y z nx ny nz, and the last three "
                               "numbers are no direction of length 1; use those six names");
    sensor->normal = vec_unit(normal);
    return vec_length(sensor->normal) > 0 ? LAMBERT_OK
                                          : LIST_FAIL(list, "the direction nx ny nz is zero");
}

/* Concatenated files repeat their header, but any other line among the points is a broken point. */
static bool holds_point(const point_list *list, const char *line) {
    if (!list->has_points)
        return is_meant_as_point(line);
    if (starts_like_number(line + strspn(line, BLANKS)) || is_meant_as_point(line))
        return true;
    char copy[1024];
    snprintf(copy, sizeof copy, "%s", line);
    return header_read(copy).named < POINT_COLUMNS;
}

/* Whether a comment such as "#1,2,3,0.8,0,0,1" may be a point whose first column is a name. */
static bool may_be_numbered_point(const point_list *list, const char *line, const char *comment) {
    for (size_t i = 0; i < POINT_COLUMNS; i++)
        if (list->header.cell[i] == 0)
            return false;
    return *line == '#' && is_digit(line[1]) && is_meant_as_point(comment);
}

/* Whether a line ends within a cell's quotes. A quote elsewhere may stand for inches. */
static bool ends_in_quotes(const char *line) {
    bool quoted = false;
    for (const char *c = strchr(line, '"'); c; c = strchr(c + 1, '"'))
        quoted = !quoted && (c == line || strchr(",;\t\"", c[-1]));
    return quoted;
}

/* The next line, with those that follow it if a spreadsheet's cell has line breaks. */
static char *next_row(line_reader *lines) {
    enum { MAX_CELL_BYTES = 256 };
    char *row = lines_next_untrimmed(lines);
    if (!row || !ends_in_quotes(row))
        return row;
    char *end = memchr(lines->rest, '"', strnlen(lines->rest, MAX_CELL_BYTES));
    if (!end || !strchr(",;\t\r\n", end[1]) || strchr(",;\t\r\n", end[-1]))
        return row;
    while (lines->rest <= end) {
        char *gap = row + strlen(row);
        memset(gap, ' ', (size_t)(lines_next_untrimmed(lines) - gap));
    }
    return row;
}

lambert_status points_read(lambert_scene *scene, line_reader *lines, const char *name, size_t limit,
                           lambert_error *error) {
    point_list list = {.lines = lines, .error = error, .header = default_header};
    for (char *line; (line = next_row(lines));) {
        text_normalise(line);
        char *comment = comment_in(line);
        if (!line[strspn(line, BLANKS ",;\"`")]) /* empty cells, or Markdown's fence */
            continue;
        if (comment && may_be_numbered_point(&list, line, comment))
            return LIST_FAIL(&list, "this may be a comment, or a point whose name starts with #; "
                                    "put a blank after the #, or quotes around the name");
        if (comment || !holds_point(&list, line)) {
            TRY(read_words(&list, comment ? comment : line, comment != NULL));
            continue;
        }
        if (scene->sensor_count == limit)
            return fail_too_many(lines->path, error);
        scene_sensor sensor = {.name = name};
        TRY(read_point(&list, line, &sensor));
        TRY(text_own(&scene->memory, &sensor.label, error));
        TRY(APPEND(&scene->memory, scene->sensors, scene->sensor_count, error, sensor));
    }
    if (!list.has_points)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: no line holds a point as x y z nx ny nz",
                    lines->path);
    return LAMBERT_OK;
}
