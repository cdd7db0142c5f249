/* Keeps a wide ground from taking the texels of the building on it. */
#ifndef BAKE_ATLAS_OUTSKIRTS_H
#define BAKE_ATLAS_OUTSKIRTS_H

#include "bake/sheet.h"

/* Gives a sheet in which the far parts of giant islands are cut off, and have a low density. */
lambert_status cut_off_outskirts(const sheet *s, sheet *cut, lambert_error *error);

#endif
