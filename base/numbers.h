/* Parsing numbers as people and spreadsheets write them, and formatting them, in any locale. */
#ifndef BASE_NUMBERS_H
#define BASE_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum field_kind {
    FIELD_NUMBER,
    FIELD_AMBIGUOUS,  /* such as 1,250; `value` takes the comma for a decimal mark */
    FIELD_NOT_FINITE, /* NaN, an infinity, or too large for a double */
    FIELD_WORD,
} field_kind;

typedef struct number_field {
    field_kind kind;
    double value;
    const char *text; /* not terminated */
    size_t length;
} number_field;

/* For formats that never group thousands, in which a comma can only mark decimals. */
static inline bool field_has_value(number_field field) {
    return field.kind == FIELD_NUMBER || field.kind == FIELD_AMBIGUOUS;
}

/* Splits a row at blanks, commas, semicolons, quotes and brackets. In a row such as "0,5 1,5" or
 * "0,5;1,5", where commas cannot be what separates, they are decimal marks. Fills the first
 * `capacity` fields and counts all. */
size_t numbers_split(const char *row, number_field *fields, size_t capacity);

/* Parses a whole text as one field, which is a word if the text holds no field or several. */
number_field number_parse(const char *text);

/* The fast path for bulk data. Reads a number such as -12.345 or 1.5e-3 from the start of a text,
 * and gives its length. Gives 0 for the rarer forms, which number_parse reads. */
size_t number_read_plain(const char *text, double *value);

/* Whether commas may be the decimal marks of a text: it has no point, and no run such as 1,2,3. */
bool numbers_may_have_decimal_commas(const char *text);

/* Whether a text starts like a number, as "-.5" and "3m" do. */
bool starts_like_number(const char *text);

/* Why a field is not a number, worded to follow the field's text in a message. */
const char *number_fault(const number_field *field);

typedef struct number_text {
    char text[32];
} number_text;

/* Formats a finite number in the fewest digits that read back as the same double. */
number_text number_format(double value);

/* Formats a finite number in at most `digits` significant digits, from 1 to 17. */
number_text number_round(double value, int digits);

/* The two arguments that show a field through "%.*s". */
#define FIELD_TEXT(field) (int)((field).length < 60 ? (field).length : 60), (field).text

#endif
