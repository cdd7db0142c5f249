/* A background thread, with the lock and the signals that it shares with the window's thread. */
#ifndef APP_VIEWER_THREAD_H
#define APP_VIEWER_THREAD_H

#include <SDL.h>

#include "app/console.h"

typedef struct thread {
    SDL_Thread *handle;
    SDL_mutex *lock;
    SDL_cond *changed;
    bool must_stop, has_ended, has_notified;
    void (*work)(void *user);
    void *user;
} thread;

/* Call thread_stop on failure too. */
lambert_status thread_start(thread *self, const char *name, void (*work)(void *user), void *user,
                            lambert_error *error);

/* Stops and joins the thread. False if it has not ended in time, since a compiler or an importer
 * cannot be interrupted; nothing that the thread uses may then be freed. */
bool thread_stop(thread *self, Uint32 timeout_ms);

void thread_lock(thread *self);
void thread_unlock(thread *self);

/* Unlocks, and wakes the background thread. */
void thread_unlock_and_wake(thread *self);

/* Unlocks, and wakes the window with an SDL_USEREVENT, unless `has_notified` is still set. */
void thread_unlock_and_notify(thread *self);

/* ---- For a listener's callbacks, which do not hold the lock ---- */

typedef struct progress {
    char stage[64]; /* of a long step; else empty */
    double fraction;
} progress;

enum { WARNINGS_BYTES = 4096 };

void thread_set_progress(thread *self, progress *shared, const char *stage, double fraction);

/* Appends a line to the warnings that the window has not collected yet. */
void thread_add_warning(thread *self, char shared[WARNINGS_BYTES], const char *message);

#endif
