/* Helpers for reading and rewriting a glTF file's JSON. */
#ifndef SCENE_MODEL_GLTF_H
#define SCENE_MODEL_GLTF_H

#include "base/text.h"
#include "scene/model/source.h"

#include <cJSON.h>

static inline cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

/* NULL unless the member is a string. */
static inline char *text_member(const cJSON *object, const char *name) {
    return cJSON_GetStringValue(member(object, name));
}

static inline double number_or(const cJSON *item, double fallback) {
    return cJSON_IsNumber(item) ? item->valuedouble : fallback;
}

/* An indexed JSON array, since cJSON's arrays are linked lists. */
typedef struct json_table {
    const cJSON **items;
    size_t count;
} json_table;

static inline lambert_status index_array(const model_source *source, const cJSON *array,
                                         json_table *table) {
    const cJSON *item;
    TRY(ALLOCATE(source->memory, table->items, (size_t)cJSON_GetArraySize(array), source->error));
    cJSON_ArrayForEach(item, array) {
        table->items[table->count++] = item;
    }
    return LAMBERT_OK;
}

/* The item at an index, or NULL if there is none. */
static inline const cJSON *item_at(const json_table *table, double index) {
    return index >= 0 && index < (double)table->count ? table->items[(size_t)index] : NULL;
}

/* The item that a JSON number refers to, or NULL. */
static inline const cJSON *item_for(const json_table *table, const cJSON *index) {
    return item_at(table, number_or(index, -1));
}

static inline lambert_status out_of_memory(const model_source *source) {
    return FAIL(source->error, LAMBERT_OUT_OF_MEMORY, "%s: out of memory while reading it",
                source->path);
}

static inline lambert_status name_if_unnamed(const model_source *source, cJSON *object,
                                             const char *name) {
    const char *own = text_member(object, "name");
    if (!cJSON_IsObject(object) || (own && *own))
        return LAMBERT_OK;
    cJSON_DeleteItemFromObjectCaseSensitive(object, "name");
    return cJSON_AddStringToObject(object, "name", name) ? LAMBERT_OK : out_of_memory(source);
}

/* Prepare the document's materials, and its meshes, for Assimp. */
lambert_status gltf_fix_materials(const model_source *source, const cJSON *document);
lambert_status gltf_fix_meshes(const model_source *source, cJSON *document);

/* Fills source->entities from the trees of nodes below `roots`, which must have been checked. */
lambert_status gltf_read_entities(model_source *source, const cJSON *document,
                                  const json_table *nodes, const cJSON *roots);

/* ---- The binary container: a header, a chunk of JSON, and maybe further chunks ---- */

enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8 };

/* Starts a file with its header and its JSON, which `later_bytes` of further chunks must follow. */
lambert_status glb_start_file(arena *owner, buffer *file, buffer json, size_t later_bytes,
                              lambert_error *error);

/* Appends the header of a chunk that holds `size` bytes. */
lambert_status glb_start_chunk(arena *owner, buffer *file, const char type[4], size_t size,
                               lambert_error *error);

/* ---- Unchanged documents, for callers that copy their materials and images ---- */

typedef struct gltf_document {
    model_source source;
    cJSON *root;
    json_table materials, textures, samplers, images, views, buffers;
    buffer binary;    /* a GLB's own buffer */
    buffer *contents; /* of the buffers, once they are read */
} gltf_document;

/* Set the source's memory, path, listener and error first. Close the document on failure too. */
lambert_status gltf_open(gltf_document *document);
void gltf_close(gltf_document *document);

/* Reads an image's encoded bytes from wherever they are stored; empty if they cannot be found. */
lambert_status gltf_read_image(const gltf_document *document, const cJSON *image, buffer *file);

#endif
