/* The reference tracer's mirrors, gloss and translucency against closed forms. */
#include <string.h>

#include "tests/reference/bsdf.h"
#include "tests/reference/scenes.h"

#define MIRROR "material = mirror\n[material mirror]\nreflectance = 0\nspecular = 0.8\n"
#define LAMP_AT "[light]\nintensity = 100\nposition = "
#define BOX "[room]\nmin = -1 -1 0\nmax = 1 1 2\nfloor = wall\nwalls = wall\nceiling = wall\n"

static void assert_reads(reference_reading reading, double lux) {
    assert_near(reading.lux, lux, 4 * reading.standard_error_lux + 1e-4 * lux);
    assert_near(reading.standard_error_lux, 0, 0.01 * lux);
}

static void assert_both_read(const char *sections, const char *sensor, double lux) {
    assert_reads(measure(sections, sensor), lux);
    assert_reads(measure_with_photons(sections, sensor), lux);
}

static void a_mirror_shows_an_image_with_sharp_edges(void **state) {
    (void)state;
    const char *lamp = "[quad]\n" RUG MIRROR LAMP_AT "0 0 1\n";
    assert_both_read(lamp, "1.999 0 1 0 0 -1", 80 * 2 / pow(4 + 1.999 * 1.999, 1.5));
    assert_close(measure(lamp, "2.001 0 1 0 0 -1").lux, 0);
    assert_close(measure("[quad]\n" FLIPPED_RUG MIRROR NOON, "0.5 0 1 0 0 -1").lux, 800);
    assert_close(measure("[quad]\n" RUG MIRROR NOON, "1 0 1 0 0 -1").lux, 400);
    assert_close(measure("[solver]\nbounces = 0\n[quad]\n" RUG MIRROR NOON, "0 0 1 0 0 -1").lux, 0);
}

/* The lamp and its images above the sensor lie 0.25, 1.25, 2.25, ... m away. */
static void facing_mirrors_show_a_row_of_images(void **state) {
    (void)state;
    double lux = 0;
    for (int order = 0; order < 200; order++)
        lux += 100 * pow(0.8, order) / pow(order + 0.25, 2);
    assert_reads(measure("[quad a]\n" RUG "material = mirror\n[quad b]\n" ROOF MIRROR LAMP_AT
                         "0.1 0 0.5\n",
                         "0.1 0 0.25 0 0 1"),
                 lux);
}

/* The rug's edge leaves the sensor a segment of the sun's image, from 0.8 of its radius on. The
 * slats beside it lie in planes of their own. */
static void a_sliver_of_the_sun_is_found_among_slats(void **state) {
    (void)state;
    char scene[1 << 14] = NOON "[quad]\n" RUG MIRROR, sensor[64];
    for (int i = 1; i <= 128; i++)
        snprintf(scene + strlen(scene), sizeof scene - strlen(scene),
                 "[quad s%d]\ncorner = %d 9 %g\nedge1 = 1 0 0\nedge2 = 0 1 0\nmaterial = mirror\n",
                 i, i, -0.01 * i);
    double fraction = (acos(0.8) - 0.8 * 0.6) / PI;
    double reach_m = 1 + 0.8 * tan(radians(SUN_WIDTH_DEGREES / 2));
    for (int side = 0; side < 4; side++) {
        snprintf(sensor, sizeof sensor, "%.9f %.9f 1 0 0 -1", reach_m * cos(side * PI / 2),
                 reach_m * sin(side * PI / 2));
        assert_reads(measure(scene, sensor), 800 * fraction);
    }
}

/* A wall mirror throws the sun on a rug a second time, and shows the sensor a second rug. */
static void a_patch_of_sun_lights_its_surroundings(void **state) {
    (void)state;
    const char *scene =
        "[quad a]\n" RUG PALE "[quad b]\ncorner = 1 -9 0\nedge1 = 0 18 0\nedge2 = 0 0 9\n" MIRROR
        "[sun]\ndirection = -1 0 1\nilluminance = 1000\n";
    /* With its image the rug reaches from x = -1 to 3. */
    double near = roof_lux() / (100 * PI);
    double wide = (3 / sqrt(10) * atan(1 / sqrt(10)) + atan(3 / sqrt(2)) / sqrt(2)) / PI;
    assert_both_read(scene, "0 0 1 0 0 -1",
                     0.8 * 1800 / sqrt(2) * (near + 0.8 * (wide - near / 2)));
}

/* The walls' radiance is 100 / (1 - albedo) in every direction. */
static void a_furnace_with_a_mirror_share_keeps_its_energy(void **state) {
    (void)state;
#define FURNACE BOX "[material wall]\nemission = 100\nreflectance = 0.3\nspecular = 0.5\n"
    assert_both_read(FURNACE, "0.2 0.1 1 1 0 0", 500 * PI);
    assert_both_read(FURNACE "[solver]\nbounces = 1\n", "0.2 0.1 1 1 0 0", 180 * PI);
    assert_near(render_pixel(FURNACE "[camera]\nposition = 0 0 1\ntarget = 1 0.2 0.3\nwidth = 1\n"
                                     "height = 1\n"),
                500, 15);
}

