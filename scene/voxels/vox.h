/* The contents of one of MagicaVoxel's .vox files. The unit is the voxel, and z is up. */
#ifndef SCENE_VOXELS_VOX_H
#define SCENE_VOXELS_VOX_H

#include "scene/model/source.h"
#include "scene/voxels/rectangles.h"

enum { VOX_COLORS = 256, VOX_MAX_SIDE = 256 };

#define NO_LAYER UINT32_MAX

/* A voxel as the file stores it. Colour 0 is empty. */
typedef struct voxel {
    uint8_t at[3], color;
} voxel;

/* What the format calls a model: a box of voxels that the scene graph may place many times. */
typedef struct vox_block {
    uint32_t size[3];
    size_t voxel_count;
    const voxel *voxels; /* all within `size`, in any order */

    /* Set by faces_merge. */
    size_t face_count;
    struct vox_face *faces;

    /* Set by faces_to_meshes: one mesh for each visible colour. */
    size_t mesh_count;
    model_mesh *meshes;
} vox_block;

/* A transform, a group or a shape. */
typedef struct vox_node {
    uint32_t id; /* first, for compare_ids */
    uint32_t layer;
    bool hidden;
    transform to_parent;
    size_t child_count;
    uint32_t *children; /* their ids */
    bool is_shape;
    uint32_t block; /* of a shape; not yet checked */
} vox_node;

typedef struct vox_palette {
    uint8_t srgb[VOX_COLORS][3];
    double luminance[VOX_COLORS];  /* cd/m2 that the entry would emit if it were white */
    bool passes_light[VOX_COLORS]; /* glass or cloud, which are read as opaque */
} vox_palette;

typedef struct vox_file {
    const model_source *source;
    buffer bytes;
    vox_palette palette;
    size_t block_count, node_count, hidden_layer_count;
    size_t colorless_count; /* of voxels */
    vox_block *blocks;
    vox_node *nodes;
    uint32_t *hidden_layers;
} vox_file;

/* Reads the source into a `file` whose other members are zero. */
lambert_status chunks_read(vox_file *file);

/* Makes material i from entry i of the palette. */
lambert_status palette_to_materials(arena *owner, const vox_file *file, model *result);

#endif
