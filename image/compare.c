/* Compares an image with a reference: relative error by pixel, its statistics and an error map. */
#include "base/sort.h"
#include "base/vec.h"
#include "image/image.h"

/* Errors are relative to at least this fraction of the median pixel, or shadows would dominate. */
static const double DARK_FRACTION = 0.01;

static bool is_black(const float *pixel) {
    return pixel[0] == 0 && pixel[1] == 0 && pixel[2] == 0;
}

static double channel_sum(const float *pixel) {
    return (double)pixel[0] + pixel[1] + pixel[2];
}

/* The median channel sum of the pixels that are not black, or 0 if there are none. `sums` is
 * scratch space for every pixel. */
static double median_sum(const lambert_image *image, double *sums) {
    size_t count = 0;
    for (size_t i = 0; i < image->width * image->height; i++)
        if (!is_black(&image->pixels[3 * i]))
            sums[count++] = channel_sum(&image->pixels[3 * i]);
    sort_doubles(sums, count);
    return count ? (sums[(count - 1) / 2] + sums[count / 2]) / 2 : 0;
}

/* Any difference from an expected 0 is an error of 1. */
static double relative_error(double distance, double size) {
    if (distance == 0)
        return 0;
    return size > 0 ? distance / size : 1;
}

static double pixel_error(const float *pixel, const float *expected, double darkest) {
    double distance = 0;
    for (int channel = 0; channel < 3; channel++)
        distance += fabs((double)pixel[channel] - expected[channel]);
    return lesser(relative_error(distance, greater(channel_sum(expected), darkest)), 1);
}

/* The error map's colours: black up to 0.1 %, blue at 1 %, red at 10 % and yellow at 100 %. */
static void color_error(double error, float *pixel) {
    /* Square roots of linear colours, between which equal steps look about equal. */
    static const double ramp[4][3] = {{0, 0, 0}, {0.1, 0.2, 0.7}, {0.9, 0.2, 0.2}, {1, 1, 0.3}};
    double position = log10(greater(error * 1000, 1));
    int step = (int)lesser(position, 2);
    for (int channel = 0; channel < 3; channel++) {
        double low = ramp[step][channel], high = ramp[step + 1][channel];
        double root = low + (position - step) * (high - low);
        pixel[channel] = (float)(root * root);
    }
}

/* `errors` has room for every pixel, and `map` may be NULL. */
static lambert_difference find_difference(const lambert_image *image,
                                          const lambert_image *reference, double *errors,
                                          lambert_image *map) {
    if (map)
        map->display_referred = true;
    double darkest = DARK_FRACTION * median_sum(reference, errors);
    double error_sum = 0, energy = 0, expected_energy = 0;
    size_t count = 0;
    for (size_t i = 0; i < image->width * image->height; i++) {
        const float *pixel = &image->pixels[3 * i], *expected = &reference->pixels[3 * i];
        if (is_black(pixel) && is_black(expected))
            continue;
        double error = pixel_error(pixel, expected, darkest);
        errors[count++] = error;
        error_sum += error;
        energy += channel_sum(pixel);
        expected_energy += channel_sum(expected);
        if (map)
            color_error(error, &map->pixels[3 * i]);
    }
    if (count == 0)
        return (lambert_difference){0};
    sort_doubles(errors, count);
    double energy_error = relative_error(fabs(energy - expected_energy), fabs(expected_energy));
    return (lambert_difference){.mean_percent = 100 * error_sum / (double)count,
                                .p95_percent = 100 * quantile(errors, count, 0.95),
                                .energy_percent = 100 * energy_error};
}

lambert_status lambert_image_compare(const lambert_image *image, const lambert_image *reference,
                                     lambert_difference *difference, lambert_image **picture,
                                     lambert_error *error) {
    if (picture)
        *picture = NULL;
    if (image->width != reference->width || image->height != reference->height)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "the picture has %zu x %zu pixels, but the reference has %zu x %zu",
                    image->width, image->height, reference->width, reference->height);
    arena scratch = {0};
    double *errors;
    TRY(ALLOCATE(&scratch, errors, image->width * image->height, error));
    lambert_status status =
        picture ? image_create(image->width, image->height, picture, error) : LAMBERT_OK;
    if (status == LAMBERT_OK)
        *difference = find_difference(image, reference, errors, picture ? *picture : NULL);
    arena_release(&scratch);
    return status;
}
