#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static lambert_status fail_unreadable(const char *path, const char *cause, lambert_error *error) {
    return FAIL(error, LAMBERT_BAD_INPUT, "%.1000s: cannot be read: %s", path, cause);
}

/* Explains a failed stat. A name saved in a Windows code page looks right, but is not the one on
 * the disk. */
static const char *explain_missing(const char *path, int cause) {
    for (const char *start; cause == ENOENT && *(start = path);)
        if (text_take_character(&path) >= 0x80 && path == start + 1)
            return "no such file, and its name is not UTF-8; save the file that names it as UTF-8";
    return strerror(cause);
}

lambert_status file_size(const char *path, size_t *size, lambert_error *error) {
    struct stat info;
    if (stat(path, &info) != 0)
        return fail_unreadable(path, explain_missing(path, errno), error);
    if (!S_ISREG(info.st_mode))
        return fail_unreadable(path, S_ISDIR(info.st_mode) ? "it is a folder" : "it is no file",
                               error);
    *size = (size_t)info.st_size;
    return LAMBERT_OK;
}

bool file_exists(const char *path) {
    size_t size;
    lambert_error ignored;
    return file_size(path, &size, &ignored) == LAMBERT_OK;
}

lambert_status file_read(arena *owner, const char *path, size_t max_bytes, buffer *file,
                         lambert_error *error) {
    return file_read_part(owner, path, 0, max_bytes, file, error);
}

lambert_status file_read_part(arena *owner, const char *path, size_t offset, size_t max_bytes,
                              buffer *file, lambert_error *error) {
    TRY(file_size(path, &file->size, error));
    file->size = min_size(file->size - min_size(offset, file->size), max_bytes);
    TRY(ALLOCATE(owner, file->bytes, file->size + 1, error));
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return fail_unreadable(path, strerror(errno), error);
    bool is_placed = offset == 0 || fseeko(stream, (off_t)offset, SEEK_SET) == 0;
    file->size = is_placed ? fread(file->bytes, 1, file->size, stream) : 0;
    int cause = !is_placed || ferror(stream) ? errno : 0;
    fclose(stream);
    return cause ? fail_unreadable(path, strerror(cause), error) : LAMBERT_OK;
}

lambert_status file_map(const char *path, mapped_file *file, lambert_error *error) {
    *file = (mapped_file){.path = path};
    size_t size;
    TRY(file_size(path, &size, error));
    if (size == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the file is empty", path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_unreadable(path, strerror(errno), error);
    /* Take the size of the open file, since another process may just have replaced the path. */
    size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    int cause = errno;
    close(descriptor);
    if (bytes == MAP_FAILED && cause == ENOMEM)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "%s: out of memory", path);
    if (bytes == MAP_FAILED)
        return fail_unreadable(path, strerror(cause), error);
    *file = (mapped_file){path, bytes, size};
    return LAMBERT_OK;
}

void file_unmap(mapped_file *file) {
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
    *file = (mapped_file){0};
}
