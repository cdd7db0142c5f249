/* A solution that is lit again, against a fresh one of the same scene. */
#include "tests/engine/fixture.h"

#include <string.h>

#define ROOM                                                                                       \
    "[solver]\nquality = draft\npatch_size = 0.4\n"                                                \
    "[room]\nmin = 0 0 0\nmax = 4 3 2.5\nceiling = ceiling\n[material ceiling]\n"                  \
    "[opening]\nmin = 0 1 1\nmax = 0 2 2\n"                                                        \
    "[light]\nposition = 1 1 2\nintensity = 100\n"                                                 \
    "[camera]\nposition = 3.8 0.2 1.5\ntarget = 0 2 1\nwidth = 16\nheight = 12\n"
#define POINTS "2 1.5 0.8 0 0 1\n3 2 2.5 0 0 -1\n"

static uint64_t rays_in(const fixture *f, const char *stage) {
    lambert_stats stats = lambert_solution_stats(f->solution);
    return rays_in_stage(&stats, stage);
}

static void assert_as_if_fresh(fixture *f, double percent) {
    fixture fresh = {.device = f->device, .scene = f->scene};
    solve(&fresh, LAMBERT_FOCUS_ALL);
    read_sensors(f);
    read_sensors(&fresh);
    for (size_t i = 0; i < lambert_scene_sensor_count(f->scene); i++)
        assert_close(f->readings[i].lux, fresh.readings[i].lux, percent);
    assert_close(mean_luminance(f, LAMBERT_SHOW_LIT), mean_luminance(&fresh, LAMBERT_SHOW_LIT),
                 percent);
    lambert_image_destroy(&fresh.image);
    lambert_solution_destroy(&fresh.solution);
}

/* With a patch size of its own, the room has the same patches in any light. */
static void each_edit_gives_the_fresh_light_on_the_old_links(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM);
    solve(f, LAMBERT_FOCUS_ALL);
    const char *const *const edits[] = {
        SETTINGS("light.position=3 2 1.5", "light.color=1 0.5 0.2"),
        SETTINGS("material ceiling.reflectance=0.8"),
        SETTINGS("sky.illuminance=5000", "sun.direction=-1 0.2 0.6"),
        SETTINGS("solver.bounces=2"),
        SETTINGS("-solver", "solver.quality=draft", "solver.patch_size=0.4"),
        SETTINGS("-light", "-sun", "-sky", "material ceiling.emission=20"),
    };
    for (size_t i = 0; i < sizeof edits / sizeof *edits; i++) {
        uint64_t links = rays_in(f, "links"), records = rays_in(f, "sensors");
        relight(f, edits[i]);
        assert_true(links > 0 && rays_in(f, "links") == links);
        assert_int_equal(rays_in(f, "sensors"), records); /* a new solution would count from 0 */
        assert_as_if_fresh(f, 1e-9);
    }
}

static void a_camera_s_edit_needs_no_light(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM);
    solve(f, LAMBERT_FOCUS_ALL);
    uint64_t direct = rays_in(f, "direct");
    relight(f, SETTINGS("camera.fov=50"));
    assert_int_equal(rays_in(f, "direct"), direct);
    assert_as_if_fresh(f, 2); /* which finds its portals from elsewhere */
}

static void other_patches_or_geometry_start_afresh(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM);
    solve(f, LAMBERT_FOCUS_ALL);
    relight(f, SETTINGS("solver.patch_size=0.5"));
    assert_as_if_fresh(f, 1e-9);

    lambert_solution *kept = f->solution;
    f->solution = NULL;
    load(f, POINTS, ROOM "[box]\nmin = 1.5 1 1\nmax = 2.5 2 1.1\n");
    f->solution = kept;
    lambert_error error;
    assert_ok(lambert_relight(&f->solution, f->scene, &error));
    assert_as_if_fresh(f, 1e-9);
}

static void animations_and_solutions_lit_once_start_afresh(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM);
    lambert_solve_options options = lambert_solve_defaults();
    options.lit_once = true;
    lambert_error error;
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    relight(f, SETTINGS("light.intensity=30"));
    assert_as_if_fresh(f, 1e-9);

    solve(f, LAMBERT_FOCUS_ALL);
    relight(f, SETTINGS("light.dim@0=0.5", "light.dim@9=1"));
    assert_as_if_fresh(f, 1e-9);
    relight(f, SETTINGS("light.dim=0.7"));
    assert_as_if_fresh(f, 1e-9);
}

/* The patches were laid for a camera in the other room. */
static void patches_that_no_longer_fit_are_remeshed(void **state) {
    fixture *f = *state;
    load(f, NULL,
         "[solver]\nquality = draft\n[room a]\nmin = 0 0 0\nmax = 3 3 3\n"
         "[room b]\nmin = 9 0 0\nmax = 12 3 3\n[light]\nposition = 10 1 2\nintensity = 100\n"
         "[camera]\nposition = 1 1 1\ntarget = 2 2 1\nwidth = 16\nheight = 12\n");
    solve(f, LAMBERT_FOCUS_ALL);
    relight(f, SETTINGS("camera.position=10 1 1", "camera.target=11 2 1"));
    double relit = mean_luminance(f, LAMBERT_SHOW_PATCHES);
    solve(f, LAMBERT_FOCUS_ALL);
    assert_close(relit, mean_luminance(f, LAMBERT_SHOW_PATCHES), 1e-9);
}

static void a_cancelled_one_is_destroyed(void **state) {
    fixture *f = *state;
    load(f, POINTS, ROOM);
    bool cancelled = false;
    solve_cancellably(f, &cancelled);
    lambert_error error;
    lambert_scene *dimmed;
    assert_ok(lambert_scene_edit(f->scene, SETTINGS("light.dim=0.5"), 1, &dimmed, &error));
    cancelled = true;
    assert_int_equal(lambert_relight(&f->solution, dimmed, &error), LAMBERT_CANCELLED);
    assert_null(f->solution);
    lambert_scene_destroy(&dimmed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_edit_gives_the_fresh_light_on_the_old_links),
        cmocka_unit_test(a_camera_s_edit_needs_no_light),
        cmocka_unit_test(other_patches_or_geometry_start_afresh),
        cmocka_unit_test(animations_and_solutions_lit_once_start_afresh),
        cmocka_unit_test(patches_that_no_longer_fit_are_remeshed),
        cmocka_unit_test(a_cancelled_one_is_destroyed),
    };
    return RUN_WITH_FIXTURE(tests);
}
