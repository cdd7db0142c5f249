/* Reflections, highlights, luminous openings and translucent sheets in pictures, against closed
 * forms. */
#include <string.h>

#include "image/exposure.h"
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/luminaires.h"
#include "tests/material_model.h"

#define NORMAL "[solver]\npatch_size = 0.4\n"
#define SURFACE(keys) "material = surface\n[material surface]\n" keys "\n"
#define MIRROR SURFACE("reflectance = 0\nspecular = 0.9")

/* Sees a few millimetres around `target`. */
#define LOOK(position, target)                                                                     \
    "[camera]\nposition = " position "\ntarget = " target "\nfov = 0.05\nwidth = 4\nheight = 4\n"
#define LOOK_AT_45 LOOK("0 -1 1", "0 0 0")

/* Takes the arguments of `load`, and yields the mean of a picture. */
#define SEEN(f, ...)                                                                               \
    (load(f, NULL, __VA_ARGS__), solve(f, LAMBERT_FOCUS_CAMERAS),                                  \
     mean_luminance(f, LAMBERT_SHOW_LIT))

/* ---- GGX, written apart from the kernels ---- */

static double masking(double alpha, double cosine) {
    return 2 / (1 + sqrt(1 + alpha * alpha * (1 / (cosine * cosine) - 1)));
}

/* The luminance towards `view` for each lx across a beam from `light`. The normal is z. */
static double ggx(double alpha, vec3 view, vec3 light) {
    double cosine = vec_unit(vec_add(view, light)).z;
    double facets = alpha * alpha / (PI * pow(1 + cosine * cosine * (alpha * alpha - 1), 2));
    return facets * masking(alpha, view.z) * masking(alpha, light.z) / (4 * view.z);
}

static const vec3 VIEW_AT_45 = {0, -0.70710678118654752, 0.70710678118654752};

/* The luminance that LOOK_AT_45 sees of a square of 1 cd/m2, 2 m up and `side` metres wide, whose
 * middle is mirrored there. */
static double ggx_under_square(double alpha, double side) {
    enum { STEPS = 400 };
    double sum = 0, step = side / STEPS;
    for (int y = 0; y < STEPS; y++) {
        for (int x = 0; x < STEPS; x++) {
            vec3 to = {(x + 0.5) * step - side / 2, 2 + (y + 0.5) * step - side / 2, 2};
            sum += ggx(alpha, VIEW_AT_45, vec_unit(to)) * step * step * 2 / pow(vec_length(to), 3);
        }
    }
    return sum;
}

static double ggx_albedo(double alpha) {
    enum { STEPS = 400 };
    double sum = 0;
    for (int ring = 0; ring < STEPS; ring++) {
        double z = (ring + 0.5) / STEPS, radius = sqrt(1 - z * z);
        for (int i = 0; i < STEPS; i++) {
            double turn = 2 * PI * (i + 0.5) / STEPS;
            sum += ggx(alpha, VIEW_AT_45, (vec3){radius * cos(turn), radius * sin(turn), z});
        }
    }
    return sum * 2 * PI / (STEPS * STEPS);
}

/* ---- Mirrors and panes ---- */

#define SQUARE_ABOVE "[quad lamp]\ncorner = -0.25 1.75 2\nedge1 = 0 0.5 0\nedge2 = 0.5 0 0\n" GLOW

static void a_mirror_shows_an_emitter(void **state) {
    assert_close(SEEN(*state, NORMAL LOOK_AT_45 SQUARE_ABOVE "[quad]\n" FLOOR MIRROR), 90, EXACT);
}

/* An upright mirror neither takes light from a sun overhead nor returns any to the floor. */
#define UPRIGHT "corner = -1 1 0.2\nedge1 = 2 0 0\nedge2 = 0 0 2\n"
#define SHADE "[quad shade]\ncorner = -1 -1 3\nedge1 = 1 0 0\nedge2 = 0 1.5 0\n" BLACK

