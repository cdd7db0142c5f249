/* The meshes of KHR_draco_mesh_compression, which lambert-import decodes: a damaged stream can make
 * Draco's library take any time and memory.
 *
 * A request is the largest number of triangles, as a size_t, and then the stream. The reply is a
 * draco_counts, the corners as uint32_t, and for each attribute a draco_layout and its values. */
#ifndef SCENE_MODEL_GLTF_DRACO_H
#define SCENE_MODEL_GLTF_DRACO_H

#include "base/child.h"

typedef struct draco_counts {
    uint32_t vertices, triangles, attributes;
} draco_counts;

typedef struct draco_layout {
    uint32_t id;
    uint16_t type, width; /* a component's GL type, and the components of a vertex */
} draco_layout;

/* The end in lambert-import. */
child_handler answer_draco;

#endif
