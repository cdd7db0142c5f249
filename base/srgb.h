/* The sRGB primaries and transfer curve. Linear and encoded values are from 0 to 1. */
#ifndef BASE_SRGB_H
#define BASE_SRGB_H

#include "base/vec.h"

/* Converts CIE XYZ. Outside the gamut, a negative channel becomes 0. */
static inline vec3 xyz_to_linear(vec3 tristimulus) {
    return (vec3){greater(vec_dot((vec3){3.2406, -1.5372, -0.4986}, tristimulus), 0),
                  greater(vec_dot((vec3){-0.9689, 1.8758, 0.0415}, tristimulus), 0),
                  greater(vec_dot((vec3){0.0557, -0.2040, 1.0570}, tristimulus), 0)};
}

static inline double srgb_to_linear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

static inline double linear_to_srgb(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

/* The 8-bit sRGB code of a linear value. */
static inline unsigned char srgb_code(double linear) {
    return (unsigned char)lround(255 * linear_to_srgb(linear));
}

/* A linear colour, clamped, as the sRGB codes 0xRRGGBB. */
static inline unsigned srgb_hex(vec3 linear) {
    unsigned codes = 0;
    for (int axis = 0; axis < 3; axis++)
        codes = codes << 8 | srgb_code(clamp(vec_axis(linear, axis), 0, 1));
    return codes;
}

#endif
