/* Mirrors, gloss and translucent sheets move light as closed forms say. */
#include <stdlib.h>

#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define MIRROR "material = mirror\n[material mirror]\nreflectance = 0\nspecular = 0.8\n"
#define WIDE_FLOOR "corner = -200 -200 0\nedge1 = 400 0 0\nedge2 = 0 400 0\n"
#define LAMP "[light]\nposition = 0 0 2\nintensity = 100\n"
#define EVEN_SKY "[sky]\nmodel = uniform\nilluminance = 1000\nground_reflectance = 0.9999\n"

/* The illuminance from 100 cd at an offset, on a plane that faces along z. */
static double lamp_lux(double x, double y, double z) {
    return 100 * z / pow(x * x + y * y + z * z, 1.5);
}

/* The lamp's image lies 2 m below the rug, whose edge it throws to x = 1.5 at a height of 1 m. */
static void a_flat_mirror_throws_a_sharp_patch(void **state) {
    const char *points = "0 0 1 0 0 -1\n1.499 0 1 0 0 -1\n1.501 0 1 0 0 -1\n";
    const lambert_reading *read = MEASURE(*state, points, LAMP "[quad]\n" RUG MIRROR);
    assert_close(read[0].lux, 0.8 * lamp_lux(0, 0, 3), EXACT);
    assert_close(read[1].lux, 0.8 * lamp_lux(1.499, 0, 3), EXACT);
    assert_near(read[2].lux, 0, 1e-9);

    read =
        MEASURE(*state, "0.98 0 1 0 0 -1\n1.02 0 1 0 0 -1\n", NOON "[quad]\n" FLIPPED_RUG MIRROR);
    assert_close(read[0].lux, 800, EXACT);
    assert_near(read[1].lux, 0, 1e-9);
}

/* 5 cm above the rug, the penumbra of its edge under a wide panel is only 7 mm wide. */
static void a_panel_throws_a_sharp_edge_near_a_mirror(void **state) {
    const lambert_reading *read =
        MEASURE(*state, "-0.95 0 0.05 0 0 -1\n-0.975 0 0.05 0 0 -1\n",
                "[quad panel]\ncorner = -4.3 -0.3 4\nedge1 = 0 0.6 0\nedge2 = 0.6 0 0\n" GLOW
                "[quad]\n" RUG MIRROR);
    double lux = 0;
    for (int i = 0; i < 36; i++) { /* squares of 100 cm2, and so of 1 cd */
        double x = 2.8 + 0.1 * (i % 6), y = -0.25 + 0.1 * floor(i / 6.0);
        lux += 0.8 * pow(4.05 / (x * x + y * y + 4.05 * 4.05), 2);
    }
    assert_close(read[0].lux, lux, 0.2);
    assert_near(read[1].lux, 0, 1e-9);
}

/* Between parallel mirrors the images lie in a row. */
static void facing_mirrors_give_a_row_of_images(void **state) {
    double up = 0, down = 0;
    for (int k = 0; k < 100; k++) {
        up += pow(0.8, 2 * k) * (lamp_lux(1, 0, 1 + 6 * k) + 0.8 * lamp_lux(1, 0, 3 + 6 * k));
        down += pow(0.8, 2 * k + 1) * (lamp_lux(1, 0, 3 + 6 * k) + 0.8 * lamp_lux(1, 0, 5 + 6 * k));
    }
    const lambert_reading *read = MEASURE(*state, "1 0 1 0 0 1\n1 0 1 0 0 -1\n",
                                          LAMP "[box]\nmin = -50 -50 0\nmax = 50 50 3\n" MIRROR);
    assert_close(read[0].lux, up, SAMPLED);
    assert_close(read[1].lux, down, SAMPLED);
}

/* A square tube, 20 cm wide from z = 2 to 2.5, is a kaleidoscope. A sensor below sees those of the
 * lamp's lattice of images that lie behind the tube's foot. */
static double kaleidoscope_lux(vec3 lamp, const double *sensor) {
    double lux = 0, height = lamp.z - sensor[2], to_foot = (2 - sensor[2]) / height;
    for (int i = -20; i <= 20; i++)
        for (int k = -20; k <= 20; k++) {
            double x = 0.2 * i + (i % 2 ? -lamp.x : lamp.x) - sensor[0];
            double y = 0.2 * k + (k % 2 ? -lamp.y : lamp.y) - sensor[1];
            if (fabs(sensor[0] + x * to_foot) < 0.1 && fabs(sensor[1] + y * to_foot) < 0.1)
                lux += pow(0.8, abs(i) + abs(k)) * lamp_lux(x, y, height);
        }
    return lux;
}

