/* An animation of a moving light, against stills that are each solved from scratch. */
#include <stdio.h>

#include "app/saver.h"
#include "base/clock.h"
#include "base/sort.h"
#include "bench/bench.h"
#include "bench/edits.h"

enum { FRAMES = 100, STILLS = 3, KEYS = 9 };

typedef struct animation_bench {
    lambert_device *device;
    lambert_scene *scene;
    lambert_solution *solution;
    lambert_image *image, *compared[STILLS];
    saver saver;
} animation_bench;

static lambert_status solve_from_scratch(animation_bench *b, lambert_error *error) {
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_CAMERAS;
    options.lit_once = true;
    lambert_solution_destroy(&b->solution);
    return lambert_solve(b->device, b->scene, &options, &b->solution, error);
}

static void remove_file(void *user, const char *path) {
    (void)user;
    (void)remove(path);
}

/* Saves as `lambert render` does, since saving is part of a frame's cost. */
static lambert_status render_and_save(animation_bench *b, int frame, lambert_error *error) {
    enum { PATH_BYTES = 64 };
    lambert_image *image;
    TRY(lambert_render(b->solution, NULL, &image, error));
    char *paths = calloc(PATH_BYTES, 1);
    if (!paths) {
        lambert_image_destroy(&image);
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    }
    (void)snprintf(paths, PATH_BYTES, "lambert-bench-%d.png", frame);
    return saver_add(&b->saver, image, paths, error);
}

/* Frames between keys, for which the irradiance cache's records were not placed. */
static long compared_frame(int still) {
    return 7 + 36 * still;
}

static lambert_status run_animation(animation_bench *b, const lambert_scene *scene, double *seconds,
                                    lambert_error *error) {
    light_edit keys[KEYS];
    const char *edits[KEYS];
    for (int i = 0; i < KEYS; i++) {
        keys[i] = edit_light(scene, position_on_circle(scene, (double)i / (KEYS - 1)),
                             i * FRAMES / (KEYS - 1));
        edits[i] = keys[i].text;
    }
    TRY(lambert_scene_edit(scene, edits, KEYS, &b->scene, error));
    double started_s = now_s();
    TRY(solve_from_scratch(b, error));
    for (int frame = 0; frame < FRAMES; frame++) {
        TRY(lambert_solution_seek(b->solution, frame, error));
        TRY(render_and_save(b, frame, error));
    }
    TRY(saver_finish(&b->saver, LAMBERT_OK, error));
    *seconds = now_s() - started_s;
    for (int i = 0; i < STILLS; i++) {
        TRY(lambert_solution_seek(b->solution, compared_frame(i), error));
        TRY(lambert_render(b->solution, NULL, &b->compared[i], error));
    }
    return LAMBERT_OK;
}

static lambert_status time_still(animation_bench *b, const lambert_scene *scene,
                                 const lambert_scene *animated, long frame, double *seconds,
                                 lambert_error *error) {
    lambert_scene *posed;
    TRY(scene_at_frame(animated, frame, &posed, error));
    light_edit edit = edit_light(scene, light_position(posed), -1);
    lambert_scene_destroy(&posed);
    lambert_solution_destroy(&b->solution);
    lambert_scene_destroy(&b->scene);
    TRY(lambert_scene_edit(scene, (const char *[]){edit.text}, 1, &b->scene, error));
    double started_s = now_s();
    TRY(solve_from_scratch(b, error));
    TRY(render_and_save(b, 0, error));
    TRY(saver_finish(&b->saver, LAMBERT_OK, error));
    *seconds = now_s() - started_s;
    return LAMBERT_OK;
}

static lambert_status compare_with_stills(animation_bench *b, const lambert_scene *scene,
                                          const lambert_scene **animated, report *r,
                                          lambert_error *error) {
    double run_s, still_s[STILLS], worst = 0;
    TRY(time_still(b, scene, scene, 0, still_s, error)); /* warm-up: compiles the kernels */
    lambert_solution_destroy(&b->solution);
    lambert_scene_destroy(&b->scene);
    TRY(run_animation(b, scene, &run_s, error));
    *animated = scene_retain(b->scene);
    for (int i = 0; i < STILLS; i++) {
        lambert_difference difference;
        TRY(time_still(b, scene, *animated, compared_frame(i), &still_s[i], error));
        lambert_image_destroy(&b->image);
        TRY(lambert_render(b->solution, NULL, &b->image, error));
        TRY(lambert_image_compare(b->compared[i], b->image, &difference, NULL, error));
        worst = greater(worst, difference.mean_percent);
    }
    sort_doubles(still_s, STILLS);
    report_add(r, "still_s", still_s[STILLS / 2], "solve, render and save; the median");
    report_add(r, "animation_s", run_s, "the same for 100 frames");
    report_add(r, "animation_in_stills", run_s / still_s[STILLS / 2], "");
    report_add(r, "frame_vs_still_percent", worst, "mean difference; the worst of three frames");
    return LAMBERT_OK;
}

lambert_status bench_frames(lambert_device *device, const lambert_scene *scene, report *r,
                            lambert_error *error) {
    animation_bench b = {.device = device, .saver = {.wrote = remove_file}};
    const lambert_scene *animated = NULL;
    lambert_status status =
        saver_finish(&b.saver, compare_with_stills(&b, scene, &animated, r, error), error);
    for (int i = 0; i < STILLS; i++)
        lambert_image_destroy(&b.compared[i]);
    lambert_image_destroy(&b.image);
    lambert_solution_destroy(&b.solution);
    lambert_scene_destroy(&b.scene);
    scene_release(&animated);
    return status;
}
