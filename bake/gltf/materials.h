/* Materials for a GLB. Each function gives every face of a sheet its dress. */
#ifndef BAKE_GLTF_MATERIALS_H
#define BAKE_GLTF_MATERIALS_H

#include "bake/gltf/meshes.h"

/* Unlit ones that show a PNG of the atlas. `two_sided` stands in for backs of their own. */
lambert_status materials_write_unlit(glb *g, const sheet *s, byte_span png, bool two_sided,
                                     const dress **dresses);

/* The scene's own: copies of those that came from glTF, and likenesses of the others. */
lambert_status materials_write_own(glb *g, const sheet *s, bool atlas_is_own,
                                   const lambert_listener *listener, const dress **dresses);

#endif
