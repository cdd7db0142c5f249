/* Hot reload: a thread that polls the scene's files, and loads the scene again when one changes. */
#ifndef APP_VIEWER_WATCHER_H
#define APP_VIEWER_WATCHER_H

#include "app/viewer/thread.h"

typedef struct watcher_output {
    bool is_loading;
    lambert_scene *scene; /* the newest, if it has not been collected */
    char warning[512];    /* the last warning of the load */
    lambert_error error;  /* empty unless the files are broken */
} watcher_output;

typedef struct watcher {
    thread thread;
    const char *path;
    lambert_scene_options options;
    lambert_scene *last_good; /* lists the files to watch */
    uint64_t loaded_hash;     /* of the files, when they were last read */

    /* Guarded by the thread's lock. */
    bool must_load;
    watcher_output output;
} watcher;

/* Watches a `scene` loaded from `path`. The path and the settings must outlive the watcher. */
lambert_status watcher_start(watcher *self, const char *path, const lambert_scene_options *options,
                             const lambert_scene *scene, lambert_error *error);

/* False if the thread has not ended in time; see thread_stop. */
bool watcher_stop(watcher *self, Uint32 timeout_ms);

/* Loads the scene whether it has changed or not. */
void watcher_load_now(watcher *self);

/* Takes the latest output, whose scene the caller then owns. False if there is nothing new. */
bool watcher_collect(watcher *self, watcher_output *output);

#endif
