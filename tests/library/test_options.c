/* Option structs from older and newer headers than the library's. */
#include "tests/engine/fixture.h"

#include <stdlib.h>
#include <string.h>

static const char *const lamp[] = {"light.position=0 1 0", "light.intensity=5"};

/* On the heap and cut short, so that AddressSanitizer would see a read past its end. */
static void what_an_older_struct_lacks_has_its_default(void **state) {
    (void)state;
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = lamp;
    options.setting_count = 2;
    options.struct_size = offsetof(lambert_scene_options, needs_no_light);
    void *older = malloc(options.struct_size);
    assert_non_null(older);
    memcpy(older, &options, options.struct_size);

    lambert_error error;
    lambert_scene *scene;
    lambert_light light;
    assert_ok(lambert_scene_create(NULL, older, &scene, &error));
    assert_true(lambert_scene_light(scene, 0, &light));
    lambert_scene_destroy(&scene);
    free(older);
}

static void assert_refused(lambert_status status, const lambert_error *error, const char *cause) {
    assert_int_equal(status, LAMBERT_BAD_INPUT);
    assert_non_null(strstr(error->message, cause));
}

static void a_newer_struct_is_refused(void **state) {
    (void)state;
    struct {
        lambert_scene_options known;
        double new_field;
    } newer = {lambert_scene_defaults(), 1};
    newer.known.struct_size = sizeof newer;
    lambert_error error;
    lambert_scene *scene;
    assert_refused(lambert_scene_create(NULL, &newer.known, &scene, &error), &error, "newer than");
    assert_null(scene);
}

#define assert_wants_defaults(call) assert_refused(call, &error, "_defaults function")

static void every_function_refuses_options_without_a_size(void **state) {
    fixture *f = *state;
    load(f, NULL, "[solver]\nquality = draft\npatch_size = 1\n[room]\nmin = 0 0 0\nmax = 1 1 1\n");
    solve(f, LAMBERT_FOCUS_ALL);
    lambert_error error;
    lambert_scene *scene;
    lambert_solution *solution;
    lambert_factors *factors;
    lambert_heat *heat;
    lambert_preview *preview;
    lambert_frame *frame;
    bool idle;
    assert_wants_defaults(
        lambert_scene_load("scene.ini", &(lambert_scene_options){0}, &scene, &error));
    assert_wants_defaults(lambert_scene_create(&(lambert_arrays){0}, NULL, &scene, &error));
    assert_wants_defaults(
        lambert_solve(f->device, f->scene, &(lambert_solve_options){0}, &solution, &error));
    assert_wants_defaults(
        lambert_render(f->solution, &(lambert_render_options){0}, &f->image, &error));
    assert_wants_defaults(
        lambert_write_report(f->solution, &(lambert_report_options){0}, "a.html", &error));
    assert_wants_defaults(lambert_bake(f->solution, &(lambert_bake_options){0}, &error));
    assert_wants_defaults(
        lambert_bake_probes(f->device, f->scene, &(lambert_probe_options){0}, NULL, &error));
    assert_wants_defaults(lambert_bake_check(f->scene, &(lambert_bake_options){0}, &error));
    assert_wants_defaults(
        lambert_view_factors(f->device, f->scene, &(lambert_factor_options){0}, &factors, &error));
    assert_wants_defaults(
        lambert_solve_heat(f->device, f->scene, &(lambert_heat_options){0}, &heat, &error));
    assert_ok(lambert_preview_create(f->device, NULL, &preview, &error));
    assert_wants_defaults(lambert_preview_step(preview, f->scene, &(lambert_preview_options){0},
                                               &frame, &idle, &error));
    lambert_preview_destroy(&preview);
}

static void numbers_that_an_enum_lacks_are_refused(void **state) {
    fixture *f = *state;
    load(f, NULL, "[solver]\nquality = draft\npatch_size = 1\n[room]\nmin = 0 0 0\nmax = 1 1 1\n");
    solve(f, LAMBERT_FOCUS_ALL);
    lambert_error error;
    lambert_surface *surfaces;
    size_t count;
    assert_refused(lambert_measure_surfaces(f->solution, 3, &surfaces, &count, &error), &error,
                   "no grouping number 3");
    lambert_factors *factors;
    lambert_factor_options factoring = lambert_factor_defaults();
    factoring.by = (lambert_grouping)-1;
    assert_refused(lambert_view_factors(f->device, f->scene, &factoring, &factors, &error), &error,
                   "no grouping number -1");
    lambert_render_options rendering = lambert_render_defaults();
    rendering.show = LAMBERT_SHOW_LUMINANCE + 1;
    assert_refused(lambert_render(f->solution, &rendering, &f->image, &error), &error, "no show");
}

/* A member that is added later must begin where the struct ends now, and not in its padding. */
#define ENDS_WITH(type, member)                                                                    \
    (offsetof(type, member) + sizeof(((type *)NULL)->member) == sizeof(type))

_Static_assert(ENDS_WITH(lambert_scene_options, listener), "");
_Static_assert(ENDS_WITH(lambert_crew, user), "");
_Static_assert(ENDS_WITH(lambert_arrays, sensors), "");
_Static_assert(ENDS_WITH(lambert_solve_options, cache_folder), "");
_Static_assert(ENDS_WITH(lambert_render_options, camera), "");
_Static_assert(ENDS_WITH(lambert_report_options, surface_details), "");
_Static_assert(ENDS_WITH(lambert_bake_options, size), "");
_Static_assert(ENDS_WITH(lambert_probe_options, cache_folder), "");
_Static_assert(ENDS_WITH(lambert_factor_options, listener), "");
_Static_assert(ENDS_WITH(lambert_heat_options, listener), "");
_Static_assert(ENDS_WITH(lambert_preview_options, traced), "");

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_an_older_struct_lacks_has_its_default),
        cmocka_unit_test(a_newer_struct_is_refused),
        cmocka_unit_test(every_function_refuses_options_without_a_size),
        cmocka_unit_test(numbers_that_an_enum_lacks_are_refused),
    };
    return RUN_WITH_FIXTURE(tests);
}
