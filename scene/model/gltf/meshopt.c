/* Decodes the buffer views of EXT_meshopt_compression and KHR_meshopt_compression. The library
 * decodes indices and most filters. Its packaged releases lack version 1 of the attribute stream
 * and the colour filter, so those follow the KHR extension's appendices here. */
#include "scene/model/gltf/document.h"

#include <meshoptimizer.h>

enum { MAX_STRIDE = 256, MAX_BLOCK_ELEMENTS = 256, MAX_BLOCK_BYTES = 8192, GROUP_ELEMENTS = 16 };

/* At best, two control bits stand for one byte of every element in a block. */
enum { MAX_EXPANSION = 4 * MAX_BLOCK_ELEMENTS };

/* ---- Attributes ---- */

typedef struct attribute_stream {
    const uint8_t *next, *end; /* the blocks, without the tail */
    bool ran_out;
    size_t stride;
    const uint8_t *channel_modes; /* one for every four bytes of an element; NULL in version 0 */
} attribute_stream;

/* Takes up to a block's elements of bytes. Past the end, they are zeros. */
static const uint8_t *take(attribute_stream *s, size_t count) {
    static const uint8_t zeros[MAX_BLOCK_ELEMENTS];
    s->ran_out |= count > (size_t)(s->end - s->next);
    if (s->ran_out)
        return zeros;
    s->next += count;
    return s->next - count;
}

/* A packed delta with all bits set is a sentinel for a whole byte, which follows the group. */
static void unpack_group(attribute_stream *s, unsigned bits, uint8_t deltas[GROUP_ELEMENTS]) {
    const uint8_t *packed = take(s, GROUP_ELEMENTS * bits / 8);
    unsigned sentinel = (1U << bits) - 1;
    for (unsigned i = 0; bits > 0 && i < GROUP_ELEMENTS; i++) {
        unsigned shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
        deltas[i] = (uint8_t)((unsigned)packed[i * bits / 8] >> shift & sentinel);
        if (bits < 8 && deltas[i] == sentinel)
            deltas[i] = *take(s, 1);
    }
}

/* Reads the deltas of one byte of a block's elements, into zeroed memory. */
static void unpack_deltas(attribute_stream *s, unsigned control, size_t count, uint8_t *deltas) {
    enum { CONTROL_ZEROS = 2, CONTROL_LITERAL };
    static const unsigned widths[3][4] = {{0, 2, 4, 8}, {0, 1, 2, 4}, {1, 2, 4, 8}};
    if (control == CONTROL_LITERAL)
        memcpy(deltas, take(s, count), count);
    if (control >= CONTROL_ZEROS)
        return;
    size_t groups = divide_up(count, GROUP_ELEMENTS);
    const uint8_t *header = take(s, divide_up(groups, 4));
    for (size_t i = 0; i < groups; i++)
        unpack_group(s, widths[s->channel_modes ? 1 + control : 0][header[i / 4] >> i % 4 * 2 & 3],
                     deltas + i * GROUP_ELEMENTS);
}

/* Applies four bytes of deltas: as zigzag differences of bytes or of pairs, or by a rotated XOR. */
static uint32_t apply_delta(uint32_t previous, uint32_t delta, unsigned mode) {
    unsigned rotation = mode >> 4, bits = mode == 0 ? 8 : 16;
    if (mode % 16 == 2)
        return previous ^ (delta >> rotation | delta << (32 - rotation) % 32);
    uint32_t mask = (1U << bits) - 1, sum = 0;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        uint32_t zigzag = delta >> shift & mask;
        sum |= (((previous >> shift) + (zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1)) & mask)
               << shift;
    }
    return sum;
}

static void decode_block(attribute_stream *s, const char *previous, size_t count, char *elements) {
    const uint8_t *controls = s->channel_modes ? take(s, s->stride / 4) : NULL;
    for (size_t channel = 0; channel < s->stride / 4; channel++) {
        uint8_t deltas[4][MAX_BLOCK_ELEMENTS] = {{0}};
        for (unsigned k = 0; k < 4; k++)
            unpack_deltas(s, controls ? (unsigned)controls[channel] >> 2 * k & 3 : 0, count,
                          deltas[k]);
        uint32_t value = little_endian(previous + 4 * channel);
        for (size_t i = 0; i < count; i++) {
            uint32_t delta = 0;
            for (unsigned k = 0; k < 4; k++)
                delta |= (uint32_t)deltas[k][i] << 8 * k;
            value = apply_delta(value, delta, s->channel_modes ? s->channel_modes[channel] : 0);
            memcpy(elements + i * s->stride + 4 * channel, &value, 4);
        }
    }
}

