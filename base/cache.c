#include "base/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/output.h"

struct cache_file {
    FILE *input;
    atomic_file *output;
    digest checksum; /* of the key and the bytes so far */
    bool is_rejected;
};

/* False if the path is too long. */
static bool find_path(const cache_entry *entry, char path[PATH_MAX]) {
    return snprintf(path, PATH_MAX, "%s/lambert-%016" PRIx64 "%016" PRIx64 ".%s", entry->folder,
                    entry->key.high, entry->key.low, entry->kind) < PATH_MAX;
}

bool cache_is_writing(const cache_file *file) {
    return file->output;
}

lambert_status cache_reject(cache_file *file) {
    file->is_rejected = true;
    return LAMBERT_BAD_INPUT;
}

lambert_status cache_transfer(cache_file *file, void *bytes, size_t size, lambert_error *error) {
    if (file->output)
        TRY(atomic_file_append(file->output, bytes, size, error));
    else if (fread(bytes, 1, size, file->input) != size)
        return cache_reject(file);
    digest_add(&file->checksum, bytes, size);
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

static bool ends_with_checksum(const cache_file *file) {
    digest stored;
    return fread(&stored, sizeof stored, 1, file->input) == 1 && getc(file->input) == EOF &&
           stored.low == file->checksum.low && stored.high == file->checksum.high;
}

lambert_status cache_load(const cache_entry *entry, bool *found, lambert_error *error) {
    char path[PATH_MAX];
    cache_file file = {find_path(entry, path) ? open_nonblocking(path) : NULL,
                       .checksum = entry->key};
    *found = false;
    if (!file.input)
        return LAMBERT_OK;
    lambert_status status = entry->transfer(&file, entry->subject, error);
    *found = status == LAMBERT_OK && ends_with_checksum(&file);
    fclose(file.input);
    return file.is_rejected ? LAMBERT_OK : status;
}

static lambert_status write_entry(const cache_entry *entry, lambert_error *error) {
    char path[PATH_MAX];
    atomic_file output;
    cache_file file = {.output = &output, .checksum = entry->key};
    if (!find_path(entry, path))
        return FAIL(error, LAMBERT_WRITE_FAILED, "the folder's path is too long");
    TRY(folder_create(entry->folder, error));
    TRY(atomic_file_begin(&output, path, error));
    lambert_status status = entry->transfer(&file, entry->subject, error);
    if (status == LAMBERT_OK)
        status = atomic_file_append(&output, &file.checksum, sizeof file.checksum, error);
    return atomic_file_end(&output, status, error);
}

lambert_status cache_store(const cache_entry *entry, const lambert_listener *listener,
                           lambert_error *error) {
    lambert_status status = write_entry(entry, error);
    if (status != LAMBERT_WRITE_FAILED)
        return status;
    report_warning(listener, "the %s are not cached: %s", entry->kind, error->message);
    return LAMBERT_OK;
}