static void a_mirror_shows_a_sharp_shadow(void **state) {
    const char *scene = NORMAL NOON SHADE "[quad floor]\n" FLOOR PALE "[quad]\n" UPRIGHT MIRROR;
    assert_close(SEEN(*state, "%s" LOOK("0.02 0 2", "0.02 1 1"), scene), 0.9 * 800 / PI, 0.3);
    assert_near(SEEN(*state, "%s" LOOK("-0.02 0 2", "-0.02 1 1"), scene), 0, 1);
}

static void facing_mirrors_show_each_other(void **state) {
    assert_close(SEEN(*state, NORMAL "[sky]\nmodel = uniform\nilluminance = 314.159\n"
                                     "[quad roof]\ncorner = -5 -5 2\n"
                                     "edge1 = 10 0 0\nedge2 = 0 10 0\nmaterial = surface\n"
                                     "[quad]\n" FLOOR MIRROR LOOK_AT_45),
                 100 * pow(0.9, 3), EXACT);
}

/* At Brewster's angle one polarisation is not reflected, and of the other 2 r / (1 + r). */
static void a_pane_mirrors_as_fresnel_has_it(void **state) {
    double n2 = 1.52 * 1.52, r = pow((n2 - 1) / (n2 + 1), 2);
    assert_close(
        SEEN(
            *state,
            NORMAL LOOK("0 -1.52 1",
                        "0 1.52 -1") "[quad lamp]\n"
                                     "corner = -0.1 1.42 1\nedge1 = 0 0.2 0\nedge2 = 0.2 0 0\n" GLOW
                                     "[quad]\n" FLOOR SURFACE("transmittance = 0.91832")),
        100 * r / (1 + r), EXACT);
}

/* ---- Highlights ---- */

#define GLOSSY_FLOOR "[quad]\n" FLOOR SURFACE("reflectance = 0\nspecular = 0.5\nroughness = %g")

static void the_sun_and_lamps_have_highlights(void **state) {
    vec3 light = vec_unit((vec3){0.3, 2, 2});
    double expected = 0.5 * ggx(0.09, VIEW_AT_45, light);
    const char *scene = NORMAL LOOK_AT_45;
    assert_close(SEEN(*state, "%s" GLOSSY_FLOOR "[sun]\ndirection = 0.3 2 2\nilluminance = 1000",
                      scene, 0.3),
                 1000 * expected, 0.1);
    for (int count = 1; count <= 40; count += 39)
        assert_close(SEEN(*state,
                          "%s" GLOSSY_FLOOR "[light]\nposition = 0.3 2 2\nintensity = 809\n"
                          "count = %d 1 1\nspacing = 1e-5 0 0\n",
                          scene, 0.3, count),
                     100 * count * expected, 0.3);
}

/* A varnish reflects much of a low sun, which the paint below then lacks. Schlick's term has the
 * cosine-weighted mean 0.04 + 0.96 / 21. */
static void a_top_layer_dims_a_grazing_sun(void **state) {
    write_material_model(
        PBR("'baseColorFactor':[0.8,0.8,0.8,1],'metallicFactor':0,'roughnessFactor':0"), 0, 0);
    double cosine = 0.1 / hypot(1, 0.1), lit = 0.96 * (1 - pow(1 - cosine, 5));
    double seen = 0.96 * (1 - pow(1 - VIEW_AT_45.z, 5));
    assert_close(SEEN(*state, NORMAL "[model]\nfile = model.gltf\nup = z\n"
                                     "[sun]\ndirection = 1 0 0.1\nilluminance = 1000\n" LOOK(
                                         "0.3 -0.7 1", "0.3 0.3 0")),
                 1000 * cosine * 0.8 / PI * lit * seen / (0.96 * 20 / 21), 1);
}

static void a_mirror_shows_no_lamp(void **state) {
    assert_near(SEEN(*state, NORMAL LOOK_AT_45 "[light]\nposition = 0 2 2\nflux = 1000\n"
                                               "radius = 0.1\n[quad]\n" FLOOR MIRROR),
                0, 1e-6);
}

