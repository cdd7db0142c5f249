/* The viewer's window, and its interface to the view command, which needs no SDL header. */
#ifndef APP_VIEWER_WINDOW_H
#define APP_VIEWER_WINDOW_H

#include "app/console.h"

typedef struct viewer_options {
    const char *path;
    lambert_scene_options reading; /* for reloading the scene */
    size_t camera;
    const char *device;
    double tour_seconds; /* 0 leaves the moving to the user */
    console *terminal;
} viewer_options;

typedef struct viewer_result {
    lambert_device_info device;
    lambert_stats stats;
    double frames_per_second; /* while something moved */
    bool has_busy_threads;    /* threads are still in calls that cannot be interrupted */
} viewer_result;

/* Shows a scene until its window is closed. */
lambert_status window_run(const lambert_scene *scene, const viewer_options *options,
                          viewer_result *outcome, lambert_error *error);

#endif
