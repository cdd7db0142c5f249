#include "app/viewer/watcher.h"

#include <sys/stat.h>

#include "base/sampling.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* A change counts once it has lasted for a poll, since files are written piece by piece. An editor
 * may leave a file empty or missing while it saves, so that state must last longer. */
enum { POLL_MS = 200, STEADY_POLLS = 1, STEADY_POLLS_IF_EMPTY = 5 };

typedef struct file_state {
    uint64_t hash; /* of every file's size, inode and modification time */
    bool has_empty_file;
} file_state;

static void add_file_state(file_state *state, const char *path) {
    struct stat info;
    if (stat(path, &info))
        info = (struct stat){0};
    const uint64_t fields[] = {(uint64_t)info.st_size, (uint64_t)info.st_ino,
                               (uint64_t)info.st_mtim.tv_sec, (uint64_t)info.st_mtim.tv_nsec};
    for (size_t i = 0; i < SDL_arraysize(fields); i++)
        state->hash = hash_bits(state->hash + fields[i]);
    state->has_empty_file |= info.st_size == 0;
}

static file_state read_file_state(const watcher *self) {
    file_state state = {.hash = 1};
    add_file_state(&state, self->path);
    for (size_t i = 0; lambert_scene_file(self->last_good, i); i++)
        add_file_state(&state, lambert_scene_file(self->last_good, i));
    return state;
}

static void on_warning(void *user, const char *message) {
    watcher_output *output = user;
    SDL_strlcpy(output->warning, message, sizeof output->warning);
}

/* Hands a result to the window. An uncollected scene is kept, unless a newer one comes. */
static void publish(watcher *self, watcher_output *output) {
    thread_lock(&self->thread);
    if (output->scene)
        lambert_scene_destroy(&self->output.scene);
    else
        output->scene = self->output.scene;
    self->output = *output;
    thread_unlock_and_notify(&self->thread);
}

static void load(watcher *self) {
    publish(self, &(watcher_output){.is_loading = true});
    uint64_t before = self->loaded_hash = read_file_state(self).hash;
    watcher_output output = {0};
    lambert_scene_options options = self->options;
    options.listener = (lambert_listener){.warning = on_warning, .user = &output};
    lambert_scene *scene = NULL;
    lambert_error error;
    if (lambert_scene_load(self->path, &options, &scene, &error) ||
        lambert_scene_edit(scene, NULL, 0, &output.scene, &error)) {
        output.error = error;
        lambert_scene_destroy(&scene);
    } else {
        bool changed_meanwhile = read_file_state(self).hash != before;
        lambert_scene_destroy(&self->last_good);
        self->last_good = scene;
        if (!changed_meanwhile)
            self->loaded_hash = read_file_state(self).hash; /* the new scene may name other files */
    }
    publish(self, &output);
}

/* Sleeps until the next poll. False when the thread must end. */
static bool wait_for_poll(watcher *self, bool *must_load) {
    thread_lock(&self->thread);
    if (!self->thread.must_stop && !self->must_load)
        SDL_CondWaitTimeout(self->thread.changed, self->thread.lock, POLL_MS);
    bool is_running = !self->thread.must_stop;
    *must_load = self->must_load;
    self->must_load = false;
    thread_unlock(&self->thread);
    return is_running;
}

static void watch(void *user) {
    watcher *self = user;
    uint64_t last_hash = self->loaded_hash, steady_polls = 0;
    for (bool must_load; wait_for_poll(self, &must_load);) {
        file_state state = read_file_state(self);
        steady_polls = state.hash == last_hash ? steady_polls + 1 : 0;
        last_hash = state.hash;
        bool is_steady =
            steady_polls >= (state.has_empty_file ? STEADY_POLLS_IF_EMPTY : STEADY_POLLS);
        if (must_load || (is_steady && state.hash != self->loaded_hash))
            load(self);
    }
}

lambert_status watcher_start(watcher *self, const char *path, const lambert_scene_options *options,
                             const lambert_scene *scene, lambert_error *error) {
    self->path = path;
    self->options = *options;
    TRY(lambert_scene_edit(scene, NULL, 0, &self->last_good, error));
    self->loaded_hash = read_file_state(self).hash;
    return thread_start(&self->thread, "watcher", watch, self, error);
}

bool watcher_stop(watcher *self, Uint32 timeout_ms) {
    if (!thread_stop(&self->thread, timeout_ms))
        return false;
    lambert_scene_destroy(&self->last_good);
    lambert_scene_destroy(&self->output.scene);
    return true;
}

void watcher_load_now(watcher *self) {
    thread_lock(&self->thread);
    self->must_load = true;
    thread_unlock_and_wake(&self->thread);
}

bool watcher_collect(watcher *self, watcher_output *output) {
    thread_lock(&self->thread);
    bool has_notified = self->thread.has_notified;
    self->thread.has_notified = false;
    if (has_notified)
        *output = self->output;
    self->output.scene = has_notified ? NULL : self->output.scene;
    thread_unlock(&self->thread);
    return has_notified;
}
