/* Keys at frames: their values in between, settings and edits of them, and what is refused. */
#include "tests/scene/fixture.h"

#include <stdio.h>

#define LAMP "[light]\nposition = 0 2 0\nintensity = 100\n"
#define FADING "[light]\nposition = 0 2 0\nintensity@0 = 100\nintensity@10 = 0\n"

/* Replaces the fixture's scene with that of another frame. */
static const lambert_scene *go_to(fixture *f, long frame) {
    lambert_scene *before = take_scene(f);
    lambert_error error;
    assert_ok(scene_at_frame(before, frame, &f->scene, &error));
    assert_ptr_equal(f->scene->triangles, before->triangles);
    assert_int_equal(f->scene->frame, frame);
    lambert_scene_destroy(&before);
    return f->scene;
}

static double candela_at(fixture *f, long frame) {
    return luminance(go_to(f, frame)->lights[0].intensity);
}

static void values_are_linear_between_keys_and_hold_outside(void **state) {
    const lambert_scene *scene =
        load(*state, "[box]\nmin = 0 0 0\nmax = 1 1 1\n"
                     "[light]\nPosition @ 30 = 3 2 1\nposition@10 = 1 2 5\nintensity = 1\n"
                     "[sky]\nmodel = uniform\nilluminance@-2 = 0\nilluminance@+010 = 1200\n"
                     "[camera]\nfov@10 = 20\nfov@14 = 60\n");
    assert_true(scene->is_animated);
    assert_int_equal(scene->frame, -2);
    assert_int_equal(scene->key_frame_count, 4);
    assert_memory_equal(scene->key_frames, ((long[]){-2, 10, 14, 30}), 4 * sizeof(long));
    assert_vec(scene->lights[0].position, 1, 2, 5, 0);

    assert_near(go_to(*state, 1)->sky.zenith.y, 300 / PI, 1e-9);
    assert_near(go_to(*state, 13)->cameras[0].fov_degrees, 50, 0);
    assert_vec(go_to(*state, 15)->lights[0].position, 1.5, 2, 4, 0);
    assert_vec(go_to(*state, 1000)->lights[0].position, 3, 2, 1, 0);
    assert_false(load(*state, LAMP)->is_animated);
}

static void directions_turn_evenly_along_the_arc(void **state) {
    load(*state, "[sun]\ndirection@0 = 5 0 0\ndirection@90 = 0 0 -0.1\n");
    assert_vec(go_to(*state, 30)->sun.direction, sqrt(0.75), 0, -0.5, 1e-12);

    load(*state, "[scene]\nup = z\n[sun]\ndirection@0 = 1 0 0\ndirection@6 = -1 0 0\n" LAMP
                 "direction@0 = 0 1 0\ndirection@6 = 0 -2 0\ndirection@8 = 0 0 -1\n"
                 "direction@10 = 0 0 1\n");
    const lambert_scene *scene = go_to(*state, 1);
    assert_vec(scene->sun.direction, sqrt(0.75), 0, 0.5, 1e-12);
    assert_vec(scene->lights[0].direction, 0, sqrt(0.75), -0.5, 1e-12);
    assert_vec(go_to(*state, 9)->lights[0].direction, 1, 0, 0, 1e-12);
}

static void what_holds_is_the_same_to_the_bit(void **state) {
    load(*state, LAMP "direction@0 = 0.1 -0.7 0.3\ndirection@9 = 0.1 -0.7 0.3\n"
                      "color@0 = 0.1 0.2 0.3\ncolor@7 = 0.1 0.2 0.3\n"
                      "[camera]\nposition@0 = -0 0.1 0.7\nposition@7 = -0 0.1 0.7\n");
    fixture *f = *state;
    for (long frame = -1; frame < 11; frame++) {
        lambert_scene *at_frame;
        lambert_error error;
        assert_ok(scene_at_frame(f->scene, frame, &at_frame, &error));
        assert_same_scene(at_frame, f->scene);
        lambert_scene_destroy(&at_frame);
    }
}

static void settings_add_to_an_animation_or_replace_it(void **state) {
    write_text("fading.ini", FADING);
    load_file(*state, "fading.ini",
              SETTINGS("light.intensity@10=7", "light.intensity@5=0", "light.intensity@10=50"));
    assert_near(candela_at(*state, 1), 80, 1e-9);
    assert_near(candela_at(*state, 9), 40, 1e-9);
    assert_false(load_file(*state, "fading.ini", SETTINGS("light.intensity=3"))->is_animated);
    assert_false(load_file(*state, "fading.ini", SETTINGS("light.flux=3"))->is_animated);

    const lambert_scene *scene =
        load_file(*state, "fading.ini", SETTINGS("light.position@4=1 1 1"));
    assert_vec(scene->lights[0].position, 1, 1, 1, 0);
    scene = load_file(*state, "fading.ini",
                      SETTINGS("light a@1.5.position@2=1 2 3", "light a@1.5.flux=1"));
    assert_string_equal(scene->lights[1].name, "a@1.5");
}

static void an_edit_keeps_the_frame_and_leaves_the_original_alone(void **state) {
    fixture *f = *state;
    load(f, FADING);
    go_to(f, 5);
    lambert_scene *edited;
    lambert_error error;
    assert_ok(lambert_scene_edit(f->scene, SETTINGS("light.intensity@10=300"), 1, &edited, &error));
    assert_near(luminance(edited->lights[0].intensity), 200, 1e-9);
    lambert_scene_destroy(&edited);
    assert_near(candela_at(f, 5), 50, 1e-9);

    assert_false(edit(f, SETTINGS("light.intensity=1"))->is_animated);
    assert_int_equal(edit(f, SETTINGS("light.dim@8=1", "light.dim@4=0"))->frame, 4);
    assert_near(candela_at(f, 5), 0.25, 1e-12);
    assert_int_equal(edit(f, SETTINGS("-light"))->key_frame_count, 0);
}

