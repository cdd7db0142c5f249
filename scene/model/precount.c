/* The buffered scanner, and the triangle counts of the formats that need little parsing. */
#include "scene/model/precount.h"

#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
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

/* ---- OBJ, VS3, 3DS and Collada ---- */

size_t precount_obj(model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    char word[SCAN_WORD_BYTES];
    do {
        if (scan_word(s, word) && word[0] == 'f' && !word[1])
            triangles += triangles_of_face(scan_count_numbers(s));
    } while (triangles <= MAX_TRIANGLES && scan_next_line(s));
    return triangles;
}

/* A surface's number is followed by a shape's letter, or four vertices with 0 for a missing one. */
static size_t triangles_of_surface(scanner *s) {
    char word[SCAN_WORD_BYTES];
    scan_word(s, word);
    for (int i = 0; i < 4 && scan_word(s, word) && is_digit(word[0]); i++)
        continue;
    return word[0] == 'r' || word[0] == 'q' || (word[0] >= '1' && word[0] <= '9') ? 2 : 1;
}

size_t precount_vs3(model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    char word[SCAN_WORD_BYTES];
    do {
        if (scan_word(s, word) && !word[1] && strchr("somn", word[0]))
            triangles += triangles_of_surface(s);
    } while (word[0] != 'e' && word[0] != '*' && triangles <= MAX_TRIANGLES && scan_next_line(s));
    return triangles;
}

/* A chunk is an id and a length. Those on the way to a list of faces hold further chunks. */
size_t precount_3ds(model_source *source, scanner *s) {
    (void)source;
    enum { MAIN = 0x4D4D, EDITOR = 0x3D3D, OBJECT = 0x4000, MESH = 0x4100, FACES = 0x4120 };
    size_t triangles = 0;
    for (uint64_t start; (start = scan_offset(s)) < s->size;) {
        uint64_t id = scan_uint(s, 2), end = start + scan_uint(s, 4);
        if (end < scan_offset(s) || end > s->size)
            break;
        while (id == OBJECT && scan_byte(s)) /* its name */
            continue;
        if (id == FACES)
            triangles += min_size(scan_uint(s, 2), (end - start) / 8);
        if (id != MAIN && id != EDITOR && id != OBJECT && id != MESH)
            scan_seek(s, end);
    }
    return triangles;
}

/* Each list of faces states their number, which is believed as far as the file could hold them.
 * Instances are left to the reader, which shares their meshes. */
size_t precount_collada(model_source *source, scanner *s) {
    (void)source;
    size_t triangles = 0;
    while (triangles <= MAX_TRIANGLES && scan_has_more(s)) {
        const char *tag = memchr(s->block + s->next, '<', s->filled - s->next);
        s->next = tag ? (size_t)(tag + 1 - s->block) : s->filled;
        if (!tag || !(text_after(scan_ahead(s), "triangles") || text_after(scan_ahead(s), "poly")))
            continue;
        char word[SCAN_WORD_BYTES];
        while (scan_word(s, word) && !text_after(word, "count=") && !strchr(word, '>'))
            continue;
        const char *count = text_after(word, "count=");
        if (count && is_quote(*count))
            triangles += min_size(strtoul(count + 1, NULL, 10), MAX_TRIANGLES + 1);
    }
    return min_size(triangles, s->size / strlen("0 1 2 "));
}
