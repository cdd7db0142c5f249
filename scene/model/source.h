/* A model file as it is handed to Assimp. Each format's reader reports the errors that it can
 * describe better than Assimp, and rewrites what Assimp would silently misread. */
#ifndef SCENE_MODEL_SOURCE_H
#define SCENE_MODEL_SOURCE_H

#include "base/names.h"
#include "base/numbers.h"
#include "base/text.h"
#include "scene/model/model.h"

/* Names for Assimp that no real file uses. */
#define SOURCE_LIBRARY "(library).mtl"
#define SOURCE_BUFFER "(buffer)" /* and its index */
#define SOURCE_UNNAMED "(unnamed)"

/* Stands for a blank in a name of which Assimp would keep only the first word. */
#define SOURCE_BLANK '\x1F'

/* Ends the index that is prefixed to a glTF material's name, since Assimp reorders materials. */
#define SOURCE_INDEX_END '\x1E'

typedef enum model_format {
    FORMAT_OBJ,
    FORMAT_GLTF,
    FORMAT_PLY,
    FORMAT_STL,
    FORMAT_FBX,
    FORMAT_3DS,
    FORMAT_VOX, /* from here on, read without Assimp */
    FORMAT_VS3,
} model_format;

typedef struct model_source {
    arena *memory, *owner; /* for temporary data, and for the model */
    const char *path;
    const lambert_listener *listener;
    lambert_error *error;
    struct import_batch *batch; /* the models that wait for Assimp */

    model_format format;
    buffer bytes;
    const char *alias;         /* the file name shown to Assimp, which chooses its importer by it */
    size_t expected_triangles; /* what the file holds, instances counted; 0 if unknown */
    bool has_one_root;         /* glTF: Assimp then makes up no node above it */
    buffer library;            /* OBJ: all of its .mtl files, to be served as SOURCE_LIBRARY */
    name_table colored;        /* OBJ: the materials with a Kd; Assimp makes the others 0.6 grey */
    entity_list entities;      /* glTF */
    name_table mapped;         /* OBJ and PLY: the materials with maps, to indices of `maps` */
    model_map (*maps)[MAP_KINDS];
    buffer *buffers; /* glTF: the files that hold its data */
    size_t buffer_count;
    path_list dependencies;
    vec3 local_origin; /* OBJ and STL: subtracted from the positions in `bytes` */
} model_source;

/* Reads the file at the source's path into `result`, which starts empty and in metres. */
typedef lambert_status model_reader(const model_source *source, model *result);

model_reader gltf_read;

/* The readers of the formats: each fills `bytes` from the file at `path`. */
lambert_status source_read_fbx(model_source *source);

/* The two formats that bypass Assimp. The first reads the source's path, the second its bytes. */
lambert_status vs3_read(const model_source *source, model *result);
lambert_status vox_convert(const model_source *source, model *result);

model_reader obj_read, ply_read, stl_read;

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

static inline uint32_t little_endian(const char *bytes) {
    const unsigned char *b = (const unsigned char *)bytes;
    return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

#endif
