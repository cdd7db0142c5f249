/* The texture of an unlit model. */
#ifndef BAKE_PAINT_H
#define BAKE_PAINT_H

#include "bake/sheet.h"
#include "image/formats.h"
#include "image/tone.h"

typedef struct painting {
    const sheet *sheet;
    const struct xyz *lux; /* on its texels */
    size_t size;           /* at least the sheet's: colours have finer detail than light */
    tone tone;
    bool emission;
} painting;

/* Whether a texture or vertex colours vary the look of any of a sheet's faces. */
bool paint_has_detail(const sheet *s);

/* A PNG of the light times the surfaces' colours, tone mapped, with their opacity. */
lambert_status paint_atlas(const painting *p, arena *memory, byte_span *png, lambert_error *error);

#endif
