/* Morton codes, which order points along a space-filling curve. */
#ifndef BASE_MORTON_H
#define BASE_MORTON_H

#include "base/vec.h"

#include <stdint.h>

/* The code of the voxel that holds a point. It has 60 bits: points over 2^18 voxels from the origin
 * share the outermost voxels. */
uint64_t morton_code(vec3 point, double voxel_size);

#endif