static void a_saved_scene_keeps_its_keys(void **state) {
    load(*state, FADING "dim@-3 = 1\n");
    lambert_error error;
    assert_ok(lambert_scene_save(go_to(*state, 5), 0, "saved.ini", &error));
    assert_int_equal(load_file(*state, "saved.ini", NULL)->frame, -3);
    assert_near(candela_at(*state, 2), 80, 1e-9);
}

static void a_lamp_that_comes_on_later_counts_as_light(void **state) {
    fixture *f = *state;
    load(f, LAMP "dim@0 = 0\ndim@9 = 1\n");
    assert_int_equal(f->warning_count, 0);
    load(f, "[sun]\ndirection@0 = 1 -1 0\ndirection@9 = 1 1 0\n");
    assert_int_equal(f->warning_count, 0);
}

static void many_keys_may_come_in_any_order(void **state) {
    enum { KEYS = 100003 };
    FILE *file = fopen("many.ini", "w");
    fputs("[light]\nintensity = 1\ntarget = 0 0 0\n", file);
    for (long i = 0; i < KEYS; i++)
        fprintf(file, "position@%ld = %ld 1 0\n", 2 * (i * 7919 % KEYS), i * 7919 % KEYS);
    fclose(file);
    assert_int_equal(load_file(*state, "many.ini", NULL)->key_frame_count, KEYS);
    for (long frame = 1; frame < 2L * KEYS - 2; frame += 100)
        assert_near(go_to(*state, frame)->lights[0].position.x, (double)frame / 2, 0);
}

static void faults_in_keys_are_named(void **state) {
    refuse(*state, LAMP "position@1 = 0 0 0\n", ":4: give position either plainly or at frames");
    refuse(*state, FADING "intensity = 1\n", ":5: give intensity either plainly or at frames");
    refuse(*state, FADING "intensity@00 = 1\n",
           ":5: repeated key \"intensity@0\", first on line 3");
    refuse(*state, FADING "flux@20 = 1\n", ":5: give flux or intensity (line 3), not both");
    refuse(*state, LAMP "count@1 = 1 1 1\n", ":4: count in [light] cannot be animated");
    refuse(*state, "[camera]\nwidth@1 = 9\n", "width in [camera] cannot be animated");
    refuse(*state, "[sky]\nmodel@1 = uniform\n", "model in [sky] cannot be animated");
    refuse(*state, "[material]\nemission@1 = 9\n", "emission in [material] cannot be animated");
    refuse(*state, LAMP "dim@1.5 = 1\n", "must be a whole number from -1000000000 to 1000000000");
    refuse(*state, LAMP "dim@ = 1\n", "must be a whole number");
    refuse(*state, LAMP "dim@99999999999999999999 = 1\n", "must be a whole number");
    refuse(*state, LAMP "dim@1 = -1\n", "dim must be a number from 0 up");
    refuse(*state, LAMP "dimm@1 = 1\n", "the nearest known name is \"dim\"");

    write_text("fading.ini", FADING);
    refuse_file(*state, "fading.ini", SETTINGS("light.flux@5=1"), "intensity is given at frames");
    refuse_file(*state, "fading.ini", SETTINGS("light.dim@1.5=1"), "must be a whole number");
}

static void faults_between_keys_are_found_on_loading(void **state) {
    refuse(*state, "[camera]\nposition@0 = 0.1 0 0\nposition@6 = 0.7 0 0\ntarget = 0.3 0 0\n",
           ":4: target is where the camera itself is at frame 2");
    refuse(*state, LAMP "target@0 = 0 0 0\ntarget@1000000 = 0 8 0\n",
           ":4: target is where the light itself is at frame 250000");
    refuse(*state, LAMP "count = 1 1 2\nspacing@0 = 1 1 -1\nspacing@4 = 1 1 1\n",
           ":5: spacing puts the lights of a row in one place at frame 2");
    load(*state, LAMP "target@0 = 0 0 0\ntarget@3 = 0 4 0\n");
}

static void a_fault_of_one_light_in_an_array_names_its_frame(void **state) {
    fixture *f = *state;
    load(f, LAMP "count = 2 1 1\nspacing = 1 0 0\ntarget@0 = 1 0 0\ntarget@2 = 1 4 0\n");
    lambert_scene *at_frame;
    assert_int_equal(scene_at_frame(f->scene, 1, &at_frame, &f->error), LAMBERT_BAD_INPUT);
    assert_null(at_frame);
    assert_contains(f->error.message, ":6: target is where the light itself is at frame 1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_linear_between_keys_and_hold_outside),
        cmocka_unit_test(directions_turn_evenly_along_the_arc),
        cmocka_unit_test(what_holds_is_the_same_to_the_bit),
        cmocka_unit_test(settings_add_to_an_animation_or_replace_it),
        cmocka_unit_test(an_edit_keeps_the_frame_and_leaves_the_original_alone),
        cmocka_unit_test(a_saved_scene_keeps_its_keys),
        cmocka_unit_test(a_lamp_that_comes_on_later_counts_as_light),
        cmocka_unit_test(many_keys_may_come_in_any_order),
        cmocka_unit_test(faults_in_keys_are_named),
        cmocka_unit_test(faults_between_keys_are_found_on_loading),
        cmocka_unit_test(a_fault_of_one_light_in_an_array_names_its_frame),
    };
    return RUN_WITH_FIXTURE(tests);
}
