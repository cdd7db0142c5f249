/* The pixels of a false-colour picture, and the legend that is drawn over them. */
#ifndef IMAGE_POSTER_H
#define IMAGE_POSTER_H

#include "image/scale.h"
#include "lambert.h"

typedef struct ink {
    unsigned char codes[3]; /* sRGB */
} ink;

typedef struct poster {
    unsigned char *codes; /* three a pixel, in rows from the top */
    size_t width, height;
    size_t dot; /* the pixels across a letter's stroke */
    ink palette[LAMBERT_LEGEND_COLORS];
} poster;

poster poster_of(unsigned char *codes, size_t width, size_t height);

/* The colour of a share of the scale, or one that stands out from it for a line. */
ink poster_ink(const poster *p, double share, bool is_line);

/* In the bottom left corner, unless it would hide much of the picture. */
void poster_add_legend(const poster *p, color_scale scale, const char *unit);

#endif
