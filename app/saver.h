/* Saves pictures on other threads while the next ones are rendered. On a GPU, tone mapping and
 * compressing a frame take several times as long as making it. */
#ifndef APP_SAVER_H
#define APP_SAVER_H

#include <pthread.h>

#include "lambert.h"

enum { MAX_PENDING_SAVES = 8 };

typedef struct pending_save {
    pthread_t thread;
    bool is_running;
    lambert_image *image;
    char *paths;         /* terminated strings in a row, ended by an empty one */
    const char *unsaved; /* the first of `paths` not yet written */
    lambert_status status;
    lambert_error error;
} pending_save;

/* A ring buffer of pending saves. Set `wrote` and `user`, and zero the rest. */
typedef struct saver {
    void (*wrote)(void *user, const char *path); /* on the calling thread, in order; may be NULL */
    void *user;
    size_t started, finished;
    pending_save pending[MAX_PENDING_SAVES];
} saver;

/* Takes ownership of the image and of `paths`, which is from malloc. If the ring is full, waits for
 * the oldest save and returns its status. */
lambert_status saver_add(saver *s, lambert_image *image, char *paths, lambert_error *error);

/* Waits for every save. Returns `status` if that is a failure, else the first failure of a save. */
lambert_status saver_finish(saver *s, lambert_status status, lambert_error *error);

#endif
