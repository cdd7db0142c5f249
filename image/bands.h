/* Compressing takes most of the time that a picture's file costs, and libpng and tinyexr do it on
 * one core. So files are written in bands of rows, which zlib compresses side by side. */
#ifndef IMAGE_BANDS_H
#define IMAGE_BANDS_H

#include "base/memory.h"

typedef struct band {
    size_t first_row, rows;
    unsigned char *bytes;
    size_t size; /* at first the room there: enough for zlib's worst, and a short frame around it */
} band;

/* Writes a band, and sets its size. Fails only for want of memory. */
typedef bool band_packer(const void *picture, band *b);

typedef struct banded_file {
    size_t rows, row_bytes, band_rows;
    size_t head_bytes, tail_bytes; /* left to the caller, before and after the bands */

    band *bands;
    unsigned char *bytes;
    size_t size;
} banded_file;

/* Sets the second group of fields from the first. */
lambert_status bands_pack(banded_file *file, band_packer *pack, const void *picture, arena *owner,
                          lambert_error *error);

#endif
