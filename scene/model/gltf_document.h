/* A parsed, unchanged glTF file, for callers that copy its materials and images. */
#ifndef SCENE_MODEL_GLTF_DOCUMENT_H
#define SCENE_MODEL_GLTF_DOCUMENT_H

#include "scene/model/gltf.h"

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
