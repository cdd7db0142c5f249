/* Evens out blurred light where two islands meet on a smooth surface. */
#ifndef BAKE_LIGHT_SEAMS_H
#define BAKE_LIGHT_SEAMS_H

#include "bake/light/texels.h"

/* A blur sees only one side of a seam, and leaves a faint step there. Brings the two sides to their
 * mean, and lets that change fade away over about `widths`. */
lambert_status texels_stitch(const texel_map *map, const float *widths, xyz *lux,
                             lambert_error *error);

#endif
