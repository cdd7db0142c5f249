/* The scene's nodes in a GLB, in glTF's axes. */
#ifndef BAKE_GLTF_NODES_H
#define BAKE_GLTF_NODES_H

#include "bake/gltf/glb.h"
#include "scene/scene.h"

typedef struct written_node {
    cJSON *json;        /* NULL for a root that would add nothing */
    transform to_world; /* as a reader will find it */
    transform from_scene;
} written_node;

/* Gives one for each of the scene's. */
lambert_status nodes_write(glb *g, const lambert_scene *scene, written_node **nodes);

#endif
