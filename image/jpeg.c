/* JPEG, for the pictures in a report, which would be ten times as large as PNGs. */
#include "image/formats.h"

#include <stb_image_write.h>

#include "image/sink.h"
#include "image/tone.h"

/* Above 90, stb keeps the colours at full resolution. */
enum { QUALITY = 92 };

lambert_status encode_jpeg(const lambert_image *image, arena *scratch, byte_span *file,
                           lambert_error *error) {
    unsigned char *srgb;
    TRY(ALLOCATE(scratch, srgb, 3 * image->width * image->height, error));
    TRY(tone_map(image, scratch, srgb, error));
    sink encoded = {.memory = scratch, .error = error};
    if (!stbi_write_jpg_to_func(sink_append, &encoded, (int)image->width, (int)image->height, 3,
                                srgb, QUALITY))
        return FAIL(error, LAMBERT_WRITE_FAILED, "cannot encode as JPEG");
    *file = (byte_span){(const unsigned char *)encoded.file.bytes, encoded.file.size};
    return encoded.status;
}
