/* Text in memory, and the lines of a file. Nothing here depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

/* White space within a line. \x1A is Ctrl-Z, with which DOS ends a text. */
#define BLANKS " \t\v\f\x1A"
#define DIGITS "0123456789"
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* Encodes the first three of `size` bytes, or fewer with padding. */
static inline void base64_group(const unsigned char *bytes, size_t size, char digits[4]) {
    uint32_t bits = 0;
    for (size_t k = 0; k < 3; k++)
        bits = bits << 8 | (k < size ? bytes[k] : 0);
    for (size_t k = 0; k < 4; k++)
        digits[k] = (char)(k <= size ? BASE64_DIGITS[bits >> (18 - 6 * k) & 63] : '=');
}

/* A growing string, followed by a NUL that `size` does not count. A zeroed buffer is ready. */
typedef struct buffer {
    char *bytes;
    size_t size;
} buffer;

lambert_status buffer_append(arena *owner, buffer *to, const void *bytes, size_t size,
                             lambert_error *error);
lambert_status buffer_print(arena *owner, buffer *to, lambert_error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);

typedef struct line_reader {
    const char *path;
    char *rest;
    size_t number; /* of the line returned last, from 1 */
} line_reader;

lambert_status lines_open(arena *owner, const char *path, line_reader *lines, lambert_error *error);

/* As lines_open, but also reads UTF-16 that has its byte order mark. */
lambert_status lines_open_unicode(arena *owner, const char *path, line_reader *lines,
                                  lambert_error *error);

/* Whether some bytes, which a NUL follows, start with UTF-16's byte order mark. */
static inline bool text_is_utf16(const char *text) {
    return (text[0] == '\xFF' && text[1] == '\xFE') || (text[0] == '\xFE' && text[1] == '\xFF');
}

/* Converts a text to UTF-8 if it starts with UTF-16's byte order mark. */
lambert_status text_convert_utf16(arena *owner, buffer *text, lambert_error *error);

#define NOT_UTF8 "cannot be read: it is binary or UTF-16; save it as UTF-8 text"

/* The next line, trimmed and free to be changed; NULL after the last. */
char *lines_next(line_reader *lines);

/* As lines_next, without trimming, for formats in which a tab may stand for an empty cell. */
char *lines_next_untrimmed(line_reader *lines);

/* Writes "path:line: cause", as error_locate does, and yields LAMBERT_BAD_INPUT. */
#define FAIL_IN_FILE(error, path, line, ...)                                                       \
    (error_format(error, __VA_ARGS__), error_locate(error, path, line), LAMBERT_BAD_INPUT)
#define FAIL_ON_LINE(error, lines, ...)                                                            \
    FAIL_IN_FILE(error, (lines)->path, (lines)->number, __VA_ARGS__)

/* Puts "path:line: " before the message, or "path: " if `line` is 0. */
void error_locate(lambert_error *error, const char *path, size_t line);

lambert_status text_copy(arena *owner, const char *text, char **copy, lambert_error *error);

/* Replaces a borrowed text, unless it is NULL, by a copy in `owner`. */
lambert_status text_own(arena *owner, const char **text, lambert_error *error);

/* Trims blanks in place, and returns the new start. */
char *text_trim(char *text);

/* Cuts the first word off `*text` in place and returns it, or "" if no word is left. */
char *text_take_word(char **text);

/* Trims, and drops a pair of quotes around the whole, straight or curly. Works in place. */
char *text_unquote(char *text);

/* Replaces the no-break spaces and typographic minus signs of pasted text, in place. A dash counts
 * as a minus only where it is the sign of a number, since names have dashes too. */
void text_normalise(char *text);

/* Decodes one UTF-8 character of a text that is not empty, and advances past it. A byte that is not
 * UTF-8 counts as Latin-1. */
uint32_t text_take_character(const char **text);

static inline bool is_control(uint32_t code) {
    return code < ' ' || (code >= 0x7F && code < 0xA0);
}

/* Copies as much of a text as fits, as valid UTF-8 with spaces for control characters. Twice the
 * text's size is always enough. */
void text_sanitise(const char *text, char *clean, size_t size);

/* Whether two texts are equal, ignoring the case of ASCII letters. */
bool text_equal_nocase(const char *a, const char *b);

/* Whether a text is in a list that ends with NULL, ignoring letter case. */
bool text_in_list(const char *text, const char *const *words);

/* What follows a prefix in any letter case, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == '\x1A';
}

static inline bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline int lower_case(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : (unsigned char)c;
}

static inline bool is_letter(char c) {
    return lower_case(c) >= 'a' && lower_case(c) <= 'z';
}

#endif
