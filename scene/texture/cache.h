/* The images of a scene that is being loaded. Each is sought and decoded once, when first needed.
 */
#ifndef SCENE_TEXTURE_CACHE_H
#define SCENE_TEXTURE_CACHE_H

#include "base/names.h"
#include "base/paths.h"
#include "scene/texture/texture.h"

/* An image as a model or a scene file gives it. */
typedef struct image_source {
    const char *name;
    const char *referenced_by; /* the file from which its path counts; NULL if it is a whole path */
    const char *model;         /* another file beside which it may lie, or NULL */
    const void *embedded;      /* NULL if it is a file of its own */
    size_t embedded_size;
} image_source;

/* Start from the first five members. */
typedef struct image_cache {
    arena *owner, *scratch;
    const lambert_listener *listener;
    lambert_error *error;
    path_list *files; /* gets those that are found, in the owner's memory */

    name_table known; /* sources and anchored paths, to indices of `images` */
    size_t count;
    const scene_image **images; /* NULL where there is none to be had */
    size_t warning_count;
} image_cache;

/* An image that is missing, or in a foreign format, is NULL and earns a warning. */
lambert_status image_cache_load(image_cache *images, const image_source *source,
                                const scene_image **image);

/* Lists the file of an image that the scene replaces, so that no output is written over it. It is
 * not read, and may be missing. `source` may be NULL. */
lambert_status image_cache_list_unused(const image_cache *images, const image_source *source);

/* Says how many warnings were held back, if any. `path` is the scene's. */
void image_cache_finish(const image_cache *images, const char *path);

#endif
