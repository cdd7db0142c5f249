/* Assimp's result in plain arrays, which come from a process whose memory may be corrupt. An array
 * is NULL or as long as its count, and a string is NULL or terminated, but other values are
 * arbitrary. So there are no bools or enums here. */
#ifndef SCENE_MODEL_IMPORTED_H
#define SCENE_MODEL_IMPORTED_H

#include "scene/model/source.h"

typedef struct imported_image {
    const char *name;
    const char *bytes; /* NULL if no map uses it */
    size_t size;
} imported_image;

typedef struct imported_map {
    const char *name; /* NULL if there is no such map */
    size_t image;     /* index of an embedded image; out of range for a separate file */
    unsigned uv_set;
    int wrap[2], is_nearest, has_transform;
    texcoord shift, scale;
    float rotation;
} imported_map;

enum { ALPHA_OPAQUE, ALPHA_MASK, ALPHA_BLEND };

typedef struct imported_material {
    const char *name;
    int has_color, alpha_mode;
    color4 color, emission;
    float opacity, transmission, cutoff;
    imported_map maps[MAP_KINDS];
} imported_material;

typedef struct imported_vector {
    float x, y, z;
} imported_vector;

typedef struct imported_mesh {
    size_t vertex_count, face_count, corner_count, material;
    const imported_vector *positions, *normals, *uvs[UV_SETS];
    const color4 *colors;
    uint32_t *face_sizes; /* points and lines are left out */
    uint32_t *corners;    /* the vertices of all faces */
} imported_mesh;

/* The root is first, and each node comes after its parent. */
typedef struct imported_node {
    const char *name;
    size_t parent, mesh_count;
    transform to_parent;
    const unsigned *meshes;
} imported_node;

typedef struct imported_scene {
    size_t image_count, material_count, mesh_count, node_count;
    imported_image *images;
    imported_material *materials;
    imported_mesh *meshes;
    imported_node *nodes;

    /* FBX: which of the file's axes point right, up and to the front, and its unit. */
    double axes[3], axis_signs[3], unit_cm;
} imported_scene;

/* Runs Assimp in this process, and never frees its result. Messages lack the path. */
lambert_status assimp_import(const model_source *source, imported_scene *scene,
                             lambert_error *error);

typedef struct import_task {
    model_source source;
    size_t content_bytes; /* a measure of the work */
    imported_scene scene; /* images are in the source's `owner`, the rest in its `memory` */
} import_task;

import_task import_task_for(const model_source *source, size_t min_triangles);

/* Runs Assimp in a child process. On failure, the tasks before number `*done` have their scenes. */
lambert_status import_in_subprocess(import_task *tasks, size_t count, size_t *done);

/* Checks `scene` and copies it into the source's `owner`. */
lambert_status model_convert(const model_source *source, const imported_scene *scene,
                             model *result);

#endif
