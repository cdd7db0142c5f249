#include "app/viewer/thread.h"

/* A main thread's stack size. SDL's default can be too small for a driver's compiler. */
enum { STACK_BYTES = 8 << 20 };

void thread_lock(thread *self) {
    SDL_LockMutex(self->lock);
}

void thread_unlock(thread *self) {
    SDL_UnlockMutex(self->lock);
}

void thread_unlock_and_wake(thread *self) {
    SDL_CondBroadcast(self->changed);
    thread_unlock(self);
}

void thread_unlock_and_notify(thread *self) {
    if (!self->has_notified && !self->must_stop)
        self->has_notified = SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT}) > 0;
    thread_unlock(self);
}

void thread_set_progress(thread *self, progress *shared, const char *stage, double fraction) {
    const double visible_change = 0.02;
    thread_lock(self);
    if (SDL_strcmp(stage, shared->stage) == 0 &&
        SDL_fabs(fraction - shared->fraction) < visible_change) {
        thread_unlock(self);
        return;
    }
    SDL_strlcpy(shared->stage, stage, sizeof shared->stage);
    shared->fraction = fraction;
    thread_unlock_and_notify(self);
}

void thread_add_warning(thread *self, char shared[WARNINGS_BYTES], const char *message) {
    thread_lock(self);
    SDL_strlcat(shared, message, WARNINGS_BYTES);
    SDL_strlcat(shared, "\n", WARNINGS_BYTES);
    thread_unlock_and_notify(self);
}

static int run(void *data) {
    thread *self = data;
    self->work(self->user);
    thread_lock(self);
    self->has_ended = true;
    thread_unlock_and_wake(self);
    return 0;
}

lambert_status thread_start(thread *self, const char *name, void (*work)(void *user), void *user,
                            lambert_error *error) {
    *self = (thread){
        .lock = SDL_CreateMutex(), .changed = SDL_CreateCond(), .work = work, .user = user};
    char stack_bytes[16];
    SDL_SetHint(SDL_HINT_THREAD_STACK_SIZE, SDL_itoa(STACK_BYTES, stack_bytes, 10));
    if (self->lock && self->changed)
        self->handle = SDL_CreateThread(run, name, self);
    if (!self->handle)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "cannot start a thread: %s", SDL_GetError());
    return LAMBERT_OK;
}

bool thread_stop(thread *self, Uint32 timeout_ms) {
    if (self->handle) {
        thread_lock(self);
        self->must_stop = true;
        SDL_CondBroadcast(self->changed);
        while (!self->has_ended && !SDL_CondWaitTimeout(self->changed, self->lock, timeout_ms))
            continue;
        bool has_ended = self->has_ended;
        thread_unlock(self);
        if (!has_ended)
            return false;
        SDL_WaitThread(self->handle, NULL);
    }
    SDL_DestroyCond(self->changed);
    SDL_DestroyMutex(self->lock);
    *self = (thread){0};
    return true;
}
