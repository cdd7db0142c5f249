/* Copies materials from the glTF files that they came from, with all that lambert does not read. */
#ifndef BAKE_GLTF_ORIGINALS_H
#define BAKE_GLTF_ORIGINALS_H

#include "bake/gltf/meshes.h"
#include "base/names.h"

/* Start from the first three members. */
typedef struct originals {
    glb *file;
    bool atlas_is_own;
    const lambert_listener *listener;

    arena memory;
    name_table paths; /* to indices of `sources` */
    size_t count;
    struct original **sources;
} originals;

/* Gives the dress of a part that has a glTF material, which is written the first time. */
lambert_status originals_copy(originals *files, const scene_part *part, dress **d);
void originals_close(originals *files);

#endif
