#include "base/text.h"

#include "base/file.h"
#include "base/locale.h"

#include <stdarg.h>
#include <string.h>

lambert_status buffer_append(arena *owner, buffer *to, const void *bytes, size_t size,
                             lambert_error *error) {
    TRY(RESERVE(owner, to->bytes, to->size + size + 1, error));
    memcpy(to->bytes + to->size, bytes, size);
    to->size += size;
    to->bytes[to->size] = '\0';
    return LAMBERT_OK;
}

lambert_status buffer_print(arena *owner, buffer *to, lambert_error *error, const char *format,
                            ...) {
    va_list values;
    va_start(values, format);
    int length = plain_vprint(NULL, 0, format, values);
    va_end(values);
    if (length < 0)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory: a text is too long");
    TRY(RESERVE(owner, to->bytes, to->size + (size_t)length + 1, error));
    va_start(values, format);
    plain_vprint(to->bytes + to->size, (size_t)length + 1, format, values);
    va_end(values);
    to->size += (size_t)length;
    return LAMBERT_OK;
}

static char *skip_byte_order_mark(char *text) {
    static const char mark[] = "\uFEFF";
    return text_after(text, mark) ? text + strlen(mark) : text;
}

lambert_status text_convert_utf16(arena *owner, buffer *text, lambert_error *error) {
    if (!text_is_utf16(text->bytes))
        return LAMBERT_OK;
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    const unsigned char *from = (unsigned char *)text->bytes, *end = from + text->size / 2 * 2;
    bool is_little_endian = *from == 0xFF;
    TRY(ALLOCATE(owner, text->bytes, text->size / 2 * 3 + 1, error));
    text->size = 0;
    for (uint32_t high = 0; from < end; from += 2) {
        uint32_t code = (uint32_t)from[is_little_endian] << 8 | from[!is_little_endian];
        if (high && code >> 10 == 0xDC00 >> 10)
            code = 0x10000 + ((high & 0x3FF) << 10 | (code & 0x3FF));
        high = code >> 10 == 0xD800 >> 10 ? code : 0;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        for (int i = more; i >= 0 && !high; i--)
            text->bytes[text->size++] =
                (char)(i == more ? leads[more] | code >> 6 * i : 0x80 | (code >> 6 * i & 0x3F));
    }
    return LAMBERT_OK;
}

static lambert_status start_lines(const char *path, buffer file, line_reader *lines,
                                  lambert_error *error) {
    /* Some programs end their text with a NUL. An earlier NUL would hide the rest. */
    while (file.size > 0 && file.bytes[file.size - 1] == '\0')
        file.size--;
    if (strlen(file.bytes) != file.size)
        return FAIL_IN_FILE(error, path, 0, NOT_UTF8);
    *lines = (line_reader){.path = path, .rest = skip_byte_order_mark(file.bytes)};
    return LAMBERT_OK;
}

lambert_status lines_open(arena *owner, const char *path, line_reader *lines,
                          lambert_error *error) {
    buffer file;
    TRY(file_read(owner, path, SIZE_MAX, &file, error));
    return start_lines(path, file, lines, error);
}

lambert_status lines_open_unicode(arena *owner, const char *path, line_reader *lines,
                                  lambert_error *error) {
    buffer file;
    TRY(file_read(owner, path, SIZE_MAX, &file, error));
    TRY(text_convert_utf16(owner, &file, error));
    return start_lines(path, file, lines, error);
}

/* CR CR LF is what Windows makes of a CR LF that a program writes as text. */
static size_t line_end_length(const char *end) {
    if (strncmp(end, "\r\r\n", 3) == 0)
        return 3;
    return strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0';
}

char *lines_next_untrimmed(line_reader *lines) {
    char *line = lines->rest;
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    lines->rest = end + line_end_length(end);
    lines->number++;
    *end = '\0';
    return skip_byte_order_mark(line); /* concatenated files have marks in the middle */
}

char *lines_next(line_reader *lines) {
    char *line = lines_next_untrimmed(lines);
    return line ? text_trim(line) : NULL;
}

void error_locate(lambert_error *error, const char *path, size_t line) {
    lambert_error cause = *error;
    if (line > 0)
        error_format(error, "%.1000s:%zu: %s", path, line, cause.message);
    else
        error_format(error, "%.1000s: %s", path, cause.message);
}

