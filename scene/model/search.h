/* Finds the files that a model names, even if its paths are those of another machine. */
#ifndef SCENE_MODEL_SEARCH_H
#define SCENE_MODEL_SEARCH_H

#include "base/memory.h"

/* Sets `*found` to the file that the file `path` calls `name`, or to NULL. The name may have
 * backslashes, URI escapes, and another letter case if only one file fits. Failing that, ever
 * shorter suffixes of the name are tried, also in a folder "textures". */
lambert_status search_beside(arena *owner, const char *path, const char *name, char **found,
                             lambert_error *error);

/* Turns "my%20model.bin" into the file's name, in place. */
void decode_uri(char *uri);

#endif
