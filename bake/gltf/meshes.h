/* Writes a lightmap mesh to a GLB, under the scene's node hierarchy and in glTF's axes. */
#ifndef BAKE_GLTF_MESHES_H
#define BAKE_GLTF_MESHES_H

#include "bake/gltf/glb.h"
#include "bake/lightmap_mesh.h"

/* A material in the file, and the vertex attributes it needs besides the lightmap UVs. */
typedef struct output_material {
    size_t index;
    bool normals, colors;
    unsigned uv_sets; /* the number of the scene's UV sets */
} output_material;

/* The index in the file of one of the scene's UV sets. The lightmap UVs are set 1, or set 0 if a
 * material needs no other. */
static inline unsigned written_set(unsigned set, bool keep_uvs) {
    return set + (set > 0 && !keep_uvs);
}

/* Takes a material for each face. `keep_uvs` says that the lightmap UVs are the scene's second set.
 */
lambert_status meshes_write(glb *g, const lightmap_mesh *lm,
                            const output_material *const *materials, bool keep_uvs);

#endif