static void an_emitter_has_a_highlight(void **state) {
    const double roughness[] = {0.1, 0.3, 0.7};
    for (size_t i = 0; i < sizeof roughness / sizeof *roughness; i++)
        assert_close(SEEN(*state, NORMAL LOOK_AT_45 SQUARE_ABOVE GLOSSY_FLOOR, roughness[i]),
                     50 * ggx_under_square(pow(roughness[i], 2), 0.5), SAMPLED);
}

/* ---- Openings ---- */

#define LUMINAIRE "[light]\nposition = 0 2 2\nfile = square.ies\n"

/* A square of 0.5 m, with 25 cd at 45 degrees and nearly the cosine's slope there. */
static double write_luminaire(void) {
    const char *text = IES("3 1 1 2 0.5 0.5 0", "0 45 90\n0\n45 25 5\n");
    lambert_error error;
    assert_ok(lambert_write_file("square.ies", text, strlen(text), &error));
    return 25 / (0.25 * sqrt(0.5));
}

static void an_opening_has_its_luminance(void **state) {
    double expected = write_luminaire();
    const char *scene = NORMAL LUMINAIRE LOOK("0 1 1", "0 2 2");
    assert_close(SEEN(*state, "%s[quad]\n" FLOOR BLACK, scene), expected, 0.1);
    assert_close(SEEN(*state,
                      "%s[room]\nmin = -3 -3 0\nmax = 3 3 2\n[material room]\nreflectance = 0",
                      scene),
                 expected, 0.1);
    assert_near(
        SEEN(*state, "%s[quad]\ncorner = -3 -3 1.5\nedge1 = 6 0 0\nedge2 = 0 6 0\n" BLACK, scene),
        0, 1e-6);
}

static void an_opening_is_reflected(void **state) {
    double expected = write_luminaire();
    const double roughness[] = {0.05, 0.2, 0.5};
    assert_close(SEEN(*state, NORMAL LUMINAIRE LOOK_AT_45 GLOSSY_FLOOR, 0.0), 0.5 * expected, 0.1);
    for (size_t i = 0; i < sizeof roughness / sizeof *roughness; i++)
        assert_close(SEEN(*state, NORMAL LUMINAIRE LOOK_AT_45 GLOSSY_FLOOR, roughness[i]),
                     0.5 * expected * ggx_under_square(pow(roughness[i], 2), 0.5), 2);
}

/* ---- Translucent sheets ---- */

#define BLIND SURFACE("reflectance = 0.5\ndiffuse_transmittance = 0.3")

static void a_blind_shows_the_shadow_behind_it(void **state) {
    const char *scene = NORMAL NOON SHADE "[quad]\n" FLOOR BLIND;
    assert_close(SEEN(*state, "%s" LOOK("0.02 -1 -1", "0.02 0 0"), scene), 300 / PI, EXACT);
    assert_close(SEEN(*state, "%s" LOOK("0.02 -1 1", "0.02 0 0"), scene), 500 / PI, EXACT);
    assert_near(SEEN(*state, "%s" LOOK("-0.02 -1 -1", "-0.02 0 0"), scene), 0, 1e-3);
}

/* ---- All together ---- */

/* The walls have 100 cd/m2, by emission alone or half by reflection, and the sheet is too small to
 * darken them. */
static void surfaces_show_their_albedo_in_a_furnace(void **state) {
    const struct {
        double reflectance, transmittance, specular, roughness;
    } kinds[] = {{0, 0, 0.99, 0}, {0.4, 0, 0.5, 0.4}, {0, 0, 0.9, 1}, {0.3, 0.4, 0.25, 0.6}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        double alpha = pow(kinds[i].roughness, 2);
        double albedo = kinds[i].reflectance + kinds[i].transmittance +
                        kinds[i].specular * (alpha > 0 ? ggx_albedo(alpha) : 1);
        for (int half = 0; half <= 1; half++)
            assert_close(
                SEEN(*state,
                     NORMAL LOOK_AT_45
                     "[room]\nmin = -2 -2 -2\nmax = 2 2 2\n"
                     "[material room]\nreflectance = %g\nemission = %d\n"
                     "[quad]\ncorner = -0.1 -0.1 0\nedge1 = 0.2 0 0\nedge2 = 0 0.2 0\n" SURFACE(
                         "reflectance = %g\ndiffuse_transmittance = %g\nspecular = %g\nroughness = "
                         "%g"),
                     0.5 * half, 100 - 50 * half, kinds[i].reflectance, kinds[i].transmittance,
                     kinds[i].specular, kinds[i].roughness),
                100 * albedo, SAMPLED);
    }
}

