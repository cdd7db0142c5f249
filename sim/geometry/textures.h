/* Puts the images of a scene's maps on the device, linear and each with its smaller levels. */
#ifndef SIM_GEOMETRY_TEXTURES_H
#define SIM_GEOMETRY_TEXTURES_H

#include "sim/geometry/geometry.h"

/* Creates the geometry's texels, and fills in the maps of a zeroed coat for each material. If the
 * device has no room for the images, the largest are halved until it has, with a warning. */
lambert_status texels_upload(job *j, const lambert_scene *scene, material_textures *textures,
                             geometry *g);

/* How many there are at full size. */
lambert_status texels_count(const lambert_scene *scene, uint64_t *count, arena *scratch,
                            lambert_error *error);

#endif
