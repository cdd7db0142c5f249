/* Lamps, sun and sky. */
#include "tests/scene/fixture.h"

#include "scene/sources.h"

#define AT_ORIGIN "[light]\nposition = 0 0 0\n"

/* The falloff that scene.h defines, summed over thin rings. */
static double integrated_flux(const scene_light *light) {
    enum { RINGS = 100000 };
    double sum = 0, step = acos(light->cos_outer) / RINGS;
    for (int i = 0; i < RINGS; i++) {
        double angle = (i + 0.5) * step, width = light->cos_inner - light->cos_outer;
        double t = width > 0 ? clamp((cos(angle) - light->cos_outer) / width, 0, 1) : 1;
        sum += t * t * 2 * PI * sin(angle) * step;
    }
    return sum * luminance(light->intensity);
}

static void flux_is_what_the_light_emits(void **state) {
    static const char *const lights[] = {
        AT_ORIGIN "flux = 1000\n",
        AT_ORIGIN "flux = 1000\ncolor = 1 0.5 0.1\ntype = spot\n",
        AT_ORIGIN "flux = 1000\ncone_angle = 3\nsoftness = 0\n",
        AT_ORIGIN "flux = 4000\ndim = 0.25\ncone_angle = 120\nsoftness = 1\n",
        AT_ORIGIN "flux = 1000\ncone_angle = 360\nsoftness = 0.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(lights); i++)
        assert_near(integrated_flux(load(*state, lights[i])->lights), 1000, 1e-3);
}

static void other_keys_imply_a_spot(void **state) {
    fixture *f = *state;
    const scene_light *light = load(f, AT_ORIGIN "intensity = 1\n")->lights;
    assert_true(light->cos_inner == -1 && light->cos_outer == -1);

    light = load(f, AT_ORIGIN "intensity = 1\ncone_angle = 120\nsoftness = 0.25\n")->lights;
    assert_near(light->cos_outer, 0.5, 1e-12);
    assert_near(light->cos_inner, sqrt(0.5), 1e-12);
    assert_vec(light->direction, 0, -1, 0, 0);

    light = load(f, AT_ORIGIN "intensity = 1\ncone_angle = 9\ntype = point\n")->lights;
    assert_true(light->cos_outer == -1);
    assert_contains(f->warnings, "scene.ini:5: a point light");
}

static void each_light_of_an_array_aims_at_the_target(void **state) {
    const lambert_scene *scene = load(*state, "[light]\nposition = 0 0 4\nintensity = 1\n"
                                              "count = 2 3 1\nspacing = 3 -1 0\ntarget = 0 0 0\n");
    assert_int_equal(scene->light_count, 6);
    assert_vec(scene->lights[5].position, 3, -2, 4, 0);
    assert_vec(scene->lights[1].direction, -0.6, 0, -0.8, 1e-12);

    refuse(*state, AT_ORIGIN "flux = 1\ntarget = 0 0 0\n", ":4: target is where the light");
    refuse(*state, AT_ORIGIN "flux = 1\ncount = 1 2 1\n", ":4: count asks for 2 lights along y");
    refuse(*state, AT_ORIGIN "flux = 1\ncount = 100000 100000 100000\nspacing = 1 1 1\n",
           "past the limit of 100000");
}

static void the_sky_gives_its_illuminance_and_lights_the_ground(void **state) {
    const lambert_scene *scene = load(*state, "[scene]\nup = z\n[sky]\ncolor = 0.5 0.7 1\n"
                                              "[sun]\ndirection = 4 0 3\ncolor = 1 0.9 0.5\n");
    /* The integral of (h + (z - h) cos) cos over the hemisphere. */
    double zenith = luminance(scene->sky.zenith), horizon = luminance(scene->sky.horizon);
    assert_near(PI * horizon + 2 * PI / 3 * (zenith - horizon), 10000, 1e-6);
    assert_near(zenith / horizon, 3, 1e-12);
    assert_near(luminance(scene->sun.illuminance), 100000, 1e-6);
    assert_near(luminance(scene->sky.ground), 0.2 * (10000 + 60000) / PI, 1e-6);
}

static void a_dark_scene_gets_a_warning(void **state) {
    fixture *f = *state;
    const lambert_scene *scene = load(f, "[sun]\ndirection = 1 -0.1 0\n");
    assert_vec(scene->sun.illuminance, 0, 0, 0, 0);
    assert_vec(scene->sky.ground, 0, 0, 0, 0);
    assert_contains(f->warnings, "nothing gives light");
}

static void only_an_unlit_bare_model_gets_daylight(void **state) {
    fixture *f = *state;
    write_text("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    const lambert_scene *scene = load_file(f, "bare.obj", NULL);
    assert_true(scene->sun.illuminance.y > 0 && scene->sky.zenith.y > 0 && f->warning_count == 0);
    assert_true(scene->sun.direction.y > 0);
    assert_true(vec_dot(scene->sun.direction, scene->cameras[0].forward) < 0);

    scene = load_file(f, "bare.obj", SETTINGS("material model.emission=1"));
    assert_true(scene->sun.illuminance.y == 0 && scene->sky.zenith.y == 0);
    scene = load_file(f, "bare.obj", SETTINGS("light.position=0 1 0", "light.flux=1"));
    assert_true(scene->sun.illuminance.y == 0 && scene->sky.zenith.y == 0);
    scene = load_file(f, "bare.obj", SETTINGS("sky.illuminance=700"));
    assert_true(scene->sun.illuminance.y == 0);
    assert_near(scene->sky.zenith.y, 900 / PI, 1e-9);
    scene = load_file(f, "bare.obj", SETTINGS("sun.illuminance=5"));
    assert_near(luminance(scene->sun.illuminance), 5, 1e-12);
    assert_true(scene->sky.zenith.y > 0);
}

static void no_two_sources_have_one_name(void **state) {
    const lambert_scene *scene =
        load(*state, "[light sun]\nposition = 0 1 0\nflux = 1\n[light lamp]\nposition = 0 2 0\n"
                     "flux = 1\n[light material lamp]\nposition = 0 3 0\nflux = 1\n"
                     "[box lamp]\nmin = 2 0 0\nmax = 3 1 1\n[material lamp]\nemission = 1\n"
                     "[sun]\ndirection = 0 1 0\n");
    static const char *const names[] = {"light sun", "lamp", "material lamp", "material lamp 4",
                                        "sun"};
    arena memory = {0};
    source_list list;
    lambert_error error;
    assert_int_equal(scene_list_sources(scene, &memory, &list, &error), LAMBERT_OK);
    assert_int_equal(list.count, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(list.items[i].name, names[i]);
    arena_release(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flux_is_what_the_light_emits),
        cmocka_unit_test(other_keys_imply_a_spot),
        cmocka_unit_test(each_light_of_an_array_aims_at_the_target),
        cmocka_unit_test(the_sky_gives_its_illuminance_and_lights_the_ground),
        cmocka_unit_test(a_dark_scene_gets_a_warning),
        cmocka_unit_test(only_an_unlit_bare_model_gets_daylight),
        cmocka_unit_test(no_two_sources_have_one_name),
    };
    return RUN_WITH_FIXTURE(tests);
}