/* Few of the ceiling's rays reach the window by way of the floor. Its true light is all but linear
 * over the 6 cm between the pixels that are compared. */
static void a_ceiling_over_a_glossy_floor_is_even(void **state) {
    enum { SIDE = 256, APART = 8 };
    load(*state, NULL,
         "[solver]\nquality = draft\n[sky]\nilluminance = 10000\n"
         "[room]\nmin = 0 0 0\nmax = 4 4 2.5\nfloor = tiles\n"
         "[material tiles]\nreflectance = 0.2\nspecular = 0.2\nroughness = 0.15\n"
         "[opening]\nmin = 4 1 0.8\nmax = 4 3 2.2\n"
         "[camera]\nposition = 2 1.9 0.5\ntarget = 2 2 2.5\nfov = 50\nwidth = %d\nheight = %d\n",
         SIDE, SIDE);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    const lambert_image *image = take_picture(*state, LAMBERT_SHOW_LIT);
    double squares = 0;
    for (size_t i = (size_t)APART * SIDE; i < (size_t)(SIDE - APART) * SIDE; i++) {
        vec3 around = vec_add(pixel_color(image, i - (size_t)APART * SIDE),
                              pixel_color(image, i + (size_t)APART * SIDE));
        squares += pow(luminance(around) / 2 / luminance(pixel_color(image, i)) - 1, 2);
    }
    assert_near(sqrt(squares / (SIDE * (SIDE - 2 * APART))), 0, 0.02);
}

static void direct_and_indirect_light_add_up(void **state) {
    fixture *f = *state;
    double whole = SEEN(f, "[solver]\nquality = draft\n[room]\nmin = -2 -2 0\nmax = 2 3 2.5\n"
                           "floor = metal\n[material metal]\nreflectance = 0\nspecular = 0.8\n"
                           "roughness = 0.4\n[light]\nposition = 1 0 2\nflux = 100\n" SQUARE_ABOVE
                           "[quad]\n" UPRIGHT MIRROR "[camera]\nposition = 0 -1.9 1\n"
                           "target = 0 1 0.3\nwidth = 16\nheight = 12\n");
    assert_close(mean_luminance(f, LAMBERT_SHOW_DIRECT) + mean_luminance(f, LAMBERT_SHOW_INDIRECT),
                 whole, SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_show_their_albedo_in_a_furnace),
        cmocka_unit_test(a_mirror_shows_an_emitter),
        cmocka_unit_test(a_mirror_shows_a_sharp_shadow),
        cmocka_unit_test(facing_mirrors_show_each_other),
        cmocka_unit_test(a_pane_mirrors_as_fresnel_has_it),
        cmocka_unit_test(the_sun_and_lamps_have_highlights),
        cmocka_unit_test(a_top_layer_dims_a_grazing_sun),
        cmocka_unit_test(a_mirror_shows_no_lamp),
        cmocka_unit_test(an_emitter_has_a_highlight),
        cmocka_unit_test(an_opening_has_its_luminance),
        cmocka_unit_test(an_opening_is_reflected),
        cmocka_unit_test(a_blind_shows_the_shadow_behind_it),
        cmocka_unit_test(a_ceiling_over_a_glossy_floor_is_even),
        cmocka_unit_test(direct_and_indirect_light_add_up),
    };
    return RUN_WITH_FIXTURE(tests);
}
