/* The thread that finds a year of daylight. It opens the device for itself, so that the picture can
 * follow the camera meanwhile. */
#ifndef APP_VIEWER_YEAR_WORKER_H
#define APP_VIEWER_YEAR_WORKER_H

#include "app/viewer/thread.h"

typedef struct year_output {
    progress progress;
    char warnings[WARNINGS_BYTES];
    lambert_year *year; /* once it is found, and until it is collected */
    lambert_year_map maps[LAMBERT_YEAR_MAPS];
    lambert_status status;
    lambert_error error;
} year_output;

/* Start from zeros. The thread starts with the first request. */
typedef struct year_worker {
    thread thread;
    const char *device_choice;

    /* Guarded by the thread's lock */
    lambert_scene *next; /* or NULL */
    bool is_cancelled;   /* of the year in work */
    year_output output;
} year_worker;

/* Cancels any year in work, drops any that was not collected, and starts on that of `scene`. */
lambert_status year_worker_request(year_worker *self, const char *device_choice,
                                   const lambert_scene *scene, lambert_error *error);
void year_worker_cancel(year_worker *self);

/* Takes the latest output, whose year the caller then owns. False if there is nothing new. */
bool year_worker_collect(year_worker *self, year_output *output);

/* False if the thread has not ended in time; see thread_stop. */
bool year_worker_stop(year_worker *self, Uint32 timeout_ms);

#endif
