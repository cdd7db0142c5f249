/* Parallel compression of an image in bands of rows. Compression is most of the cost of writing a
 * file, and libpng and tinyexr do it on one core. */
#ifndef IMAGE_BANDS_H
#define IMAGE_BANDS_H

#include "base/memory.h"

typedef struct band {
    size_t first_row, rows;
    unsigned char *bytes;
    size_t
        size; /* on entry to a band_compressor the capacity: zlib's worst case, and some framing */
} band;

/* Compresses a band, and sets its size. Fails only for lack of memory. */
typedef bool band_compressor(const void *source, band *b);

typedef struct banded_file {
    size_t rows, row_bytes, band_rows;
    size_t head_bytes, tail_bytes; /* left to the caller, before and after the bands */

    band *bands;
    unsigned char *bytes;
    size_t size;
} banded_file;

/* Compresses all bands into one block, and sets the file's `bands`, `bytes` and `size`. */
lambert_status bands_compress(banded_file *file, band_compressor *compress_band, const void *source,
                              arena *owner, lambert_error *error);

#endif
