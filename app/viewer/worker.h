/* The thread that makes the pictures. It works on the newest request, and then sleeps. */
#ifndef APP_VIEWER_WORKER_H
#define APP_VIEWER_WORKER_H

#include "app/viewer/thread.h"

/* A scene to show. Requests and queries count from 1, so that a result can name its origin. */
typedef struct request {
    uint64_t number;
    lambert_scene *scene;
    lambert_preview_options options; /* the worker sets `options.traced` */
    bool is_tracing;
    lambert_spot traced;
} request;

typedef struct lux_query {
    uint64_t number;
    lambert_spot spot;
} lux_query;

typedef struct worker_output {
    lambert_frame *frame; /* the newest, if it has not been collected */
    lambert_camera camera;
    char warnings[WARNINGS_BYTES]; /* a line each, since they were last collected */

    lambert_device_info device; /* has no name until the device is open */
    lambert_stats stats;
    progress progress;
    uint64_t finished_request, answered_query;
    double lux; /* the result of `answered_query` */

    lambert_status status; /* of the last step */
    lambert_error error;
    bool is_device_unusable; /* the device never worked */
} worker_output;

typedef struct worker {
    thread thread;
    const char *device_choice;

    /* Guarded by the thread's lock. A number of 0 means that no request or query is waiting. */
    request next;
    lux_query query;
    worker_output output;
} worker;

lambert_status worker_start(worker *self, const char *device_choice, lambert_error *error);

/* False if the thread has not ended in time; see thread_stop. */
bool worker_stop(worker *self, Uint32 timeout_ms);

/* Takes ownership of the request's scene, and cancels any long step. */
void worker_request(worker *self, const request *next);

/* Asks for the lux at a surface point, to be measured when the worker is idle. */
void worker_query(worker *self, const lux_query *query);

/* Takes the latest output, whose frame the caller then owns. False if there is nothing new. */
bool worker_collect(worker *self, worker_output *output);

#endif
