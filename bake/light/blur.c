/* An implicit step of diffusion along a line is a tridiagonal system, so it costs the same for any
 * width. A few of them are close to a Gaussian. */
#include "bake/light/blur.h"

#include <string.h>

enum { BLUR_STEPS = 2 };

/* Each further blur is twice as wide as the last. It is judged over twice its own width, and counts
 * in full where it changes the light by no more than this many times the noise's variance. */
enum { WIDER_BLURS = 2 };
#define NOISE_MARGIN 1.5

typedef struct blurrer {
    const texel_map *map;
    arena memory;
    float
        *flows[2];  /* by axis: the square of the width towards the next texel; 0 if that is shut */
    float *carried; /* the share of the next texel's result that one takes */
} blurrer;

static lambert_status prepare(blurrer *b, const float *widths, lambert_error *error) {
    const texel_map *map = b->map;
    for (int axis = 0; axis < 2; axis++) {
        TRY(ALLOCATE(&b->memory, b->flows[axis], map->count, error));
        for (size_t i = 0; i < map->count; i++) {
            if (!way_is_open(map, i, axis))
                continue;
            double width = lesser(widths[i], widths[i + texel_stride(map, axis)]);
            b->flows[axis][i] = (float)(width * width);
        }
    }
    return ALLOCATE(&b->memory, b->carried, map->count, error);
}

static xyz mixed(xyz a, xyz b, float share_of_b, float scale) {
    return (xyz){(a.x + share_of_b * b.x) * scale, (a.y + share_of_b * b.y) * scale,
                 (a.z + share_of_b * b.z) * scale};
}

/* Solves all lines along an axis at once, in the order of memory. */
static void diffuse(const blurrer *b, int axis, float rate, xyz *values) {
    size_t count = b->map->count, stride = texel_stride(b->map, axis);
    const float *flows = b->flows[axis];
    for (size_t i = 0; i < count; i++) {
        size_t last = i >= stride ? i - stride : i;
        float before = last < i ? rate * flows[last] : 0, after = rate * flows[i];
        float scale = 1 / (1 + after + before * (1 - b->carried[last]));
        b->carried[i] = after * scale;
        values[i] = mixed(values[i], values[last], before, scale);
    }
    for (size_t i = count; i-- > 0;)
        if (flows[i] > 0)
            values[i] = mixed(values[i], values[i + stride], b->carried[i], 1);
}

/* Over `factor` times the widths. */
static void blur(const blurrer *b, double factor, xyz *values) {
    for (int step = 0; step < 2 * BLUR_STEPS; step++)
        diffuse(b, step % 2, (float)(factor * factor / (2 * BLUR_STEPS)), values);
}

lambert_status texels_blur(const texel_map *map, const float *widths, xyz *values,
                           lambert_error *error) {
    blurrer b = {.map = map};
    lambert_status status = prepare(&b, widths, error);
    if (status == LAMBERT_OK)
        blur(&b, 1, values);
    arena_release(&b.memory);
    return status;
}

/* ---- Denoising ----
 * The sum of the two estimates is the light, and their difference is noise of the same strength. */

typedef struct denoiser {
    blurrer blurrer;
    xyz *light, *noise;
    xyz *sharper; /* the light before the last blur */
    xyz *changes; /* the squares of what that did: to the light, and to the noise */
    float *left;  /* the share of the result that is not yet given */
} denoiser;

static double squared_change(xyz before, xyz after, xyz light) {
    vec3 change = vec_sub(unpack(before), unpack(after));
    return vec_dot(change, change) / (vec_dot(unpack(light), unpack(light)) + 1e-60);
}

/* The light has been blurred over `factor` times the widths; this doubles that. */
static void widen(const denoiser *d, double factor, xyz *lux) {
    size_t count = d->blurrer.map->count;
    memcpy(d->sharper, d->light, count * sizeof *d->light);
    memcpy(d->changes, d->noise, count * sizeof *d->noise);
    blur(&d->blurrer, sqrt(3) * factor, d->light);
    blur(&d->blurrer, sqrt(3) * factor, d->noise);
    for (size_t i = 0; i < count; i++)
        d->changes[i] = pack((vec3){squared_change(d->sharper[i], d->light[i], d->light[i]),
                                    squared_change(d->changes[i], d->noise[i], d->light[i]), 0});
    blur(&d->blurrer, 4 * factor, d->changes);
    for (size_t i = 0; i < count; i++) {
        double detail = 1 - NOISE_MARGIN * d->changes[i].y / (d->changes[i].x + 1e-30);
        float share = d->left[i] * (float)clamp(detail, 0, 1);
        lux[i] = mixed(lux[i], d->sharper[i], share, 1);
        d->left[i] -= share;
    }
}

static lambert_status denoise(denoiser *d, const float *widths, xyz *lux, lambert_error *error) {
    size_t count = d->blurrer.map->count;
    TRY(prepare(&d->blurrer, widths, error));
    TRY(ALLOCATE(&d->blurrer.memory, d->sharper, count, error));
    TRY(ALLOCATE(&d->blurrer.memory, d->changes, count, error));
    TRY(ALLOCATE(&d->blurrer.memory, d->left, count, error));
    for (size_t i = 0; i < count; i++) {
        xyz first = d->light[i], second = d->noise[i];
        d->light[i] = mixed(first, second, 1, 0.5F);
        d->noise[i] = mixed(first, second, -1, 0.5F);
        d->left[i] = 1;
    }
    blur(&d->blurrer, 1, d->light);
    blur(&d->blurrer, 1, d->noise);
    for (int i = 0; i < WIDER_BLURS; i++)
        widen(d, 1 << i, lux);
    for (size_t i = 0; i < count; i++)
        lux[i] = mixed(lux[i], d->light[i], d->left[i], 1);
    return LAMBERT_OK;
}

lambert_status texels_add_denoised(const texel_map *map, const float *widths,
                                   xyz *const estimates[2], xyz *lux, lambert_error *error) {
    denoiser d = {{.map = map}, .light = estimates[0], .noise = estimates[1]};
    lambert_status status = denoise(&d, widths, lux, error);
    arena_release(&d.blurrer.memory);
    return status;
}
