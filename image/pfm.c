/* Portable Float Map: "PF" (or "Pf" for grey), width, height and a scale that is negative for
 * little-endian numbers; then floats, in rows from the bottom. */
#include "image/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MAX_HEADER_BYTES = 1024 };

typedef struct pfm_header {
    size_t size, width, height, channels;
    bool little_endian;
} pfm_header;

static bool host_is_little_endian(void) {
    const uint16_t one = 1;
    return *(const unsigned char *)&one == 1;
}

lambert_status encode_pfm(const lambert_image *image, arena *scratch, byte_span *file,
                          lambert_error *error) {
    size_t row_bytes = 3 * image->width * sizeof(float);
    unsigned char *bytes;
    TRY(ALLOCATE(scratch, bytes, MAX_HEADER_BYTES + image->height * row_bytes, error));
    size_t size =
        (size_t)snprintf((char *)bytes, MAX_HEADER_BYTES, "PF\n%zu %zu\n%s\n", image->width,
                         image->height, host_is_little_endian() ? "-1.0" : "1.0");
    for (size_t y = image->height; y-- > 0; size += row_bytes)
        memcpy(bytes + size, &image->pixels[3 * y * image->width], row_bytes);
    *file = (byte_span){bytes, size};
    return LAMBERT_OK;
}

static bool is_space(char c) {
    return is_blank(c) || c == '\n' || c == '\r';
}

/* Skips white space, and the comments that ImageMagick writes. */
static char *skip_blanks(char *text) {
    while (is_space(*text) || *text == '#')
        text += *text == '#' ? strcspn(text, "\n") : 1;
    return text;
}

static bool parse_header(byte_span file, pfm_header *header) {
    char text[MAX_HEADER_BYTES + 1] = "";
    memcpy(text, file.bytes, min_size(file.size, MAX_HEADER_BYTES));
    if (text[0] != 'P' || (text[1] != 'F' && text[1] != 'f'))
        return false;
    char *next = text + 2;
    header->channels = text[1] == 'F' ? 3 : 1;
    header->width = strtoul(skip_blanks(next), &next, 10);
    header->height = strtoul(skip_blanks(next), &next, 10);
    next = skip_blanks(next);
    header->little_endian = *next == '-';
    size_t scale_length = strspn(next, "+-.0123456789eE");
    next += scale_length;
    next += strspn(next, " \t");
    next += text[2] == '\r' && *next == '\r';
    header->size = (size_t)(next + 1 - text);
    return scale_length > 0 && is_space(*next);
}

static float read_float(const unsigned char *bytes, bool little_endian) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 8 | bytes[little_endian ? 3 - i : i];
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

lambert_status decode_pfm(byte_span file, arena *scratch, lambert_image **image,
                          lambert_error *error) {
    (void)scratch;
    pfm_header header;
    if (!parse_header(file, &header))
        return FAIL(error, LAMBERT_BAD_INPUT, "not a whole PFM picture: no valid header");
    TRY(image_check_sides(header.width, header.height, error));
    size_t row_bytes = header.channels * header.width * sizeof(float);
    size_t needed = header.size + header.height * row_bytes;
    if (file.size < needed)
        return FAIL(error, LAMBERT_BAD_INPUT, "not a whole PFM picture: it has %zu of %zu bytes",
                    file.size, needed);

    TRY(image_create(header.width, header.height, image, error));
    float *value = (*image)->pixels;
    for (size_t y = header.height; y-- > 0;) {
        const unsigned char *row = file.bytes + header.size + y * row_bytes;
        for (size_t i = 0; i < 3 * header.width; i++)
            *value++ = read_float(row + sizeof(float) * (header.channels == 3 ? i : i / 3),
                                  header.little_endian);
    }
    return LAMBERT_OK;
}
