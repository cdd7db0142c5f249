/* OpenEXR. Files are read by tinyexr in a child process, because it aborts on some damaged files,
 * and are written here, with blocks compressed in parallel. */
#include "image/formats.h"

#include <stdlib.h>
#include <string.h>

#include <tinyexr.h>
#include <zlib.h>

#include "base/child.h"
#include "base/vec.h"

/* ---- Reading ---- */

/* Limits of the child process. The largest image may compress to a few bytes, so the limits do not
 * follow the file's size. */
#define MAX_CPU_S 300.0
#define MAX_IDLE_S 20.0
#define MAX_BYTES_PER_PIXEL 64.0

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

/* `width` and `height` are the size of a whole tile, which may overhang the image. */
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

/* Reads in steps, because LoadEXRFromMemory accepts any size, and leaks when it fails. */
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

static lambert_status read_in_child(void *data, lambert_error *error) {
    const exr_job *job = data;
    return read_file(job->file, job->image, error);
}

static lambert_status transfer_image(child_channel *channel, void *data) {
    const exr_job *job = data;
    size_t sides[2] = {0};
    if (*job->image)
        memcpy(sides, (size_t[]){(*job->image)->width, (*job->image)->height}, sizeof sides);
    TRY(child_transfer(channel, sides, sizeof sides));
    if (!*job->image)
        TRY(image_create(sides[0], sides[1], job->image, job->error));
    lambert_image *image = *job->image;
    return child_transfer(channel, image->pixels,
                          3 * image->width * image->height * sizeof *image->pixels);
}

lambert_status decode_exr(byte_span file, arena *scratch, lambert_image **image,
                          lambert_error *error) {
    (void)scratch;
    *image = NULL;
    double max_bytes = MAX_BYTES_PER_PIXEL * IMAGE_MAX_SIDE * IMAGE_MAX_SIDE;
    child_job job = {
        "the EXR reader",         read_in_child,
        transfer_image,           &(exr_job){file, image, error},
        .round_count = 1,         .max_cpu_s = MAX_CPU_S,
        .max_idle_s = MAX_IDLE_S, .max_bytes = (size_t)lesser(max_bytes, (double)(SIZE_MAX / 2))};
    return child_run(&job, &(lambert_listener){0}, error);
}

/* ---- Writing ----
 * A header, the offsets of the blocks, and the blocks: each 16 rows of floats under ZIP
 * compression. All numbers are little-endian. */

enum { MAGIC = 20000630, VERSION = 2, FLOAT_PIXELS = 2, ZIP = 3, FLOAT_ONE = 0x3f800000 };
enum { BLOCK_ROWS = 16, BLOCK_HEAD = 8, OFFSET_BYTES = 8, MAX_HEADER_BYTES = 512 };

/* The low bits of floats are noise, so a longer search gains little. */
enum { LEVEL = 4 };

/* Each put_ function returns the end of what it wrote. */
static unsigned char *put_number(unsigned char *to, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++)
        *to++ = (unsigned char)(number >> 8 * i);
    return to;
}

static unsigned char *put_words(unsigned char *to, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        to = put_number(to, words[i], sizeof *words);
    return to;
}

static unsigned char *put_name(unsigned char *to, const char *name) {
    size_t size = strlen(name) + 1;
    memcpy(to, name, size);
    return to + size;
}

static unsigned char *begin_attribute(unsigned char *to, const char *name, const char *type,
                                      size_t size) {
    return put_number(put_name(put_name(to, name), type), size, 4);
}

static unsigned char *put_attribute(unsigned char *to, const char *name, const char *type,
                                    const uint32_t *words, size_t count) {
    return put_words(begin_attribute(to, name, type, count * sizeof *words), words, count);
}

