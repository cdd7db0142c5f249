/* Writes the meshes and materials of a baked model to a GLB. */
#ifndef BAKE_GLTF_MODEL_H
#define BAKE_GLTF_MODEL_H

#include "bake/gltf/glb.h"
#include "bake/lightmap_mesh.h"

/* A material in the file, and the vertex attributes it needs besides the lightmap UVs. */
typedef struct output_material {
    size_t index;
    bool normals, tangents, colors;
    unsigned uv_sets; /* the number of the scene's UV sets */
} output_material;

/* The index in the file of one of the scene's UV sets. The lightmap UVs are set 1, or set 0 if a
 * material needs no other. */
static inline unsigned written_set(unsigned set, bool keep_uvs) {
    return set + (set > 0 && !keep_uvs);
}

/* Takes a material for each face. With `keep_uvs`, the lightmap UVs are the scene's second set. */
lambert_status meshes_write(glb *g, const lightmap_mesh *lm,
                            const output_material *const *materials, bool keep_uvs);

/* ---- Materials: each function sets `materials[i]` to the material of face i ---- */

/* Writes unlit materials that show the baked texture. `two_sided` is for a mesh without backs. */
lambert_status materials_write_unlit(glb *g, const lightmap_mesh *lm, byte_span png, bool two_sided,
                                     const output_material **materials);

/* Writes the scene's materials: those from glTF files are copied, and others converted. */
lambert_status materials_write_scene(glb *g, const lightmap_mesh *lm, bool keep_uvs,
                                     const lambert_listener *listener,
                                     const output_material **materials);

#endif
