/* Reads a file through a small buffer, as bytes or as words, so that it need not fit in memory. */
#ifndef SCENE_MODEL_SCANNER_H
#define SCENE_MODEL_SCANNER_H

#include "scene/model/source.h"

#include <stdio.h>

typedef struct scanner {
    FILE *stream;
    uint64_t size, block_offset;
    size_t next, filled;
    size_t line; /* of a text, from 1 */
    int fault;   /* the errno of a failure to read, after which the file seems to end */
    char block[(1 << 15) + 1];
} scanner;

/* A file that cannot be read counts as empty. */
void scanner_open(scanner *s, const char *path);
void scanner_close(scanner *s);

/* Runs a reader on the source's file. A failure to read the file overrides the reader's result. */
lambert_status scan_file(const model_source *source, model *result,
                         lambert_status (*read)(const model_source *, scanner *, model *));

/* Refills the block, keeping its unread bytes. False at the end of the file. */
bool scanner_refill(scanner *s);

static inline bool scan_has_more(scanner *s) {
    return s->next < s->filled || scanner_refill(s);
}

static inline uint64_t scan_offset(const scanner *s) {
    return s->block_offset + s->next;
}

enum { SCAN_AHEAD_BYTES = 1 << 12 };

/* What comes next: at least SCAN_AHEAD_BYTES, or all that is left, and then a NUL. */
static inline char *scan_ahead(scanner *s) {
    if (s->filled - s->next < SCAN_AHEAD_BYTES && s->block_offset + s->filled < s->size)
        scanner_refill(s);
    return s->block + s->next;
}

/* ---- Binary files: reading past the end gives zeros ---- */

void scan_seek(scanner *s, uint64_t offset);

static inline unsigned char scan_byte(scanner *s) {
    return scan_has_more(s) ? (unsigned char)s->block[s->next++] : 0;
}

/* Reads a little-endian unsigned integer. */
uint64_t scan_uint(scanner *s, size_t bytes);

/* ---- Text, in which blanks, commas and semicolons separate words ---- */

enum { SCAN_WORD_BYTES = 24 };

/* The length of the blank or no-break space that a text starts with, or 0. */
static inline size_t blank_length(const char *text) {
    return text[0] == '\xC2' && text[1] == '\xA0' ? 2 : is_blank(*text);
}

/* Skips blanks, and gives what comes next. */
static inline const char *scan_blanks(scanner *s) {
    for (size_t length; (length = blank_length(scan_ahead(s))) > 0;)
        s->next += length;
    return s->block + s->next;
}

/* Takes the next word of this line, and keeps its start in lower case. False if there is none. */
bool scan_word(scanner *s, char word[SCAN_WORD_BYTES]);

/* Takes the words that come next in this line and start like whole numbers, and counts them. */
size_t scan_count_numbers(scanner *s);

/* Goes to the first word of the next line that has one. False if there is none. */
bool scan_next_line(scanner *s);

#endif
