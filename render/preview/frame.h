/* A frame in the host's memory. */
#ifndef RENDER_PREVIEW_FRAME_H
#define RENDER_PREVIEW_FRAME_H

#include "render/preview/framebuffer.h"
#include "render/preview/live_sensors.h"

/* Keeps the memory of a destroyed frame for the next: fresh pages take longer than the picture. It
 * lasts as long as its preview or any of its frames, on whichever thread. */
typedef struct frame_pool frame_pool;

lambert_status frame_pool_create(frame_pool **pool, lambert_error *error);
void frame_pool_release(frame_pool *pool);

typedef struct frame {
    lambert_frame
        shown; /* first, so that a pointer to it is one to the whole; it retains its scene */
    frame_pool *pool;
    size_t bytes;
    view view;
    vec3 centre;
    lambert_image *image;
    lambert_reading *readings;
    uint32_t legend[LAMBERT_LEGEND_COLORS];
    lambert_link links[LINKS_PER_ROW];
    uint32_t *pixels;
    uint stride; /* there is a glimpse for each square of so many pixels a side */
    pixel_info pixel_infos[];
} frame;

/* Has all but its colours. It is to be destroyed on failure too. */
lambert_status frame_create(const job *j, frame_pool *pool, const framebuffer *c,
                            const preview_model *m, bool moving, frame **created);

/* Gives it a copy of the finished picture, of the canvas's size. */
lambert_status frame_finish(frame *f, const lambert_image *image, lambert_error *error);

/* Gives it a copy of their readings, if those are fit to be shown. */
lambert_status frame_add_readings(frame *f, const live_sensors *g, lambert_error *error);

#endif
