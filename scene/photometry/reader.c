/* Reads the lines, numbers and lists of photometric files, with line numbers for errors. */
#include "base/file.h"
#include "base/numbers.h"
#include "scene/photometry/formats.h"

#include <string.h>

enum { MAX_BYTES = 64 << 20, MAX_TEXT_BYTES = 1000 };

/* In kernels, angles that are closer than this many degrees would be one. */
#define MIN_ANGLE_STEP 1e-4

/* Subtracting stray light leaves some readings below 0, by up to this fraction of the peak. */
#define NOISE_FRACTION 0.01

lambert_status reader_open(photometry_reader *in, const char *path) {
    size_t size, nuls = 0;
    TRY(file_size(path, &size, in->error));
    in->lines.path = path;
    if (size > MAX_BYTES)
        return READ_FAIL(in, "past the limit of %d MiB for a luminaire", MAX_BYTES >> 20);
    buffer file;
    TRY(file_read(in->scratch, path, MAX_BYTES, &file, in->error));
    while (file.size > 0 && file.bytes[file.size - 1] == '\0')
        file.size--;
    /* Some programs pad names with NULs. In UTF-16 every other byte is one. */
    for (size_t i = 0; i < file.size; i++) {
        if (file.bytes[i] == '\0') {
            nuls += file.bytes[i + 1] != '\0';
            file.bytes[i] = ' ';
        }
    }
    if (nuls > file.size / 3)
        return READ_FAIL(in, "it is binary or UTF-16; save it as UTF-8 text");
    in->lines.rest = file.bytes;
    return LAMBERT_OK;
}

/* ---- Text ---- */

lambert_status read_line(photometry_reader *in, const char *what, char **line) {
    in->rest = NULL;
    *line = lines_next(&in->lines);
    if (!*line)
        return READ_FAIL(in, "the file ends before %s", what);
    return LAMBERT_OK;
}

lambert_status keep_text(photometry_reader *in, const char *text, const char **clean_copy) {
    char clean[MAX_TEXT_BYTES + 1];
    text_sanitise(text, clean, sizeof clean);
    *clean_copy = text_trim(clean);
    return text_own(in->owner, clean_copy, in->error);
}

/* ---- Numbers ---- */

void cut_comment(char *line) {
    for (char *c = line; *c; c++) {
        bool is_mark = *c == '#' || *c == '!' || text_after(c, "//");
        if (*c == ';' && (c == line || !strchr(";\"", c[-1]))) {
            const char *next = c + strspn(c, ";\"");
            is_mark = !starts_like_number(next + strspn(next, BLANKS));
        }
        if (is_mark) {
            *c = '\0';
            return;
        }
    }
}

static const char *gaps_of(const photometry_reader *in) {
    return in->has_decimal_commas ? BLANKS ";\"" : BLANKS ";\",";
}

void start_numbers(photometry_reader *in, char *line) {
    text_normalise(line);
    cut_comment(line);
    in->rest = text_trim(line + strspn(line, gaps_of(in)));
    const char *comma = strchr(in->rest, ',');
    if (!in->has_decimal_commas && !in->separator_comma_line && comma && is_digit(comma[1]) &&
        strpbrk(in->rest, BLANKS))
        in->separator_comma_line = in->lines.number;
}

lambert_status read_number_line(photometry_reader *in, const char *what) {
    char *line;
    TRY(read_line(in, what, &line));
    start_numbers(in, line);
    return LAMBERT_OK;
}

/* The next word on any line; NULL at the end of the file. */
static char *next_word(photometry_reader *in) {
    const char *gaps = gaps_of(in);
    while (!in->rest || !in->rest[strspn(in->rest, gaps)]) {
        char *line = lines_next(&in->lines);
        if (!line)
            return NULL;
        start_numbers(in, line);
    }
    char *word = in->rest + strspn(in->rest, gaps), *end = word + strcspn(word, gaps);
    in->rest = *end ? end + 1 : NULL;
    *end = '\0';
    return word;
}

static number_field parse_word(photometry_reader *in, const char *word) {
    number_field field = number_parse(word);
    in->has_clear_decimal_comma |=
        field.kind == FIELD_NUMBER && memchr(field.text, ',', field.length);
    if (field.kind == FIELD_AMBIGUOUS) {
        field.kind = FIELD_NUMBER;
        in->ambiguous_line = in->ambiguous_line ? in->ambiguous_line : in->lines.number;
    }
    return field;
}

