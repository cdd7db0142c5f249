/* FBX, 3DS and Collada models, which Assimp reads in a child process. A request is a file's path,
 * and the reply is this stream:
 *
 *     external_model, a text of warnings with one a line
 *     for each image:     its name, its size, its bytes
 *     for each material:  external_material, its name, the name of each map
 *     for each node:      external_node, its name
 *     for each instance:  external_instance; at a mesh's first use, external_mesh and its arrays
 *
 * The reader trusts no value, so the records hold no bools, enums or pointers. */
#ifndef SCENE_MODEL_EXTERNAL_H
#define SCENE_MODEL_EXTERNAL_H

#include "scene/model/source.h"

typedef struct external_model {
    size_t image_count, material_count, node_count, instance_count;
    double unit_m;
    transform to_y_up;
    uint32_t has_float_shifts; /* the nodes' translations are in single precision */
    uint32_t lacks_up;         /* its exporter states the same up axis for any model */
} external_model;

typedef struct external_map {
    size_t image; /* an embedded image; out of range for a separate file */
    uint32_t uv_set, wrap[2];
    texcoord shift, scale; /* with v upward */
} external_map;

enum { EXTERNAL_MAPS = MAP_SPECULAR + 1 };

typedef struct external_material {
    vec3 color, emission;
    double opacity;
    uint32_t has_color, is_two_sided;
    /* Phong's colour and exponent; or if layered, a dielectric's reflectance at normal incidence.
     */
    vec3 specular;
    double exponent, roughness, metallic;
    uint32_t is_layered, is_glossiness; /* the second: its roughness map is inverted */
    external_map maps[EXTERNAL_MAPS];
} external_material;

typedef struct external_node {
    size_t parent; /* numbered as in model_node */
    transform to_parent;
} external_node;

typedef struct external_instance {
    size_t node;
    size_t first_use; /* the first instance with the same mesh and material */
    transform to_node;
} external_instance;

/* The arrays are those of polygon_mesh, in its order. */
typedef struct external_mesh {
    size_t vertex_count, corner_count, face_count, material;
    uint32_t has_normals, has_colors, has_uvs[UV_SETS];
} external_mesh;

#endif
