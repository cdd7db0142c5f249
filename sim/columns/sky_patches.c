#include "sim/columns/sky_patches.h"

#include "base/sampling.h"

/* The altitude in radians, that many rings above the horizon. */
static double altitude_at(const sky_patches *sky, double rings) {
    return PI / 2 * rings / sky->rings;
}

sky_patches sky_patches_around(vec3 up, uint rings) {
    vec3 u = tangent_of(up);
    sky_patches sky = {pack(up), pack(u), pack(vec_cross(up, u)), .rings = rings};
    for (uint i = 0; i < rings; i++)
        sky.first[i + 1] = sky.first[i] + (uint)lround(4 * rings * cos(altitude_at(&sky, i + 0.5)));
    return sky;
}

void sky_patches_describe(const sky_patches *sky, sky_patch *patches) {
    for (uint ring = 0; ring < sky->rings; ring++) {
        uint count = sky->first[ring + 1] - sky->first[ring];
        double low = sin(altitude_at(sky, ring)), high = sin(altitude_at(sky, ring + 1));
        double rise = (low + high) / 2;
        for (uint i = 0; i < count; i++)
            *patches++ = (sky_patch){cone_direction(unpack(sky->up), rise, (i + 0.5) / count), rise,
                                     2 * PI * (high - low) / count};
    }
}

void sky_bins_describe(const sky_patches *sky, sky_bin *bins) {
    for (uint ring = 0; ring < sky->rings; ring++) {
        float low = (float)sin(altitude_at(sky, ring)),
              high = (float)sin(altitude_at(sky, ring + 1));
        float width = 1 / (float)(sky->first[ring + 1] - sky->first[ring]);
        for (uint i = sky->first[ring]; i < sky->first[ring + 1]; i++) {
            bins[i] = (sky_bin){low, high - low, (float)(i - sky->first[ring]) * width, width};
            bins[i + ground_patch(sky)] = (sky_bin){-high, high - low, bins[i].turn, width};
        }
    }
}

patch_weights sky_patches_interpolate(const sky_patches *sky, vec3 direction) {
    double altitude = asin(clamp(vec_dot(direction, unpack(sky->up)), 0, 1));
    double turns =
        1 +
        atan2(vec_dot(direction, unpack(sky->v)), vec_dot(direction, unpack(sky->u))) / (2 * PI);
    double height = clamp(altitude / altitude_at(sky, 1) - 0.5, 0, sky->rings - 1);
    uint lower = (uint)lesser(height, sky->rings - 2);
    patch_weights found;
    for (uint i = 0; i < SUN_PATCHES; i++) {
        uint ring = lower + i / 2, count = sky->first[ring + 1] - sky->first[ring];
        double along = turns * count - 0.5;
        uint column = (uint)along + i % 2;
        found.patch[i] = sky->first[ring] + column % count;
        found.weight[i] = (float)((1 - fabs(height - ring)) * (1 - fabs(along - column)));
    }
    return found;
}
