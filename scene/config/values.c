/* Parses, checks and formats values by their key's type and range. */
#include "scene/config/keys.h"

#include "base/locale.h"
#include "base/numbers.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct type_spec {
    const char *noun, *condition; /* the words before and after the range */
    bool one, three;              /* how many numbers it takes */
    bool whole;
    int max_zeros;
} type_spec;

static const type_spec type_specs[] = {
    [VALUE_NUMBER] = {"a number", .one = true, .max_zeros = 3},
    [VALUE_WHOLE] = {"a whole number", .one = true, .whole = true, .max_zeros = 3},
    [VALUE_VECTOR] = {"3 numbers", .three = true, .max_zeros = 3},
    [VALUE_DIRECTION] = {"3 numbers", ", not all 0", .three = true, .max_zeros = 2},
    [VALUE_COUNTS] = {"3 whole numbers", .three = true, .whole = true, .max_zeros = 3},
    [VALUE_COLOR] = {"1 or 3 numbers", .one = true, .three = true, .max_zeros = 3},
    [VALUE_TINT] = {"1 or 3 numbers", ", not all 0", .one = true, .three = true, .max_zeros = 2},
    [VALUE_SCALE] = {"1 or 3 numbers", " other than 0", .one = true, .three = true},
    [VALUE_TIME] = {.noun = "a date and time such as 2026-06-21T14:30+02:00"},
    [VALUE_HOURS] = {.noun = "two rising hours from 0 to 24, such as 8 18 or 8:30 17:00"},
    [VALUE_SWITCH] = {.noun = "true or false"},
    [VALUE_CHOICE] = {.noun = ""},
    [VALUE_NAME] = {.noun = "a name"},
    [VALUE_PATH] = {.noun = "a path"},
};

static bool is_numeric(const key_spec *key) {
    return type_specs[key->type].one || type_specs[key->type].three;
}

PRINTF_LIKE(3, 4) static void append(char *words, size_t size, const char *format, ...) {
    size_t length = strlen(words);
    va_list values;
    va_start(values, format);
    plain_vprint(words + length, size - length, format, values);
    va_end(values);
}

void value_describe(const key_spec *key, char *words, size_t size) {
    const type_spec *type = &type_specs[key->type];
    snprintf(words, size, "%s", key->keyword_summary ? key->keyword_summary : type->noun);
    for (size_t i = 0; !key->keyword_summary && key->keywords[i]; i++) {
        const char *joint = i == 0 ? "" : key->keywords[i + 1] ? ", " : " or ";
        append(words, size, "%s%s", joint, key->keywords[i]);
    }
    if (key->low.kind == EXCLUSIVE)
        append(words, size, " above %.10g%s%s", key->low.limit, key->high.kind ? " and" : "",
               key->high.kind == INCLUSIVE ? " up to" : "");
    if (key->low.kind == INCLUSIVE)
        append(words, size, " from %.10g %s", key->low.limit, key->high.kind ? "to" : "up");
    if (key->high.kind)
        append(words, size, "%s %.10g", key->high.kind == EXCLUSIVE ? " below" : "",
               key->high.limit);
    if (type->condition)
        append(words, size, "%s", type->condition);
}

void value_format(const key_spec *key, vec3 numbers, char *text, size_t size) {
    bool uniform = numbers.x == numbers.y && numbers.y == numbers.z;
    if (key->type == VALUE_SWITCH)
        snprintf(text, size, "%s", numbers.x != 0 ? "true" : "false");
    else if (key->type == VALUE_CHOICE)
        snprintf(text, size, "%s", key->keywords[(int)numbers.x]);
    else if (key->type == VALUE_TIME)
        datetime_format((datetime){numbers.x, numbers.y}, text, size);
    else if (key->type == VALUE_HOURS)
        snprintf(text, size, "%s %s", number_format(numbers.x).text, number_format(numbers.y).text);
    else if (uniform && type_specs[key->type].one)
        snprintf(text, size, "%s", number_format(numbers.x).text);
    else
        snprintf(text, size, "%s %s %s", number_format(numbers.x).text,
                 number_format(numbers.y).text, number_format(numbers.z).text);
}

