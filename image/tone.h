/* From luminance to what a screen shows. */
#ifndef IMAGE_TONE_H
#define IMAGE_TONE_H

#include "base/vec.h"
#include "image/image.h"

typedef struct tone {
    double gain;     /* from cd/m2 to the curve's input */
    double headroom; /* the input that is shown as white */
} tone;

/* `automatic` is from automatic_gain, and counts unless there is a `white`. */
tone tone_for(double automatic, double exposure_stops, double white);

/* From cd/m2 to a screen's linear colour. */
vec3 tone_apply(tone t, vec3 color);

/* Exposes the picture and writes three sRGB codes a pixel, in rows from the top. */
lambert_status tone_map(const lambert_image *image, arena *scratch, unsigned char *codes,
                        lambert_error *error);

#endif
