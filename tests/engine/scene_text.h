/* Text to put scenes together from. */
#ifndef TESTS_ENGINE_SCENE_TEXT_H
#define TESTS_ENGINE_SCENE_TEXT_H

#include "base/vec.h"

/* Keys of quads. Floor and rug face up; the roof, 1 m above the rug, faces down. */
#define FLOOR "corner = -5 -5 0\nedge1 = 10 0 0\nedge2 = 0 10 0\n"
#define RUG "corner = -1 -1 0\nedge1 = 2 0 0\nedge2 = 0 2 0\n"
#define FLIPPED_RUG "corner = -1 -1 0\nedge1 = 0 2 0\nedge2 = 2 0 0\n"
#define ROOF "corner = -1 -1 1\nedge1 = 0 2 0\nedge2 = 2 0 0\n"

/* The view factor from 1 m below the middle of the roof, or 1 m above that of the rug. */
static inline double square_view_factor(void) {
    return 4 * atan(1 / sqrt(2)) / (PI * sqrt(2));
}

/* Each gives a shape its material, and then defines it. */
#define GLOW "material = glow\n[material glow]\nreflectance = 0\nemission = 100\n"
#define BLACK "material = black\n[material black]\nreflectance = 0\n"
#define DARK "material = dark\n[material dark]\nreflectance = 0.2\n"
#define PALE "material = pale\n[material pale]\nreflectance = 0.8\n"

#define NOON "[sun]\ndirection = 0 0 1\nilluminance = 1000\n"

/* Sees a few millimetres around the origin. */
#define LOOK_DOWN                                                                                  \
    "[camera]\nposition = 0 -0.1 0.5\ntarget = 0 0 0\nfov = 0.5\nwidth = 2\nheight = 2\n"

/* Limits in percent, for light that takes no random rays and for light that does. */
#define EXACT 0.05
#define SAMPLED 1

#endif
