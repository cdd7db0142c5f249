#include "app/viewer/worker.h"

/* ---- On the worker's thread ---- */

static void on_warning(void *user, const char *message) {
    worker *self = user;
    thread_add_warning(&self->thread, self->output.warnings, message);
}

static void on_progress(void *user, const char *stage, double fraction) {
    worker *self = user;
    thread_set_progress(&self->thread, &self->output.progress, stage, fraction);
}

static bool is_cancelled(void *user) {
    worker *self = user;
    thread_lock(&self->thread);
    bool cancelled = self->thread.must_stop || self->next.number;
    thread_unlock(&self->thread);
    return cancelled;
}

/* Runs one preview step, and returns whether the request is finished. */
static bool step(worker *self, lambert_preview *preview, request *current, bool *has_worked) {
    lambert_frame *frame = NULL;
    lambert_error error;
    bool idle = false;
    current->options.traced = current->is_tracing ? &current->traced : NULL;
    lambert_status status =
        lambert_preview_step(preview, current->scene, &current->options, &frame, &idle, &error);
    bool failed = status != LAMBERT_OK && status != LAMBERT_CANCELLED;

    thread_lock(&self->thread);
    worker_output *output = &self->output;
    if (frame) {
        lambert_frame_destroy(&output->frame);
        output->frame = frame;
        lambert_scene_camera(current->scene, current->options.camera, &output->camera);
        output->camera.name = NULL;
        *has_worked = true;
    }
    output->stats = lambert_preview_stats(preview);
    output->progress.stage[0] = '\0';
    output->status = failed ? status : LAMBERT_OK;
    output->is_device_unusable = status == LAMBERT_DEVICE_FAILED && !*has_worked;
    if (failed)
        output->error = error;
    if (idle || failed)
        output->finished_request = current->number;
    thread_unlock_and_notify(&self->thread);
    return idle || failed;
}

/* On failure the frame's estimate stays; a faulty device fails the next step too. */
static void measure_query(worker *self, lambert_preview *preview, const lux_query *query) {
    double lux;
    lambert_error error;
    bool measured = lambert_preview_measure(preview, &query->spot, &lux, &error) == LAMBERT_OK;
    thread_lock(&self->thread);
    self->output.progress.stage[0] = '\0';
    if (measured) {
        self->output.answered_query = query->number;
        self->output.lux = lux;
    }
    thread_unlock_and_notify(&self->thread);
}

static void process_requests(worker *self, lambert_preview *preview) {
    request current = {0};
    bool idle = true, has_worked = false;
    thread_lock(&self->thread);
    while (!self->thread.must_stop) {
        if (self->next.number) {
            lambert_scene_destroy(&current.scene);
            current = self->next;
            self->next = (request){0};
            idle = false;
        }
        lux_query query = self->query;
        if (idle && !query.number) {
            SDL_CondWait(self->thread.changed, self->thread.lock);
            continue;
        }
        if (idle)
            self->query.number = 0;
        thread_unlock(&self->thread);
        if (idle)
            measure_query(self, preview, &query);
        else
            idle = step(self, preview, &current, &has_worked);
        thread_lock(&self->thread);
    }
    thread_unlock(&self->thread);
    lambert_scene_destroy(&current.scene);
}

static lambert_status prepare(worker *self, lambert_device **device, lambert_preview **preview,
                              lambert_error *error) {
    TRY(lambert_device_open(self->device_choice, device, error));
    thread_lock(&self->thread);
    self->output.device = *lambert_device_describe(*device);
    thread_unlock_and_notify(&self->thread);
    lambert_listener listener = {
        .warning = on_warning, .progress = on_progress, .cancelled = is_cancelled, .user = self};
    return lambert_preview_create(*device, &listener, preview, error);
}

static void work(void *user) {
    worker *self = user;
    lambert_device *device = NULL;
    lambert_preview *preview = NULL;
    lambert_error error;
    lambert_status status = prepare(self, &device, &preview, &error);
    if (status == LAMBERT_OK) {
        process_requests(self, preview);
    } else {
        thread_lock(&self->thread);
        self->output.status = status;
        self->output.error = error;
        self->output.is_device_unusable = true;
        thread_unlock_and_notify(&self->thread);
    }
    lambert_preview_destroy(&preview);
    lambert_device_destroy(&device);
}

/* ---- On the window's thread ---- */

lambert_status worker_start(worker *self, const char *device_choice, lambert_error *error) {
    self->device_choice = device_choice;
    return thread_start(&self->thread, "worker", work, self, error);
}

bool worker_stop(worker *self, Uint32 timeout_ms) {
    if (!thread_stop(&self->thread, timeout_ms))
        return false;
    lambert_scene_destroy(&self->next.scene);
    lambert_frame_destroy(&self->output.frame);
    return true;
}

void worker_request(worker *self, const request *next) {
    thread_lock(&self->thread);
    lambert_scene_destroy(&self->next.scene);
    self->next = *next;
    self->query.number = 0;
    thread_unlock_and_wake(&self->thread);
}

void worker_query(worker *self, const lux_query *query) {
    thread_lock(&self->thread);
    self->query = *query;
    thread_unlock_and_wake(&self->thread);
}

bool worker_collect(worker *self, worker_output *output) {
    thread_lock(&self->thread);
    bool has_news = self->thread.has_notified;
    if (has_news) {
        *output = self->output;
        self->output.frame = NULL;
        self->output.warnings[0] = '\0';
        self->thread.has_notified = false;
    }
    thread_unlock(&self->thread);
    return has_news;
}
