#include "image/false_color.h"

#include <stb_easy_font.h>
#include <stdio.h>
#include <string.h>

#include "base/locale.h"
#include "base/srgb.h"
#include "image/exposure.h"

/* ---- The colour map ---- */

static double cube(double a) {
    return a * a * a;
}

/* Converts to linear sRGB from Oklab (Ottosson, 2020), a perceptually uniform colour space. */
static vec3 from_oklab(double lightness, double a, double b) {
    vec3 cones = {cube(lightness + 0.3963377774 * a + 0.2158037573 * b),
                  cube(lightness - 0.1055613458 * a - 0.0638541728 * b),
                  cube(lightness - 0.0894841775 * a - 1.2914855480 * b)};
    return (vec3){vec_dot(cones, (vec3){4.0767416621, -3.3077115913, 0.2309699292}),
                  vec_dot(cones, (vec3){-1.2684380046, 2.6097574011, -0.3413193965}),
                  vec_dot(cones, (vec3){-0.0041960863, -0.7034186147, 1.7076147010})};
}

/* A spiral in Oklab that stays just within the sRGB gamut. */
vec3 false_color(double fraction) {
    double hue = radians(265 + 205 * fraction), chroma = 0.11 + 0.07 * sin(PI * fraction);
    vec3 c = from_oklab(0.25 + 0.71 * fraction, chroma * cos(hue), chroma * sin(hue));
    return (vec3){clamp(c.x, 0, 1), clamp(c.y, 0, 1), clamp(c.z, 0, 1)};
}

typedef struct srgb8 {
    unsigned char channels[3];
} srgb8;

typedef struct canvas {
    unsigned char *srgb; /* three bytes a pixel, in rows from the top */
    size_t width, height;
    size_t font_scale; /* image pixels across a font pixel */
    srgb8 palette[LAMBERT_LEGEND_COLORS];
} canvas;

static canvas canvas_of(unsigned char *srgb, size_t width, size_t height) {
    canvas c = {.width = width, .height = height};
    c.srgb = srgb;
    c.font_scale = max_size(min_size(width / 560, height / 320), 1);
    for (size_t i = 0; i < LAMBERT_LEGEND_COLORS; i++) {
        vec3 color = false_color((double)i / (LAMBERT_LEGEND_COLORS - 1));
        c.palette[i] = (srgb8){{srgb_code(color.x), srgb_code(color.y), srgb_code(color.z)}};
    }
    return c;
}

/* The colour for a fraction of the scale, or for a line a colour that contrasts with it. */
static srgb8 palette_color(const canvas *c, double fraction, bool is_line) {
    srgb8 color = c->palette[lround(fraction * (LAMBERT_LEGEND_COLORS - 1))];
    for (size_t i = 0; is_line && i < sizeof color.channels; i++)
        color.channels[i] = (unsigned char)(fraction < 0.3 ? 96 + color.channels[i] * 5 / 8
                                                           : color.channels[i] / 2);
    return color;
}

/* ---- The legend, in font pixels from its top left corner ---- */

enum { PADDING = 4, BAR_HEIGHT = 8, TICK_HEIGHT = 2, TEXT_HEIGHT = 8 };
enum { MIN_LEGEND_WIDTH = 120, MAX_LEGEND_WIDTH = 340 };
enum { LEGEND_HEIGHT = 2 * PADDING + BAR_HEIGHT + TICK_HEIGHT + TEXT_HEIGHT };

static const srgb8 BACKGROUND = {{24, 24, 28}}, TEXT = {{240, 240, 240}};

static void fill(const canvas *c, double x, double y, double width, double height, srgb8 color) {
    double font_scale = (double)c->font_scale;
    size_t legend_top = c->height - LEGEND_HEIGHT * c->font_scale;
    size_t left = (size_t)lround(x * font_scale), right = (size_t)lround((x + width) * font_scale);
    size_t top = legend_top + (size_t)lround(y * font_scale),
           bottom = top + (size_t)lround(height * font_scale);
    for (size_t row = top; row < min_size(bottom, c->height); row++)
        for (size_t column = left; column < min_size(right, c->width); column++)
            memcpy(c->srgb + 3 * (row * c->width + column), color.channels, sizeof color.channels);
}

typedef struct label {
    char text[16];
    double width;
} label;

static label label_of(double value) {
    label l;
    bool in_thousands = fabs(value) > 9999 && fabs(value) < 1e7;
    plain_print(l.text, sizeof l.text, in_thousands ? "%gk" : "%g",
                in_thousands ? value / 1000 : value);
    l.width = stb_easy_font_width(l.text);
    return l;
}

static void write_text(const canvas *c, double x, double y, char *text) {
    struct {
        float x, y, z, color;
    } quads[256][4];
    int count = stb_easy_font_print((float)round(x), (float)y, text, NULL, quads, sizeof quads);
    for (int i = 0; i < count; i++)
        fill(c, quads[i][0].x, quads[i][0].y, quads[i][2].x - quads[i][0].x,
             quads[i][2].y - quads[i][0].y, TEXT);
}

