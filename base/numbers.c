#include "base/numbers.h"

#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a comma these are 16 characters, up to which glibc's strspn is several times as fast. */
#define SEPARATORS BLANKS ";\"'()[]{}"

enum { MAX_NUMBER_LENGTH = 100 };

typedef enum comma_role {
    COMMAS_SEPARATE,
    COMMAS_MARK_DECIMALS,
    COMMAS_AMBIGUOUS, /* as in "1,250.5 2 3": a point marks decimals, and blanks separate */
} comma_role;

bool numbers_may_have_decimal_commas(const char *text) {
    if (strchr(text, '.'))
        return false;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        const char *next = comma + 1 + strcspn(comma + 1, ",;\"()\r\n" BLANKS);
        if (*next == ',' && !strchr(BLANKS "\r\n", next[1]))
            return false;
    }
    return true;
}

bool starts_like_number(const char *text) {
    text += *text == '-' || *text == '+';
    return is_digit(text[*text == '.']);
}

/* Whether two of the row's fields have no comma between them. */
static bool has_other_separators(const char *row) {
    if (!strpbrk(row, SEPARATORS))
        return false;
    for (row += strspn(row, "," SEPARATORS); *row;) {
        row += strcspn(row, "," SEPARATORS);
        size_t gap = strspn(row, "," SEPARATORS);
        if (row[gap] && !memchr(row, ',', gap))
            return true;
        row += gap;
    }
    return false;
}

static comma_role role_of_commas(const char *row) {
    if (!strchr(row, ','))
        return COMMAS_SEPARATE;
    if (numbers_may_have_decimal_commas(row))
        return COMMAS_MARK_DECIMALS;
    return has_other_separators(row) ? COMMAS_AMBIGUOUS : COMMAS_SEPARATE;
}

/* A field includes one comma between digits, but none from a run such as 1,2,3. */
static size_t field_length(const char *text, bool follows_comma, comma_role commas) {
    size_t length = strcspn(text, "," SEPARATORS);
    if (commas == COMMAS_SEPARATE || follows_comma || text[length] != ',' ||
        !is_digit(text[length - 1]) || !is_digit(text[length + 1]))
        return length;
    size_t joined = length + 1 + strcspn(text + length + 1, "," SEPARATORS);
    return text[joined] == ',' && starts_like_number(text + joined + 1) ? length : joined;
}

static bool is_nan_or_infinity(const char *word) {
    return text_in_list(word, (const char *const[]){"nan", "inf", "infinity", NULL});
}

/* Parses a number in place. strtod expects the locale's decimal mark, so the mark is removed:
 * 12.5e3 becomes 125e2. */
static field_kind read_number(char *text, size_t room, double *value) {
    char *whole = text + (*text == '-' || *text == '+');
    if (is_nan_or_infinity(whole))
        return FIELD_NOT_FINITE;
    size_t whole_digits = strspn(whole, DIGITS);
    char *mark = whole + whole_digits;
    char *fraction = mark + (*mark == '.' || (*mark == ',' && whole_digits > 0));
    size_t fraction_digits = strspn(fraction, DIGITS);
    char *end = fraction + fraction_digits;
    bool may_be_thousands =
        *mark == ',' && whole_digits <= 3 && *whole != '0' && fraction_digits == 3 && !*end;

    long exponent = 0;
    bool has_exponent = lower_case(*end) == 'e' || lower_case(*end) == 'd'; /* as in Fortran */
    if (has_exponent && is_digit(end[1 + (end[1] == '-' || end[1] == '+')]))
        exponent = strtol(end + 1, &end, 10);
    if (*end || whole_digits + fraction_digits == 0)
        return FIELD_WORD;
    exponent = exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent;

    memmove(mark, fraction, fraction_digits);
    end = mark + fraction_digits;
    snprintf(end, room - (size_t)(end - text), "e%ld", exponent - (long)fraction_digits);
    *value = strtod(text, NULL);
    return !isfinite(*value) ? FIELD_NOT_FINITE : may_be_thousands ? FIELD_AMBIGUOUS : FIELD_NUMBER;
}

