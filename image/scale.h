/* The range of amounts that false colours stand for. */
#ifndef IMAGE_SCALE_H
#define IMAGE_SCALE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct color_scale {
    double least, most; /* both 0 while no light has been seen */
    double step;        /* between ticks, if it runs in equal steps; 0 for equal ratios */
} color_scale;

/* Widens a scale to round ends around all but the last few of some sorted, positive amounts. It
 * spans 10 to 10,000 times. */
color_scale scale_widen(color_scale scale, const double *sorted, size_t count);

/* A scale in equal steps, with round ends around two amounts of either sign. */
color_scale scale_between(double least, double most);

/* The scale itself, or a stand-in if it has seen no light. */
color_scale scale_or_default(color_scale scale);

/* From 0 to 1. */
double scale_fraction(color_scale scale, double amount);

enum { MOST_TICKS = 16 };

/* Round amounts, ascending, with both ends of the scale. */
typedef struct scale_ticks {
    size_t count;
    double amounts[MOST_TICKS];
} scale_ticks;

scale_ticks scale_ticks_of(color_scale scale);

#endif
