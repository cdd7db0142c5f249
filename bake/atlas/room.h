/* The free texels of an atlas, and the search for a place among them. */
#ifndef BAKE_ATLAS_ROOM_H
#define BAKE_ATLAS_ROOM_H

#include "bake/flat.h"

/* One bit a texel, set where it is taken. */
typedef struct bitmap {
    size_t width, height, row_words;
    uint64_t *words;
} bitmap;

/* Makes a zeroed or an old bitmap an empty one of that size. */
lambert_status bitmap_reset(bitmap *map, size_t width, size_t height, arena *memory,
                            lambert_error *error);

void bitmap_set(bitmap *map, size_t row, run columns);

typedef struct stripe {
    size_t row;
    run columns;
} stripe;

/* The texels that an island needs. */
typedef struct outline {
    size_t width, height, count;
    stripe *stripes;
} outline;

lambert_status outline_trace(const bitmap *map, outline *shape, arena *memory,
                             lambert_error *error);

typedef struct cursor {
    size_t x, y;
} cursor;

/* Turns it by half a turn. */
void outline_turn(outline *shape);

/* Moves `at` on, in reading order, to the first place where the outline fits before row `end`. */
bool room_find(const bitmap *room, const outline *shape, size_t end, cursor *at);
void room_take(bitmap *room, const outline *shape, cursor at);

#endif
