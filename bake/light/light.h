/* Lights a lightmap. The enumerated lights are traced for every texel. For other light each texel
 * casts a few rays and is averaged with its neighbours: widely in the open, and less near contacts,
 * on curves and on small parts, which get more rays instead. */
#ifndef BAKE_LIGHT_LIGHT_H
#define BAKE_LIGHT_LIGHT_H

#include "bake/light/texels.h"

/* Fills `lux`, which starts zeroed, ready for bilinear filtering. Without `direct`, only reflected
 * light counts. */
lambert_status texels_light(job *j, const texel_map *map, bool direct, xyz *lux,
                            double *error_percent);

/* A few samples of every kind of light: enough to tell a lit place from a dark one. */
gather_plan plan_pilot(const world *w);

/* ---- Filters. Widths are standard deviations in texels, one a texel ---- */

lambert_status texels_blur(const texel_map *map, const float *widths, xyz *values,
                           lambert_error *error);

/* Adds the mean of two independent estimates to `lux`, blurred over the widths, and further
 * wherever that removes more noise than detail. Adds half their difference, filtered alike, to
 * `noise`. Overwrites the estimates. */
lambert_status texels_add_denoised(const texel_map *map, const float *widths,
                                   xyz *const estimates[2], xyz *lux, float *noise,
                                   lambert_error *error);

/* A blur sees only one side of a seam between islands, and leaves a faint step there. Brings the
 * two sides to their mean, and fades the correction over about `widths`. */
lambert_status texels_stitch(const texel_map *map, const float *widths, xyz *lux,
                             lambert_error *error);

/* Makes a lightmap safe for bilinear filtering. Hidden texels are filled from their neighbours, and
 * where filtering would still mix the two sides of a wall, the dark side wins. */
lambert_status texels_fix_leaks(const texel_map *map, xyz *lux, arena *scratch,
                                lambert_error *error);

#endif
