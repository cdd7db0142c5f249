#include "image/image.h"

static lambert_status allocate(arena *memory, size_t width, size_t height, lambert_image **image,
                               lambert_error *error) {
    float *pixels;
    TRY(ALLOCATE(memory, pixels, 3 * width * height, error));
    TRY(ALLOCATE(memory, *image, 1, error));
    **image =
        (lambert_image){.width = width, .height = height, .pixels = pixels, .memory = *memory};
    return LAMBERT_OK;
}

lambert_status image_check_sides(size_t width, size_t height, lambert_error *error) {
    if (min_size(width, height) < 1 || max_size(width, height) > IMAGE_MAX_SIDE)
        return FAIL(error, LAMBERT_BAD_INPUT, "a picture has 1 to %d pixels a side, not %zu x %zu",
                    IMAGE_MAX_SIDE, width, height);
    return LAMBERT_OK;
}

lambert_status image_create(size_t width, size_t height, lambert_image **image,
                            lambert_error *error) {
    *image = NULL;
    TRY(image_check_sides(width, height, error));
    arena memory = {0};
    lambert_status status = allocate(&memory, width, height, image, error);
    if (status != LAMBERT_OK)
        arena_release(&memory);
    return status;
}

void lambert_image_destroy(lambert_image **image) {
    if (!*image)
        return;
    arena memory = (*image)->memory; /* a copy, because the image lives in its own arena */
    arena_release(&memory);
    *image = NULL;
}

const float *lambert_image_pixels(const lambert_image *image, size_t *width, size_t *height) {
    *width = image->width;
    *height = image->height;
    return image->pixels;
}