lambert_status text_copy(arena *owner, const char *text, char **copy, lambert_error *error) {
    size_t size = strlen(text) + 1;
    TRY(ALLOCATE(owner, *copy, size, error));
    memcpy(*copy, text, size);
    return LAMBERT_OK;
}

lambert_status text_own(arena *owner, const char **text, lambert_error *error) {
    char *copy = NULL;
    if (*text)
        TRY(text_copy(owner, *text, &copy, error));
    *text = copy;
    return LAMBERT_OK;
}

char *text_trim(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length > 0 && is_blank(text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *text_take_word(char **text) {
    char *word = *text + strspn(*text, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *text = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

char *text_unquote(char *text) {
    static const char *const pairs[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201C", "\u201D"}, {"\u201E", "\u201C"}, {"\u2018", "\u2019"}};
    text = text_trim(text);
    for (size_t i = 0, length = strlen(text); i < COUNT_OF(pairs); i++) {
        size_t mark = strlen(pairs[i][0]);
        if (length >= 2 * mark && text_after(text, pairs[i][0]) &&
            text_after(text + length - mark, pairs[i][1])) {
            text[length - mark] = '\0';
            return text + mark;
        }
    }
    return text;
}

/* The digits that follow a typographic hyphen or dash at the start of a text, or NULL. */
static const char *after_dash(const char *text) {
    static const char *const dashes[] = {"\u2010", "\u2011", "\u2012", "\u2013",
                                         "\u2014", "\uFE63", "\uFF0D"};
    for (size_t i = 0; i < COUNT_OF(dashes); i++) {
        const char *rest = text_after(text, dashes[i]);
        if (rest && is_digit(rest[*rest == '.']))
            return rest;
    }
    return NULL;
}

/* Whether a number or its exponent may have its sign after the first `length` bytes of a text. */
static bool may_precede_sign(const char *text, size_t length) {
    if (length >= 2 && lower_case(text[length - 1]) == 'e')
        return is_digit(text[length - 2]) || text[length - 2] == '.';
    return length == 0 || strchr(BLANKS ",;=:([\"", text[length - 1]);
}

void text_normalise(char *text) {
    char *to = text;
    for (const char *from = text; (*to = *from); to++) {
        const char *rest = NULL;
        if ((unsigned char)*from >= 0x80) {
            if ((rest = text_after(from, "\u00A0")) || (rest = text_after(from, "\u202F")))
                *to = ' ';
            else if ((rest = text_after(from, "\u2212")) ||
                     (may_precede_sign(text, (size_t)(to - text)) && (rest = after_dash(from))))
                *to = '-';
        }
        from = rest ? rest : from + 1;
    }
}

const char *text_after(const char *text, const char *prefix) {
    for (; *prefix; prefix++, text++)
        if (lower_case(*text) != lower_case(*prefix))
            return NULL;
    return text;
}

bool text_equal_nocase(const char *a, const char *b) {
    const char *rest = text_after(a, b);
    return rest && !*rest;
}

bool text_in_list(const char *text, const char *const *words) {
    while (*words && !text_equal_nocase(text, *words))
        words++;
    return *words != NULL;
}

uint32_t text_take_character(const char **text) {
    static const uint32_t min_code[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return bytes[0];
    size_t length = 2 + (size_t)(bytes[0] >= 0xE0) + (size_t)(bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return bytes[0];
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < min_code[length] || code > 0x10FFFF || is_surrogate)
        return bytes[0];
    *text += length - 1;
    return code;
}

void text_sanitise(const char *text, char *clean, size_t size) {
    static const unsigned leads[] = {0, 0xC0, 0xE0, 0xF0};
    for (const char *last = clean + size - 1; *text;) {
        uint32_t code = text_take_character(&text);
        code = is_control(code) ? ' ' : code;
        int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        if (tail >= last - clean)
            break;
        *clean++ = (char)(leads[tail] | code >> 6 * tail);
        while (tail-- > 0)
            *clean++ = (char)(0x80 | (code >> 6 * tail & 0x3F));
    }
    *clean = '\0';
}