static bool decode_attributes(buffer encoded, size_t count, size_t stride, char *elements) {
    const uint8_t *bytes = (const uint8_t *)encoded.bytes;
    int version = encoded.size > 0 ? bytes[0] - 0xA0 : -1;
    size_t tail = version ? stride + stride / 4 : stride,
           padded = max_size(tail, version ? 24 : 32);
    if (version < 0 || version > 1 || stride % 4 != 0 || encoded.size <= padded)
        return false;
    const char *previous = encoded.bytes + encoded.size - tail;
    attribute_stream s = {.next = bytes + 1,
                          .end = bytes + encoded.size - padded,
                          .stride = stride,
                          .channel_modes = version ? (const uint8_t *)previous + stride : NULL};
    size_t block =
        min_size(MAX_BLOCK_BYTES / stride / GROUP_ELEMENTS * GROUP_ELEMENTS, MAX_BLOCK_ELEMENTS);
    for (size_t first = 0, size; first < count && !s.ran_out; first += size) {
        size = min_size(block, count - first);
        decode_block(&s, previous, size, elements + first * stride);
        previous = elements + (first + size - 1) * stride;
    }
    return !s.ran_out && s.next == s.end;
}

/* ---- Filters ---- */

/* Turns YCoCg and alpha into RGBA. The highest bit of the alpha marks the precision. */
static void decode_colors(char *elements, size_t count, size_t stride) {
    size_t size = stride / 4;
    int32_t full = (1 << 8 * size) - 1;
    for (char *element = elements; element < elements + count * stride; element += stride) {
        int32_t in[4] = {0}, scale = 1;
        for (size_t k = 0; k < 4; k++)
            memcpy(&in[k], element + k * size, size);
        while (scale < in[3])
            scale = 2 * scale + 1;
        int32_t y = in[0], alpha = in[3] & scale >> 1;
        int32_t co = in[1] > full / 2 ? in[1] - full - 1 : in[1];
        int32_t cg = in[2] > full / 2 ? in[2] - full - 1 : in[2];
        const int32_t out[4] = {y + co - cg, y + cg, y - co - cg, 2 * alpha + alpha % 2};
        for (size_t k = 0; k < 4; k++)
            memcpy(element + k * size, &(long){lround(clamp(out[k], 0, scale) * full / scale)},
                   size);
    }
}

static bool apply_filter(const cJSON *extension, char *elements, size_t count, size_t stride) {
    bool has_four_components = stride == 4 || stride == 8;
    if (has_text(extension, "filter", "OCTAHEDRAL") && has_four_components)
        meshopt_decodeFilterOct(elements, count, stride);
    else if (has_text(extension, "filter", "QUATERNION") && stride == 8)
        meshopt_decodeFilterQuat(elements, count, stride);
    else if (has_text(extension, "filter", "EXPONENTIAL"))
        meshopt_decodeFilterExp(elements, count, stride);
    else if (has_text(extension, "filter", "COLOR") && has_four_components)
        decode_colors(elements, count, stride);
    else
        return !member(extension, "filter") || has_text(extension, "filter", "NONE");
    return true;
}

/* ---- Views ---- */

static bool decode(const cJSON *extension, buffer encoded, size_t count, size_t stride, char *to) {
    const unsigned char *bytes = (const unsigned char *)encoded.bytes;
    if (has_text(extension, "mode", "ATTRIBUTES"))
        return decode_attributes(encoded, count, stride, to) &&
               apply_filter(extension, to, count, stride);
    if (stride != 2 && stride != 4)
        return false;
    if (has_text(extension, "mode", "INDICES"))
        return meshopt_decodeIndexSequence(to, count, stride, bytes, encoded.size) == 0;
    return has_text(extension, "mode", "TRIANGLES") && count % 3 == 0 &&
           meshopt_decodeIndexBuffer(to, count, stride, bytes, encoded.size) == 0;
}

lambert_status meshopt_read_view(const model_source *source, const cJSON *extension, size_t index,
                                 buffer encoded, buffer *decoded) {
    uint64_t count = size_member(extension, "count"), stride = size_member(extension, "byteStride");
    if (stride > 0 && stride <= MAX_STRIDE && count * stride / MAX_EXPANSION <= encoded.size) {
        decoded->size = (size_t)(count * stride);
        TRY(ALLOCATE(source->memory, decoded->bytes, decoded->size, source->error));
        if (decode(extension, encoded, (size_t)count, (size_t)stride, decoded->bytes))
            return LAMBERT_OK;
    }
    return FAIL_IN(source, "the meshopt data of buffer view %zu is damaged", index);
}
