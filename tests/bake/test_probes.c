/* Light probes against closed forms and sensors. The scenes have z up, and the file has y up. */
#include <stdio.h>
#include <string.h>

#include "base/sampling.h"
#include "tests/bake/reader.h"

#define CASES SOURCE_DIR "/tests/cases/"

static int probe_count(const cJSON *file) {
    return cJSON_GetArraySize(json_at(file, "probes"));
}

static bool is_valid(const cJSON *file, int index) {
    return cJSON_IsTrue(json_at(cJSON_GetArrayItem(json_at(file, "probes"), index), "valid"));
}

/* Up to order 2, a clamped cosine is 1/4 + c/2 + 5/32 (3 c^2 - 1). */
static void the_sun_is_one_light_and_its_harmonics_are_those_of_a_clamped_cosine(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\nbounces = 0\n[sun]\ndirection = 2 -3 6\nilluminance = 1000\n"
         "[quad]\ncorner = 10 20 5\nedge1 = 4 0 0\nedge2 = 0 2 0\n");
    cJSON *file = bake_probes_and_read(*state, (lambert_probe_options){0});
    assert_int_equal(probe_count(file), 4 * 2);
    assert_near(vec_length(vec_sub(z_up(probe_position(file, 5)), (vec3){11.5, 20.5, 5.5})), 0,
                1e-9);
    uint64_t random = 1;
    for (int i = 0; i < 200; i++) {
        vec3 normal = draw_in_cone((vec3){0, 0, 1}, -1, &random);
        double c = vec_dot(z_up(normal), (vec3){2, -3, 6}) / 7;
        const cJSON *probe = cJSON_GetArrayItem(json_at(file, "probes"), i % 8);
        assert_near(luminance(harmonics_lux(json_at(probe, "sh"), normal)),
                    1000 * (0.25 + c / 2 + 5 * (3 * c * c - 1) / 32), 12);
        assert_int_equal(cJSON_GetArraySize(json_at(probe, "lights")), 1);
        assert_near(luminance(probe_lux(file, i % 8, normal)), 1000 * greater(c, 0), 0.5);
    }
    cJSON_Delete(file);
}

enum { PLACES = MAX_SENSORS };

/* Compares valid probes with sensors at their places that face at random. Each error is relative to
 * the sensor's own reading. The sensors have another seed, and so a solution of their own. */
static void compare_with_sensors(fixture *f, const char *scene, double spacing_m) {
    int chosen[PLACES];
    vec3 normals[PLACES];
    uint64_t random = 1;
    load_file(f, scene, NULL);
    cJSON *file = bake_probes_and_read(f, (lambert_probe_options){.spacing = spacing_m});
    FILE *points = fopen("places.pts", "w");
    assert_non_null(points);
    for (int i = 0; i < PLACES; i += is_valid(file, chosen[i])) {
        chosen[i] = (int)(next_random(&random) * probe_count(file));
        normals[i] = draw_in_cone((vec3){0, 0, 1}, -1, &random);
        vec3 p = z_up(probe_position(file, chosen[i])), n = z_up(normals[i]);
        if (is_valid(file, chosen[i]))
            fprintf(points, "%.9g %.9g %.9g %.9g %.9g %.9g\n", p.x, p.y, p.z, n.x, n.y, n.z);
    }
    assert_int_equal(fclose(points), 0);
    load_file(f, scene, SETTINGS("solver.seed=7", "sensors.file=places.pts"));
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *r = read_sensors(f);
    double mean = 0, worst = 0, bias = 0;
    for (int i = 0; i < PLACES; i++) {
        double off = luminance(probe_lux(file, chosen[i], normals[i])) / r[i].lux - 1;
        mean += fabs(off) / PLACES;
        bias += off / PLACES;
        worst = greater(worst, fabs(off));
    }
    print_message("%s: mean %.1f %%, worst %.1f %%, bias %.1f %%\n", scene, 100 * mean, 100 * worst,
                  100 * bias);
    assert_true(worst < 0.05 && mean < 0.015 && fabs(bias) < 0.01);
    cJSON_Delete(file);
}