static unsigned char *put_header(unsigned char *to, const lambert_image *image) {
    static const char *const channels[] = {"B", "G", "R"}; /* in the order of the alphabet */
    const uint32_t channel[] = {FLOAT_PIXELS, 0, 1, 1};    /* no flags, and every pixel */
    const uint32_t window[] = {0, 0, (uint32_t)image->width - 1, (uint32_t)image->height - 1};
    to = put_words(to, (uint32_t[]){MAGIC, VERSION}, 2);
    to = begin_attribute(to, "channels", "chlist", 3 * (sizeof "B" + sizeof channel) + 1);
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        to = put_words(put_name(to, channels[i]), channel, COUNT_OF(channel));
    to = put_name(to, "");
    to = put_number(begin_attribute(to, "compression", "compression", 1), ZIP, 1);
    to = put_attribute(to, "dataWindow", "box2i", window, 4);
    to = put_attribute(to, "displayWindow", "box2i", window, 4);
    to = put_number(begin_attribute(to, "lineOrder", "lineOrder", 1), 0, 1);
    to = put_attribute(to, "pixelAspectRatio", "float", (uint32_t[]){FLOAT_ONE}, 1);
    to = put_attribute(to, "screenWindowCenter", "v2f", (uint32_t[]){0, 0}, 2);
    to = put_attribute(to, "screenWindowWidth", "float", (uint32_t[]){FLOAT_ONE}, 1);
    return put_name(to, "");
}

/* Writes a band row by row, and each row channel by channel. */
static void put_rows(unsigned char *to, const lambert_image *image, const band *b) {
    for (size_t row = b->first_row; row < b->first_row + b->rows; row++)
        for (size_t channel = 3; channel-- > 0;)
            for (size_t x = 0; x < image->width; x++) {
                uint32_t bits;
                memcpy(&bits, &image->pixels[3 * (row * image->width + x) + channel], sizeof bits);
                to = put_words(to, &bits, 1);
            }
}

/* EXR's ZIP predictor: the even and then the odd bytes, each as its difference from the last. */
static void predict(const unsigned char *raw, size_t size, unsigned char *deltas) {
    int last = 128;
    for (size_t odd = 0; odd < 2; odd++)
        for (size_t i = odd; i < size; i += 2) {
            *deltas++ = (unsigned char)(raw[i] - last + 128);
            last = raw[i];
        }
}

/* A block that would not shrink is stored uncompressed. */
static bool compress_block(const void *source, band *b) {
    const lambert_image *image = source;
    size_t raw_size = b->rows * image->width * 3 * sizeof(float);
    unsigned char *data = b->bytes + BLOCK_HEAD, *raw = calloc(2, raw_size);
    if (!raw)
        return false;
    put_rows(raw, image, b);
    predict(raw, raw_size, raw + raw_size);
    uLongf size = b->size - BLOCK_HEAD;
    bool compressed = compress2(data, &size, raw + raw_size, raw_size, LEVEL) == Z_OK;
    if (size >= raw_size)
        memcpy(data, raw, size = raw_size);
    free(raw);
    put_words(b->bytes, (uint32_t[]){(uint32_t)b->first_row, (uint32_t)size}, 2);
    b->size = BLOCK_HEAD + size;
    return compressed;
}

lambert_status encode_exr(const lambert_image *image, arena *scratch, byte_span *file,
                          lambert_error *error) {
    unsigned char header[MAX_HEADER_BYTES];
    size_t header_bytes = (size_t)(put_header(header, image) - header);
    size_t blocks = divide_up(image->height, BLOCK_ROWS);
    banded_file exr = {.rows = image->height,
                       .row_bytes = image->width * 3 * sizeof(float),
                       .band_rows = BLOCK_ROWS,
                       .head_bytes = header_bytes + blocks * OFFSET_BYTES};
    TRY(bands_compress(&exr, compress_block, image, scratch, error));
    memcpy(exr.bytes, header, header_bytes);
    for (size_t i = 0; i < blocks; i++)
        put_number(exr.bytes + header_bytes + i * OFFSET_BYTES,
                   (uint64_t)(exr.bands[i].bytes - exr.bytes), OFFSET_BYTES);
    *file = (byte_span){exr.bytes, exr.size};
    return LAMBERT_OK;
}
