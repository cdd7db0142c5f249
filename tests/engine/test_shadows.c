/* What lies between a pixel's corners: thin shadows and objects, wide penumbras and alpha layers.
 */
#include <stdio.h>

#include "image/exposure.h"
#include "tests/engine/fixture.h"
#include "tests/engine/shadow_scenes.h"
#include "tests/images.h"

/* Sees one square metre of the rug from above, and takes its width and height in pixels. */
#define PLAN_VIEW                                                                                  \
    "[camera]\nposition = 0 -1e-4 0.9\ntarget = 0 0 0\nview_height = 1\nwidth = %d\nheight = %d\n"

#define LOW_SUN "[sun]\ndirection = 0 4 3\nilluminance = 1666.667\n"
#define LIT_RUG (800 / PI)

static const lambert_image *plan_of(fixture *f, const char *text, int side) {
    load(f, NULL, DIRECT_ON_RUG "%s" PLAN_VIEW, text, side, side);
    solve(f, LAMBERT_FOCUS_CAMERAS);
    return take_picture(f, LAMBERT_SHOW_LIT);
}

static double pixel_at(const lambert_image *image, size_t x, size_t y) {
    return luminance(pixel_color(image, y * image->width + x));
}

/* The width along y of a line that is black on the lit rug, or the reverse, in some columns. */
static double line_width(const lambert_image *image, size_t first, size_t count) {
    double sum = 0;
    for (size_t x = first; x < first + count; x++)
        for (size_t y = 0; y < image->height; y++)
            sum += pixel_at(image, x, y) - pixel_at(image, x, 0);
    return fabs(sum) / LIT_RUG / (double)(count * image->height);
}

/* The line is a third of a pixel wide in the smallest picture, and 1.4 in the largest. */
static void a_thin_line_is_even_at_any_resolution(void **state) {
    fixture *f = *state;
    static const int sides[] = {40, 190, 700};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const lambert_image *image = plan_of(f, f->subject, sides[i]);
        assert_close(line_width(image, 0, image->width), STRIP_WIDTH, 3);
        for (size_t x = 0, count = image->width / 10; x < image->width; x += count)
            assert_close(line_width(image, x, count), STRIP_WIDTH, 20);
    }
}

/* The rim of the lamp is in full view where the bar hides its middle, and the reverse. */
static void a_wide_penumbra_has_no_spots(void **state) {
    for (int is_slot = 0; is_slot < 2; is_slot++) {
        const lambert_image *image = plan_of(*state, is_slot ? WIDE_LAMP SLOT : WIDE_LAMP BAR, 200);
        for (size_t x = 0; x < 200; x++) {
            double expected = wide_lamp_lux(((double)x - 99.5) / 200, is_slot), mean = 0;
            for (size_t y = 80; y < 120; y++) {
                double lux = pixel_at(image, x, y) * PI / 0.8;
                assert_near(lux, expected, 130);
                mean += lux / 40;
            }
            assert_near(mean, expected, 10);
        }
    }
}

/* Each beam is two thirds of a pixel wide, and the first touches no corner. */
#define NARROW_SPOTS "[light]\nposition = 0.00125 0.00125 0.5\nflux = 1\ncone_angle = 0.19\n"

static double flux_in_view(fixture *f, const char *text) {
    const lambert_image *image = plan_of(f, text, 400);
    double sum = 0;
    for (size_t i = 0; i < image->width * image->height; i++)
        sum += luminance(pixel_color(image, i));
    return sum * PI / 0.8 / (400 * 400);
}

/* One spot is enumerated, and most of many are sampled. */
static void a_beam_within_a_pixel_keeps_its_flux(void **state) {
    assert_close(flux_in_view(*state, NARROW_SPOTS), 1, 5);
    assert_close(flux_in_view(*state, NARROW_SPOTS "count = 7 7 1\nspacing = 0.0713 0.0731 0\n"),
                 49, 5);
}

/* Black layers of opacity 0.2, out of whose shadow the rug lies. */
static void add_layers(char *text, size_t size, int count) {
    write_checker("a.png", 1, 0x00000033, 0);
    size_t length = (size_t)snprintf(text, size, LOW_SUN "[material a]\ntexture = a.png\n");
    for (int i = 0; i < count; i++)
        length += (size_t)snprintf(text + length, size - length,
                                   "[quad layer%d]\ncorner = -0.51 -0.51 %g\nedge1 = 1.02 0 0\n"
                                   "edge2 = 0 1.02 0\nmaterial = a\n",
                                   i, 0.8 + 0.01 * i);
}

