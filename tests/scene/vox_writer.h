/* Writes .vox files, valid or not. */
#ifndef TESTS_SCENE_VOX_WRITER_H
#define TESTS_SCENE_VOX_WRITER_H

#include "base/text.h"

/* The chunks written so far. Start with it zeroed. */
typedef struct vox_writer {
    arena memory;
    buffer bytes;
} vox_writer;

/* Each letter of `fields` takes an argument: i an int, f a double, and d a dictionary written as
 * "key=value;key=value". */
void vox_chunk(vox_writer *w, const char *id, const char *fields, ...);
void vox_raw_chunk(vox_writer *w, const char *id, const void *content, size_t size);

/* Gives a voxel's colour for vox_model, which writes a SIZE and an XYZI chunk. 0 is empty. */
typedef int voxel_color_function(int x, int y, int z);
void vox_model(vox_writer *w, int size_x, int size_y, int size_z, voxel_color_function *color_at);

/* A transform with one key, in layer 0; and a shape with one model. */
void vox_transform(vox_writer *w, int id, int child, const char *pose);
void vox_shape(vox_writer *w, int id, int model);

/* Writes the chunks under a MAIN chunk, and starts anew. */
void vox_save(vox_writer *w, const char *path, int version);

#endif
