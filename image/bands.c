/* Parallel compression of an image in bands of rows. Compression is most of the cost of writing a
 * file, and libpng and tinyexr do it on one core. */
#include "image/formats.h"

#include <string.h>

#include <zlib.h>

#include "base/threads.h"

enum { FRAME_BYTES = 64 };

lambert_status bands_compress(banded_file *file, band_compressor *compress_band, const void *source,
                              arena *owner, lambert_error *error) {
    size_t count = divide_up(file->rows, file->band_rows);
    size_t capacity = compressBound(file->band_rows * file->row_bytes) + FRAME_BYTES;
    TRY(ALLOCATE(owner, file->bands, count, error));
    TRY(ALLOCATE_UNSET(owner, file->bytes, file->head_bytes + count * capacity + file->tail_bytes,
                       error));
    IN_PARALLEL(file->rows * file->row_bytes / 2)
    for (size_t i = 0; i < count; i++) {
        size_t first = i * file->band_rows;
        band b = {first, min_size(file->band_rows, file->rows - first),
                  file->bytes + file->head_bytes + i * capacity, capacity};
        if (compress_band(source, &b))
            file->bands[i] = b;
    }
    file->size = file->head_bytes;
    for (band *b = file->bands; b < file->bands + count; b++) {
        if (!b->bytes)
            return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory while compressing");
        b->bytes = memmove(file->bytes + file->size, b->bytes, b->size);
        file->size += b->size;
    }
    file->size += file->tail_bytes;
    return LAMBERT_OK;
}
