/* Diffuse and translucent surfaces that pass on caustics and narrow beams, as a room's only light.
 */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

/* The lower opening cuts the room's ceiling and the pipe's floor, and glazes both. The readings are
 * those of lambert-reference, with a standard error of 0.1 %. */
static void a_diffuser_that_is_modelled_twice_counts_once(void **state) {
    static const double traced_lux[] = {167.44, 167.52, 332.29, 333.53,
                                        323.71, 324.26, 159.58, 160.04};
    load(*state, NULL,
         "[sensors]\ncorner = 0.5 0.5 0.8\nedge1 = 3 0 0\nedge2 = 0 5 0\nspacing = 1.5\n"
         "[sun]\nlatitude = 48\nlongitude = 11\ntime = 2026-04-10 11:30+01:00\n"
         "illuminance = 80000\n[sky]\nmodel = cie12\nilluminance = 12000\n"
         "[room]\nmin = 0 0 0\nmax = 4 6 3\n"
         "[room pipe]\nmin = 1.8 2.8 3\nmax = 2.2 3.2 4.5\nwalls = lining\n"
         "[opening top]\nmin = 1.8 2.8 4.4\nmax = 2.2 3.2 4.6\nmaterial = pane\n"
         "[opening foot]\nmin = 1.8 2.8 2.9\nmax = 2.2 3.2 3.1\nmaterial = opal\n"
         "[material lining]\nreflectance = 0\nspecular = 0.95\n"
         "[material pane]\ntransmittance = 0.9\n"
         "[material opal]\nreflectance = 0.15\ndiffuse_transmittance = 0.75\n");
    solve(*state, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *r = read_sensors(*state);
    for (size_t i = 0; i < COUNT_OF(traced_lux); i++)
        assert_close(r[i].lux, traced_lux[i], SAMPLED);
}

/* From below the middle of a rectangle, whose half sides are in units of the distance. */
static double rectangle_view_factor(double a, double b) {
    return 2 / PI *
           (a / hypot(1, a) * atan(b / hypot(1, a)) + b / hypot(1, b) * atan(a / hypot(1, b)));
}

/* A mirror throws the sun on half of the upper of two slats, which is one patch. The sensor lies
 * just below that half. A sun that moves has its caustics summed from those of a unit. */
static void a_caustic_keeps_its_place_on_a_slat(void **state) {
    static const char *const suns[] = {"direction = -1 0 1\n",
                                       "direction@0 = -1 0 1\ndirection@2 = -1 0.1 1\n"};
    for (size_t i = 0; i < COUNT_OF(suns); i++)
        assert_close(
            MEASURE(*state, "0.05 0.1 0.09 0 0 1\n",
                    SOLVER "[sun]\nilluminance = 1000\n%s"
                           "[quad mirror]\ncorner = -0.1 0 0\nedge1 = 0.1 0 0\nedge2 = 0 0.2 0\n"
                           "[material mirror]\nreflectance = 0\nspecular = 0.9\n"
                           "[quad upper]\ncorner = 0 0 0.1\nedge1 = 0 0.2 0\nedge2 = 0.2 0 0\n"
                           "[material upper]\nreflectance = 0.02\n"
                           "[quad lower]\ncorner = 0 0 0\nedge1 = 0.2 0 0\nedge2 = 0 0.2 0\n" BLACK,
                    suns[i])
                ->lux,
            1000 * sqrt(0.5) * 0.9 * 0.02 * rectangle_view_factor(5, 10), SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diffuser_that_is_modelled_twice_counts_once),
        cmocka_unit_test(a_caustic_keeps_its_place_on_a_slat),
    };
    return RUN_WITH_FIXTURE(tests);
}
