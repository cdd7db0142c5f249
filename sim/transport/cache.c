/* A file holds the links as the device stores them, then a checksum: the digest of the key and of
 * those links. So one comparison rejects a file that is damaged, or was made for anything else.
 * Files appear whole, by renaming, and need no lock: two runs with one key write the same bytes. */
#include "sim/transport/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"

enum { CHUNK_LINKS = 1 << 18 };

typedef struct cache_entry {
    const transport *transport;
    buffer path;
    digest checksum; /* of the key and the links so far */
    uint *chunk;
} cache_entry;

static lambert_status entry_begin(job *j, const char *folder, digest key, const transport *t,
                                  cache_entry *entry) {
    *entry = (cache_entry){.transport = t, .checksum = key};
    TRY(ALLOCATE(&j->scratch.host, entry->chunk, CHUNK_LINKS, j->error));
    return buffer_print(&j->scratch.host, &entry->path, j->error,
                        "%s/lambert-%016" PRIx64 "%016" PRIx64 ".links", folder, key.high, key.low);
}

/* ---- Loading ---- */

/* Fails on a link beyond the last node: whatever wrote the file, kernels must stay within
 * bounds. */
static bool read_chunk(cache_entry *entry, FILE *file, size_t count) {
    if (fread(entry->chunk, sizeof(uint), count, file) != count)
        return false;
    digest_add(&entry->checksum, entry->chunk, count * sizeof(uint));
    size_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = max_size(largest, entry->chunk[i]);
    return largest < node_count_of(entry->transport);
}

static lambert_status read_links(cache_entry *entry, FILE *file, bool *found,
                                 lambert_error *error) {
    for (size_t i = 0; i < entry->transport->block_count; i++) {
        const link_block *block = &entry->transport->blocks[i];
        for (size_t first = 0, end = stored_links(block->rows); first < end; first += CHUNK_LINKS) {
            size_t count = min_size(CHUNK_LINKS, end - first);
            if (!read_chunk(entry, file, count))
                return LAMBERT_OK;
            TRY(buffer_write(block->links, first, count, entry->chunk, error));
        }
    }
    digest stored;
    *found = fread(&stored, sizeof stored, 1, file) == 1 && getc(file) == EOF &&
             memcmp(&stored, &entry->checksum, sizeof stored) == 0;
    return LAMBERT_OK;
}

/* Unlike fopen, does not block if the path names a pipe. */
static FILE *open_nonblocking(const char *path) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "rb");
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

lambert_status cache_load(job *j, const char *folder, digest key, const transport *t, bool *found) {
    *found = false;
    cache_entry entry;
    TRY(entry_begin(j, folder, key, t, &entry));
    FILE *file = open_nonblocking(entry.path.bytes);
    if (!file)
        return LAMBERT_OK;
    lambert_status status = read_links(&entry, file, found, j->error);
    fclose(file);
    for (size_t i = 0; status == LAMBERT_OK && !*found && i < t->block_count; i++)
        status = buffer_clear(t->blocks[i].links, j->error);
    return status;
}

/* ---- Storing ---- */

static lambert_status write_links(cache_entry *entry, atomic_file *file, lambert_error *error) {
    for (size_t i = 0; i < entry->transport->block_count; i++) {
        const link_block *block = &entry->transport->blocks[i];
        for (size_t first = 0, end = stored_links(block->rows); first < end; first += CHUNK_LINKS) {
            size_t count = min_size(CHUNK_LINKS, end - first);
            TRY(buffer_read(block->links, first, count, entry->chunk, error));
            digest_add(&entry->checksum, entry->chunk, count * sizeof(uint));
            TRY(atomic_file_append(file, entry->chunk, count * sizeof(uint), error));
        }
    }
    return atomic_file_append(file, &entry->checksum, sizeof entry->checksum, error);
}

static lambert_status write_entry(const char *folder, cache_entry *entry, lambert_error *error) {
    atomic_file file;
    TRY(folder_create(folder, error));
    TRY(atomic_file_begin(&file, entry->path.bytes, error));
    return atomic_file_end(&file, write_links(entry, &file, error), error);
}

lambert_status cache_store(job *j, const char *folder, digest key, const transport *t) {
    cache_entry entry;
    TRY(entry_begin(j, folder, key, t, &entry));
    lambert_status status = write_entry(folder, &entry, j->error);
    if (status != LAMBERT_WRITE_FAILED)
        return status;
    report_warning(&j->listener, "the links are not cached: %s", j->error->message);
    return LAMBERT_OK;
}
