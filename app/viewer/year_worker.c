#include "app/viewer/year_worker.h"

/* ---- On the worker's thread ---- */

static void on_warning(void *user, const char *message) {
    year_worker *self = user;
    thread_add_warning(&self->thread, self->output.warnings, message);
}

static void on_progress(void *user, const char *stage, double fraction) {
    year_worker *self = user;
    thread_set_progress(&self->thread, &self->output.progress, stage, fraction);
}

static bool is_cancelled(void *user) {
    year_worker *self = user;
    thread_lock(&self->thread);
    bool cancelled = self->thread.must_stop || self->is_cancelled;
    thread_unlock(&self->thread);
    return cancelled;
}

static lambert_status find_year(year_worker *self, lambert_device **device,
                                const lambert_scene *scene, year_output *found) {
    lambert_year_options options = lambert_year_defaults();
    options.listener = (lambert_listener){
        .warning = on_warning, .progress = on_progress, .cancelled = is_cancelled, .user = self};
    if (!*device)
        TRY(lambert_device_open(self->device_choice, device, &found->error));
    TRY(lambert_solve_year(*device, scene, &options, &found->year, &found->error));
    return lambert_year_maps(found->year, found->maps, &found->error);
}

static void work(void *user) {
    year_worker *self = user;
    lambert_device *device = NULL;
    thread_lock(&self->thread);
    while (!self->thread.must_stop) {
        if (!self->next) {
            SDL_CondWait(self->thread.changed, self->thread.lock);
            continue;
        }
        lambert_scene *scene = self->next;
        self->next = NULL;
        self->is_cancelled = false;
        thread_unlock(&self->thread);
        year_output found = {0};
        found.status = find_year(self, &device, scene, &found);
        lambert_scene_destroy(&scene);

        thread_lock(&self->thread);
        if (self->is_cancelled) {
            lambert_year_destroy(&found.year);
            found.status = LAMBERT_OK;
        }
        SDL_strlcpy(found.warnings, self->output.warnings, sizeof found.warnings);
        self->output = found;
        thread_unlock_and_notify(&self->thread);
        thread_lock(&self->thread);
    }
    thread_unlock(&self->thread);
    lambert_device_destroy(&device);
}

/* ---- On the window's thread ---- */

void year_worker_cancel(year_worker *self) {
    if (!self->thread.handle)
        return;
    thread_lock(&self->thread);
    self->is_cancelled = true;
    lambert_scene_destroy(&self->next);
    lambert_year_destroy(&self->output.year);
    self->output.status = LAMBERT_OK;
    thread_unlock(&self->thread);
}

lambert_status year_worker_request(year_worker *self, const char *device_choice,
                                   const lambert_scene *scene, lambert_error *error) {
    year_worker_cancel(self);
    if (!self->thread.handle) {
        thread_stop(&self->thread, 0); /* in case an earlier start failed */
        self->device_choice = device_choice;
        TRY(thread_start(&self->thread, "year", work, self, error));
    }
    lambert_scene *own = NULL;
    TRY(lambert_scene_edit(scene, NULL, 0, &own, error));
    thread_lock(&self->thread);
    self->next = own;
    thread_unlock_and_wake(&self->thread);
    return LAMBERT_OK;
}

bool year_worker_collect(year_worker *self, year_output *output) {
    if (!self->thread.handle)
        return false;
    thread_lock(&self->thread);
    bool has_news = self->thread.has_notified;
    if (has_news) {
        *output = self->output;
        self->output = (year_output){.progress = output->progress};
        self->thread.has_notified = false;
    }
    thread_unlock(&self->thread);
    return has_news;
}

bool year_worker_stop(year_worker *self, Uint32 timeout_ms) {
    year_worker_cancel(self);
    return thread_stop(&self->thread, timeout_ms);
}
