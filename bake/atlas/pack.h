/* Packs a sheet's islands into its atlas. */
#ifndef BAKE_ATLAS_PACK_H
#define BAKE_ATLAS_PACK_H

#include "bake/sheet.h"

/* The texels within this many of a face, along both axes, belong to its island. Bilinear filtering
 * reads those within one. */
#define PADDING_REACH 1.2

/* A size that suits the sheet's area and the number of its islands. */
size_t pack_usual_size(const sheet *s);

/* Fails if the islands would not fit even at their smallest. */
lambert_status pack_check_size(const sheet *s, lambert_error *error);

/* Sets the faces' places, at the largest scale that is found to fit. */
lambert_status pack_islands(sheet *s, lambert_error *error);

#endif
