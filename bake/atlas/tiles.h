/* Islands, laid flat in their smallest rectangles. */
#ifndef BAKE_ATLAS_TILES_H
#define BAKE_ATLAS_TILES_H

#include "bake/atlas/room.h"
#include "bake/sheet.h"

typedef struct tile {
    point2 size;    /* m, times its density */
    double area_m2; /* times the square of that */
    cursor place;
    bool turned; /* by half a turn */
} tile;

/* Also sets its faces' `at` to run from 0 to 1 across the tile. */
tile tile_make(const sheet *s, const island *own);

#endif
