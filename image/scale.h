/* The scale of a false-colour map, linear or logarithmic, with ticks at round numbers. */
#ifndef IMAGE_SCALE_H
#define IMAGE_SCALE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct color_scale {
    double least, most; /* both 0 while no light has been seen */
    double step;        /* between ticks on a linear scale; 0 for a logarithmic scale */
} color_scale;

/* Widens a logarithmic scale to round ends around sorted, positive values, ignoring outliers. The
 * ends differ by a factor of 10 to 10,000. */
color_scale scale_widen(color_scale scale, const double *sorted, size_t count);

/* A linear scale with round ends around two values of either sign. */
color_scale scale_between(double least, double most);

/* Returns the scale, or a default if the scale is still empty. */
color_scale scale_or_default(color_scale scale);

/* The position of a value on a scale, from 0 to 1. */
double scale_fraction(color_scale scale, double value);

enum { MAX_TICKS = 16 };

/* Round values in ascending order, including both ends of the scale. */
typedef struct scale_ticks {
    size_t count;
    double values[MAX_TICKS];
} scale_ticks;

scale_ticks scale_ticks_of(color_scale scale);

#endif
