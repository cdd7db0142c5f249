/* lambert view: a scene in a window. */
#include <math.h>
#include <stdlib.h>

#include "app/job.h"
#include "app/viewer/window.h"

static const flag tour_flag = {
    .name = "--tour",
    .value = "SECONDS",
    .help = "Move the camera and the first light, or else the sun, for that long; then exit.",
};

static lambert_status read_tour(const arguments *given, double *seconds, lambert_error *error) {
    const char *text = flag_value(given, &tour_flag);
    char *end = NULL;
    *seconds = text ? strtod(text, &end) : 0;
    if (text && (*end || !isfinite(*seconds) || *seconds <= 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "--tour takes seconds above 0, not '%s'", text);
    return LAMBERT_OK;
}

static lambert_status view(job *task, lambert_error *error) {
    const arguments *given = task->given;
    viewer_options options = {.path = given->operands[0],
                              .reading = task->reading,
                              .device = flag_value(given, &device_flag),
                              .terminal = &task->screen};
    TRY(read_tour(given, &options.tour_seconds, error));
    TRY(lambert_scene_find_camera(task->scene, flag_value(given, &camera_flag), &options.camera,
                                  error));
#ifdef HAS_VIEWER
    viewer_outcome outcome = {0};
    lambert_status status = window_run(task->scene, &options, &outcome, error);
    task->figures = (figures){outcome.device, outcome.stats, .has_frames = true,
                              .frames_per_second = outcome.frames_per_second};
    task->has_busy_threads = outcome.left_threads;
    return status;
#else
    return FAIL(error, LAMBERT_DEVICE_FAILED,
                "this build has no viewer, which needs SDL2 and -DLAMBERT_VIEWER=ON; "
                "'lambert render' makes a picture without it");
#endif
}

static exit_status run(const arguments *given) {
    return job_run_without_device(given, view);
}

const command view_command = {
    .name = "view",
    .operands = {"SCENE"},
    .summary = "Walk through a scene in a window, and edit its lights. H lists the keys.",
    .flags = (const flag *const[]){&camera_flag, &tour_flag, &quality_flag, &device_flag, &set_flag,
                                   &stats_flag, &quiet_flag, NULL},
    .run = run,
};
