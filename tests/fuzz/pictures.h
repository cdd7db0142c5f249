/* Shared by the fuzz targets of the image formats. */
#ifndef TESTS_FUZZ_PICTURES_H
#define TESTS_FUZZ_PICTURES_H

#include "image/formats.h"
#include "tests/fuzz/harness.h"

/* Decodes from memory, since ASan would overlook a read past the end of a mapped file. */
static inline void fuzz_decode(arena *memory, fuzz_input input, image_decoder *decode) {
    lambert_image *image = NULL;
    if (fuzz_succeeded(decode((byte_span){input.bytes, input.size}, memory, &image, &fuzz_error))) {
        REQUIRE(min_size(image->width, image->height) > 0);
        REQUIRE(max_size(image->width, image->height) <= IMAGE_MAX_SIDE);
    }
    lambert_image_destroy(&image);
}

#endif
