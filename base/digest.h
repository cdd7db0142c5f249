/* 128-bit content hashes (XXH3). They tell data apart, but are not cryptographic. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* A zeroed digest is that of no data. */
typedef struct digest {
    uint64_t low, high;
} digest;

/* Adds a piece of data. The boundaries between pieces affect the result. */
void digest_add(digest *sum, const void *bytes, size_t size);
void digest_add_text(digest *sum, const char *text);

#endif
