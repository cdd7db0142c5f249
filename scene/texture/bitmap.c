/* Decodes BMP and TGA with stb_image, and checks its reads: stb pads a cut file with zeros. */
#include "scene/texture/decode.h"

#include <limits.h>
#include <stb_image.h>
#include <stdlib.h>
#include <string.h>

/* A TGA run holds up to 128 pixels in two bytes. */
enum { MAX_PIXELS_PER_BYTE = 64 };

typedef struct reader {
    const image_file *file;
    size_t offset;
    const char *window; /* stb's read-ahead buffer; other reads ask only for what they need */
    bool ran_out;
} reader;

static int on_read(void *user, char *to, int wanted) {
    reader *r = user;
    size_t size = min_size((size_t)wanted, r->file->size - r->offset);
    memcpy(to, r->file->bytes + r->offset, size);
    memset(to + size, 0, (size_t)wanted - size);
    r->offset += size;
    r->window = r->window ? r->window : to;
    r->ran_out |= to == r->window ? size == 0 : size < (size_t)wanted;
    return (int)size;
}

static void on_skip(void *user, int count) {
    reader *r = user;
    r->offset = min_size(r->offset + (size_t)count, r->file->size);
}

static int on_end(void *user) {
    const reader *r = user;
    return r->offset == r->file->size;
}

/* Makes an image opaque if all its alpha is 0, as many programs write an unused fourth channel. */
static void fix_zero_alpha(image_texel *texels, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (texels[i].a > 0)
            return;
    for (size_t i = 0; i < count; i++)
        texels[i].a = 255;
}

static lambert_status keep(arena *owner, const reader *r, const stbi_uc *samples, raster *result) {
    if (r->ran_out)
        return FAIL_IN_IMAGE(r->file, "it is cut short");
    if (!samples)
        return FAIL_IN_IMAGE(r->file, "it cannot be decoded: %s", stbi_failure_reason());
    size_t count = result->width * result->height;
    TRY(ALLOCATE(owner, result->samples, count * result->pixel_size, r->file->error));
    memcpy(result->samples, samples, count * result->pixel_size);
    fix_zero_alpha((image_texel *)result->samples, count);
    return LAMBERT_OK;
}

lambert_status raster_from_bitmap(arena *owner, const image_file *file, raster *result) {
    int width, height, channels;
    if (!stbi_info_from_memory(file->bytes, (int)min_size(file->size, INT_MAX), &width, &height,
                               &channels))
        return FAIL_IN_IMAGE(file, "its header is cut short, or not that of a plain BMP or TGA");
    /* A BMP that starts with its top row has a negative height. */
    *result = (raster){(size_t)llabs(width), (size_t)llabs(height), sizeof(image_texel), NULL};
    TRY(image_check_size(file, result->width, result->height,
                         result->width * result->height / MAX_PIXELS_PER_BYTE));
    reader r = {.file = file};
    stbi_uc *samples = stbi_load_from_callbacks(&(stbi_io_callbacks){on_read, on_skip, on_end}, &r,
                                                &width, &height, &channels, STBI_rgb_alpha);
    result->width = (size_t)width;
    result->height = (size_t)height;
    lambert_status status = keep(owner, &r, samples, result);
    stbi_image_free(samples);
    return status;
}
