/* A file holds the links as the device stores them, then a seal: the digest of the key and of those
 * links. So one comparison rejects a file that is damaged, or was made for anything else. Files
 * appear whole, by renaming, and need no lock: two runs with one key write the same bytes. */
#include "sim/transport/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"

enum { PIECE_LINKS = 1 << 18 };

typedef struct cache_entry {
    const transport *transport;
    buffer path;
    digest seal; /* of what has passed so far */
    uint *piece;
} cache_entry;

static lambert_status entry_begin(job *j, const char *folder, digest key, const transport *t,
                                  cache_entry *entry) {
    *entry = (cache_entry){.transport = t, .seal = key};
    TRY(ALLOCATE(&j->scratch.host, entry->piece, PIECE_LINKS, j->error));
    return buffer_print(&j->scratch.host, &entry->path, j->error,
                        "%s/lambert-%016" PRIx64 "%016" PRIx64 ".links", folder, key.high, key.low);
}

/* ---- Loading ---- */

/* Whatever wrote the file, no link may lead a kernel out of the pyramid. */
static bool read_piece(cache_entry *entry, FILE *file, size_t count) {
    if (fread(entry->piece, sizeof(uint), count, file) != count)
        return false;
    digest_add(&entry->seal, entry->piece, count * sizeof(uint));
    size_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = max_size(largest, entry->piece[i]);
    return largest < node_count_of(entry->transport);
}

static lambert_status read_links(cache_entry *entry, FILE *file, bool *found,
                                 lambert_error *error) {
    for (size_t i = 0; i < entry->transport->block_count; i++) {
        const link_block *block = &entry->transport->blocks[i];
        for (size_t first = 0, end = stored_links(block->rows); first < end; first += PIECE_LINKS) {
            size_t count = min_size(PIECE_LINKS, end - first);
            if (!read_piece(entry, file, count))
                return LAMBERT_OK;
            TRY(buffer_write(block->links, first, count, entry->piece, error));
        }
    }
    digest seal;
    *found = fread(&seal, sizeof seal, 1, file) == 1 && getc(file) == EOF &&
             memcmp(&seal, &entry->seal, sizeof seal) == 0;
    return LAMBERT_OK;
}

/* Unlike fopen, this does not wait if a pipe has taken the name. */
static FILE *open_at_once(const char *path) {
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
    FILE *file = open_at_once(entry.path.bytes);
    if (!file)
        return LAMBERT_OK;
    lambert_status status = read_links(&entry, file, found, j->error);
    fclose(file);
    for (size_t i = 0; status == LAMBERT_OK && !*found && i < t->block_count; i++)
        status = buffer_clear(t->blocks[i].links, j->error);
    return status;
}

/* ---- Storing ---- */

static lambert_status write_links(cache_entry *entry, atomic_file *draft, lambert_error *error) {
    for (size_t i = 0; i < entry->transport->block_count; i++) {
        const link_block *block = &entry->transport->blocks[i];
        for (size_t first = 0, end = stored_links(block->rows); first < end; first += PIECE_LINKS) {
            size_t count = min_size(PIECE_LINKS, end - first);
            TRY(buffer_read(block->links, first, count, entry->piece, error));
            digest_add(&entry->seal, entry->piece, count * sizeof(uint));
            TRY(atomic_file_append(draft, entry->piece, count * sizeof(uint), error));
        }
    }
    return atomic_file_append(draft, &entry->seal, sizeof entry->seal, error);
}

static lambert_status write_entry(const char *folder, cache_entry *entry, lambert_error *error) {
    atomic_file draft;
    TRY(folder_create(folder, error));
    TRY(atomic_file_begin(&draft, entry->path.bytes, error));
    return atomic_file_end(&draft, write_links(entry, &draft, error), error);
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
