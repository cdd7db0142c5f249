/* Terrain from a greyscale PNG image. */
#ifndef SCENE_VOXELS_HEIGHTMAP_H
#define SCENE_VOXELS_HEIGHTMAP_H

#include "scene/model/model.h"

typedef struct heightmap_options {
    double cell_m, white_m;
    bool smooth; /* else blocks */
} heightmap_options;

/* Gives a model without a material, whose origin is the south-west corner at the height of black.
 * Messages start with the path. */
lambert_status heightmap_read(arena *owner, const char *path, heightmap_options options,
                              model *result, lambert_error *error);

#endif
