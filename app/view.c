/* lambert view: a scene in a window. */
#include <math.h>
#include <stdlib.h>

#include "app/task.h"
#include "app/viewer/window.h"

static const flag tour_flag = {
    .name = "--tour",
    .value = "SECONDS",
    .help = "Move the camera and the first light, or else the sun, for that long; then exit.",
};

static lambert_status read_tour(const arguments *args, double *seconds, lambert_error *error) {
    const char *text = flag_value(args, &tour_flag);
    char *end = NULL;
    *seconds = text ? strtod(text, &end) : 0;
    if (text && (*end || !isfinite(*seconds) || *seconds <= 0))
        return FAIL(error, LAMBERT_BAD_INPUT, "--tour takes seconds above 0, not '%s'", text);
    return LAMBERT_OK;
}

static lambert_status view(command_task *task, lambert_error *error) {
    const arguments *args = task->args;
    viewer_options options = {.path = args->operands[0],
                              .reading = task->scene_options,
                              .device = flag_value(args, &device_flag),
                              .terminal = &task->terminal};
    TRY(read_tour(args, &options.tour_seconds, error));
    TRY(lambert_scene_find_camera(task->scene, flag_value(args, &camera_flag), &options.camera,
                                  error));
#ifdef HAS_VIEWER
    viewer_result outcome = {0};
    lambert_status status = window_run(task->scene, &options, &outcome, error);
    task->stats = (run_stats){outcome.device, outcome.stats, .has_frames = true,
                              .frames_per_second = outcome.frames_per_second};
    task->has_busy_threads = outcome.has_busy_threads;
    return status;
#else
    return FAIL(error, LAMBERT_DEVICE_FAILED,
                "this build has no viewer, which needs SDL2 and -DLAMBERT_VIEWER=ON; "
                "'lambert render' makes a picture without it");
#endif
}

static exit_status run(const arguments *args) {
    return task_run_without_device(args, view);
}

const command view_command = {
    .name = "view",
    .operands = {"SCENE"},
    .summary = "Walk through a scene in a window, and edit its lights. H lists the keys.",
    .flags = (const flag *const[]){&camera_flag, &tour_flag, &quality_flag, &device_flag, &set_flag,
                                   &stats_flag, &quiet_flag, NULL},
    .run = run,
};
