#include "scene/texture/cache.h"

#include "base/file.h"
#include "scene/model/model.h"
#include "scene/texture/decode.h"

enum { MAX_WARNINGS = 50 };

static lambert_status insert(image_cache *a, const char *key, const scene_image *image) {
    TRY(RESERVE(a->scratch, a->images, a->count + 1, a->error));
    a->images[a->count] = image;
    return names_add(a->scratch, &a->known, key, a->count++, a->error);
}

static bool look_up(const image_cache *a, const char *key, const scene_image **image) {
    size_t index = names_find_exact(&a->known, key);
    *image = index == NAME_MISSING ? NULL : a->images[index];
    return index != NAME_MISSING;
}

/* The scene gets its copy of the file only once the image has proved to be within the limits. */
static lambert_status decode(image_cache *a, const char *name, const void *file, size_t size,
                             const scene_image **image) {
    scene_image *fresh;
    TRY(ALLOCATE(a->owner, fresh, 1, a->error));
    *fresh = (scene_image){.name = name, .file = file, .file_size = size};
    const char *format = image_unsupported_format(fresh);
    *image = format ? NULL : fresh;
    if (format && a->warning_count++ < MAX_WARNINGS)
        report_warning(a->listener, "%s: %s images are not read; save it as PNG or JPEG", name,
                       format);
    if (format)
        return LAMBERT_OK;
    TRY(image_decode(a->owner, fresh, a->error));
    buffer copy = {0};
    TRY(buffer_append(a->owner, &copy, file, size, a->error));
    fresh->file = (const unsigned char *)copy.bytes;
    return LAMBERT_OK;
}

static lambert_status read_embedded(image_cache *a, const image_source *source,
                                    const scene_image **image) {
    buffer name = {0};
    TRY(buffer_print(a->owner, &name, a->error, "%s: image %s", source->referenced_by,
                     source->name));
    return decode(a, name.bytes, source->embedded, source->embedded_size, image);
}

static lambert_status read_file(image_cache *a, const char *found, const scene_image **image) {
    char *absolute;
    TRY(path_absolute(a->scratch, found, &absolute, a->error));
    if (look_up(a, absolute, image))
        return LAMBERT_OK;
    TRY(path_list_add(a->owner, a->files, found, a->error));
    mapped_file file;
    TRY(file_map(a->files->paths[a->files->count - 1], &file, a->error));
    lambert_status status = decode(a, file.path, file.bytes, file.size, image);
    file_unmap(&file);
    return status == LAMBERT_OK ? insert(a, absolute, *image) : status;
}

/* Searches for an image's file. `*found` is NULL if there is none. */
static lambert_status locate(const image_cache *a, const image_source *source, char **found) {
    const char *from = source->referenced_by;
    TRY(search_beside(a->scratch, from ? from : source->name,
                      from ? source->name : path_leaf(source->name), found, a->error));
    if (!*found && source->model)
        TRY(search_beside(a->scratch, source->model, source->name, found, a->error));
    return LAMBERT_OK;
}

static lambert_status find_file(image_cache *a, const image_source *source,
                                const scene_image **image) {
    char *found;
    const char *from = source->referenced_by;
    TRY(locate(a, source, &found));
    if (found)
        return read_file(a, found, image);
    if (a->warning_count++ < MAX_WARNINGS)
        report_warning(a->listener, "%s: texture \"%.300s\" is missing",
                       from ? from : source->model, source->name);
    return LAMBERT_OK;
}

lambert_status image_cache_load(image_cache *images, const image_source *source,
                                const scene_image **image) {
    buffer key = {0};
    *image = NULL;
    if (!source->name)
        return LAMBERT_OK;
    TRY(buffer_print(images->scratch, &key, images->error, "%p %s\n%s", source->embedded,
                     source->referenced_by ? source->referenced_by : "", source->name));
    if (look_up(images, key.bytes, image))
        return LAMBERT_OK;
    TRY(source->embedded ? read_embedded(images, source, image) : find_file(images, source, image));
    return insert(images, key.bytes, *image);
}

lambert_status image_cache_list_unused(const image_cache *images, const image_source *source) {
    char *found = NULL;
    if (source && source->name && !source->embedded)
        TRY(locate(images, source, &found));
    return found ? path_list_add(images->owner, images->files, found, images->error) : LAMBERT_OK;
}

void image_cache_finish(const image_cache *images, const char *path) {
    if (images->warning_count > MAX_WARNINGS)
        report_warning(images->listener, "%s: %zu more textures are missing or cannot be read",
                       path, images->warning_count - MAX_WARNINGS);
}
