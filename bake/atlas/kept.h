/* An atlas that the models bring with them. */
#ifndef BAKE_ATLAS_KEPT_H
#define BAKE_ATLAS_KEPT_H

#include "bake/sheet.h"

/* Makes all faces one island, at the places of the scene's second UV set in an atlas of size 1.
 * Fails unless that set gives each face a place of its own. */
lambert_status kept_places_read(sheet *s, lambert_error *error);

/* Scales those places to the sheet's size. */
void kept_places_scale(sheet *s);

#endif
