#include "image/false_color.h"

#include "image/exposure.h"
#include "image/poster.h"

/* Isolines lie this hair below their ticks, or an even 1000 lx would be speckled with them. */
#define BELOW_TICK 0.998

const char *false_color_unit(lambert_show show) {
    return show == LAMBERT_SHOW_ILLUMINANCE ? "lx"
           : show == LAMBERT_SHOW_LUMINANCE ? "cd/m2"
                                            : NULL;
}

lambert_status false_color_fit_scale(const lambert_image *image, color_scale *scale,
                                     lambert_error *error) {
    arena scratch = {0};
    double *samples;
    size_t count;
    lambert_status status = sample_luminances(image, &scratch, &samples, &count, error);
    if (status == LAMBERT_OK)
        *scale = scale_widen(*scale, samples, count);
    arena_release(&scratch);
    return status;
}

/* Only on a scale of equal steps can it be negative. */
static double amount_at(const lambert_image *image, size_t index) {
    return image->scale.step > 0 ? image->pixels[3 * index] : luminance(pixel_color(image, index));
}

/* The number of ticks that an amount has reached. */
static unsigned char band_of(color_scale scale, const scale_ticks *ticks, double amount) {
    double raised = scale.step > 0 ? amount + (1 - BELOW_TICK) * scale.step : amount / BELOW_TICK;
    unsigned char band = 0;
    while (band < ticks->count && raised >= ticks->amounts[band])
        band++;
    return band;
}

/* A line runs on the upper side of each step between bands. */
static bool is_on_isoline(const poster *p, const unsigned char *bands, size_t x, size_t y) {
    size_t reach = (p->dot + 1) / 2;
    const unsigned char *own = bands + y * p->width + x;
    return (x >= reach && *(own - reach) < *own) || (x + reach < p->width && own[reach] < *own) ||
           (y >= reach && *(own - reach * p->width) < *own) ||
           (y + reach < p->height && own[reach * p->width] < *own);
}

lambert_status false_color_draw(const lambert_image *image, arena *scratch, unsigned char *codes,
                                lambert_error *error) {
    size_t count = image->width * image->height;
    color_scale scale = scale_or_default(image->scale);
    scale_ticks ticks = scale_ticks_of(scale);
    poster p = poster_of(codes, image->width, image->height);
    unsigned char *bands;
    TRY(ALLOCATE(scratch, bands, count, error));
    for (size_t i = 0; i < count; i++)
        bands[i] = band_of(scale, &ticks, amount_at(image, i));
    for (size_t i = 0; i < count; i++) {
        double amount = amount_at(image, i);
        float shade = image->shading ? image->shading[i] : (float)(amount > 0);
        bool is_line = is_on_isoline(&p, bands, i % p.width, i / p.width);
        ink color = poster_ink(&p, scale_fraction(scale, amount), is_line && shade == 1);
        for (size_t k = 0; k < COUNT_OF(color.codes); k++)
            codes[3 * i + k] = (unsigned char)(shade * (float)color.codes[k]);
    }
    poster_add_legend(&p, scale, image->unit);
    return LAMBERT_OK;
}