static void a_faceted_reflector_throws_a_fine_pattern(void **state) {
    const lambert_reading *read =
        MEASURE(*state,
                "0.3 0.2 0 0 0 1\n0.36 0.2 0 0 0 1\n1.1 -0.9 0 0 0 1\n1.5 -0.9 0 0 0 1\n"
                "-2.4 1.3 0.5 0 0 1\n-0.5 0.52 1.8 0 0 1\n",
                "[light]\nposition = 0.03 0.01 2.4\nintensity = 100\n"
                "[room]\nmin = -0.1 -0.1 2\nmax = 0.1 0.1 2.5\nwalls = mirror\nceiling = black\n"
                "[opening]\nmin = -0.1 -0.1 2\nmax = 0.1 0.1 2\n[quad]\n" FLOOR BLACK
                "[material mirror]\nreflectance = 0\nspecular = 0.8\n");
    for (size_t i = 0; i < 6; i++)
        assert_close(read[i].lux, kaleidoscope_lux((vec3){0.03, 0.01, 2.4}, read[i].position), 0.3);
}

/* A periscope takes the noon sun 2 m along x and down again, in a beam from x = 1.9 to 2.1. The
 * sun's disc is halved on the beam's edge. */
static void the_sun_keeps_its_penumbra_after_two_mirrors(void **state) {
    const lambert_reading *read = MEASURE(
        *state, "2.07 0 0 0 0 1\n2.1 0 0 0 0 1\n2.13 0 0 0 0 1\n",
        NOON "[quad roof]\ncorner = 1 -1 2\nedge1 = 2 0 0\nedge2 = 0 2 0\n" BLACK
             "[quad first]\ncorner = -0.1 -0.1 1.1\nedge1 = 0.2 0 -0.2\nedge2 = 0 0.2 0\n"
             "material = mirror\n"
             "[quad second]\ncorner = 1.8 -0.2 1.2\nedge1 = 0.4 0 -0.4\nedge2 = 0 0.4 0\n" MIRROR);
    assert_close(read[0].lux, 640, EXACT);
    assert_close(read[1].lux, 320, 1);
    assert_near(read[2].lux, 0, 1e-9);
}

/* Photons bring an emitter's image. The rug's edge lies 3 cm from the sensors. */
static void photons_find_the_edge_of_a_beam(void **state) {
    const lambert_reading *read =
        MEASURE(*state, "1.47 0 1 0 0 -1\n1.53 0 1 0 0 -1\n",
                "[quad lamp]\ncorner = -0.005 -0.005 2\nedge1 = 0 0.01 0\nedge2 = 0.01 0 0\n"
                "material = glow\n[material glow]\nreflectance = 0\nemission = 1e6\n"
                "[quad]\n" RUG MIRROR);
    double lux = 0.8 * lamp_lux(1.47, 0, 3) * 3 / hypot(1.47, 3);
    assert_close(read[0].lux, lux, read[0].error_percent);
    assert_true(read[0].error_percent < 5);
    assert_near(read[1].lux, 0, 0.01 * lux);
}

/* At a roughness of 1, one scattering keeps 1 - ln 2 of the light at normal incidence. */
static void a_rough_floor_loses_what_masking_takes(void **state) {
    const lambert_reading *read = MEASURE(*state, "0 0 0.1 0 0 -1\n30 -20 1.5 0 0 -1\n",
                                          NOON "[quad]\n" WIDE_FLOOR MIRROR "roughness = 1\n");
    for (size_t i = 0; i < 2; i++) {
        assert_close(read[i].lux, 800 * (1 - log(2)), SAMPLED);
        assert_true(read[i].error_percent < 1);
    }
}

/* Walls that emit L and keep a fraction r of the light give pi L / (1 - r), whatever the lobes. */
static void a_furnace_sums_its_lobes(void **state) {
    const struct {
        const char *keys;
        double gain;
    } walls[] = {
        {"reflectance = 0.3\nspecular = 0.5\n", 5},
        {"reflectance = 0.3\nspecular = 0.5\nroughness = 0.06\n", 5},
        {"reflectance = 0.1 0.2 0.25\nspecular = 0.7 0.4 0.2\n",
         0.2126 / 0.2 + 0.7152 / 0.4 + 0.0722 / 0.55},
    };
    for (size_t i = 0; i < sizeof walls / sizeof *walls; i++) {
        const lambert_reading *read =
            MEASURE(*state, "0.3 1.1 0.8 0 0 1\n1.97 1.5 0 0 0 1\n",
                    "[room]\nmin = 0 0 0\nmax = 2 3 2\nfloor = a\nwalls = a\nceiling = a\n"
                    "[material a]\nemission = 100\n%s",
                    walls[i].keys);
        assert_close(read[0].lux, 100 * PI * walls[i].gain, SAMPLED);
        assert_close(read[1].lux, 100 * PI * walls[i].gain, 2);
    }
}

