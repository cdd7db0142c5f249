/* Decodes the meshes of KHR_draco_mesh_compression, through Draco's C++ library. */
#ifndef SCENE_MODEL_GLTF_DRACO_H
#define SCENE_MODEL_GLTF_DRACO_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/memory.h"

typedef struct draco_attribute {
    uint32_t id;
    int type, width; /* a component's GL type, or 0 if glTF has none; the components of a vertex */
    char *values;    /* for each vertex, without gaps */
} draco_attribute;

typedef struct draco_mesh {
    size_t vertex_count, corner_count, attribute_count;
    uint32_t *corners; /* three for each triangle */
    draco_attribute *attributes;
} draco_mesh;

/* Refuses a mesh with more than `max_triangles` by its header. A message gives only the cause. */
lambert_status draco_decode(arena *owner, const char *bytes, size_t size, size_t max_triangles,
                            draco_mesh *mesh, lambert_error *error);

#ifdef __cplusplus
}
#endif

#endif
