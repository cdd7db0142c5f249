/* A sheet's faces in a GLB, under the nodes that they came from. */
#ifndef BAKE_GLTF_MESHES_H
#define BAKE_GLTF_MESHES_H

#include "bake/gltf/glb.h"
#include "bake/sheet.h"

/* A written material, and what it needs of its vertices besides their places in the atlas. */
typedef struct dress {
    size_t material;
    bool normals, colors;
    unsigned uv_sets; /* so many of the scene's */
} dress;

/* Where the scene's UV sets go. The atlas is set 1, or set 0 if a material needs no other. */
static inline unsigned written_set(unsigned set, bool atlas_is_own) {
    return set + (set > 0 && !atlas_is_own);
}

/* Takes a dress for each face. `atlas_is_own` says that the atlas is the scene's second set. */
lambert_status meshes_write(glb *g, const sheet *s, const dress *const *dresses, bool atlas_is_own);

#endif
