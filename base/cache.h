/* A folder that keeps results between runs, as one file for each key.
 *
 * A file holds the result, then a checksum: the digest of the key and of that result. So one
 * comparison rejects a file that is damaged, or was made for anything else. Files appear whole, by
 * renaming, and need no lock: two runs with one key write the same bytes. */
#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include "base/digest.h"
#include "base/error.h"

typedef struct cache_file cache_file;

typedef struct cache_entry {
    const char *folder;
    const char *kind; /* a plural, such as "links": the file's extension */
    /* Passes the whole result through cache_transfer, in the same pieces each time. */
    lambert_status (*transfer)(cache_file *file, void *subject, lambert_error *error);
    void *subject;
    digest key;
} cache_entry;

/* If the file is missing or in any way wrong, `found` is false and the subject holds rubbish. */
lambert_status cache_load(const cache_entry *entry, bool *found, lambert_error *error);

/* A failure to write is only a warning. */
lambert_status cache_store(const cache_entry *entry, const lambert_listener *listener,
                           lambert_error *error);

/* ---- For an entry's `transfer`, which returns the first failure ---- */

bool cache_is_writing(const cache_file *file);

/* Writes or reads the next bytes. */
lambert_status cache_transfer(cache_file *file, void *bytes, size_t size, lambert_error *error);

/* Gives up a file whose values are out of range. */
lambert_status cache_reject(cache_file *file);

#endif