static void probes_in_offices_agree_with_sensors(void **state) {
    static const char *const scenes[] = {
        CASES "office-panels/scene.ini", CASES "office-lamps/scene.ini",
        CASES "office-sky/scene.ini", CASES "office-sun/scene.ini"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        compare_with_sensors(*state, scenes[i], 1.5);
}

static const char *write_room(const char *sections) {
    FILE *file = fopen("room.ini", "w");
    assert_non_null(file);
    fprintf(file,
            "[scene]\nup = z\n[material red]\nreflectance = 0.7 0.3 0.2\n[box]\nmin = 1.2 1.2 0\n"
            "max = 1.8 2.8 0.8\n[room]\nmin = 0 0 0\nmax = 6 4 3\nfloor = red\n%s",
            sections);
    assert_int_equal(fclose(file), 0);
    return "room.ini";
}

#define DOWNLIGHTS "[light]\nfile = " SOURCE_DIR "/assets/downlight.ies\nposition = 0.7 0.6 3\n"

/* The first are enumerated, and most of the others are sampled. */
static void probes_under_downlights_agree_with_sensors(void **state) {
    compare_with_sensors(*state, write_room(DOWNLIGHTS "count = 3 2 1\nspacing = 2.2 2.6 0\n"),
                         1.5);
    compare_with_sensors(*state, write_room(DOWNLIGHTS "count = 7 5 1\nspacing = 0.8 0.7 0\n"),
                         1.5);
}

/* The mirror's first reflection is an image light, and photons bring the rough panel's. */
static void probes_have_images_and_caustics(void **state) {
    compare_with_sensors(
        *state,
        write_room("[light]\nposition = 3.1 2.2 2.7\nflux = 3000\n"
                   "[quad mirror]\ncorner = 0.01 0.5 0.5\nedge1 = 0 3 0\nedge2 = 0 0 2.3\n"
                   "[material mirror]\nreflectance = 0\nspecular = 0.9\n"
                   "[quad metal]\ncorner = 2 0.01 1\nedge1 = 0 0 1.8\nedge2 = 3 0 0\n"
                   "[material metal]\nreflectance = 0\nspecular = 0.8\nroughness = 0.3\n"),
        1.5);
}

#define FACING_MIRRORS                                                                             \
    "walls = dark\nceiling = dark\n[material dark]\nreflectance = 0.3\n"                           \
    "[material mirror]\nreflectance = 0\nspecular = 0.9\n"                                         \
    "[quad a]\ncorner = 0.01 0.1 0.1\nedge1 = 0 3.8 0\nedge2 = 0 0 2.8\nmaterial = mirror\n"       \
    "[quad b]\ncorner = 5.99 0.1 0.1\nedge1 = 0 0 2.8\nedge2 = 0 3.8 0\nmaterial = mirror\n"       \
    "[quad c]\ncorner = 0.1 0.01 0.1\nedge1 = 0 0 2.8\nedge2 = 5.8 0 0\nmaterial = mirror\n"

/* Much of the light comes in beams that cross, whose directions the six faces cannot tell. */
static void probes_between_mirrors_agree_with_sensors(void **state) {
    compare_with_sensors(
        *state, write_room(FACING_MIRRORS "[light]\nposition = 3.1 2.2 2.7\nflux = 3000\n"), 1.5);
    compare_with_sensors(*state,
                         write_room(FACING_MIRRORS
                                    "[quad panel]\ncorner = 2.7 1.7 2.99\nedge1 = 0 0.6 0\nedge2 = "
                                    "0.6 0 0\n[material panel]\nemission = 3000\n"),
                         1.5);
}

/* A light shelf throws the sun at a mirror in the ceiling, and that at one on the far wall. */
static void probes_have_the_sun_that_mirrors_throw(void **state) {
    compare_with_sensors(
        *state,
        write_room(
            "[sky]\n[sun]\ndirection = 0.2 -0.8 0.5\nilluminance = 60000\n"
            "[opening]\nmin = 1 -0.1 1\nmax = 5 0.1 2.8\n"
            "[material mirror]\nreflectance = 0\nspecular = 0.9\n"
            "[quad shelf]\ncorner = 1 0 1.4\nedge1 = 4 0 0\nedge2 = 0 0.9 0\nmaterial = mirror\n"
            "[quad top]\ncorner = 0.1 1 2.99\nedge1 = 0 2.5 0\nedge2 = 5.8 0 0\nmaterial = mirror\n"
            "[quad far]\ncorner = 0.1 3.99 0.1\nedge1 = 5.8 0 0\nedge2 = 0 0 2.8\nmaterial = "
            "mirror\n"),
        1.5);
}

/* A wide spot shines up at a rough metal, and nothing else reflects. Its keys may follow. */
#define SPOT_AT_CEILING(specular)                                                                  \
    "[solver]\nquality = draft\n[material black]\nreflectance = 0\n[material metal]\n"             \
    "reflectance = 0\nspecular = " specular "\nroughness = 0.3\n[room]\nmin = 0 0 0\n"             \
    "max = 4 4 3\nfloor = black\nwalls = black\nceiling = metal\n"                                 \
    "[light]\ntype = spot\nposition = 2 2 2.4\ndirection = 0 0 1\nintensity = 1000\n"

static void a_caustic_has_its_colour(void **state) {
    load(*state, NULL, SPOT_AT_CEILING("0.8 0.4 0.2"));
    cJSON *file = bake_probes_and_read(*state, (lambert_probe_options){.spacing = 2});
    vec3 lux = probe_lux(file, 0, (vec3){0, 1, 0});
    assert_true(lux.x > 1);
    assert_close(lux.y / lux.x, 0.5, 10);
    assert_close(lux.z / lux.x, 0.25, 10);
    cJSON_Delete(file);
}

/* The spot's light passes a pane after the metal has reflected it. Sensors give each colour's share
 * under a light of that colour. */
static void a_caustic_takes_the_tint_of_glass(void **state) {
    static const char *const colors[] = {"1 0 0", "0 1 0", "0 0 1", "1 1 1"};
    static const char *const panes[] = {"[quad]\ncorner = 0 0 1.6\nedge1 = 4 0 0\nedge2 = 0 4 0\n",
                                        "[box]\nmin = 0.001 0.001 1.6\nmax = 3.999 3.999 1.61\n"};
    for (size_t pane = 0; pane < COUNT_OF(panes); pane++) {
        double lux[COUNT_OF(colors)];
        for (size_t i = 0; i < COUNT_OF(colors); i++)
            lux[i] =
                MEASURE(*state, "1 3 0.75 0 0 1\n",
                        SPOT_AT_CEILING("0.8") "color = %s\n%smaterial = amber\n"
                                               "[material amber]\ntransmittance = 0.8 0.4 0.1\n",
                        colors[i], panes[pane])
                    ->lux;
        cJSON *file = bake_probes_and_read(*state, (lambert_probe_options){.spacing = 2});
        vec3 below = probe_lux(file, 0, (vec3){0, 1, 0}),
             above = probe_lux(file, 2, (vec3){0, 1, 0});
        assert_near(vec_length(vec_sub(z_up(probe_position(file, 0)), (vec3){1, 3, 0.75})), 0,
                    1e-9);
        for (int i = 0; i < 3; i++)
            assert_close(vec_axis(below, i), lux[i], 5);
        assert_close(above.z, above.x, 5);
        cJSON_Delete(file);
    }
}

static void every_side_of_a_probe_agrees_under_a_luminous_ceiling(void **state) {
    compare_with_sensors(
        *state, write_room("ceiling = cove\n[material cove]\nreflectance = 0.7\nemission = 100\n"),
        1.5);
}

/* Where everything emits L and reflects a half, every side of a probe gets 2 pi L. */
static void probes_in_solids_and_surfaces_are_marked_and_filled(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\n[material glow]\nreflectance = 0.5\nemission = 100\n"
         "[room]\nmin = 0 0 0\nmax = 6 4 3\nfloor = glow\nwalls = glow\nceiling = glow\n"
         "[box pier]\nmin = 0.1 0.1 0.1\nmax = 3.2 3.2 2.9\nmaterial = glow\n"
         "[box shelf]\nmin = 5.1 0.1 1.4\nmax = 5.9 0.9 1.5\nmaterial = glow\n"
         "[light]\nposition = 4.5 2.5 2.55\nflux = 1\ndim = 0\n");
    for (int indirect = 0; indirect < 2; indirect++) {
        cJSON *file = bake_probes_and_read(
            *state,
            (lambert_probe_options){.show = indirect ? LAMBERT_SHOW_INDIRECT : LAMBERT_SHOW_LIT});
        assert_int_equal(probe_count(file), 6 * 4 * 3);
        for (int i = 0; i < probe_count(file); i++) {
            vec3 p = z_up(probe_position(file, i));
            assert_int_equal(is_valid(file, i), !(p.x < 3 && p.y < 3) &&
                                                    !same_vec(p, (vec3){5.5, 0.5, 1.5}) &&
                                                    !same_vec(p, (vec3){4.5, 2.5, 2.5}));
            assert_close(luminance(probe_lux(file, i, (vec3){0.6, 0, 0.8})),
                         (2 - indirect) * 100 * PI, 5);
        }
        cJSON_Delete(file);
    }
}

