/* A picture of amounts in false colour, with isolines and a legend. */
#ifndef IMAGE_CHART_H
#define IMAGE_CHART_H

#include "image/image.h"

/* The unit of what a picture shows in false colour; NULL if it shows the scene's own colours. */
const char *chart_unit(lambert_show show);

/* Widens a scale to suit a picture. */
lambert_status chart_meter(const lambert_image *image, color_scale *scale, lambert_error *error);

/* As tone_map, for a picture that has a unit. */
lambert_status chart_draw(const lambert_image *image, arena *scratch, unsigned char *codes,
                          lambert_error *error);

#endif
