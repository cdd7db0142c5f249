/* Lights a lightmap. The enumerated lights are traced for every texel. For other light each texel
 * casts a few rays and is averaged with its neighbours: widely in the open, and less near contacts,
 * on curves and on small parts, which get more rays instead. */
#ifndef BAKE_LIGHT_LIGHT_H
#define BAKE_LIGHT_LIGHT_H

#include "bake/light/texels.h"

/* Fills `lux`, which starts zeroed, ready for bilinear filtering. Without `direct`, only reflected
 * light counts. */
lambert_status texels_light(job *j, const texel_map *map, bool direct, xyz *lux,
                            double *error_percent);

/* A few samples of every kind of light: enough to tell a lit place from a dark one. */
gather_plan plan_pilot(const world *w);

/* ---- Filters ---- */

/* The luminance of a float4's first three components. */
static inline float luminance_of(float4 a) {
    return (float)luminance(rgb_of(a));
}

typedef struct value_pair {
    float x, y;
} value_pair;

/* The arrays are by texel. The caller sets the widths, and may use the others between filters. */
typedef struct texel_filter {
    const texel_map *map;
    arena memory;
    float *widths; /* standard deviations, in texels */
    float4 *light;
    value_pair *pairs;
    float *weights;

    unsigned char *joins; /* a bit for each axis: the texel is connected to the next */
    float *factors;       /* the Thomas algorithm's, for back substitution */
} texel_filter;

/* Starts a zeroed filter, with widths of 0. The caller releases its memory, even on failure. */
lambert_status filter_init(texel_filter *f, const texel_map *map, lambert_error *error);

/* Blur the filter's light or its pairs, over `factor` times the widths. */
void blur_light(const texel_filter *f, double factor);
void blur_pairs(const texel_filter *f, double factor);

/* The filter's light is the mean of two independent estimates, and its fourth component half the
 * difference of their luminances. Adds the first to `lux`, blurred over the widths, and further
 * wherever that removes more noise than detail. Adds the second, filtered alike, to `noise`. */
lambert_status filter_add_denoised(const texel_filter *f, xyz *lux, float *noise,
                                   lambert_error *error);

/* A blur sees only one side of a seam between islands, and leaves a faint step there. Brings the
 * two sides to their mean, and fades the correction over about the widths. */
lambert_status filter_stitch(const texel_filter *f, xyz *lux, lambert_error *error);

/* Makes a lightmap safe for bilinear filtering. Hidden texels are filled from their neighbours, and
 * where filtering would still mix the two sides of a wall, the dark side wins. */
lambert_status texels_fix_leaks(const texel_map *map, xyz *lux, arena *scratch,
                                lambert_error *error);

#endif
