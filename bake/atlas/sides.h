/* What a viewer needs to show a sheet as a picture does. */
#ifndef BAKE_ATLAS_SIDES_H
#define BAKE_ATLAS_SIDES_H

#include "bake/sheet.h"

/* Adds an island for each back side that can be seen, a coarse one if it has less than `dark_lux`.
 * Backs are raised off their fronts, and so is any side off those that it beats. */
lambert_status sides_add(sheet *s, lambert_solution *solution, double dark_lux,
                         lambert_error *error);

#endif
