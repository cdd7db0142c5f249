/* A model file that is being read, and what the readers of its formats share. */
#ifndef SCENE_MODEL_SOURCE_H
#define SCENE_MODEL_SOURCE_H

#include "base/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "scene/model/model.h"

#include <string.h>

enum { MAX_NAMED_OMISSIONS = 36 };

/* What a reader has left out of a model, for one warning. */
typedef struct omission_list {
    name_table names;
    const char *kinds[MAX_NAMED_OMISSIONS + 1]; /* by name */
    buffer text;
} omission_list;

typedef struct model_source {
    arena *memory, *owner; /* for temporary data, and for the model */
    const char *path;
    const lambert_listener *listener;
    lambert_error *error;
    size_t min_triangles;           /* as in model_request */
    struct child_process *importer; /* runs Assimp, for all of a scene's models */
    omission_list *omissions;       /* NULL unless the model is being read */
} model_source;

/* Reads the file at the source's path into `result`, which starts empty and in metres. */
typedef lambert_status model_reader(const model_source *source, model *result);

model_reader external_read, gltf_read, hbjson_read, obj_read, ply_read, rad_read, stl_read,
    vox_read, vs3_read;

/* Counts a file's triangles from its start, so that a scene past the limit is refused before it is
 * read into memory. A count may fall short, and may stop anywhere past the limit. Errors are left
 * to the reader. */
struct scanner;
typedef size_t precount_function(const model_source *source, struct scanner *s);

precount_function precount_3ds, precount_collada, precount_fbx, precount_gltf, precount_obj,
    precount_ply, precount_rad, precount_stl, precount_vs3;

static inline size_t triangles_of_face(size_t corners) {
    return corners > 2 ? corners - 2 : 0;
}

/* ---- For the readers ---- */

/* Notes a part of the file that is not read, and would change the light. The name is borrowed. */
lambert_status source_leave_out(const model_source *source, const char *name);

/* The same for a part of a kind that a file may have thousands of. Only the first few of each kind
 * are named, so that one kind does not hide the others. */
lambert_status source_leave_out_one(const model_source *source, const char *kind, const char *name);

#define MAX_COLOR 1e12

/* Fails unless a named material's colours are from 0 to MAX_COLOR. */
lambert_status source_check_colors(const model_source *source, const model_material *material);

/* Describes the image that the file `path` calls `name`. */
lambert_status source_add_image(const model_source *source, const char *path, const char *name,
                                const image_source **image);

/* Reads three numbers, or for a colour one that stands for all: from a text, or from its fields. */
lambert_status source_read_triple(const line_reader *lines, const char *text, bool is_color,
                                  vec3 *triple, lambert_error *error);
lambert_status source_take_triple(const line_reader *lines, const number_field *fields,
                                  size_t count, bool is_color, vec3 *triple, lambert_error *error);

/* Lets the listener cancel a long loop, at its first step and then now and again. */
static inline lambert_status source_poll(const model_source *source, size_t step) {
    return step % (1 << 18) ? LAMBERT_OK : check_cancelled(source->listener, source->error);
}

/* Writes "path: cause" and yields LAMBERT_BAD_INPUT. */
#define FAIL_IN(source, ...) FAIL_IN_FILE((source)->error, (source)->path, 0, __VA_ARGS__)

#define FAIL_TOO_LARGE(source) FAIL_IN(source, "past the limit of %d triangles", MAX_TRIANGLES)

/* A little-endian integer of up to 8 bytes. */
static inline uint64_t unsigned_at(const char *bytes, size_t size) {
    uint64_t value = 0;
    while (size > 0)
        value = value << 8 | (unsigned char)bytes[--size];
    return value;
}

static inline uint32_t little_endian(const char *bytes) {
    const unsigned char *b = (const unsigned char *)bytes;
    return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static inline float little_endian_float(const char *bytes) {
    float value;
    memcpy(&value, &(uint32_t){little_endian(bytes)}, sizeof value);
    return value;
}

#endif
