/* False-colour images: a perceptually uniform colour map, contour lines and a legend. */
#ifndef IMAGE_FALSE_COLOR_H
#define IMAGE_FALSE_COLOR_H

#include "base/vec.h"
#include "image/image.h"

/* The colour map: linear sRGB for a fraction from 0 to 1, from dark blue through red to pale
 * yellow. Lightness rises evenly, so equal steps look equal, in grey and to the colour-blind. */
vec3 false_color(double fraction);

/* The unit of the quantity shown in false colour, or NULL for a view in the scene's own colours. */
const char *false_color_unit(lambert_show show);

/* Widens a scale to cover the luminances of an image. */
lambert_status false_color_fit_scale(const lambert_image *image, color_scale *scale,
                                     lambert_error *error);

/* Writes an image that has a unit as 8-bit sRGB, in rows from the top. */
lambert_status false_color_draw(const lambert_image *image, arena *scratch, unsigned char *srgb,
                                lambert_error *error);

#endif
