/* Diffusers, slats and reflectors that pass on a caustic or a narrow beam, as the only light.
 */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/reference/reference.h"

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

#define BLACK_ROOM                                                                                 \
    "[room]\nmin = -3 -3 -2\nmax = 3 3 3\nfloor = black\nwalls = black\nceiling = "                \
    "black\n[material black]\nreflectance = 0\n"

/* The spot is 2 mm wide, and no pilot ray finds it. Rays from it land on a room, or escape. */
static void a_small_spot_on_a_sheet_is_found(void **state) {
    static const char *const around[] = {BLACK_ROOM, ""};
    for (size_t i = 0; i < COUNT_OF(around); i++) {
        load(*state, "0 0 -1 0 0 1\n",
             "%s[light]\nposition = 0 0 1.1\ndirection = 0 0 -1\ncone_angle = 1\nflux = 1000\n"
             "[quad]\n" ROOF "material = opal\n"
             "[material opal]\nreflectance = 0\ndiffuse_transmittance = 0.5\n",
             around[i]);
        solve(*state, LAMBERT_FOCUS_SENSORS);
        const lambert_reading *r = read_sensors(*state);
        assert_true(r->error_percent < 3);
        assert_close(r->lux, 500 / (PI * 2 * 2), SAMPLED + r->error_percent);
    }
}

/* A rod shades the sensor from part of a satin reflector. The shadow is far narrower than a disc
 * that would catch enough photons. */
static void a_rough_reflector_casts_sharp_shadows(void **state) {
    fixture *f = *state;
    load(
        f, "0 0 -1 0 0 1\n",
        BLACK_ROOM
        "[light]\nposition = 0.3 0 0.9\ndirection = -1 0 0.5\ncone_angle = 40\nflux = 1000\n"
        "[quad]\n" ROOF "material = satin\n"
        "[material satin]\nreflectance = 0\nspecular = 0.8\nroughness = 0.6\n"
        "[quad rod]\ncorner = 0.005 -1 -0.9\nedge1 = 0.004 0 0\nedge2 = 0 2 0\nmaterial = black\n");
    solve(f, LAMBERT_FOCUS_SENSORS);
    reference_reading traced;
    lambert_error error;
    assert_ok(reference_measure_with_photons(f->scene, 1 << 10, 1 << 18, &traced, &error));
    assert_true(traced.standard_error_lux < 0.002 * traced.lux);
    assert_close(read_sensors(f)->lux, traced.lux, SAMPLED);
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
        cmocka_unit_test(a_small_spot_on_a_sheet_is_found),
        cmocka_unit_test(a_rough_reflector_casts_sharp_shadows),
        cmocka_unit_test(a_caustic_keeps_its_place_on_a_slat),
    };
    return RUN_WITH_FIXTURE(tests);
}
