/* Decodes PNG with libpng's full interface, since the simplified one would apply a gamma. */
#include "scene/texture/decode.h"

#include <png.h>
#include <string.h>

/* Deflate packs no tighter than this. */
enum { BEST_COMPRESSION = 1032 };

typedef struct decoder {
    const image_file *file;
    size_t offset;
    png_structp png;
    png_infop info;
} decoder;

static void on_error(png_structp png, const char *cause) {
    const decoder *d = png_get_error_ptr(png);
    (void)FAIL_IN_IMAGE(d->file, "not a whole PNG picture: %s", cause);
    png_longjmp(png, 1);
}

/* libpng warns of colour profiles and the like, which do not touch the samples. */
static void on_warning(png_structp png, const char *cause) {
    (void)png;
    (void)cause;
}

static void on_read(png_structp png, png_bytep to, size_t size) {
    decoder *d = png_get_io_ptr(png);
    if (size > d->file->size - d->offset)
        png_error(png, "it is cut short");
    memcpy(to, d->file->bytes + d->offset, size);
    d->offset += size;
}

static void ask_for(png_structp png, sample_format form) {
    if (form == SAMPLES_16_BIT) {
        png_set_expand_16(png);
        png_set_strip_alpha(png);
    } else {
        png_set_expand(png);
        png_set_scale_16(png);
        png_set_gray_to_rgb(png);
        png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
    }
}

static lambert_status decode(arena *owner, const decoder *d, sample_format form, raster *result) {
    png_read_info(d->png, d->info);
    size_t width = png_get_image_width(d->png, d->info);
    size_t height = png_get_image_height(d->png, d->info);
    TRY(image_check_size(d->file, width, height,
                         height * png_get_rowbytes(d->png, d->info) / BEST_COMPRESSION));
    ask_for(d->png, form);
    int passes = png_set_interlace_handling(d->png);
    png_read_update_info(d->png, d->info);
    size_t row_size = png_get_rowbytes(d->png, d->info);
    *result = (raster){width, height, row_size / width, NULL};
    TRY(ALLOCATE(owner, result->samples, height * row_size, d->file->error));
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(d->png, result->samples + y * row_size, NULL);
    png_read_end(d->png, NULL);
    return LAMBERT_OK;
}

/* libpng's failures jump back here. */
static lambert_status try_decode(arena *owner, const decoder *d, sample_format form,
                                 raster *result) {
    if (!d->info)
        return OUT_OF_MEMORY(d->file->error);
    if (setjmp(png_jmpbuf(d->png)))
        return LAMBERT_BAD_INPUT;
    return decode(owner, d, form, result);
}

lambert_status raster_from_png(arena *owner, const image_file *file, sample_format form,
                               raster *result) {
    decoder d = {.file = file};
    d.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &d, on_error, on_warning);
    d.info = png_create_info_struct(d.png);
    png_set_read_fn(d.png, &d, on_read);
    /* The file's own check_limits gives a better message. */
    png_set_user_limits(d.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    lambert_status status = try_decode(owner, &d, form, result);
    png_destroy_read_struct(&d.png, &d.info, NULL);
    return status;
}
