/* A glTF 2.0 file as it is stored: its JSON, and the bytes of its buffer views and images. */
#ifndef SCENE_MODEL_GLTF_DOCUMENT_H
#define SCENE_MODEL_GLTF_DOCUMENT_H

#include "scene/model/gltf/constants.h"
#include "scene/model/json.h"

/* ---- The document ---- */

#define LIGHTS_EXTENSION "KHR_lights_punctual"
#define TRANSFORM_EXTENSION "KHR_texture_transform"

static inline cJSON *extension_of(const cJSON *object, const char *name) {
    return member(member(object, "extensions"), name);
}

/* A buffer's file is read range by range, so that no more than one attribute is in memory. Once as
 * many bytes have been read as the file has, its views are shared, and it is read whole. */
typedef struct gltf_buffer {
    const char *path;   /* NULL for a data URI */
    size_t start, size; /* within the file */
    size_t bytes_read;
    char *bytes; /* NULL unless all are in memory */
} gltf_buffer;

typedef struct gltf_document {
    const model_source *source;
    cJSON *root;
    json_table scenes, nodes, meshes, skins, cameras, lights, accessors, views, buffers;
    json_table materials, textures, samplers, images;

    size_t binary_start;  /* where a GLB's own buffer starts in the file; else 0 */
    gltf_buffer **opened; /* by buffer; NULL until it is needed */
    buffer *decoded;      /* by compressed view; likewise */
    name_table paths;     /* of the opened files, to indices of buffers */
    path_list files;      /* the same paths, in the source's `owner` */
} gltf_document;

/* Parses the JSON, and reads no buffer yet. Close the document on failure too. */
lambert_status gltf_open(const model_source *source, gltf_document *document);
void gltf_close(gltf_document *document);

/* Restates the JSON of version 1.0 as that of 2.0. */
lambert_status gltf_upgrade(const gltf_document *document);

#define COMMON_EXTENSION "KHR_materials_common"

/* Restates only the materials that give the parameters of a shader. */
lambert_status gltf_upgrade_materials(const gltf_document *document);

/* Gives the index that a JSON number holds, and fails unless the table has such an item. */
lambert_status gltf_index(const gltf_document *document, const json_table *table,
                          const cJSON *number, size_t *index);

/* A copy of an object's name without control characters or outer blanks; NULL if nothing is left.
 */
lambert_status gltf_read_name(const gltf_document *document, const cJSON *object,
                              const char **name);

/* Gives the bytes of the buffer view that an object refers to, decompressed if need be. They
 * last at least as long as `scratch` and the document. */
lambert_status gltf_read_view(gltf_document *document, const cJSON *object, arena *scratch,
                              buffer *bytes);

static inline bool is_data_uri(const char *uri) {
    return text_after(uri, "data:") != NULL;
}

/* Reads an image's encoded bytes from wherever they are stored; NULL if its file is missing. */
lambert_status gltf_read_image(gltf_document *document, const cJSON *image, arena *scratch,
                               buffer *file);

/* Decodes buffer view `index`, which has a meshopt extension, from that extension's bytes. */
lambert_status meshopt_read_view(const model_source *source, const cJSON *extension, size_t index,
                                 buffer encoded, buffer *decoded);

/* ---- Texture coordinates ---- */

/* The file's set of coordinates that each of the scene's UV sets holds for one material. A set
 * keeps its number if that is below UV_SETS, and else takes one that the material does not use. */
typedef struct gltf_uv_sets {
    unsigned in_file[UV_SETS];
} gltf_uv_sets;

gltf_uv_sets gltf_choose_uv_sets(const cJSON *material);

/* The scene's set for a reference to a texture, or UV_SETS if none was left. */
unsigned gltf_uv_set_of(const gltf_uv_sets *sets, const cJSON *reference);

/* In glTF and its extensions, every reference to a texture has "Texture" in its name. */
static inline bool is_texture_reference(const cJSON *item) {
    return cJSON_IsObject(item) && item->string && strstr(item->string, "Texture");
}

#endif
