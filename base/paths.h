/* Splitting, resolving and comparing file paths. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include "base/memory.h"

#include <limits.h>

/* Resolves `name` against the folder of the file `path`. Backslashes in `name` separate folders. */
lambert_status path_resolve(arena *owner, const char *path, const char *name, char **result,
                            lambert_error *error);

/* What follows the last slash. */
const char *path_basename(const char *path);

/* What follows the last slash or backslash, for a path that may have been written on Windows. */
const char *path_leaf(const char *path);

/* The end of the file's name from its last dot on, or "". */
const char *path_extension(const char *path);

/* Ignores letter case. `extension` starts with its dot. */
bool path_has_extension(const char *path, const char *extension);

/* The file's name with a suffix for its extension: "scenes/room.ini" and ".png" give "room.png". */
void path_stem_with(const char *path, const char *suffix, char name[PATH_MAX]);

/* The absolute path, with no link or ".." among its folders. The file itself may be a link, or
 * missing. A path whose folder cannot be found stays as it is. */
lambert_status path_absolute(arena *owner, const char *path, char **absolute, lambert_error *error);

/* How the file `from` should refer to `to`; both come from path_absolute. The result is relative if
 * they share a folder below the root, and so may move together. If `from` is a symbolic link, it
 * has two folders, and the result is `to` itself. */
lambert_status path_relative(arena *owner, const char *from, const char *to,
                             const char **relative_path, lambert_error *error);

/* Corrects the letter case of each part of a path that matches exactly one name on the disk, in
 * place. Returns whether the file then exists. */
bool path_correct_case(char *path);

/* Whether two paths lead to the same file. False if either is missing. */
bool is_same_file(const char *a, const char *b);

/* A zeroed list is empty and ready. */
typedef struct path_list {
    const char **paths;
    size_t count;
} path_list;

/* Adds a copy of the path. */
lambert_status path_list_add(arena *owner, path_list *list, const char *path, lambert_error *error);

/* Adds the files that match a path whose last part has a shell's wildcards, sorted by name. */
lambert_status path_list_add_matches(arena *owner, path_list *list, const char *pattern,
                                     lambert_error *error);

#endif
