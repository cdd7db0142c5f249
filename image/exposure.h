/* Automatic exposure, metered from quantiles of an image's luminance. */
#ifndef IMAGE_EXPOSURE_H
#define IMAGE_EXPOSURE_H

#include "base/vec.h"
#include "image/image.h"

/* Takes luminances at even steps through the pixels that are not black, and sorts them. */
lambert_status sample_luminances(const lambert_image *image, arena *scratch, double **samples,
                                 size_t *count, lambert_error *error);

/* The factor from cd/m2 to the tone curve's input, on which middle grey is about 0.2. */
lambert_status automatic_gain(const lambert_image *image, arena *scratch, double *gain,
                              lambert_error *error);

/* Negative and NaN channels count as 0, and infinite ones as very bright. */
static inline vec3 pixel_color(const lambert_image *image, size_t index) {
    const float *pixel = &image->pixels[3 * index];
    return (vec3){clamp(pixel[0], 0, 1e38), clamp(pixel[1], 0, 1e38), clamp(pixel[2], 0, 1e38)};
}

#endif
