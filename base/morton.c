#include "base/morton.h"

enum { AXIS_BITS = 20 };

/* Quantises a coordinate, and puts two zeros between each of its bits and the next. */
static uint64_t spread_bits(double voxels) {
    /* An odd offset keeps round coordinates, where walls stand, off the voxels' borders. */
    uint64_t x = (uint64_t)clamp(voxels + 0x55555 + 0.382, 0, (1 << AXIS_BITS) - 1);
    x = (x | x << 32) & 0x001f00000000ffffU;
    x = (x | x << 16) & 0x001f0000ff0000ffU;
    x = (x | x << 8) & 0x100f00f00f00f00fU;
    x = (x | x << 4) & 0x10c30c30c30c30c3U;
    return (x | x << 2) & 0x1249249249249249U;
}

uint64_t morton_code(vec3 point, double voxel_size) {
    vec3 voxels = vec_scale(point, 1 / voxel_size);
    return spread_bits(voxels.x) | spread_bits(voxels.y) << 1 | spread_bits(voxels.z) << 2;
}
