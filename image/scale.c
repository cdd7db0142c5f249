#include "image/scale.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/vec.h"

/* Values that differ only by rounding lie within this ratio. */
#define ROUNDING_RATIO 1.000001

/* The greatest number that starts with 1, 2 or 5 and is at most `value`. */
static double round_down(double value) {
    double decade = pow(10, floor(log10(value))), digits = value / decade;
    return decade * (digits >= 5 ? 5 : digits >= 2 ? 2 : 1);
}

color_scale scale_widen(color_scale scale, const double *sorted, size_t count) {
    if (count == 0)
        return scale;
    double least = round_down(quantile(sorted, count, 0.02));
    double most = greater(1 / round_down(1 / quantile(sorted, count, 0.99)), scale.most);
    least = scale.most > 0 ? lesser(least, scale.least) : least;
    return (color_scale){.least = clamp(least, most / 1e4, most / 10), .most = most};
}

/* Labels have six digits, which limits how fine the steps can be. */
color_scale scale_between(double least, double most) {
    double size = greater(fabs(least), fabs(most));
    double step = size > 0 ? round_down(greater(most - least, 1e-4 * size) / 5) : 0.1;
    double first = floor(least / step + 1e-3), last = greater(ceil(most / step - 1e-3), first + 1);
    return (color_scale){first * step, last * step, step};
}

color_scale scale_or_default(color_scale scale) {
    return scale.most > scale.least ? scale : (color_scale){.least = 1, .most = 1000};
}

double scale_fraction(color_scale scale, double value) {
    if (scale.step > 0)
        return clamp((value - scale.least) / (scale.most - scale.least), 0, 1);
    return log(clamp(value, scale.least, scale.most) / scale.least) / log(scale.most / scale.least);
}

static scale_ticks linear_ticks(color_scale scale) {
    scale_ticks ticks = {0};
    long last = lround(scale.most / scale.step);
    for (long i = lround(scale.least / scale.step); i <= last && ticks.count < MAX_TICKS; i++)
        ticks.values[ticks.count++] = (double)i * scale.step;
    return ticks;
}

/* A logarithmic scale has six ticks a decade, or three if it is wide. */
scale_ticks scale_ticks_of(color_scale scale) {
    if (scale.step > 0)
        return linear_ticks(scale);
    static const double digits[] = {1, 1.5, 2, 3, 5, 7};
    size_t stride = scale.most > 50 * ROUNDING_RATIO * scale.least ? 2 : 1;
    double first_decade = floor(log10(scale.least));
    scale_ticks ticks = {0};
    for (size_t i = 0; ticks.count < MAX_TICKS; i += stride) {
        size_t decades = i / COUNT_OF(digits);
        double value = digits[i % COUNT_OF(digits)] * pow(10, first_decade + (double)decades);
        if (value > scale.most * ROUNDING_RATIO)
            break;
        if (value * ROUNDING_RATIO >= scale.least)
            ticks.values[ticks.count++] = value;
    }
    return ticks;
}