/* Whatever mirrors and diffusers make of a lamp's light, a closed room absorbs all of it. The six
 * faces of a cube are alike, so one face's mean is that of all. */
static void an_integrating_cube_absorbs_its_lamp(void **state) {
    (void)state;
    enum { SIDE = 6 };
    lambert_error error;
    reference_reading readings[1 + SIDE * SIDE];
    lambert_scene *scene =
        load(BOX "[material wall]\nreflectance = 0.3\nspecular = 0.3\n" LAMP_AT "0 0 1\n"
                 "[sensors floor]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\nspacing = 0.17\n",
             "0 0 0 0 0 1");
    assert_int_equal(scene->sensor_count, COUNT_OF(readings));
    assert_ok(reference_measure_with_photons(scene, 1 << 9, 1 << 15, readings, &error));
    double mean = 0, lux = 4 * PI * 100 / (24 * (1 - 0.6));
    for (size_t i = 1; i < COUNT_OF(readings); i++)
        mean += readings[i].lux / (SIDE * SIDE);
    assert_near(mean, lux, 0.01 * lux);
    lambert_scene_destroy(&scene);
}

static void a_sheet_passes_light_diffusely_and_straight(void **state) {
    (void)state;
#define SHEET                                                                                      \
    NOON "[quad]\n" ROOF "material = opal\n[material opal]\nreflectance = 0.3\n"                   \
         "diffuse_transmittance = 0.4\n"
    double view_factor = roof_lux() / (100 * PI);
    assert_both_read(SHEET, "0 0 0 0 0 1", 400 * view_factor);
    assert_both_read(SHEET, "0 0 2 0 0 -1", 300 * view_factor);
    assert_both_read(SHEET "transmittance = 0.1\n", "0 0 0 0 0 1", 100 + 400 * view_factor);
    assert_both_read(NOON
                     "[quad upper]\ncorner = -1 -1 2\nedge1 = 2 0 0\nedge2 = 0 2 0\n"
                     "material = red\n[quad]\n" ROOF "material = red\n[material red]\n"
                     "reflectance = 0\ndiffuse_transmittance = 1e-6\ntransmittance = 0 0.9 0\n",
                     "0 0 0 0 0 1", 1000 * luminance((vec3){0, 0.9 * 0.9, 0}));
}

/* A pane of transmittance 0.9183 absorbs nothing, and mirrors the rest. */
static void a_pane_mirrors(void **state) {
    (void)state;
    double r = pow(0.52 / 2.52, 2);
    assert_both_read("[quad]\n" RUG
                     "material = pane\n[material pane]\ntransmittance = 0.91832\n" NOON,
                     "0 0 1 0 0 -1", 1000 * 2 * r / (1 + r));
}

/* At an alpha of 1 the distribution is 1 / pi and the masking 2 cos / (1 + cos), so the BSDF is
 * 1 / (pi (1 + cos_i) (1 + cos_o)), and the albedo 2 (1 - ln 2) / (1 + cos_i). Seen along the
 * normal and lit along it, any lobe is 1 / (4 pi alpha^2). */
static void the_glossy_lobe_is_ggx(void **state) {
    (void)state;
#define METAL                                                                                      \
    "[quad]\n" FLOOR "material = metal\n[material metal]\nreflectance = 0\nspecular = 0.9\n"
    assert_both_read(METAL "roughness = 1\n" NOON, "0 0 0.1 0 0 -1", 900 * (1 - log(2)));
    assert_close(render_pixel(METAL "roughness = 0.5\n" NOON "[camera]\nposition = 0 -0.001 2\n"
                                    "target = 0 0 0\nfov = 1\nwidth = 1\nheight = 1\n"),
                 900 / (4 * PI * pow(0.5, 4)));
}

/* A lobe this narrow shows nearly the image that a mirror would. */
static void a_narrow_lobe_is_found(void **state) {
    (void)state;
    assert_reads(
        measure_to_goal(METAL "roughness = 0.05\n" LAMP_AT "0 0 1\n", "0 0 1 0 0 -1", NULL, 0),
        90.0 / 4);
}

/* A white metal and a white dielectric both return all light, so an even sky hides them. */
static void a_white_layered_surface_loses_nothing(void **state) {
    (void)state;
    enum { SAMPLES = 1 << 14 };
    for (int i = 0; i < 18; i++) {
        surface_sample s = {.reflectance = WHITE,
                            .specular = {0.04, 0.04, 0.04},
                            .roughness = 0.45 * (i % 3),
                            .is_layered = true,
                            .grazing = 1,
                            .metallic = i >= 9};
        double cosine = (double[]){1, 0.6, 0.2}[i / 3 % 3], albedo = 0;
        vec3 from = {sqrt(1 - cosine * cosine), 0, cosine};
        bsdf b = bsdf_of(&s, (vec3){0, 0, 1}, from);
        for (uint32_t j = 0; j < SAMPLES; j++) {
            sampler rng = sampler_start(0, 0, j);
            albedo += PI * bsdf_value(&b, from, sample_cosine(b.normal, 1, sampler_next(&rng))).x;
        }
        assert_near(albedo / SAMPLES + b.mirror.x, 1, 0.005);
    }
}