/* Reads a run of digits on to the end of `*digits`. */
static const char *take_digits(const char *text, uint64_t *digits) {
    for (; is_digit(*text); text++)
        *digits = 10 * *digits + (uint64_t)(*text - '0');
    return text;
}

/* Clinger's fast path (1990): where the digits and their power of ten are both exact, one operation
 * rounds as strtod would. More digits than a double holds get a long double, whose result counts
 * unless it lies too near the middle between two doubles. */
static bool scale_exactly(uint64_t digits, long exponent, double *value) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (labs(exponent) >= (long)COUNT_OF(powers))
        return false;
    double power = powers[labs(exponent)];
    if (digits >> DBL_MANT_DIG == 0) {
        *value = exponent < 0 ? (double)digits / power : (double)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)(wide * (1 - 2 * LDBL_EPSILON));
    return *value == (double)(wide * (1 + 2 * LDBL_EPSILON));
}

size_t number_read_plain(const char *text, double *value) {
    enum { MAX_DIGITS = 19 }; /* that fit 64 bits */
    const char *first = text + (*text == '-');
    uint64_t digits = 0, power = 0;
    const char *point = take_digits(first, &digits);
    const char *end = *point == '.' ? take_digits(point + 1, &digits) : point;
    long exponent = end > point ? point + 1 - end : 0;
    if (point == first || point - first - (*first == '0') - exponent > MAX_DIGITS)
        return 0;
    if (*end == 'e' || *end == 'E') {
        const char *start = end + 1 + (end[1] == '-' || end[1] == '+');
        end = take_digits(start, &power);
        if (end == start || end - start > 3)
            return 0;
        exponent += start[-1] == '-' ? -(long)power : (long)power;
    }
    if (!scale_exactly(digits, exponent, value))
        return 0;
    *value = first > text ? -*value : *value;
    return (size_t)(end - text);
}

static number_field read_field(const char *text, size_t length) {
    number_field field = {.kind = FIELD_NUMBER, .text = text, .length = length};
    if (length > 0 && number_read_plain(text, &field.value) == length)
        return field;
    field = (number_field){.kind = FIELD_WORD, .text = text, .length = length};
    char copy[MAX_NUMBER_LENGTH + sizeof "e-99999"] = "";
    if (length <= MAX_NUMBER_LENGTH) {
        memcpy(copy, text, length);
        field.kind = read_number(copy, sizeof copy, &field.value);
    }
    return field;
}

/* Includes in a field the marks that look like separators but change a number's meaning: an
 * accountant's (2) is -2, 6" is in inches, and ,5 is a half. The field is then not a number. */
static void include_marks(const char *row, bool in_quotes, const char **start, const char **end) {
    bool has_before = *start > row;
    if (has_before && (*start)[-1] == '(' && **end == ')') {
        --*start;
        ++*end;
    } else if (is_quote(**end) && !in_quotes) {
        ++*end;
    } else if (has_before && (*start)[-1] == ',' && is_digit(**start)) {
        const char *before = *start - 1;
        while (before > row && is_blank(before[-1]))
            before--;
        if ((before == row || before[-1] == ';') && (**end != ',' || is_blank((*end)[1])))
            --*start;
    }
}

/* The fast path for a row of plain numbers between spaces. Gives 0 for any other row. */
static size_t split_plain(const char *row, number_field *fields, size_t capacity) {
    for (size_t count = 0; count < capacity; count++) {
        number_field field = {.kind = FIELD_NUMBER, .text = row};
        field.length = number_read_plain(row, &field.value);
        row += field.length;
        if (field.length == 0 || (*row && *row != ' '))
            break;
        fields[count] = field;
        while (*row == ' ')
            row++;
        if (!*row)
            return count + 1;
    }
    return 0;
}

