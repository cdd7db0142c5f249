/* Translucent surfaces that pass on caustics and narrow beams, as a room's only light. */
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diffuser_that_is_modelled_twice_counts_once),
    };
    return RUN_WITH_FIXTURE(tests);
}