/* So what holds for a viewer under even light holds for a beam: it neither gains nor loses. */
static void a_layered_surface_is_reciprocal(void **state) {
    (void)state;
    vec3 normal = {0, 0, 1}, high = {0.6, 0, 0.8}, low = vec_unit((vec3){0, 1, 0.1});
    for (int i = 0; i < 9; i++) {
        surface_sample s = {.reflectance = {0.8, 0.8, 0.8},
                            .specular = {0.04, 0.04, 0.04},
                            .roughness = 0.45 * (i % 3),
                            .is_layered = true,
                            .grazing = 1,
                            .metallic = (double[]){0, 0.5, 1}[i / 3]};
        bsdf from_high = bsdf_of(&s, normal, high), from_low = bsdf_of(&s, normal, low);
        assert_near(bsdf_value(&from_high, high, low).x, bsdf_value(&from_low, low, high).x, 1e-9);
    }
}

static void sampling_a_lobe_matches_quadrature_and_gains_no_energy(void **state) {
    (void)state;
    enum { SAMPLES = 1 << 17 };
    for (int i = 0; i < 9; i++) {
        bsdf b = {.normal = {0, 0, 1},
                  .glossy = WHITE,
                  .f0 = WHITE,
                  .f90 = WHITE,
                  .alpha = pow(0.3, i % 3)};
        double cosine = (double[]){1, 0.6, 0.2}[i / 3], sampled = 0, summed = 0;
        vec3 from = {sqrt(1 - cosine * cosine), 0, cosine};
        for (uint32_t j = 0; j < SAMPLES; j++) {
            sampler rng = sampler_start(0, 0, j);
            pair random = sampler_next(&rng);
            summed += PI * bsdf_value(&b, sample_cosine(b.normal, 1, random), from).x / SAMPLES;
            bsdf_sample ray;
            if (bsdf_scatter(&b, from, 0.5, random, &ray))
                sampled += bsdf_value(&b, from, ray.direction).x * ray.direction.z /
                           (bsdf_pdf(&b, from, ray.direction) * SAMPLES);
        }
        assert_close(sampled, summed);
        assert_true(sampled < 1);
    }
}

static void photons_obey_the_rules_of_paths(void **state) {
    (void)state;
#define SHADED_LAMP                                                                                \
    BOX LAMP_AT "0.2 0 1.5\n[quad]\ncorner = -1 -1 1\nedge1 = 1.5 0 0\nedge2 = 0 2 0\n"            \
                "material = sheet\n[material wall]\nreflectance = 0.3 0.2 0.1\n"                   \
                "specular = 0.2 0.4 0.6\n"
#define OPAL "[material sheet]\nreflectance = 0.2\nspecular = 0.2\ndiffuse_transmittance = 0.4\n"
    assert_photons_agree_with_paths(SHADED_LAMP OPAL, "-0.5 0 0.5 1 0 0");
    assert_photons_agree_with_paths(
        BOX LAMP_AT
        "0.2 0 1.5\n[box slab]\nmin = -0.9 -0.9 1\nmax = 0.5 0.9 1.02\nmaterial = sheet\n"
        "[material wall]\nreflectance = 0.3\n" OPAL,
        "-0.5 0 0.5 0 0 1");
    assert_photons_agree_with_paths(SHADED_LAMP "roughness = 0.5\n" OPAL, "-0.5 0 0.5 1 0 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mirror_shows_an_image_with_sharp_edges),
        cmocka_unit_test(facing_mirrors_show_a_row_of_images),
        cmocka_unit_test(a_sliver_of_the_sun_is_found_among_slats),
        cmocka_unit_test(a_patch_of_sun_lights_its_surroundings),
        cmocka_unit_test(a_furnace_with_a_mirror_share_keeps_its_energy),
        cmocka_unit_test(an_integrating_cube_absorbs_its_lamp),
        cmocka_unit_test(a_sheet_passes_light_diffusely_and_straight),
        cmocka_unit_test(a_pane_mirrors),
        cmocka_unit_test(the_glossy_lobe_is_ggx),
        cmocka_unit_test(a_narrow_lobe_is_found),
        cmocka_unit_test(a_white_layered_surface_loses_nothing),
        cmocka_unit_test(a_layered_surface_is_reciprocal),
        cmocka_unit_test(sampling_a_lobe_matches_quadrature_and_gains_no_energy),
        cmocka_unit_test(photons_obey_the_rules_of_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
