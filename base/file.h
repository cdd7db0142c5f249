/* Reading whole files, into an arena or by memory mapping. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include "base/text.h"

/* Finds a regular file's size. For anything else, fails with "path: cause". */
lambert_status file_size(const char *path, size_t *size, lambert_error *error);
bool file_exists(const char *path);

/* Reads a file, or its first `max_bytes`. */
lambert_status file_read(arena *owner, const char *path, size_t max_bytes, buffer *file,
                         lambert_error *error);

/* As file_read, from an offset on. */
lambert_status file_read_part(arena *owner, const char *path, size_t offset, size_t max_bytes,
                              buffer *file, lambert_error *error);

/* A memory-mapped file. Pages load on demand, so refusing a huge file for its header is cheap. */
typedef struct mapped_file {
    const char *path;           /* borrowed, for messages */
    const unsigned char *bytes; /* not terminated */
    size_t size;                /* never 0: an empty file is an error */
} mapped_file;

lambert_status file_map(const char *path, mapped_file *file, lambert_error *error);
void file_unmap(mapped_file *file);

#endif
