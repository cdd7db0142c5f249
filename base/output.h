/* Atomic file replacement: write a temporary file, then rename it. lambert_write_file does both. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

typedef struct file_contents {
    const char *path;
    const void *bytes;
    size_t size;
} file_contents;

enum { MAX_FILES_TOGETHER = 2 };

/* As lambert_write_file, for files that belong together: none is replaced until all are written. */
lambert_status files_write(const file_contents *files, size_t count, lambert_error *error);

/* A file that is written piece by piece, and takes its name only when it is complete. */
typedef struct atomic_file {
    const char *path;         /* borrowed, for messages */
    char target[PATH_MAX];    /* the path to replace; "" for a pipe or a device */
    char temporary[PATH_MAX]; /* "" while the file has no name */
    bool replaces;            /* the target exists */
    mode_t mode;
    int descriptor;
} atomic_file;

/* atomic_file_begin replaces whatever has the name, even a symbolic link. atomic_file_begin_output
 * follows links and writes directly to pipes and devices, as lambert_write_file does. After either
 * succeeds, call atomic_file_end. */
lambert_status atomic_file_begin(atomic_file *file, const char *path, lambert_error *error);
lambert_status atomic_file_begin_output(atomic_file *file, const char *path, lambert_error *error);
lambert_status atomic_file_append(atomic_file *file, const void *bytes, size_t size,
                                  lambert_error *error);

/* Gives the file its name if `status` is good, and otherwise removes it. */
lambert_status atomic_file_end(atomic_file *file, lambert_status status, lambert_error *error);

/* Creates a folder and its parents, as mkdir -p does. */
lambert_status folder_create(const char *path, lambert_error *error);

#endif
