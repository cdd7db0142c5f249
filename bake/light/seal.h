/* Makes an atlas safe for bilinear filtering. */
#ifndef BAKE_LIGHT_SEAL_H
#define BAKE_LIGHT_SEAL_H

#include "bake/light/texels.h"

/* Hidden texels take the light of their neighbours. Where a wall still parts two that would be
 * mixed, the dark one wins. */
lambert_status texels_seal(const texel_map *map, xyz *lux, arena *scratch, lambert_error *error);

#endif
