/* Averages texels with their neighbours. Light moves only along open ways, and none is lost. */
#ifndef BAKE_LIGHT_BLUR_H
#define BAKE_LIGHT_BLUR_H

#include "bake/light/texels.h"

/* Widths are standard deviations, in texels. */
lambert_status texels_blur(const texel_map *map, const float *widths, xyz *values,
                           lambert_error *error);

/* Adds the mean of two independent estimates to `lux`, blurred over the widths, and further
 * wherever that would take away more noise than detail. The estimates are used up. */
lambert_status texels_add_denoised(const texel_map *map, const float *widths,
                                   xyz *const estimates[2], xyz *lux, lambert_error *error);

#endif
