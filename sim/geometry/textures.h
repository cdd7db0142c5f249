/* Uploads a scene's images as mipmaps (Williams, 1983), box-filtered in linear colour. */
#ifndef SIM_GEOMETRY_TEXTURES_H
#define SIM_GEOMETRY_TEXTURES_H

#include "sim/geometry/geometry.h"

/* Creates the geometry's texels, and fills in the `maps` of each material's zeroed `textures`. If
 * the images do not fit on the device, the largest are halved until they do, with a warning. */
lambert_status texels_upload(job *j, const lambert_scene *scene, material_textures *textures,
                             geometry *g);

/* Counts the texels of all mipmaps at full size. */
lambert_status texels_count(const lambert_scene *scene, uint64_t *count, arena *scratch,
                            lambert_error *error);

#endif