/* ---- Comments and quotes ---- */

/* The length of "1; 2; 3" or "(1; 2; 3)" at the start of the text, or 0 if it starts otherwise.
 * "1; 2" is a triple with a mistake, but "1 ; 2" is a number with a comment. */
static size_t semicolon_triple_length(const char *text) {
    const char *end = text;
    bool is_tight = text[strcspn(text, BLANKS ";")] == ';';
    for (int i = 0; i < 3; i++) {
        if (i > 0 && *end++ != ';')
            return i == 2 && is_tight && !end[-1] ? strlen(text) : 0;
        end += strspn(end, BLANKS "\"'([{");
        if (!starts_like_number(end + (*end == ',')))
            return i == 2 && is_tight ? strcspn(text, "#") : 0;
        end += strcspn(end, BLANKS ";#");
        end += strspn(end, BLANKS);
    }
    return (size_t)(end - text);
}

/* A # stays in "Material #25", as 3ds Max names them, and in "room#b.obj". */
static bool starts_comment(const char *text, size_t i) {
    if (text[i] != '#')
        return text[i] == ';';
    if (i == 0 || !text[i + 1] || is_blank(text[i + 1]))
        return true;
    return is_blank(text[i - 1]) && !is_digit(text[i + 1]);
}

void value_cut_comment(const key_spec *key, char *text) {
    text += strspn(text, BLANKS);
    size_t end = 0;
    if (key_takes_text(key)) {
        const char *closing = is_quote(text[0]) ? strchr(text + 1, text[0]) : NULL;
        end = closing ? (size_t)(closing - text) : 0;
        while (text[end] && !starts_comment(text, end))
            end++;
    } else {
        text_normalise(text);
        end = type_specs[key->type].three ? semicolon_triple_length(text) : 0;
        end += strcspn(text + end, ";#");
    }
    text[end] = '\0';
}

/* ---- Parsing ---- */

static lambert_status fail_value(const key_spec *key, const char *text, const char *advice,
                                 lambert_error *error) {
    lambert_key about;
    value_describe(key, about.accepts, sizeof about.accepts);
    return FAIL(error, LAMBERT_BAD_INPUT, "%s must be %s, not \"%.100s\"%s", key->name,
                about.accepts, text, advice);
}

static bool in_range(const key_spec *key, double number) {
    /* Exclusive bounds must hold in single precision: 0.99999999 must not reach the device as 1. */
    return !(key->low.kind == INCLUSIVE && number < key->low.limit) &&
           !(key->low.kind == EXCLUSIVE && (float)number <= key->low.limit) &&
           !(key->high.kind == INCLUSIVE && number > key->high.limit) &&
           !(key->high.kind == EXCLUSIVE && (float)number >= key->high.limit);
}

static bool fits(const key_spec *key, vec3 numbers) {
    const type_spec *type = &type_specs[key->type];
    int zeros = 0;
    for (int axis = 0; axis < 3; axis++) {
        double number = vec_axis(numbers, axis);
        if (!in_range(key, number) || (type->whole && number != floor(number)))
            return false;
        zeros += (float)number == 0;
    }
    return zeros <= type->max_zeros;
}

/* "1,000,000" and "1 000 000" would be three numbers, but nobody writes 0 as 000. */
static bool is_group_of_thousands(const number_field *field) {
    return field->text[0] == '0' && strspn(field->text, DIGITS) == 3;
}

