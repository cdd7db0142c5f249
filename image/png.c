/* Pictures as PNG, which libpng reads. */
#include "image/formats.h"

#include <png.h>

#include "base/srgb.h"
#include "image/false_color.h"
#include "image/tone.h"

lambert_status encode_png(const lambert_image *image, arena *scratch, byte_span *file,
                          lambert_error *error) {
    unsigned char *codes;
    TRY(ALLOCATE(scratch, codes, 3 * image->width * image->height, error));
    TRY((image->unit ? false_color_draw : tone_map)(image, scratch, codes, error));
    return encode_png_srgb8(codes, image->width, image->height, false, scratch, file, error);
}

static lambert_status unreadable(const png_image *png, lambert_error *error) {
    return FAIL(error, LAMBERT_BAD_INPUT, "not a whole PNG picture: %s", png->message);
}

static lambert_status read_pixels(png_image *png, arena *scratch, lambert_image **image,
                                  lambert_error *error) {
    TRY(image_create(png->width, png->height, image, error));
    size_t count = 3 * (size_t)png->width * png->height;
    unsigned char *codes; /* zeroed, so what is transparent comes out black */
    TRY(ALLOCATE(scratch, codes, count, error));
    png->format = PNG_FORMAT_RGB;
    png->flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    if (!png_image_finish_read(png, NULL, codes, 0, NULL))
        return unreadable(png, error);

    float linear[256];
    for (size_t code = 0; code < COUNT_OF(linear); code++)
        linear[code] = (float)srgb_to_linear((double)code / 255);
    for (size_t i = 0; i < count; i++)
        (*image)->pixels[i] = linear[codes[i]];
    (*image)->display_referred = true;
    return LAMBERT_OK;
}

lambert_status decode_png(byte_span file, arena *scratch, lambert_image **image,
                          lambert_error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, file.bytes, file.size))
        return unreadable(&png, error);
    lambert_status status = read_pixels(&png, scratch, image, error);
    png_image_free(&png);
    return status;
}
