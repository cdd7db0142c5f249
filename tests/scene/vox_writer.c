/* Encodes the chunks of MagicaVoxel files for tests. */
#include "tests/scene/vox_writer.h"

#include "tests/test.h"

#include <string.h>

static void put(vox_writer *w, buffer *to, const void *bytes, size_t size) {
    lambert_error error;
    assert_ok(buffer_append(&w->memory, to, bytes, size, &error));
}

static void put_uint(vox_writer *w, buffer *to, size_t number) {
    for (int shift = 0; shift < 32; shift += 8)
        put(w, to, &(uint8_t){(uint8_t)(number >> shift)}, 1);
}

static void put_float(vox_writer *w, buffer *to, float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    put_uint(w, to, bits);
}

static void put_dictionary(vox_writer *w, buffer *to, const char *text) {
    size_t pairs = 0;
    for (const char *c = text; *c; c++)
        pairs += *c == '=';
    put_uint(w, to, pairs);
    for (size_t i = 0; i < 2 * pairs; i++) {
        size_t length = strcspn(text, "=;");
        put_uint(w, to, length);
        put(w, to, text, length);
        text += length + 1;
    }
}

void vox_raw_chunk(vox_writer *w, const char *id, const void *content, size_t size) {
    put(w, &w->bytes, id, 4);
    put_uint(w, &w->bytes, size);
    put_uint(w, &w->bytes, 0);
    put(w, &w->bytes, size ? content : "", size);
}

void vox_chunk(vox_writer *w, const char *id, const char *fields, ...) {
    buffer content = {0};
    va_list values;
    va_start(values, fields);
    for (; *fields; fields++) {
        if (*fields == 'i')
            put_uint(w, &content, (size_t)va_arg(values, int));
        else if (*fields == 'f')
            put_float(w, &content, (float)va_arg(values, double));
        else
            put_dictionary(w, &content, va_arg(values, const char *));
    }
    va_end(values);
    vox_raw_chunk(w, id, content.bytes, content.size);
}

void vox_model(vox_writer *w, int size_x, int size_y, int size_z, voxel_color_function *color_at) {
    buffer voxels = {0}, content = {0};
    put(w, &voxels, "", 0);
    for (int x = 0; x < size_x; x++)
        for (int y = 0; y < size_y; y++)
            for (int z = 0; z < size_z; z++)
                if (color_at(x, y, z))
                    put_uint(w, &voxels,
                             (size_t)(x | y << 8 | z << 16) | (size_t)color_at(x, y, z) << 24);
    put_uint(w, &content, voxels.size / 4);
    put(w, &content, voxels.bytes, voxels.size);
    vox_chunk(w, "SIZE", "iii", size_x, size_y, size_z);
    vox_raw_chunk(w, "XYZI", content.bytes, content.size);
}

void vox_transform(vox_writer *w, int id, int child, const char *pose) {
    vox_chunk(w, "nTRN", "idiiiid", id, "", child, -1, 0, 1, pose);
}

void vox_shape(vox_writer *w, int id, int model) {
    vox_chunk(w, "nSHP", "idiid", id, "", 1, model, "");
}

void vox_save(vox_writer *w, const char *path, int version) {
    lambert_error error;
    buffer file = {0};
    put(w, &file, "VOX ", 4);
    put_uint(w, &file, (size_t)version);
    put(w, &file, "MAIN", 4);
    put_uint(w, &file, 0);
    put_uint(w, &file, w->bytes.size);
    put(w, &file, w->bytes.size ? w->bytes.bytes : "", w->bytes.size);
    assert_ok(lambert_write_file(path, file.bytes, file.size, &error));
    arena_release(&w->memory);
    *w = (vox_writer){0};
}
