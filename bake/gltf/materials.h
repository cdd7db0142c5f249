/* Writes a GLB's materials. Each function sets `materials[i]` to the material of face i. */
#ifndef BAKE_GLTF_MATERIALS_H
#define BAKE_GLTF_MATERIALS_H

#include "bake/gltf/meshes.h"

/* Writes unlit materials that show the baked texture. `two_sided` is for a mesh without back faces.
 */
lambert_status materials_write_unlit(glb *g, const lightmap_mesh *lm, byte_span png, bool two_sided,
                                     const output_material **materials);

/* Writes the scene's materials: those from glTF files are copied, and others converted. */
lambert_status materials_write_scene(glb *g, const lightmap_mesh *lm, bool keep_uvs,
                                     const lambert_listener *listener,
                                     const output_material **materials);

#endif
