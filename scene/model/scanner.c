#include "scene/model/scanner.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>

static void empty(scanner *s, uint64_t offset) {
    s->block_offset = offset;
    s->next = s->filled = 0;
    s->block[0] = '\0';
}

void scanner_open(scanner *s, const char *path) {
    size_t size = 0;
    lambert_error ignored;
    s->stream = file_size(path, &size, &ignored) == LAMBERT_OK ? fopen(path, "rb") : NULL;
    s->fault = s->stream ? 0 : errno;
    s->size = s->stream ? size : 0;
    s->line = 1;
    empty(s, 0);
}

void scanner_close(scanner *s) {
    if (s->stream)
        fclose(s->stream);
}

lambert_status scan_file(const model_source *source, model *result,
                         lambert_status (*read)(const model_source *, scanner *, model *)) {
    size_t size;
    TRY(file_size(source->path, &size, source->error));
    scanner s;
    scanner_open(&s, source->path);
    lambert_status status = read(source, &s, result);
    scanner_close(&s);
    if (!s.fault)
        return status;
    errno = s.fault; /* for check_out_of_memory */
    return FAIL_IN(source, "cannot be read: %s", strerror(s.fault));
}

bool scanner_refill(scanner *s) {
    size_t kept = s->filled - s->next;
    memmove(s->block, s->block + s->next, kept);
    s->block_offset += s->next;
    s->next = 0;
    s->filled = kept;
    if (s->block_offset + kept < s->size)
        s->filled += fread(s->block + kept, 1, sizeof s->block - 1 - kept, s->stream);
    if (s->stream && ferror(s->stream) && !s->fault)
        s->fault = errno;
    s->block[s->filled] = '\0';
    return s->filled > 0;
}

void scan_seek(scanner *s, uint64_t offset) {
    if (offset >= s->block_offset && offset - s->block_offset <= s->filled) {
        s->next = (size_t)(offset - s->block_offset);
        return;
    }
    bool is_there = offset < s->size && fseeko(s->stream, (off_t)offset, SEEK_SET) == 0;
    empty(s, is_there ? offset : s->size);
    scanner_refill(s);
}

uint64_t scan_uint(scanner *s, size_t bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes; i++)
        value |= (uint64_t)scan_byte(s) << 8 * i;
    return value;
}

/* Moves to `to`. False if the block ended there and was refilled, so that scanning must go on. */
static inline bool advance(scanner *s, const char *to) {
    s->next = (size_t)(to - s->block);
    return s->next < s->filled || !scanner_refill(s);
}

static inline bool is_gap(char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';';
}

/* A semicolon at the start of a line begins a comment, and is returned as a word. */
bool scan_word(scanner *s, char word[SCAN_WORD_BYTES]) {
    const char *c = scan_blanks(s);
    size_t length = 0;
    for (; (unsigned char)*c > ' ' && (length == 0 || !(is_gap(*c) || blank_length(c))); c++)
        if (length + 1 < SCAN_WORD_BYTES)
            word[length++] = (char)lower_case(*c);
    word[length] = '\0';
    while (is_gap(*c))
        c++;
    s->next = (size_t)(c - s->block);
    return length > 0;
}

size_t scan_count_numbers(scanner *s) {
    size_t count = 0;
    bool in_number = false;
    const char *c;
    do {
        c = s->block + s->next;
        for (bool is_part; (is_part = *c >= '-' && *c <= '9') || is_gap(*c); c++) {
            count += is_part && !in_number;
            in_number = is_part;
        }
    } while (!advance(s, c));
    return count;
}

/* A NUL ends the text: a binary file is not worth scanning. */
bool scan_next_line(scanner *s) {
    const char *c;
    do {
        c = s->block + s->next;
        c += *c == '\n' ? 0 : strcspn(c, "\r\n");
    } while (!advance(s, c));
    size_t feeds = 0, returns = 0;
    do {
        for (c = s->block + s->next; *c == '\n' || *c == '\r' || is_blank(*c); c++) {
            feeds += *c == '\n';
            returns += *c == '\r';
        }
    } while (!advance(s, c));
    s->line += feeds ? feeds : returns;
    return s->block[s->next] != '\0';
}
