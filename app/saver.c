#include "app/saver.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The most pixels that pending images may hold together. A single image may have more. */
enum { MAX_PENDING_PIXELS = 1 << 25 };

static void *write_all(void *user) {
    pending_save *entry = user;
    for (; *entry->unsaved; entry->unsaved += strlen(entry->unsaved) + 1) {
        entry->status = lambert_image_save(entry->image, entry->unsaved, &entry->error);
        if (entry->status != LAMBERT_OK)
            break;
    }
    lambert_image_destroy(&entry->image);
    return NULL;
}

static lambert_status finish_oldest(saver *s, lambert_status status, lambert_error *error) {
    pending_save *entry = &s->pending[s->finished++ % MAX_PENDING_SAVES];
    if (entry->is_running)
        pthread_join(entry->thread, NULL);
    for (const char *path = entry->paths; s->wrote && path < entry->unsaved;
         path += strlen(path) + 1)
        s->wrote(s->user, path);
    free(entry->paths);
    if (status == LAMBERT_OK && entry->status != LAMBERT_OK)
        *error = entry->error;
    return status == LAMBERT_OK ? entry->status : status;
}

static size_t pending_limit(const lambert_image *image) {
    size_t width, height, limit = MAX_PENDING_SAVES;
    lambert_image_pixels(image, &width, &height);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    while (limit > 1 && (limit * width * height > MAX_PENDING_PIXELS || (long)limit >= cores))
        limit--;
    return limit;
}

lambert_status saver_add(saver *s, lambert_image *image, char *paths, lambert_error *error) {
    lambert_status status = LAMBERT_OK;
    while (s->started - s->finished >= pending_limit(image))
        status = finish_oldest(s, status, error);
    pending_save *entry = &s->pending[s->started++ % MAX_PENDING_SAVES];
    *entry = (pending_save){.image = image};
    entry->unsaved = entry->paths = paths;
    entry->is_running = pthread_create(&entry->thread, NULL, write_all, entry) == 0;
    if (!entry->is_running)
        write_all(entry);
    return status;
}

lambert_status saver_finish(saver *s, lambert_status status, lambert_error *error) {
    while (s->finished < s->started)
        status = finish_oldest(s, status, error);
    return status;
}