static lambert_status take_word(photometry_reader *in, const char *what, const char *word,
                                double *number) {
    number_field field = parse_word(in, word);
    if (field.kind != FIELD_NUMBER)
        return READ_FAIL(in, "%s: \"%.*s\" %s", what, FIELD_TEXT(field), number_fault(&field));
    if (fabs(field.value) > MAX_PHOTOMETRIC_NUMBER)
        return READ_FAIL(in, "%s: %g is past the limit of %g", what, field.value,
                         MAX_PHOTOMETRIC_NUMBER);
    *number = field.value;
    return LAMBERT_OK;
}

lambert_status read_number(photometry_reader *in, const char *what, double *number) {
    const char *word = next_word(in);
    if (!word)
        return READ_FAIL(in, "the file ends before %s", what);
    return take_word(in, what, word, number);
}

lambert_status read_positive(photometry_reader *in, const char *what, double *number) {
    TRY(read_number(in, what, number));
    return *number > 0 ? LAMBERT_OK : READ_FAIL(in, "%s must be above 0, not %g", what, *number);
}

lambert_status read_whole(photometry_reader *in, const char *what, size_t least, size_t most,
                          size_t *whole) {
    double number;
    TRY(read_number(in, what, &number));
    if (number < (double)least || number > (double)most || number != floor(number))
        return READ_FAIL(in, "%s must be a whole number from %zu to %zu, not %g", what, least, most,
                         number);
    *whole = (size_t)number;
    return LAMBERT_OK;
}

/* ---- Lists ---- */

lambert_status peek_numbers(const photometry_reader *in, double *numbers, size_t capacity,
                            size_t *count) {
    photometry_reader ahead = *in;
    TRY(text_copy(in->scratch, in->lines.rest, &ahead.lines.rest, in->error));
    TRY(text_copy(in->scratch, in->rest ? in->rest : "", &ahead.rest, in->error));
    *count = 0;
    for (const char *word; (word = next_word(&ahead)); ++*count) {
        number_field field = parse_word(&ahead, word);
        if (field.kind != FIELD_NUMBER)
            break;
        if (*count < capacity)
            numbers[*count] = field.value;
    }
    return LAMBERT_OK;
}

static lambert_status read_item(photometry_reader *in, const char *what, size_t index, size_t count,
                                double *number) {
    const char *word = next_word(in);
    if (!word || text_equal_nocase(word, "END"))
        return READ_FAIL(in,
                         "the file ends after %zu of %zu %s: it is cut short, or a count is wrong",
                         index, count, what);
    return take_word(in, what, word, number);
}

lambert_status read_angles(photometry_reader *in, const char *what, double least, double most,
                           angle_list *list) {
    TRY(ALLOCATE(in->owner, list->degrees, list->count, in->error));
    for (size_t i = 0; i < list->count; i++) {
        double *angle = &list->degrees[i];
        TRY(read_item(in, what, i, list->count, angle));
        if (i > 0 && *angle < angle[-1] + MIN_ANGLE_STEP)
            return READ_FAIL(in,
                             "%s must ascend, but %g follows %g: they are out of order, or not %zu",
                             what, *angle, angle[-1], list->count);
        if (*angle < least || *angle > most)
            return READ_FAIL(in, "%s must be from %g to %g, but number %zu of %zu is %g", what,
                             least, most, i + 1, list->count, *angle);
    }
    return LAMBERT_OK;
}

/* The array grows as numbers come, so that a false count takes no memory. */
lambert_status read_amounts(photometry_reader *in, const char *what, size_t count, arena *owner,
                            double **amounts) {
    *amounts = NULL;
    double least = 0, most = 0;
    size_t least_line = 0;
    for (size_t i = 0; i < count; i++) {
        double amount;
        TRY(read_item(in, what, i, count, &amount));
        TRY(RESERVE(owner, *amounts, i + 1, in->error));
        (*amounts)[i] = greater(amount, 0);
        least_line = amount < least ? in->lines.number : least_line;
        least = lesser(least, amount);
        most = greater(most, amount);
    }
    if (-least <= NOISE_FRACTION * most)
        return LAMBERT_OK;
    in->lines.number = least_line;
    return READ_FAIL(in, "%s cannot be negative, as %g is", what, least);
}

lambert_status read_intensities(photometry_reader *in, intensity_table *table) {
    size_t count = table->planes.count * table->rings.count;
    TRY(read_amounts(in, "intensities", count, in->scratch, &table->values));
    const char *word = next_word(in);
    if (word && parse_word(in, word).kind == FIELD_NUMBER)
        return READ_FAIL(in, "numbers go on after the %zu x %zu intensities: a count is wrong",
                         table->planes.count, table->rings.count);
    if (in->ambiguous_line == 0 || in->has_clear_decimal_comma)
        return LAMBERT_OK;
    in->lines.number = in->ambiguous_line;
    return READ_FAIL(in, "this number %s", number_fault(&(number_field){.kind = FIELD_AMBIGUOUS}));
}
