/* Reads OpenEXR through tinyexr, in a child process: it aborts on some damaged files. */
#include "image/formats.h"

#include <string.h>

#include <tinyexr.h>

#include "base/child.h"
#include "base/vec.h"

/* The largest picture may pack into a few bytes, so these do not follow the file's size. */
#define MOST_CPU_S 300.0
#define MOST_IDLE_S 20.0
#define MOST_BYTES_A_PIXEL 64.0

/* Takes over tinyexr's message, which may be NULL. */
static lambert_status unreadable(const char *message, lambert_error *error) {
    const char *cause = message ? message : "no valid header";
    error_format(error, "not a whole EXR picture: %.*s", (int)strcspn(cause, "\n"), cause);
    FreeEXRErrorMessage(message);
    return LAMBERT_BAD_INPUT;
}

static size_t pixels_between(int first, int last) {
    return last < first ? 0 : (size_t)((int64_t)last - first + 1);
}

/* The only channel of a grey picture stands for all three. */
static lambert_status find_channels(EXRHeader *header, int channels[3], lambert_error *error) {
    static const char *const names[3] = {"R", "G", "B"};
    for (int color = 0; color < 3; color++) {
        int found = -1;
        for (int i = 0; i < header->num_channels; i++)
            if (header->num_channels == 1 || strcmp(header->channels[i].name, names[color]) == 0)
                found = i;
        if (found < 0 || header->pixel_types[found] == TINYEXR_PIXELTYPE_UINT)
            return FAIL(error, LAMBERT_BAD_INPUT, "the EXR picture has no channel %s of floats",
                        names[color]);
        header->requested_pixel_types[found] = TINYEXR_PIXELTYPE_FLOAT;
        channels[color] = found;
    }
    return LAMBERT_OK;
}

/* `width` and `height` are those of a whole tile, which may overhang the picture. */
static void copy_tile(const EXRTile *tile, size_t width, size_t height, const int channels[3],
                      lambert_image *image) {
    size_t left = (size_t)tile->offset_x * width, top = (size_t)tile->offset_y * height;
    for (size_t color = 0; color < 3; color++) {
        const float *plane = (const float *)tile->images[channels[color]];
        for (size_t y = top; y < min_size(top + height, image->height); y++)
            for (size_t x = left; x < min_size(left + width, image->width); x++)
                image->pixels[3 * (y * image->width + x) + color] =
                    plane[(y - top) * width + (x - left)];
    }
}

static lambert_status read_pixels(byte_span file, EXRHeader *header, lambert_image **image,
                                  lambert_error *error) {
    int channels[3];
    TRY(find_channels(header, channels, error));
    EXRBox2i window = header->data_window;
    size_t width = pixels_between(window.min_x, window.max_x);
    size_t height = pixels_between(window.min_y, window.max_y);
    TRY(image_create(width, height, image, error));

    /* On failure tinyexr frees this many planes, before it has set the number itself. */
    EXRImage exr = {.num_channels = header->num_channels};
    const char *message = NULL;
    if (LoadEXRImageFromMemory(&exr, header, file.bytes, file.size, &message))
        return unreadable(message, error);
    if (exr.images)
        copy_tile(&(EXRTile){.images = exr.images}, width, height, channels, *image);
    for (int i = 0; i < exr.num_tiles; i++)
        copy_tile(&exr.tiles[i], (size_t)header->tile_size_x, (size_t)header->tile_size_y, channels,
                  *image);
    FreeEXRImage(&exr);
    return LAMBERT_OK;
}

/* In steps, because LoadEXRFromMemory takes any size, and leaks when it fails. */
static lambert_status read_file(byte_span file, lambert_image **image, lambert_error *error) {
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, file.bytes, file.size))
        return unreadable(NULL, error);
    if (version.multipart || version.non_image)
        return FAIL(error, LAMBERT_BAD_INPUT, "deep and multi-part EXR files are not supported");
    EXRHeader header = {0};
    const char *message = NULL;
    lambert_status status;
    if (ParseEXRHeaderFromMemory(&header, &version, file.bytes, file.size, &message))
        status = unreadable(message, error);
    else
        status = read_pixels(file, &header, image, error);
    FreeEXRHeader(&header);
    return status;
}

typedef struct exr_job {
    byte_span file;
    lambert_image **image;
    lambert_error *error;
} exr_job;

static lambert_status work(void *data, lambert_error *error) {
    const exr_job *job = data;
    return read_file(job->file, job->image, error);
}

static lambert_status carry(child_link *link, void *data) {
    const exr_job *job = data;
    size_t sides[2] = {0};
    if (*job->image)
        memcpy(sides, (size_t[]){(*job->image)->width, (*job->image)->height}, sizeof sides);
    TRY(child_carry(link, sides, sizeof sides));
    if (!*job->image)
        TRY(image_create(sides[0], sides[1], job->image, job->error));
    lambert_image *image = *job->image;
    return child_carry(link, image->pixels,
                       3 * image->width * image->height * sizeof *image->pixels);
}

lambert_status decode_exr(byte_span file, arena *scratch, lambert_image **image,
                          lambert_error *error) {
    (void)scratch;
    *image = NULL;
    double most_bytes = MOST_BYTES_A_PIXEL * IMAGE_MAX_SIDE * IMAGE_MAX_SIDE;
    child_job job = {"the EXR reader",
                     work,
                     carry,
                     &(exr_job){file, image, error},
                     .round_count = 1,
                     .most_cpu_s = MOST_CPU_S,
                     .most_idle_s = MOST_IDLE_S,
                     .most_bytes = (size_t)lesser(most_bytes, (double)(SIZE_MAX / 2))};
    return child_run(&job, &(lambert_listener){0}, error);
}
