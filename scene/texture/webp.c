/* Decodes WebP with libwebp. */
#include "scene/texture/decode.h"

#include <webp/decode.h>

static lambert_status check_result(const image_file *file, VP8StatusCode result) {
    if (result == VP8_STATUS_OK)
        return LAMBERT_OK;
    if (result == VP8_STATUS_OUT_OF_MEMORY)
        return OUT_OF_MEMORY(file->error);
    return FAIL_IN_IMAGE(file, "not a whole WebP picture: it is %s",
                         result == VP8_STATUS_NOT_ENOUGH_DATA ? "cut short" : "damaged");
}

lambert_status raster_from_webp(arena *owner, const image_file *file, raster *result) {
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return FAIL_IN_IMAGE(file, "the installed libwebp does not match this build");
    TRY(check_result(file, WebPGetFeatures(file->bytes, file->size, &config.input)));
    if (config.input.has_animation)
        return FAIL_IN_IMAGE(file, "it is an animation; save one frame of it");
    *result = (raster){(size_t)config.input.width, (size_t)config.input.height, sizeof(image_texel),
                       NULL};
    TRY(image_check_size(file, result->width, result->height, 0));
    size_t row = result->width * result->pixel_size;
    TRY(ALLOCATE(owner, result->samples, row * result->height, file->error));
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){result->samples, (int)row, row * result->height};
    return check_result(file, WebPDecode(file->bytes, file->size, &config));
}