/* Rounding a pixel's coverage up or down to whole samples, of which it has 32, leaves a standard
 * deviation of at most half a sample. */
static void stacked_layers_are_as_clean_as_one(void **state) {
    for (int count = 1; count <= 8; count *= 2) {
        char text[2048];
        add_layers(text, sizeof text, count);
        const lambert_image *image = plan_of(*state, text, 160);
        double expected = LIT_RUG * pow(0.8, count), mean = 0, variance = 0;
        for (size_t i = 0, pixels = image->width * image->height; i < pixels; i++) {
            mean += pixel_at(image, i, 0) / (double)pixels;
            variance += pow(pixel_at(image, i, 0) - expected, 2) / (double)pixels;
        }
        assert_near(sqrt(variance), 0, 0.51 * LIT_RUG / 32);
        assert_close(mean, expected, 0.1 * (count + 1)); /* a texel rounds its opacity */
    }
}

#define SHEET(name, z)                                                                             \
    "[quad " name "]\ncorner = -0.51 -0.51 " z "\nedge1 = 1.02 0 0\nedge2 = 0 1.02 0\n"
#define LAYER(name, z) SHEET(name, z) "material = a\n"
#define HOLE(name, z) SHEET(name, z) "material = hole\n"
#define PANE(name, z) SHEET(name, z) "material = glass\n"
#define MATERIALS                                                                                  \
    "[material a]\ntexture = a.png\n[material hole]\ntexture = hole.png\n"                         \
    "[material glass]\ntransmittance = 0.5\n"

#define LIGHT_BOX SHEET("glow", "0.1") GLOW

/* A decal on the rug, a film on a pane, and panes among layers and holes. Panes are lit from
 * behind, so that they reflect nothing to the camera. */
static void layers_mix_with_coplanar_faces_and_glass(void **state) {
    write_checker("a.png", 1, 0x00000033, 0);
    write_checker("hole.png", 1, 0, 0);
    static const struct {
        const char *text;
        double cd_m2;
    } stacks[] = {{MATERIALS LOW_SUN LAYER("a", "0"), 0.8 * LIT_RUG},
                  {MATERIALS LOW_SUN LAYER("a", "0") LAYER("b", "0.8"), 0.64 * LIT_RUG},
                  {MATERIALS LIGHT_BOX LAYER("a", "0.8") PANE("b", "0.8"), 40},
                  {MATERIALS LIGHT_BOX LAYER("a", "0.8") PANE("b", "0.81") LAYER("c", "0.82")
                       PANE("d", "0.83"),
                   16},
                  {MATERIALS LIGHT_BOX LAYER("a", "0.8") PANE("b", "0.81") HOLE("c", "0.82")
                       HOLE("d", "0.83") HOLE("e", "0.84"),
                   40}};
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        plan_of(*state, stacks[i].text, 16);
        assert_close(mean_luminance(*state, LAMBERT_SHOW_DIRECT), stacks[i].cd_m2, 1);
    }
}

#define THIN(name, text) TEST_WITH(name, a_thin_line_is_even_at_any_resolution, text)

int main(void) {
    const struct CMUnitTest tests[] = {
        THIN("a thin, soft shadow", NOON STRIP("4")),
        THIN("a thin, sharp shadow", HIGH_LAMP STRIP("1")),
        THIN("a thin, soft line of light", NOON SLIT("1")),
        THIN("a thin, sharp line of light", HIGH_LAMP SLIT("1")),
        THIN("a wire", LOW_SUN STRIP("0.8") BLACK),
        THIN("a painted line", NOON STRIP("0") BLACK),
        TEST_WITH("a wide penumbra", a_wide_penumbra_has_no_spots, NULL),
        TEST_WITH("a narrow beam", a_beam_within_a_pixel_keeps_its_flux, NULL),
        TEST_WITH("stacked layers", stacked_layers_are_as_clean_as_one, NULL),
        TEST_WITH("mixed layers", layers_mix_with_coplanar_faces_and_glass, NULL),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
