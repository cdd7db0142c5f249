/* The parts of a path, where a file really is, and the way to it from another. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include "base/memory.h"

#include <limits.h>

/* Where `name` is when the file `path` mentions it. Backslashes in `name` separate folders. */
lambert_status path_beside(arena *owner, const char *path, const char *name, char **result,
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

/* The path from the root, with no link or ".." among its folders. The file may be a link, or
 * missing. A path whose folder cannot be found stays as it is. */
lambert_status path_anchor(arena *owner, const char *path, char **anchored, lambert_error *error);

/* How the file `from` should mention `to`, both anchored: by a relative path if they share a folder
 * below the root, and so may move together. A link has two folders, so it gets `to` itself. */
lambert_status path_between(arena *owner, const char *from, const char *to, const char **way,
                            lambert_error *error);

/* Whether there is such a file, once each part of the path that fits one name on the disk but for
 * its letter case has been given that name's. Works in place. */
bool path_mend_case(char *path);

/* Sees through links and other spellings. False if either is missing. */
bool paths_meet(const char *a, const char *b);

/* Zeroed, it is empty and ready. */
typedef struct path_list {
    const char **paths;
    size_t count;
} path_list;

/* Adds a copy. */
lambert_status path_list_add(arena *owner, path_list *list, const char *path, lambert_error *error);

#endif
