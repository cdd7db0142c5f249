/* Writes the header and chunk headers of a GLB file. */
#include "scene/model/gltf.h"

static lambert_status append_word(arena *owner, buffer *file, size_t word, lambert_error *error) {
    unsigned char bytes[4];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(word >> 8 * i);
    return buffer_append(owner, file, bytes, sizeof bytes, error);
}

lambert_status glb_start_chunk(arena *owner, buffer *file, const char type[4], size_t size,
                               lambert_error *error) {
    TRY(append_word(owner, file, size, error));
    return buffer_append(owner, file, type, 4, error);
}

lambert_status glb_start_file(arena *owner, buffer *file, buffer json, size_t later_bytes,
                              lambert_error *error) {
    size_t padded = 4 * divide_up(json.size, 4);
    size_t size = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES + padded + later_bytes;
    if (size > UINT32_MAX)
        return FAIL(error, LAMBERT_BAD_INPUT, "the model takes more than a GLB's 4 GiB");
    TRY(buffer_append(owner, file, "glTF", 4, error));
    TRY(append_word(owner, file, 2, error));
    TRY(append_word(owner, file, size, error));
    TRY(glb_start_chunk(owner, file, "JSON", padded, error));
    TRY(buffer_append(owner, file, json.bytes, json.size, error));
    return buffer_append(owner, file, "   ", padded - json.size, error);
}
