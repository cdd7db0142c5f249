/* Small pictures and files for tests. */
#ifndef TESTS_IMAGE_PICTURES_H
#define TESTS_IMAGE_PICTURES_H

#include <stdio.h>
#include <string.h>

#include "image/image.h"
#include "tests/test.h"

static inline lambert_image *grey_picture(size_t width, size_t height, float value) {
    lambert_error error;
    lambert_image *image;
    assert_ok(image_create(width, height, &image, &error));
    for (size_t i = 0; i < 3 * width * height; i++)
        image->pixels[i] = value;
    return image;
}

static inline void set_pixel(lambert_image *image, size_t index, float r, float g, float b) {
    memcpy(&image->pixels[3 * index], (float[]){r, g, b}, 3 * sizeof(float));
}

static inline lambert_image *load_picture(const char *path) {
    lambert_error error;
    lambert_image *image;
    assert_ok(lambert_image_load(path, &image, &error));
    return image;
}

static inline lambert_image *round_trip(const lambert_image *image, const char *path) {
    lambert_error error;
    assert_ok(lambert_image_save(image, path, &error));
    return load_picture(path);
}

static inline void write_bytes(const char *path, const void *bytes, size_t size) {
    lambert_error error;
    assert_ok(lambert_write_file(path, bytes, size, &error));
}

/* Returns the size of the file, which must be below `capacity`. */
static inline size_t read_bytes(const char *path, void *bytes, size_t capacity) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    assert_true(size < capacity);
    return size;
}

#endif
