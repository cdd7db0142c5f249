#include "app/viewer/threads/watcher.h"

#include <sys/stat.h>

#include "base/sampling.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* A change counts once it has stood still for a look, since files are written piece by piece.
 * While it saves, an editor may also leave a file empty or missing; that must last longer. */
enum { LOOK_MS = 200, STEADY_LOOKS = 1, STEADY_LOOKS_IF_VOID = 5 };

typedef struct look {
    uint64_t stamp; /* a hash of all that shows a change */
    bool found_void;
} look;

static void look_at_file(look *seen, const char *path) {
    struct stat info;
    if (stat(path, &info))
        info = (struct stat){0};
    const uint64_t facts[] = {(uint64_t)info.st_size, (uint64_t)info.st_ino,
                              (uint64_t)info.st_mtim.tv_sec, (uint64_t)info.st_mtim.tv_nsec};
    for (size_t i = 0; i < SDL_arraysize(facts); i++)
        seen->stamp = hash_bits(seen->stamp + facts[i]);
    seen->found_void |= info.st_size == 0;
}

static look look_at_files(const watcher *self) {
    look seen = {.stamp = 1};
    look_at_file(&seen, self->path);
    for (size_t i = 0; lambert_scene_file(self->last_good, i); i++)
        look_at_file(&seen, lambert_scene_file(self->last_good, i));
    return seen;
}

static void hear_warning(void *user, const char *message) {
    watcher_news *news = user;
    SDL_strlcpy(news->warning, message, sizeof news->warning);
}

/* A scene that was not collected is kept, unless a newer one comes. */
static void publish(watcher *self, watcher_news *news) {
    thread_lock(&self->thread);
    if (news->scene)
        lambert_scene_destroy(&self->news.scene);
    else
        news->scene = self->news.scene;
    self->news = *news;
    thread_unlock_and_ring(&self->thread);
}

static void load(watcher *self) {
    publish(self, &(watcher_news){.is_loading = true});
    uint64_t before = self->loaded_stamp = look_at_files(self).stamp;
    watcher_news news = {0};
    lambert_scene_options options = self->options;
    options.listener = (lambert_listener){.warning = hear_warning, .user = &news};
    lambert_scene *scene = NULL;
    lambert_error error;
    if (lambert_scene_load(self->path, &options, &scene, &error) ||
        lambert_scene_edit(scene, NULL, 0, &news.scene, &error)) {
        news.error = error;
        lambert_scene_destroy(&scene);
    } else {
        bool changed_meanwhile = look_at_files(self).stamp != before;
        lambert_scene_destroy(&self->last_good);
        self->last_good = scene;
        if (!changed_meanwhile)
            self->loaded_stamp = look_at_files(self).stamp; /* it may name other files now */
    }
    publish(self, &news);
}

/* Sleeps until the next look. False when the thread is to end. */
static bool rest(watcher *self, bool *must_load) {
    thread_lock(&self->thread);
    if (!self->thread.must_stop && !self->must_load)
        SDL_CondWaitTimeout(self->thread.changed, self->thread.lock, LOOK_MS);
    bool goes_on = !self->thread.must_stop;
    *must_load = self->must_load;
    self->must_load = false;
    thread_unlock(&self->thread);
    return goes_on;
}

static void watch(void *user) {
    watcher *self = user;
    uint64_t last_stamp = self->loaded_stamp, steady_looks = 0;
    for (bool must_load; rest(self, &must_load);) {
        look seen = look_at_files(self);
        steady_looks = seen.stamp == last_stamp ? steady_looks + 1 : 0;
        last_stamp = seen.stamp;
        bool is_steady = steady_looks >= (seen.found_void ? STEADY_LOOKS_IF_VOID : STEADY_LOOKS);
        if (must_load || (is_steady && seen.stamp != self->loaded_stamp))
            load(self);
    }
}

lambert_status watcher_start(watcher *self, const char *path, const lambert_scene_options *options,
                             const lambert_scene *scene, lambert_error *error) {
    self->path = path;
    self->options = *options;
    TRY(lambert_scene_edit(scene, NULL, 0, &self->last_good, error));
    self->loaded_stamp = look_at_files(self).stamp;
    return thread_start(&self->thread, "watcher", watch, self, error);
}

bool watcher_stop(watcher *self, Uint32 patience_ms) {
    if (!thread_stop(&self->thread, patience_ms))
        return false;
    lambert_scene_destroy(&self->last_good);
    lambert_scene_destroy(&self->news.scene);
    return true;
}

void watcher_load_now(watcher *self) {
    thread_lock(&self->thread);
    self->must_load = true;
    thread_unlock_and_wake(&self->thread);
}

bool watcher_collect(watcher *self, watcher_news *news) {
    thread_lock(&self->thread);
    bool has_rung = self->thread.has_rung;
    self->thread.has_rung = false;
    if (has_rung)
        *news = self->news;
    self->news.scene = has_rung ? NULL : self->news.scene;
    thread_unlock(&self->thread);
    return has_rung;
}