/* Both ends have a label, and so has each tick between them where a label fits. */
static void draw_ticks(const canvas *c, color_scale scale, double bar_width) {
    scale_ticks ticks = scale_ticks_of(scale);
    double free_from = 0, free_to = PADDING + bar_width - label_of(scale.most).width / 2 - PADDING;
    for (size_t i = 0; i < ticks.count; i++) {
        double fraction = scale_fraction(scale, ticks.values[i]);
        double x = round(PADDING + fraction * (bar_width - 1));
        fill(c, x, PADDING, 1, BAR_HEIGHT, palette_color(c, fraction, true));
        label l = label_of(ticks.values[i]);
        double left = greater(x - l.width / 2, PADDING);
        if (i + 1 < ticks.count && (left < free_from || left + l.width > free_to))
            continue;
        fill(c, x, PADDING + BAR_HEIGHT, 1, TICK_HEIGHT, TEXT);
        write_text(c, left, PADDING + BAR_HEIGHT + TICK_HEIGHT + 2, l.text);
        free_from = left + l.width + PADDING;
    }
}

/* Draws the legend in the bottom left corner, unless it would hide much of the image. */
static void draw_legend(const canvas *c, color_scale scale, const char *unit) {
    size_t width = min_size(c->width / c->font_scale, MAX_LEGEND_WIDTH);
    if (width < MIN_LEGEND_WIDTH || c->height < 3 * c->font_scale * LEGEND_HEIGHT)
        return;
    char text[16];
    snprintf(text, sizeof text, "%s", unit);
    double unit_width = greater(stb_easy_font_width(text), label_of(scale.most).width / 2);
    size_t bar_width = width - (size_t)(3 * PADDING + unit_width),
           pixels = bar_width * c->font_scale;
    fill(c, 0, 0, (double)width, LEGEND_HEIGHT, BACKGROUND);
    for (size_t i = 0; i < pixels; i++)
        fill(c, PADDING + (double)i / (double)c->font_scale, PADDING, 1 / (double)c->font_scale,
             BAR_HEIGHT, palette_color(c, (double)i / (double)(pixels - 1), false));
    write_text(c, 2 * PADDING + (double)bar_width, PADDING, text);
    draw_ticks(c, scale, (double)bar_width);
}

/* ---- The image and its contours ---- */

/* Contours lie just below their ticks, or a uniform 1000 lx would be speckled with lines. */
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

/* A pixel's value, which can be negative only on a linear scale. */
static double value_at(const lambert_image *image, size_t index) {
    return image->scale.step > 0 ? image->pixels[3 * index] : luminance(pixel_color(image, index));
}

/* The number of ticks that a value has reached. */
static unsigned char band_of(color_scale scale, const scale_ticks *ticks, double value) {
    double raised = scale.step > 0 ? value + (1 - BELOW_TICK) * scale.step : value / BELOW_TICK;
    unsigned char band = 0;
    while (band < ticks->count && raised >= ticks->values[band])
        band++;
    return band;
}

/* A contour runs on the upper side of each step between bands. */
static bool is_on_contour(const canvas *c, const unsigned char *bands, size_t x, size_t y) {
    size_t reach = (c->font_scale + 1) / 2;
    const unsigned char *own = bands + y * c->width + x;
    return (x >= reach && *(own - reach) < *own) || (x + reach < c->width && own[reach] < *own) ||
           (y >= reach && *(own - reach * c->width) < *own) ||
           (y + reach < c->height && own[reach * c->width] < *own);
}

lambert_status false_color_draw(const lambert_image *image, arena *scratch, unsigned char *srgb,
                                lambert_error *error) {
    size_t count = image->width * image->height;
    color_scale scale = scale_or_default(image->scale);
    scale_ticks ticks = scale_ticks_of(scale);
    canvas c = canvas_of(srgb, image->width, image->height);
    unsigned char *bands;
    TRY(ALLOCATE(scratch, bands, count, error));
    for (size_t i = 0; i < count; i++)
        bands[i] = band_of(scale, &ticks, value_at(image, i));
    for (size_t i = 0; i < count; i++) {
        double value = value_at(image, i);
        float shade = image->shading ? image->shading[i] : (float)(value > 0);
        bool is_line = is_on_contour(&c, bands, i % c.width, i / c.width);
        srgb8 color = palette_color(&c, scale_fraction(scale, value), is_line && shade == 1);
        for (size_t k = 0; k < COUNT_OF(color.channels); k++)
            srgb[3 * i + k] = (unsigned char)(shade * (float)color.channels[k]);
    }
    draw_legend(&c, scale, image->unit);
    return LAMBERT_OK;
}
