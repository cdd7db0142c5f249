/* A picture in memory. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "base/memory.h"
#include "image/scale.h"

enum { IMAGE_MAX_SIDE = 16384 };

struct lambert_image {
    size_t width, height;
    float *pixels;         /* rows from the top, RGB */
    double exposure_stops; /* for PNG: from the automatic exposure */
    double white;          /* for PNG: the cd/m2 shown as white; 0 for automatic exposure */
    double gain;           /* for PNG: stands in for the automatic exposure, unless it is 0 */
    bool display_referred; /* for PNG: the pixels are a screen's linear colours, from 0 to 1 */
    const char *unit;      /* for PNG: static; unless it is NULL, the picture is in false colour */
    color_scale scale;     /* of those colours */
    float *shading;        /* or NULL. They dim those colours by pixel: 0 where nothing is shown */
    arena memory;
};

lambert_status image_check_sides(size_t width, size_t height, lambert_error *error);

/* A black picture with automatic exposure. */
lambert_status image_create(size_t width, size_t height, lambert_image **image,
                            lambert_error *error);

#endif
