#include "image/exposure.h"

#include "base/sort.h"
#include "base/threads.h"

/* A prime, so that the samples do not line up in columns. */
enum { MAX_SAMPLES = 32749 };

/* The midtone is the geometric mean between two quantiles, and the highlight is a third quantile.
 * Neither responds to deep shadows, or to lamps and sun patches that cover a tenth of the image. */
static const double MIDTONE_FIRST = 0.25, MIDTONE_LAST = 0.75, HIGHLIGHT_QUANTILE = 0.9;

/* The target levels of the midtone and the highlight. The gain is the geometric mean of the two
 * gains that would meet them. */
static const double MIDTONE_SHOWN = 0.18, HIGHLIGHT_SHOWN = 0.7;

/* A highlight above this many midtones is left to the curve, to keep a room from turning black. */
static const double MAX_CONTRAST = 6;

/* A pixel this much darker than the highlight counts as black: for example the outside of a lit
 * house at night, which only stray light reaches. */
static const double BLACK_CONTRAST = 1e5;

/* Samples the lit pixels at even steps, and returns the number of samples. */
static size_t take_samples(const lambert_image *image, double samples[MAX_SAMPLES]) {
    size_t pixels = image->width * image->height, chunks = chunk_count(pixels);
    uint64_t lit_before[MAX_CHUNKS + 1] = {0};
    IN_PARALLEL(pixels)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint64_t lit = 0;
        FOR_CHUNK (i, pixels, chunk)
            lit += luminance(pixel_color(image, i)) > 0;
        lit_before[chunk + 1] = lit;
    }
    for (size_t chunk = 0; chunk < chunks; chunk++)
        lit_before[chunk + 1] += lit_before[chunk];
    uint64_t lit = lit_before[chunks], count = min_size(lit, MAX_SAMPLES);
    IN_PARALLEL(pixels)
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        uint64_t passed = lit_before[chunk], next = passed ? (passed - 1) * count / lit + 1 : 0;
        FOR_CHUNK (i, pixels, chunk) {
            double value = luminance(pixel_color(image, i));
            if (value > 0 && passed++ * count >= next * lit)
                samples[next++] = value;
        }
    }
    return count;
}

lambert_status sample_luminances(const lambert_image *image, arena *scratch, double **samples,
                                 size_t *count, lambert_error *error) {
    TRY(ALLOCATE(scratch, *samples, MAX_SAMPLES, error));
    *count = take_samples(image, *samples);
    sort_doubles(*samples, *count);
    return LAMBERT_OK;
}

static double find_midtone(const double *sorted, size_t count) {
    size_t first = (size_t)(MIDTONE_FIRST * (double)count);
    size_t last = (size_t)(MIDTONE_LAST * (double)count);
    double sum = 0;
    for (size_t i = first; i <= last; i++)
        sum += log(sorted[i]);
    return exp(sum / (double)(last - first + 1));
}

lambert_status automatic_gain(const lambert_image *image, arena *scratch, double *gain,
                              lambert_error *error) {
    double *samples;
    size_t count;
    TRY(sample_luminances(image, scratch, &samples, &count, error));
    if (count == 0) {
        *gain = 1;
        return LAMBERT_OK;
    }
    double black = quantile(samples, count, HIGHLIGHT_QUANTILE) / BLACK_CONTRAST;
    for (; *samples < black; samples++)
        count--;
    double midtone = find_midtone(samples, count);
    double highlight = lesser(quantile(samples, count, HIGHLIGHT_QUANTILE), MAX_CONTRAST * midtone);
    *gain = sqrt(MIDTONE_SHOWN / midtone * HIGHLIGHT_SHOWN / highlight);
    return LAMBERT_OK;
}
