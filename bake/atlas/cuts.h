/* Parts islands where thin walls stand on them. */
#ifndef BAKE_ATLAS_CUTS_H
#define BAKE_ATLAS_CUTS_H

#include "bake/light/texels.h"

/* Under a wall that is only a few texels thick, filtering would mix the light of its two sides.
 * Gives a sheet whose islands, and their faces, are cut along such walls. */
lambert_status cut_at_walls(const sheet *s, const texel_map *map, sheet *cut, lambert_error *error);

#endif
