/* A preview's frame in host memory: its pixels, sensor readings, and the data for picking. */
#ifndef RENDER_PREVIEW_FRAME_H
#define RENDER_PREVIEW_FRAME_H

#include "image/scale.h"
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

/* ---- Exposure and colours: tone_mapping.c ---- */

/* How the exposure adapts to a new picture. */
typedef enum adaptation { ADAPT_AT_ONCE, ADAPT_GRADUALLY, ADAPT_NEVER } adaptation;

typedef struct tone_mapper {
    device_pool pool;
    device_buffer *codes, *false_colors, *samples;
    uint32_t legend[LAMBERT_LEGEND_COLORS];

    /* The gain and the scale are 0 until a picture has had light to meter. */
    double gain; /* of the automatic exposure */
    color_scale scale;
    lambert_show scaled_show; /* what the scale was made for */
} tone_mapper;

/* Release `mapper->pool` on failure too. */
lambert_status tone_mapper_create(lambert_device *device, tone_mapper *mapper,
                                  lambert_error *error);

/* Colours a frame from its finished picture if it has one, or else from the framebuffer. */
lambert_status tone_map_frame(job *j, tone_mapper *mapper, framebuffer *fb,
                              const scene_camera *camera, lambert_show show, adaptation adapt,
                              frame *f);

#endif
