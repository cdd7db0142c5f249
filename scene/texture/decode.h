/* Decodes image files. A failure's message starts with the file's name. */
#ifndef SCENE_TEXTURE_DECODE_H
#define SCENE_TEXTURE_DECODE_H

#include "base/text.h"
#include "scene/texture/texture.h"

typedef struct image_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
    lambert_error *error;

    /* Refuses a size past the caller's limits, before any memory is taken for it. */
    lambert_status (*check_limits)(const struct image_file *file, size_t width, size_t height);
} image_file;

/* Rows without gaps, the top one first. */
typedef struct raster {
    size_t width, height, pixel_size;
    unsigned char *samples;
} raster;

/* Fills in an image whose name and file are set. TGA has no signature, and goes by extension. */
lambert_status image_decode(arena *owner, scene_image *image, lambert_error *error);

/* The name of the file's format if it is a known one that image_decode cannot read; else NULL. */
const char *image_unsupported_format(const scene_image *image);

/* ---- The formats ---- */

typedef enum sample_format {
    SAMPLES_RGBA,
    SAMPLES_16_BIT, /* grey or RGB in 16 bits, the high byte first */
} sample_format;

/* The decoders apply no gamma or colour profile. All but PNG give RGBA. */
lambert_status raster_from_png(arena *owner, const image_file *file, sample_format form,
                               raster *result);
lambert_status raster_from_jpeg(arena *owner, const image_file *file, raster *result);
lambert_status raster_from_webp(arena *owner, const image_file *file, raster *result);
lambert_status raster_from_bitmap(arena *owner, const image_file *file, raster *result);

/* Checks the limits, and that the file has the `least_bytes` which that size needs. */
lambert_status image_check_size(const image_file *file, size_t width, size_t height,
                                size_t least_bytes);

#define FAIL_IN_IMAGE(file, ...) FAIL_IN_FILE((file)->error, (file)->name, 0, __VA_ARGS__)

#endif