/* Under light from all sides, a surface that absorbs next to nothing cannot be seen. */
static void no_surface_gains_energy(void **state) {
    const char *const lossless[] = {
        "reflectance = 0\nspecular = 0.999\n",
        "reflectance = 0.2\ndiffuse_transmittance = 0.799\n",
        "reflectance = 0.4\nspecular = 0.3\ndiffuse_transmittance = 0.299\n",
    };
    for (size_t i = 0; i < sizeof lossless / sizeof *lossless; i++)
        for (int is_rough = 0; is_rough < 2; is_rough++) {
            double lux = MEASURE(*state, "0.1 0.2 0.5 0 0 1\n",
                                 EVEN_SKY "[quad]\n" RUG "material = a\n[quad roof]\n" ROOF
                                          "material = a\n[material a]\n%sroughness = %g\n",
                                 lossless[i], 0.5 * is_rough)
                             ->lux;
            assert_true(lux < 1005);
            if (!is_rough)
                assert_close(lux, 1000, SAMPLED);
        }
}

/* The sheet lets t in, and then light bounces between its reflectance and the floor's. */
static void a_translucent_roof_lights_the_room(void **state) {
    const lambert_reading *read =
        MEASURE(*state, "0 0 0.5 0 0 1\n0 0 2 0 0 -1\n",
                NOON "[quad]\n" WIDE_FLOOR PALE
                     "[quad roof]\ncorner = -200 -200 1\nedge1 = 400 0 0\nedge2 = 0 400 0\n"
                     "material = opal\n[material opal]\nreflectance = 0.4\n"
                     "diffuse_transmittance = 0.5\n");
    double inside = 1000 * 0.5 / (1 - 0.4 * 0.8);
    assert_close(read[0].lux, inside, SAMPLED);
    assert_close(read[1].lux, 1000 * 0.4 + inside * 0.8 * 0.5, SAMPLED);
}

/* Photons bring a narrow beam, whose spot the sensor sees as a point, and the mirrored sun. */
static void photons_light_a_translucent_solid_as_a_sheet(void **state) {
#define OPAL "material = opal\n[material opal]\nreflectance = 0\ndiffuse_transmittance = 0.5\n"
#define OPAL_SLAB "[box]\nmin = -1 -1 1\nmax = 1 1 1.003\n" OPAL
    const lambert_reading *read = MEASURE(
        *state, "0 0 3 0 0 -1\n",
        OPAL_SLAB "[light]\nposition = 0 0 0.2\ndirection = 0 0 1\ncone_angle = 12\nflux = 1000\n");
    assert_close(read->lux, 500 / (PI * 4), SAMPLED);
    /* The mirror also shows the slab its own sunlit image, 2 m away. */
    double view_factor = 4 * atan(1 / sqrt(5)) / (PI * sqrt(5));
    for (int is_coplanar = 0; is_coplanar < 2; is_coplanar++) {
        read = MEASURE(*state, "0 0 1.05 0 0 -1\n",
                       "[box]\nmin = -1 -1 1\nmax = 1 1 %s\n" OPAL
                       "[sun]\ndirection = 3 0 1\nilluminance = 1000\n[quad]\n" FLOOR MIRROR,
                       is_coplanar ? "1.00001" : "1.003");
        assert_close(read->lux, 400 / sqrt(10) * (1 + 0.5 * view_factor), SAMPLED);
    }
}

/* The spot is 1 cm wide, and 2 m from the sensor. */
static void a_spot_is_found_from_behind_a_sheet(void **state) {
    const lambert_reading *read = MEASURE(
        *state, "0 0 3 0 0 -1\n",
        OPAL_SLAB "[light]\nposition = 0 0 0.4\ndirection = 0 0 1\ncone_angle = 1\nflux = 1000\n");
    assert_true(read->error_percent < 15);
    assert_close(read->lux, 500 / (PI * 4), 2 * read->error_percent);
}

