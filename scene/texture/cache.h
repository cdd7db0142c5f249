/* The image cache of a scene being loaded. Each image is found and decoded once, on demand. */
#ifndef SCENE_TEXTURE_CACHE_H
#define SCENE_TEXTURE_CACHE_H

#include "base/names.h"
#include "base/paths.h"
#include "scene/texture/texture.h"

/* An image as a model or a scene file gives it. */
typedef struct image_source {
    const char *name; /* NULL for an image that the model's reader has left out, and warned of */
    const char *referenced_by; /* the file that `name` is relative to, or NULL */
    const char *model;         /* another file beside which to search, or NULL */
    const void *embedded;      /* the encoded bytes; NULL for a separate file */
    size_t embedded_size;
} image_source;

/* Set the first five members of the cache, and zero the rest. */
typedef struct image_cache {
    arena *owner, *scratch;
    const lambert_listener *listener;
    lambert_error *error;
    path_list *files; /* receives the files that are found, in `owner` */

    name_table known; /* sources and absolute paths, to indices of `images` */
    size_t count;
    const scene_image **images; /* NULL for one that is missing or unsupported */
    size_t warning_count;
} image_cache;

/* Loads an image. One that is missing or in an unsupported format gives NULL and a warning. */
lambert_status image_cache_load(image_cache *images, const image_source *source,
                                const scene_image **image);

/* Lists the file of an image that the scene replaces, so that no output overwrites it. The file is
 * not read, and may be missing. `source` may be NULL. */
lambert_status image_cache_list_unused(const image_cache *images, const image_source *source);

/* Says how many warnings were held back, if any. `path` is the scene's. */
void image_cache_finish(const image_cache *images, const char *path);

#endif
