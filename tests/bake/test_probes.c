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
static void the_sun_gives_the_clamped_cosine_up_to_order_two(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\nbounces = 0\n[sun]\ndirection = 2 -3 6\nilluminance = 1000\n"
         "[quad]\ncorner = 10 20 5\nedge1 = 4 0 0\nedge2 = 0 2 0\n");
    solve(*state, LAMBERT_FOCUS_SURFACES);
    cJSON *file = bake_probes_and_read(*state, (lambert_probe_options){0});
    assert_int_equal(probe_count(file), 4 * 2);
    assert_near(vec_length(vec_sub(z_up(probe_position(file, 5)), (vec3){11.5, 20.5, 5.5})), 0,
                1e-9);
    uint64_t random = 1;
    for (int i = 0; i < 200; i++) {
        vec3 normal = draw_in_cone((vec3){0, 0, 1}, -1, &random);
        double c = vec_dot(z_up(normal), (vec3){2, -3, 6}) / 7;
        assert_near(luminance(probe_lux(file, i % 8, normal)),
                    1000 * (0.25 + c / 2 + 5 * (3 * c * c - 1) / 32), 12);
    }
    cJSON_Delete(file);
}

typedef struct agreement {
    double mean, worst;                 /* relative to the sensor */
    double mean_of_peak, worst_of_peak; /* relative to the probe's brightest side */
    double bias;                        /* of the sum of all readings */
} agreement;

enum { PLACES = 200 };

/* Compares valid probes with sensors at their places that face at random. */
static agreement compare_with_sensors(fixture *f, const char *scene, const char *setting) {
    int chosen[PLACES];
    vec3 normals[PLACES];
    uint64_t random = 1;
    load_file(f, scene, SETTINGS(setting));
    solve(f, LAMBERT_FOCUS_SURFACES);
    cJSON *file = bake_probes_and_read(f, (lambert_probe_options){0});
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
    load_file(f, scene, SETTINGS(setting, "sensors.file=places.pts"));
    solve(f, LAMBERT_FOCUS_SENSORS);
    const lambert_reading *r = read_sensors(f);
    agreement a = {0};
    double sum_lux = 0;
    for (int i = 0; i < PLACES; i++) {
        double off = luminance(probe_lux(file, chosen[i], normals[i])) - r[i].lux, peak = 0;
        for (int k = 0; k < PLACES; k++)
            peak = greater(peak, luminance(probe_lux(file, chosen[i], normals[k])));
        a = (agreement){a.mean + fabs(off) / r[i].lux / PLACES,
                        greater(a.worst, fabs(off) / r[i].lux),
                        a.mean_of_peak + fabs(off) / peak / PLACES,
                        greater(a.worst_of_peak, fabs(off) / peak), a.bias + off};
        sum_lux += r[i].lux;
    }
    a.bias /= sum_lux;
    print_message("mean %.1f %%, worst %.1f %%; of the peak %.1f and %.1f %%; bias %.1f %%\n",
                  100 * a.mean, 100 * a.worst, 100 * a.mean_of_peak, 100 * a.worst_of_peak,
                  100 * a.bias);
    cJSON_Delete(file);
    return a;
}

/* Order 2 misses a single source by up to 3/32 of its light. */
static void probes_in_offices_agree_with_sensors(void **state) {
    static const char *const scenes[] = {CASES "office-panels/scene.ini",
                                         CASES "office-sun/scene.ini"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        agreement a = compare_with_sensors(*state, scenes[i], "solver.quality=normal");
        assert_true(fabs(a.bias) < 0.02 && a.mean_of_peak < 0.05 && a.worst_of_peak < 0.1);
    }
}

static void every_side_of_a_probe_agrees_under_a_luminous_ceiling(void **state) {
    FILE *file = fopen("bounced.ini", "w");
    assert_non_null(file);
    fputs("[scene]\nup = z\n[material red]\nreflectance = 0.7 0.3 0.2\n[material cove]\n"
          "reflectance = 0.7\nemission = 100\n[room]\nmin = 0 0 0\nmax = 6 4 3\nfloor = red\n"
          "ceiling = cove\n[box]\nmin = 1.2 1.2 0\nmax = 1.8 2.8 0.8\n",
          file);
    assert_int_equal(fclose(file), 0);
    assert_true(compare_with_sensors(*state, "bounced.ini", "solver.quality=normal").worst < 0.05);
}

/* Where everything emits L and reflects a half, every side of a probe gets 2 pi L. */
static void probes_in_solids_and_surfaces_are_marked_and_filled(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\n[material glow]\nreflectance = 0.5\nemission = 100\n"
         "[room]\nmin = 0 0 0\nmax = 6 4 3\nfloor = glow\nwalls = glow\nceiling = glow\n"
         "[box pier]\nmin = 0.1 0.1 0.1\nmax = 3.2 3.2 2.9\nmaterial = glow\n"
         "[box shelf]\nmin = 5.1 0.1 1.4\nmax = 5.9 0.9 1.5\nmaterial = glow\n"
         "[light]\nposition = 4.5 2.5 2.55\nflux = 1\ndim = 0\n");
    solve(*state, LAMBERT_FOCUS_SURFACES);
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
        cmocka_unit_test(the_sun_gives_the_clamped_cosine_up_to_order_two),
        cmocka_unit_test(probes_in_offices_agree_with_sensors),
        cmocka_unit_test(every_side_of_a_probe_agrees_under_a_luminous_ceiling),
        cmocka_unit_test(probes_in_solids_and_surfaces_are_marked_and_filled),
        cmocka_unit_test(options_are_checked),
    };
    return RUN_WITH_FIXTURE(tests);
}