static lambert_status check_field(const key_spec *key, const char *text, const number_field *field,
                                  bool is_first, lambert_error *error) {
    if (!is_first && is_group_of_thousands(field))
        return fail_value(key, text, "; write thousands without a mark", error);
    if (!is_first && field->kind == FIELD_WORD && !starts_like_number(field->text))
        return fail_value(key, text, "; leave out units, and start a comment with ; or #", error);
    if (field->kind != FIELD_NUMBER)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: \"%.*s\" %s", key->name, FIELD_TEXT(*field),
                    number_fault(field));
    if (fabs(field->value) > MAX_MAGNITUDE)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: \"%.*s\" is past the limit of %g", key->name,
                    FIELD_TEXT(*field), MAX_MAGNITUDE);
    return LAMBERT_OK;
}

static lambert_status parse_numbers(const key_spec *key, const char *text, vec3 *numbers,
                                    lambert_error *error) {
    number_field fields[4]; /* the last may be a unit */
    size_t count = numbers_split(text, fields, COUNT_OF(fields));
    bool is_on_globe = key == &key_specs[SUN_LATITUDE] || key == &key_specs[SUN_LONGITUDE];
    if (is_on_globe && strpbrk(text, "SWsw"))
        return fail_value(key, text, "; south and west are negative", error);
    for (size_t i = 0; i < min_size(count, COUNT_OF(fields)); i++)
        TRY(check_field(key, text, &fields[i], i == 0, error));
    if (count == 1 && type_specs[key->type].one) {
        *numbers = (vec3){fields[0].value, fields[0].value, fields[0].value};
    } else if (count == 3 && type_specs[key->type].three) {
        *numbers = (vec3){fields[0].value, fields[1].value, fields[2].value};
    } else {
        const char *advice = "; a comma may mark decimals or separate numbers, so write decimals "
                             "with a point";
        return fail_value(key, text, strchr(text, ',') ? advice : "", error);
    }
    return fits(key, *numbers) ? LAMBERT_OK : fail_value(key, text, "", error);
}

static lambert_status parse_keyword(const key_spec *key, const char *text, vec3 *numbers,
                                    lambert_error *error) {
    static const char *const switches[] = {"false", "true", "no", "yes", "off", "on", "0", "1", 0};
    bool is_switch = key->type == VALUE_SWITCH;
    const char *const *keywords = is_switch ? switches : key->keywords;
    for (int i = 0; keywords[i]; i++) {
        if (text_equal_nocase(keywords[i], text)) {
            double index = is_switch ? i % 2 : i;
            *numbers = (vec3){index, index, index};
            return LAMBERT_OK;
        }
    }
    return fail_value(key, text, "", error);
}

static lambert_status parse_time(const key_spec *key, const char *text, vec3 *numbers,
                                 lambert_error *error) {
    datetime when;
    const char *problem = datetime_parse(text, &when);
    if (problem)
        return fail_value(key, text, problem, error);
    *numbers = (vec3){when.utc_s, when.offset_s, 0};
    return LAMBERT_OK;
}

static lambert_status parse_hours(const key_spec *key, const char *text, vec3 *numbers,
                                  lambert_error *error) {
    *numbers = (vec3){0};
    return hours_parse(text, &numbers->x, &numbers->y) ? LAMBERT_OK
                                                       : fail_value(key, text, "", error);
}

lambert_status value_parse(const key_spec *key, char *text, key_value *value,
                           lambert_error *error) {
    if (!key_takes_text(key))
        text_normalise(text);
    text = is_numeric(key) ? text_trim(text) : text_unquote(text);
    if (!*text)
        return fail_value(key, text, "", error);
    if (is_numeric(key))
        return parse_numbers(key, text, &value->numbers, error);
    if (key->type == VALUE_SWITCH || key->type == VALUE_CHOICE)
        return parse_keyword(key, text, &value->numbers, error);
    if (key->type == VALUE_TIME)
        return parse_time(key, text, &value->numbers, error);
    if (key->type == VALUE_HOURS)
        return parse_hours(key, text, &value->numbers, error);
    value->text = text;
    return LAMBERT_OK;
}
