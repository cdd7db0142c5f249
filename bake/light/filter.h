/* Lightmap filters: diffusion blur, denoising from two half estimates, seam stitching and dilation.
 * A blur moves light only between connected texels, and conserves it. Widths are standard
 * deviations in texels, one a texel. */
#ifndef BAKE_LIGHT_FILTER_H
#define BAKE_LIGHT_FILTER_H

#include "bake/light/texels.h"

lambert_status texels_blur(const texel_map *map, const float *widths, xyz *values,
                           lambert_error *error);

/* Adds the mean of two independent estimates to `lux`, blurred over the widths, and further
 * wherever that removes more noise than detail. Overwrites the estimates. */
lambert_status texels_add_denoised(const texel_map *map, const float *widths,
                                   xyz *const estimates[2], xyz *lux, lambert_error *error);

/* A blur sees only one side of a seam between islands, and leaves a faint step there. Brings the
 * two sides to their mean, and fades the correction over about `widths`. */
lambert_status texels_stitch(const texel_map *map, const float *widths, xyz *lux,
                             lambert_error *error);

/* Makes a lightmap safe for bilinear filtering. Hidden texels are filled from their neighbours, and
 * where filtering would still mix the two sides of a wall, the dark side wins. */
lambert_status texels_fix_leaks(const texel_map *map, xyz *lux, arena *scratch,
                                lambert_error *error);

#endif
