/* Decodes JPEG with libjpeg, since stb would silently fill in what a damaged file lacks. */
#include "scene/texture/decode.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

/* A block of 8 x 8 pixels takes at least a bit. */
enum { MAX_PIXELS_PER_BYTE = 512 };

/* Encoders write about ten scans. Each is a pass over the image, however few bytes it has. */
enum { MAX_SCANS = 100 };

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    const image_file *file;
    jmp_buf failure;
} decoder;

static void give_up(decoder *d, const char *cause) {
    (void)FAIL_IN_IMAGE(d->file, "not a whole JPEG picture: %s", cause);
    longjmp(d->failure, 1);
}

static void on_error(j_common_ptr jpeg) {
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    give_up(jpeg->client_data, jpeg->err->msg_code == JWRN_JPEG_EOF ? "it is cut short" : cause);
}

/* libjpeg merely warns where it makes up pixels. Its other warnings are of harmless oddities. */
static void on_message(j_common_ptr jpeg, int level) {
    int code = jpeg->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg) {
    decoder *d = jpeg->client_data;
    if (d->jpeg.input_scan_number > MAX_SCANS)
        give_up(d, "it has too many scans");
}

static lambert_status decode(arena *owner, decoder *d, raster *result) {
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &d->progress;
    jpeg_mem_src(jpeg, d->file->bytes, d->file->size);
    jpeg_read_header(jpeg, TRUE);
    size_t width = jpeg->image_width, height = jpeg->image_height;
    TRY(image_check_size(d->file, width, height, width * height / MAX_PIXELS_PER_BYTE));
    if (jpeg->num_components == 4)
        return FAIL_IN_IMAGE(d->file, "its colours are CMYK; save it as RGB");
    jpeg->out_color_space = JCS_EXT_RGBA;
    *result = (raster){width, height, sizeof(image_texel), NULL};
    TRY(ALLOCATE(owner, result->samples, width * height * result->pixel_size, d->file->error));
    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < height) {
        JSAMPROW row = result->samples + jpeg->output_scanline * width * result->pixel_size;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return LAMBERT_OK;
}

/* libjpeg's failures jump back here. */
static lambert_status try_decode(arena *owner, decoder *d, raster *result) {
    if (setjmp(d->failure))
        return LAMBERT_BAD_INPUT;
    return decode(owner, d, result);
}

lambert_status raster_from_jpeg(arena *owner, const image_file *file, raster *result) {
    decoder d = {.progress.progress_monitor = on_progress, .file = file};
    d.jpeg.client_data = &d;
    d.jpeg.err = jpeg_std_error(&d.errors);
    d.errors.error_exit = on_error;
    d.errors.emit_message = on_message;
    lambert_status status = try_decode(owner, &d, result);
    jpeg_destroy_decompress(&d.jpeg);
    return status;
}