/* The sun is mirrored three times in the pipe. Its diffuser lies in the plane of a wide roof. */
static void a_light_pipe_lights_distant_sensors(void **state) {
    const lambert_reading *read =
        MEASURE(*state, "0 0 0.5 0 0 1\n",
                "[sun]\ndirection = 1 0 1\nilluminance = 1000\n[room]\nmin = -3 -3 0\nmax = 3 3 3\n"
                "floor = black\nwalls = black\nceiling = black\n[material black]\nreflectance = 0\n"
                "[room pipe]\nmin = -0.2 -0.2 3\nmax = 0.2 0.2 4.2\nwalls = mirror\n"
                "[material mirror]\nreflectance = 0\nspecular = 0.8\n"
                "[opening top]\nmin = -0.2 -0.2 4.1\nmax = 0.2 0.2 4.3\n"
                "[opening foot]\nmin = -0.2 -0.2 2.9\nmax = 0.2 0.2 3.1\n" OPAL);
    double sine = 0.2 / hypot(0.2, 2.5), view_factor = 4 / PI * sine * atan(sine);
    assert_close(read->lux, 1000 * sqrt(0.5) * pow(0.8, 3) * 0.5 * view_factor, SAMPLED);
}

static void a_sheet_on_a_wall_opens_no_hole(void **state) {
    const lambert_reading *read =
        MEASURE(*state, "0 0 0.5 0 0 1\n",
                NOON "[room]\nmin = -3 -3 0\nmax = 3 3 1\n[quad]\n" ROOF
                     "material = opal\n[material opal]\nreflectance = 0.4\n"
                     "diffuse_transmittance = 0.5\n");
    assert_near(read->lux, 0, 1e-9);
}

/* The camera looks up at a black roof, past which the sun shines on the floor. */
static void pictures_show_caustics(void **state) {
    fixture *f = *state;
    const char *const floors[] = {"", "roughness = 0.06\n"};
    for (size_t i = 0; i < sizeof floors / sizeof *floors; i++) {
        load(f, NULL,
             "[sun]\ndirection = 3 0 1\nilluminance = 1000\n[quad]\n" ROOF BLACK
             "[camera]\nposition = 0 -0.1 0.5\ntarget = 0 0 1\nfov = 60\nwidth = 8\nheight = 8\n"
             "[quad floor]\n" FLOOR MIRROR "%s",
             floors[i]);
        solve(f, LAMBERT_FOCUS_CAMERAS);
        assert_close(mean_luminance(f, LAMBERT_SHOW_ILLUMINANCE), 800 / sqrt(10), 2);
    }
}

/* The same picture while the sun brightens, from a fixed and from a moving camera. */
static void frames_show_caustics(void **state) {
    fixture *f = *state;
    lambert_error error;
    for (int moves = 0; moves < 2; moves++) {
        load(f, NULL,
             "[sun]\ndirection = 3 0 1\nilluminance@0 = 200\nilluminance@4 = 1000\n"
             "[quad]\n" ROOF BLACK "[camera]\nposition@0 = 0 %g 0.5\nposition@4 = 0 -0.1 0.5\n"
             "target = 0 0 1\nfov = 60\nwidth = 8\nheight = 8\n"
             "[quad floor]\n" FLOOR MIRROR "roughness = 0.06\n",
             moves ? -0.2 : -0.1);
        solve(f, LAMBERT_FOCUS_CAMERAS);
        assert_ok(lambert_solution_seek(f->solution, 4, &error));
        assert_close(mean_luminance(f, LAMBERT_SHOW_ILLUMINANCE), 800 / sqrt(10), 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_mirror_throws_a_sharp_patch),
        cmocka_unit_test(a_panel_throws_a_sharp_edge_near_a_mirror),
        cmocka_unit_test(facing_mirrors_give_a_row_of_images),
        cmocka_unit_test(a_faceted_reflector_throws_a_fine_pattern),
        cmocka_unit_test(the_sun_keeps_its_penumbra_after_two_mirrors),
        cmocka_unit_test(photons_find_the_edge_of_a_beam),
        cmocka_unit_test(a_rough_floor_loses_what_masking_takes),
        cmocka_unit_test(a_furnace_sums_its_lobes),
        cmocka_unit_test(no_surface_gains_energy),
        cmocka_unit_test(a_translucent_roof_lights_the_room),
        cmocka_unit_test(photons_light_a_translucent_solid_as_a_sheet),
        cmocka_unit_test(a_spot_is_found_from_behind_a_sheet),
        cmocka_unit_test(a_light_pipe_lights_distant_sensors),
        cmocka_unit_test(a_sheet_on_a_wall_opens_no_hole),
        cmocka_unit_test(pictures_show_caustics),
        cmocka_unit_test(frames_show_caustics),
    };
    return RUN_WITH_FIXTURE(tests);
}
