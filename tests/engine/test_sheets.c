/* Translucent sheets and solids with a clear share, and glTF's lobes, against closed forms. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/images.h"
#include "tests/material_model.h"

#define UNDER "0 0 0 0 0 1\n"
#define SKY "[sky]\nmodel = uniform\nilluminance = 1000\nground_reflectance = 0\n"
#define RED "color = 1 0 0\n"
#define LOOK_UP "[camera]\nposition = 0 -0.01 0\ntarget = 0 0 1\nfov = 1\nwidth = 16\nheight = 16\n"
#define FABRIC(keys)                                                                               \
    "material = a\n[material a]\nreflectance = 0.2\ndiffuse_transmittance = 0.1\n" keys
#define SLAB "[box]\nmin = -1 -1 1\nmax = 1 1 1.002\n"

static void a_clear_share_keeps_its_colour(void **state) {
    const char *roof = "[quad]\n" ROOF FABRIC("transmittance = 0.6 0.2 0.05\n");
    double seen = square_view_factor();
    assert_close(MEASURE(*state, UNDER, SOLVER NOON RED "%s", roof)->lux, 600 + 100 * seen,
                 SAMPLED);
    assert_close(MEASURE(*state, UNDER, SOLVER SKY RED "%s", roof)->lux,
                 700 * seen + 1000 * (1 - seen), SAMPLED);
    load(*state, UNDER, SOLVER SKY RED LOOK_UP "%s", roof);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    assert_close(mean_luminance(*state, LAMBERT_SHOW_LIT), 700 / PI, 3);
}

static void the_holes_of_a_masked_sheet_do_not_tint(void **state) {
    const char *roof = "[quad]\n" ROOF FABRIC("transmittance = 0.6 0.2 0.05\ntexture = a.png\n");
    double seen = square_view_factor(), covered = 128.0 / 255;
    double clear = 1000 * (1 - covered) + 600 * covered, diffuse = 100 * covered;
    write_checker("a.png", 1, 0xffffff80, 0);
    assert_close(MEASURE(*state, UNDER, SOLVER NOON RED "%s", roof)->lux, clear + diffuse * seen,
                 SAMPLED);
    assert_close(MEASURE(*state, UNDER, SOLVER SKY RED "%s", roof)->lux,
                 (clear + diffuse) * seen + 1000 * (1 - seen), SAMPLED);
    load(*state, UNDER, SOLVER SKY RED LOOK_UP "%s", roof);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    assert_close(mean_luminance(*state, LAMBERT_SHOW_LIT), (clear + diffuse) / PI, 3);
}

static void a_translucent_solid_counts_once(void **state) {
    double diffuse = 100 * square_view_factor();
    assert_close(MEASURE(*state, UNDER, SOLVER NOON SLAB FABRIC(""))->lux, diffuse, SAMPLED);
    assert_close(MEASURE(*state, UNDER, SOLVER NOON SLAB FABRIC("transmittance = 0.05\n"))->lux,
                 diffuse + 50, SAMPLED);
}

/* The pipe is 3 cm wide, and mirrors the sun three times. Its foot is a small part of a cell of the
 * ceiling, and a point to the sensor. */
static void a_narrow_pipe_lights_a_wide_ceiling(void **state) {
    load(*state, "0.015 0.015 0.5 0 0 1\n",
         "[sun]\ndirection = 1 0 1\nilluminance = 100000\n"
         "[room]\nmin = -3 -3 0\nmax = 3 3 3.09\nfloor = black\nwalls = black\nceiling = black\n"
         "[room pipe]\nmin = 0 0 2.99\nmax = 0.03 0.03 3.09\nwalls = mirror\n"
         "[opening top]\nmin = 0 0 3.09\nmax = 0.03 0.03 4\n"
         "[opening foot]\nmin = -1 -1 2.9\nmax = 1 1 2.995\n"
         "[quad]\ncorner = -3 -3 3\nedge1 = 6 0 0\nedge2 = 0 6 0\nmaterial = opal\n"
         "[material opal]\nreflectance = 0\ndiffuse_transmittance = 0.5\n"
         "[material mirror]\nreflectance = 0\nspecular = 0.8\n[material black]\nreflectance = 0\n");
    solve(*state, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *read = read_sensors(*state);
    double flux_lm = 100000 * sqrt(0.5) * 0.03 * 0.03 * pow(0.8, 3) * 0.5;
    assert_true(read->error_percent < 10);
    assert_close(read->lux, flux_lm / (PI * 2.5 * 2.5), SAMPLED + read->error_percent);
}

/* The sensors lie so close to the model's triangle that they see nothing else. */
static const lambert_reading *measure_model(fixture *f, const char *members) {
    write_material_model(members, 0, 0);
    return MEASURE(f, "0.3 0.3 0.005 0 0 -1\n0.3 0.3 -0.005 0 0 1\n",
                   SOLVER SKY "[model]\nfile = model.gltf\nup = z\n");
}

/* Under diffuse light Schlick's term reflects f0 + (1 - f0) / 21. */
static void gltf_layers_share_the_light_of_the_sky(void **state) {
#define GREY(members) PBR("'baseColorFactor':[0.6,0.6,0.6,1]," members)
    double coat = 0.04 + 0.96 / 21;
    assert_close(measure_model(*state, GREY("'roughnessFactor':0"))->lux, 600 + 400.0 / 21,
                 SAMPLED);
    assert_close(measure_model(*state, GREY("'roughnessFactor':1"))->lux, 600, SAMPLED);
    const lambert_reading *r =
        measure_model(*state, GREY("'roughnessFactor':0,'metallicFactor':0") EXTENSIONS(
                                  KHR("diffuse_transmission", "'diffuseTransmissionFactor':0.25")));
    assert_close(r[0].lux, 1000 * (coat + (1 - coat) * 0.45), SAMPLED);
    assert_close(r[1].lux, 1000 * (1 - coat) * 0.25, SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_share_keeps_its_colour),
        cmocka_unit_test(the_holes_of_a_masked_sheet_do_not_tint),
        cmocka_unit_test(a_translucent_solid_counts_once),
        cmocka_unit_test(a_narrow_pipe_lights_a_wide_ceiling),
        cmocka_unit_test(gltf_layers_share_the_light_of_the_sky),
    };
    return RUN_WITH_FIXTURE(tests);
}
