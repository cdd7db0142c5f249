#include "app/saver.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Pictures that wait together have at most this many pixels, unless there is only one. */
enum { MOST_WAITING_PIXELS = 1 << 25 };

static void *write_all(void *user) {
    save *job = user;
    for (; *job->unsaved; job->unsaved += strlen(job->unsaved) + 1) {
        job->status = lambert_image_save(job->image, job->unsaved, &job->error);
        if (job->status != LAMBERT_OK)
            break;
    }
    lambert_image_destroy(&job->image);
    return NULL;
}

static lambert_status end_oldest(saver *s, lambert_status status, lambert_error *error) {
    save *job = &s->saves[s->ended++ % MOST_SAVES];
    if (job->is_running)
        pthread_join(job->thread, NULL);
    for (const char *path = job->paths; s->wrote && path < job->unsaved; path += strlen(path) + 1)
        s->wrote(s->user, path);
    free(job->paths);
    if (status == LAMBERT_OK && job->status != LAMBERT_OK)
        *error = job->error;
    return status == LAMBERT_OK ? job->status : status;
}

static size_t room_for(const lambert_image *image) {
    size_t width, height, room = MOST_SAVES;
    lambert_image_pixels(image, &width, &height);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    while (room > 1 && (room * width * height > MOST_WAITING_PIXELS || (long)room >= cores))
        room--;
    return room;
}

lambert_status saver_add(saver *s, lambert_image *image, char *paths, lambert_error *error) {
    lambert_status status = LAMBERT_OK;
    while (s->started - s->ended >= room_for(image))
        status = end_oldest(s, status, error);
    save *job = &s->saves[s->started++ % MOST_SAVES];
    *job = (save){.image = image};
    job->unsaved = job->paths = paths;
    job->is_running = pthread_create(&job->thread, NULL, write_all, job) == 0;
    if (!job->is_running)
        write_all(job);
    return status;
}

lambert_status saver_finish(saver *s, lambert_status status, lambert_error *error) {
    while (s->ended < s->started)
        status = end_oldest(s, status, error);
    return status;
}