static void options_are_checked(void **state) {
    fixture *f = *state;
    const struct {
        lambert_probe_options options;
        const char *cause;
    } faults[] = {{{.spacing = 1}, "need the name"},
                  {{.output = "p.json", .spacing = 1e-3}, "past the limit of 1000000"},
                  {{.output = "p.json", .spacing = 1e-300}, "past the limit"},
                  {{.output = "p.json", .spacing = NAN}, "above 0"},
                  {{.output = "p.json", .show = LAMBERT_SHOW_DIRECT}, "indirect"}};
    load(f, NULL, "[sky]\n[room]\nmin = 0 0 0\nmax = 6 4 3\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        lambert_error error;
        lambert_probe_options options = faults[i].options;
        options.struct_size = sizeof options;
        assert_int_equal(lambert_bake_probes_check(f->scene, &options, &error), LAMBERT_BAD_INPUT);
        assert_non_null(strstr(error.message, faults[i].cause));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sun_is_one_light_and_its_harmonics_are_those_of_a_clamped_cosine),
        cmocka_unit_test(probes_in_offices_agree_with_sensors),
        cmocka_unit_test(probes_under_downlights_agree_with_sensors),
        cmocka_unit_test(probes_have_images_and_caustics),
        cmocka_unit_test(probes_between_mirrors_agree_with_sensors),
        cmocka_unit_test(probes_have_the_sun_that_mirrors_throw),
        cmocka_unit_test(a_caustic_has_its_colour),
        cmocka_unit_test(a_caustic_takes_the_tint_of_glass),
        cmocka_unit_test(every_side_of_a_probe_agrees_under_a_luminous_ceiling),
        cmocka_unit_test(probes_in_solids_and_surfaces_are_marked_and_filled),
        cmocka_unit_test(options_are_checked),
    };
    return RUN_WITH_FIXTURE(tests);
}
