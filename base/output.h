/* Files that are written whole or not at all. The simplest way is lambert_write_file. */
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

/* A file that is written piece by piece, and has its name only when it is whole. */
typedef struct atomic_file {
    const char *path;         /* borrowed, for messages */
    char target[PATH_MAX];    /* that it will replace; "" if it is a pipe or a device */
    char temporary[PATH_MAX]; /* "" while it has no name */
    bool replaces;            /* an older output */
    mode_t mode;
    int descriptor;
} atomic_file;

/* The first replaces whatever has the name, even a link. The second treats the path as
 * lambert_write_file does. A draft that has begun needs atomic_file_end. */
lambert_status atomic_file_begin(atomic_file *draft, const char *path, lambert_error *error);
lambert_status atomic_file_begin_output(atomic_file *draft, const char *path, lambert_error *error);
lambert_status atomic_file_append(atomic_file *draft, const void *bytes, size_t size,
                                  lambert_error *error);

/* If the work's `status` is good, the draft takes its name. Else it is removed. */
lambert_status atomic_file_end(atomic_file *draft, lambert_status status, lambert_error *error);

/* Also makes the folders above it. One that exists is left as it is. */
lambert_status folder_create(const char *path, lambert_error *error);

#endif
