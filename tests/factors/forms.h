/* Closed-form view factors between rectangles. */
#ifndef TESTS_FACTORS_FORMS_H
#define TESTS_FACTORS_FORMS_H

#include "base/vec.h"

/* The factor between equal rectangles of a by b that face each other, 1 apart. */
static inline double opposite_factor(double a, double b) {
    double p = sqrt(1 + a * a), q = sqrt(1 + b * b);
    return 2 / (PI * a * b) *
           (0.5 * log1p(a * a * b * b / (1 + a * a + b * b)) + a * q * atan(a / q) +
            b * p * atan(b / p) - a * atan(a) - b * atan(b));
}

/* The factor from a rectangle of width w to one of height h, at right angles on a common edge of
 * length 1. */
static inline double adjacent_factor(double w, double h) {
    double ww = w * w, hh = h * h, dd = ww + hh;
    double logs = log1p(ww * hh / (1 + dd)) + ww * log(ww * (1 + dd) / ((1 + ww) * dd)) +
                  hh * log(hh * (1 + dd) / ((1 + hh) * dd));
    return (w * atan(1 / w) + h * atan(1 / h) - sqrt(dd) * atan(1 / sqrt(dd)) + logs / 4) /
           (PI * w);
}

#endif
