/* Shadows on a floor whose direct light is known in closed form, for pictures and bakes. */
#ifndef TESTS_ENGINE_SHADOW_SCENES_H
#define TESTS_ENGINE_SHADOW_SCENES_H

#include "tests/engine/scene_text.h"

#define DIRECT_ON_RUG "[solver]\nbounces = 0\npatch_size = 0.4\n[quad rug]\n" RUG PALE

/* A strip that runs obliquely through the z axis at a height, and is STRIP_WIDTH m wide along y. */
#define STRIP_WIDTH 0.002
#define STRIP(z) "[quad strip]\ncorner = -1 -0.301 " z "\nedge1 = 2 0.6 0\nedge2 = 0 0.002 0\n"

/* The same strip, as the gap between two roofs. */
#define SLIT(z)                                                                                    \
    "[quad a]\ncorner = -1 -0.301 " z "\nedge1 = 2 0.6 0\nedge2 = 0 -1 0\n"                        \
    "[quad b]\ncorner = -1 -0.299 " z "\nedge1 = 2 0.6 0\nedge2 = 0 1 0\n"

/* As NOON, but with sharp shadows. */
#define HIGH_LAMP "[light]\nposition = 0 0 200\nintensity = 4e7\n"

/* A lamp of 0.4 m radius. Half way up to it, anything covers twice its own size of the lamp. */
#define WIDE_LAMP "[light]\nposition = 0 0 8\nintensity = 64000\nradius = 0.4\n"
#define BAR "[box bar]\nmin = -0.05 -1 4\nmax = 0.05 1 4.001\n"
#define SLOT                                                                                       \
    "[box a]\nmin = -1 -1 4\nmax = -0.05 1 4.001\n[box b]\nmin = 0.05 -1 4\nmax = 1 1 4.001\n"

/* The fraction of the unit disc that lies beyond a chord at `x`. */
static inline double segment_fraction(double x) {
    x = clamp(x, -1, 1);
    return (acos(x) - x * sqrt(1 - x * x)) / PI;
}

/* The illuminance at (x, 0, 0) under WIDE_LAMP, and BAR or SLOT. */
static inline double wide_lamp_lux(double x, bool is_slot) {
    double band = segment_fraction((-0.1 - x) / 0.4) - segment_fraction((0.1 - x) / 0.4);
    return 64000 * 8 / pow(64 + x * x, 1.5) * (is_slot ? band : 1 - band);
}

#endif
