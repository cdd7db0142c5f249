/* A preview's frame in host memory: its pixels, sensor readings, and the data for picking. */
#ifndef RENDER_PREVIEW_FRAME_H
#define RENDER_PREVIEW_FRAME_H

#include "render/preview/framebuffer.h"
#include "render/preview/live_sensors.h"

/* Keeps a destroyed frame's memory for the next frame, since page faults cost more than the
 * picture. A pool is reference-counted by its preview and its frames, on any thread. */
typedef struct frame_pool frame_pool;

lambert_status frame_pool_create(frame_pool **pool, lambert_error *error);
void frame_pool_release(frame_pool *pool);

typedef struct frame {
    lambert_frame shown; /* first, so that the pointers convert; retains its scene */
    frame_pool *pool;
    size_t bytes;
    view view;
    vec3 centre;
    lambert_image *image;
    lambert_reading *readings;
    uint32_t legend[LAMBERT_LEGEND_COLORS];
    lambert_link links[LINKS_PER_ROW];
    uint32_t *pixels;
    uint stride; /* pixels between pixel_infos, along both axes */
    pixel_info pixel_infos[];
} frame;

/* Creates a frame with everything but its colours. Destroy the frame on failure too. */
lambert_status frame_create(const job *j, frame_pool *pool, const framebuffer *fb,
                            const preview_solution *solution, bool moving, frame **created);

/* Copies the finished picture, which has the framebuffer's size, into the frame. */
lambert_status frame_finish(frame *f, const lambert_image *image, lambert_error *error);

/* Copies the sensors' readings into the frame, if they are ready to be shown. */
lambert_status frame_add_readings(frame *f, const live_sensors *sensors, lambert_error *error);

#endif
