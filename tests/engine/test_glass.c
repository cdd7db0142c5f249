/* Clear glass, against closed forms and the path tracer. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/reference/reference.h"

#define NORMAL "[solver]\npatch_size = 0.4\n"
#define UNDER "0 0 0 0 0 1\n"
#define WIDE_ROOF "corner = -50 -50 1\nedge1 = 0 100 0\nedge2 = 100 0 0\n"
#define GLASS(transmittance)                                                                       \
    "material = glass\n[material glass]\ntransmittance = " transmittance "\n"

/* Glass that absorbs nothing passes (1 - r) / (1 + r) of each polarisation. At Brewster's angle,
 * whose tangent is the index, r is 0 for one and ((n^2 - 1) / (n^2 + 1))^2 for the other. */
static void the_sun_passes_as_fresnel_has_it(void **state) {
    const char *direct = "[solver]\nquality = draft\nbounces = 0\n[sun]\nilluminance = 1000\n";
    double n2 = 1.52 * 1.52, r = pow((n2 - 1) / (n2 + 1), 2);
    assert_close(MEASURE(*state, UNDER,
                         "%sdirection = 1.52 0 1\n[quad]\n" WIDE_ROOF GLASS("0.91832"), direct)
                     ->lux,
                 1000 / sqrt(1 + n2) * (1 + (1 - r) / (1 + r)) / 2, EXACT);
    assert_close(
        MEASURE(*state, UNDER, "%sdirection = 0 0 1\n[quad]\n" ROOF GLASS("1"), direct)->lux, 1000,
        EXACT);
}

/* The lamp's ray runs along the edge between each face's triangles. */
static void each_pane_counts_once(void **state) {
    const char *lamp = "[solver]\nquality = draft\nbounces = 0\n"
                       "[light]\nposition = 0 0 2\nintensity = 4000\n";
    assert_close(
        MEASURE(*state, UNDER, "%s[box]\nmin = -1 -1 1\nmax = 1 1 1.01\n" GLASS("0.8"), lamp)->lux,
        800, EXACT);
    assert_close(MEASURE(*state, UNDER,
                         "%s[quad flipped]\ncorner = -1 -1 1\nedge1 = 3 0 0\nedge2 = 0 2 0\n"
                         "material = glass\n[quad]\n" ROOF GLASS("0.8"),
                         lamp)
                     ->lux,
                 800, EXACT);
}

static void glass_in_a_wall_lets_nothing_through(void **state) {
    assert_true(MEASURE(*state, "0 0 0.5 0 0 1\n",
                        NORMAL NOON "[sky]\n[room]\nmin = -2 -2 0\nmax = 2 2 1\n"
                                    "[quad]\n" ROOF GLASS("0.8"))
                    ->lux == 0);
}

static void a_picture_is_tinted_without_noise(void **state) {
    load(*state, UNDER,
         "[solver]\nquality = draft\n[camera]\nposition = 0 -0.01 2\ntarget = 0 0 -9\nfov = "
         "0.2\nwidth = 8\nheight = 8\n"
         "[quad lamp]\ncorner = -0.1 -0.1 -9\nedge1 = 0.2 0 0\nedge2 = 0 0.2 0\n" GLOW
         "[quad]\n" ROOF GLASS("0.8 0.4 0"));
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    snapshot taken = take_snapshot(*state, LAMBERT_SHOW_LIT);
    for (size_t i = 0; i < taken.count; i++) {
        assert_close(taken.pixels[i].x, 80, EXACT);
        assert_close(taken.pixels[i].y, 40, EXACT);
        assert_near(taken.pixels[i].z, 0, 0.01);
    }
}

/* What a pane does not pass it reflects, so in even light it cannot be seen. */
static void clear_glass_vanishes_in_a_furnace(void **state) {
    const lambert_reading *r =
        MEASURE(*state, UNDER,
                NORMAL "[camera]\nposition = 0 -1.5 0.2\ntarget = 0 0 1\nwidth = 16\nheight = 12\n"
                       "[room]\nmin = -2 -2 -1\nmax = 2 2 2\n[material room]\nemission = 50\n"
                       "[quad]\n" ROOF GLASS("0.92"));
    assert_close(r[0].lux, 100 * PI, SAMPLED);
    snapshot taken = take_snapshot(*state, LAMBERT_SHOW_LIT);
    for (size_t i = 0; i < taken.count; i++)
        assert_close(luminance(taken.pixels[i]), 100, 3);
}

static void a_glazed_room_agrees_with_paths(void **state) {
    fixture *f = *state;
    const char *const sources[] = {
        "[sun]\ndirection = 1 -2 2\nilluminance = 20000\n[sky]\nmodel = cie12\n",
        "[light]\nposition = 2 -1 2.5\nflux = 9000\n",
        "[quad]\ncorner = 1 -1 1\nedge1 = 0 0 2\nedge2 = 2 0 0\n" GLOW};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        const lambert_reading *r =
            MEASURE(f, "2 0.8 0.7 0 0 1\n2 3 0.7 0 0 1\n2 2 1.5 0 -1 0\n",
                    NORMAL "[room]\nmin = 0 0 0\nmax = 4 4 3\n%s"
                           "[opening]\nmin = 0.5 0 0.5\nmax = 3.5 0 2.8\n" GLASS("0.6 0.7 0.65"),
                    sources[i]);
        lambert_error error;
        reference_reading traced[3];
        assert_ok(reference_measure(f->scene, 1 << 14, traced, &error));
        for (size_t k = 0; k < 3; k++)
            assert_close(r[k].lux, traced[k].lux,
                         1.5 + 300 * traced[k].standard_error_lux / r[k].lux);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sun_passes_as_fresnel_has_it),
        cmocka_unit_test(each_pane_counts_once),
        cmocka_unit_test(glass_in_a_wall_lets_nothing_through),
        cmocka_unit_test(a_picture_is_tinted_without_noise),
        cmocka_unit_test(clear_glass_vanishes_in_a_furnace),
        cmocka_unit_test(a_glazed_room_agrees_with_paths),
    };
    return RUN_WITH_FIXTURE(tests);
}