size_t numbers_split(const char *row, number_field *fields, size_t capacity) {
    size_t plain_count = split_plain(row, fields, capacity);
    if (plain_count > 0)
        return plain_count;
    comma_role commas = role_of_commas(row);
    bool in_quotes = false;
    const char *end = row;
    for (size_t count = 0;; count++) {
        const char *start = end + strspn(end, "," SEPARATORS);
        if (!*start)
            return count;
        for (; end < start; end++)
            in_quotes ^= is_quote(*end);
        end += field_length(start, start > row && start[-1] == ',', commas);
        include_marks(row, in_quotes, &start, &end);
        if (count >= capacity)
            continue;
        fields[count] = read_field(start, (size_t)(end - start));
        if (commas == COMMAS_AMBIGUOUS && memchr(start, ',', fields[count].length))
            fields[count].kind = FIELD_WORD;
    }
}

number_field number_parse(const char *text) {
    number_field field;
    if (numbers_split(text, &field, 1) == 1)
        return field;
    return (number_field){.kind = FIELD_WORD, .text = text, .length = strlen(text)};
}

static const char *word_fault(const char *text, size_t length) {
    size_t numeric = strspn(text, DIGITS "+-.,' ");
    if (length > 1 && *text == ',')
        return "is not a number; write it with a 0 and a point in front";
    if (length == 0 || !starts_like_number(text))
        return "is not a number";
    if (numeric < length && text[numeric] == '#')
        return "is not a finite number";
    if (numeric < length || is_quote(text[length - 1]))
        return "is not a number; write it without a unit";
    if (text[length - 1] == '-')
        return "is not a number; its sign must come first";
    return "is not a number; write decimals with a point, and thousands without a mark";
}

const char *number_fault(const number_field *field) {
    switch (field->kind) {
    case FIELD_AMBIGUOUS:
        return "is ambiguous: its comma may mark decimals or thousands; write a point or no comma";
    case FIELD_NOT_FINITE:
        return "is not a finite number";
    default:
        return word_fault(field->text, field->length);
    }
}

/* Rounds to `count` digits, and returns the power of ten that the first one stands for. */
static int round_to_digits(double magnitude, int count, char *digits) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    const char *exponent = strrchr(text, 'e');
    /* The locale's decimal mark lies between the first digit and the others. */
    digits[0] = text[0];
    memcpy(digits + 1, exponent - (count - 1), (size_t)count - 1);
    digits[count] = '\0';
    return (int)strtol(exponent + 1, NULL, 10);
}

static number_text format_digits(double value, int count) {
    static const char zeros[] = "000000000000";
    char digits[DBL_DECIMAL_DIG + 1];
    int power = round_to_digits(fabs(value), count, digits);
    number_text number = {"-"};
    char *text = number.text + (signbit(value) != 0);
    size_t room = sizeof number.text - 1;
    if (power < -6 || power > 12)
        snprintf(text, room, "%c%s%se%hd", digits[0], count > 1 ? "." : "", digits + 1,
                 (short)power);
    else if (power < 0)
        snprintf(text, room, "0.%.*s%s", -power - 1, zeros, digits);
    else if (power + 1 < count)
        snprintf(text, room, "%.*s.%s", power + 1, digits, digits + power + 1);
    else
        snprintf(text, room, "%s%.*s", digits, power + 1 - count, zeros);
    return number;
}

number_text number_round(double value, int digits) {
    char text[DBL_DECIMAL_DIG + 1];
    round_to_digits(fabs(value), digits, text);
    while (digits > 1 && text[digits - 1] == '0')
        digits--;
    return format_digits(value, digits);
}

number_text number_format(double value) {
    for (int count = 1;; count++) {
        number_text number = format_digits(value, count);
        if (count == DBL_DECIMAL_DIG || read_field(number.text, strlen(number.text)).value == value)
            return number;
    }
}
