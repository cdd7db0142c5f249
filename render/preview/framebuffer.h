/* A preview's picture on the device, at the resolution that its time allows. */
#ifndef RENDER_PREVIEW_FRAMEBUFFER_H
#define RENDER_PREVIEW_FRAMEBUFFER_H

#include "render/preview/model.h"

/* A moving frame takes about this many glimpses at most. On a GPU, fetching one for every pixel
 * would take longer than the picture. */
enum { MOVING_PIXEL_INFOS = 1 << 18 };

/* Start from {.pool = {.device = device}}, and release the pool. */
typedef struct canvas {
    device_pool pool;
    size_t capacity; /* pixels */
    device_buffer *pixels, *pixel_infos, *thinned, *shadows, *colors;

    /* Of the last picture */
    scene_camera camera;
    view view;
    vec3 centre; /* from which the view counts */
    hard_lights lights;

    int coarseness; /* of quick pictures: each step is a third of an octave */
    double pixel_seconds;
} canvas;

/* Chooses the coarseness at which a picture should take that long. */
int canvas_pace(canvas *c, const scene_camera *camera, double seconds);

/* Tells it how long the last picture took. */
void canvas_note_time(canvas *c, double seconds);

/* Queues a picture. A coarseness of 0 has the camera's own resolution. */
lambert_status canvas_sketch(canvas *c, const lit_model *m, const scene_camera *camera,
                             lambert_show show, int coarseness, lambert_error *error);

/* The next picture trusts nothing in this one. */
static inline void canvas_forget(canvas *c) {
    c->camera.width = 0;
}

static inline size_t canvas_size(const canvas *c) {
    return (size_t)c->view.width * c->view.height;
}

#endif
