/* An animation of a moving light, beside stills that each start from nothing. */
#include <stdio.h>

#include "app/saver.h"
#include "base/clock.h"
#include "base/sort.h"
#include "bench/bench.h"
#include "bench/motion.h"

enum { FRAMES = 100, STILLS = 3, KEYS = 9 };

typedef struct screening {
    lambert_device *device;
    lambert_scene *scene;
    lambert_solution *solution;
    lambert_image *image, *judged[STILLS];
    saver saver;
} screening;

static lambert_status solve_anew(screening *s, lambert_error *error) {
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_CAMERAS;
    options.lit_once = true;
    lambert_solution_destroy(&s->solution);
    return lambert_solve(s->device, s->scene, &options, &s->solution, error);
}

static void remove_file(void *user, const char *path) {
    (void)user;
    (void)remove(path);
}

/* Saving is part of a frame's cost. It is done as `lambert render` does it. */
static lambert_status take_and_save(screening *s, int frame, lambert_error *error) {
    enum { PATH_ROOM = 64 };
    lambert_image *image;
    TRY(lambert_render(s->solution, NULL, &image, error));
    char *paths = calloc(PATH_ROOM, 1);
    if (!paths) {
        lambert_image_destroy(&image);
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    }
    (void)snprintf(paths, PATH_ROOM, "lambert-bench-%d.png", frame);
    return saver_add(&s->saver, image, paths, error);
}

/* Frames between keys, where the probes were not told what to expect. */
static long judged_frame(int still) {
    return 7 + 36 * still;
}

static lambert_status run_animation(screening *s, const lambert_scene *scene, double *seconds,
                                    lambert_error *error) {
    light_edit keys[KEYS];
    const char *edits[KEYS];
    for (int i = 0; i < KEYS; i++) {
        keys[i] = put_light(scene, circling_place(scene, (double)i / (KEYS - 1)),
                            i * FRAMES / (KEYS - 1));
        edits[i] = keys[i].text;
    }
    TRY(lambert_scene_edit(scene, edits, KEYS, &s->scene, error));
    double started_s = now_s();
    TRY(solve_anew(s, error));
    for (int frame = 0; frame < FRAMES; frame++) {
        TRY(lambert_solution_seek(s->solution, frame, error));
        TRY(take_and_save(s, frame, error));
    }
    TRY(saver_finish(&s->saver, LAMBERT_OK, error));
    *seconds = now_s() - started_s;
    for (int i = 0; i < STILLS; i++) {
        TRY(lambert_solution_seek(s->solution, judged_frame(i), error));
        TRY(lambert_render(s->solution, NULL, &s->judged[i], error));
    }
    return LAMBERT_OK;
}

static lambert_status take_still(screening *s, const lambert_scene *scene,
                                 const lambert_scene *animated, long frame, double *seconds,
                                 lambert_error *error) {
    lambert_scene *posed;
    TRY(scene_at_frame(animated, frame, &posed, error));
    light_edit there = put_light(scene, light_place(posed), -1);
    lambert_scene_destroy(&posed);
    lambert_solution_destroy(&s->solution);
    lambert_scene_destroy(&s->scene);
    TRY(lambert_scene_edit(scene, (const char *[]){there.text}, 1, &s->scene, error));
    double started_s = now_s();
    TRY(solve_anew(s, error));
    TRY(take_and_save(s, 0, error));
    TRY(saver_finish(&s->saver, LAMBERT_OK, error));
    *seconds = now_s() - started_s;
    return LAMBERT_OK;
}

static lambert_status screen(screening *s, const lambert_scene *scene,
                             const lambert_scene **animated, report *r, lambert_error *error) {
    double run_s, still_s[STILLS], worst = 0;
    TRY(take_still(s, scene, scene, 0, still_s, error)); /* it pays for compiling */
    lambert_solution_destroy(&s->solution);
    lambert_scene_destroy(&s->scene);
    TRY(run_animation(s, scene, &run_s, error));
    *animated = scene_retain(s->scene);
    for (int i = 0; i < STILLS; i++) {
        lambert_difference difference;
        TRY(take_still(s, scene, *animated, judged_frame(i), &still_s[i], error));
        lambert_image_destroy(&s->image);
        TRY(lambert_render(s->solution, NULL, &s->image, error));
        TRY(lambert_image_compare(s->judged[i], s->image, &difference, NULL, error));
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
    screening s = {.device = device, .saver = {.wrote = remove_file}};
    const lambert_scene *animated = NULL;
    lambert_status status = saver_finish(&s.saver, screen(&s, scene, &animated, r, error), error);
    for (int i = 0; i < STILLS; i++)
        lambert_image_destroy(&s.judged[i]);
    lambert_image_destroy(&s.image);
    lambert_solution_destroy(&s.solution);
    lambert_scene_destroy(&s.scene);
    scene_release(&animated);
    return status;
}
