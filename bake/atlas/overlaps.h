/* Finds faces that lie on each other in a plane. */
#ifndef BAKE_ATLAS_OVERLAPS_H
#define BAKE_ATLAS_OVERLAPS_H

#include "bake/sheet.h"

/* Going by their `at`, sets under[i] to an earlier face that face i overlaps, or to i if it is
 * clear. Only faces that are clear count as earlier ones. */
lambert_status overlaps_find(const face *faces, size_t count, uint32_t *under,
                             lambert_error *error);

#endif
