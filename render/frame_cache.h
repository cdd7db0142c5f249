/* Pictures of an animation, and what they keep from frame to frame. While the camera stands, a
 * frame is the sum of two pictures: one of the sources that never change, rendered once, and one of
 * the others, whose cache records keep their gather rays. So the noise stands still too. */
#ifndef RENDER_FRAME_CACHE_H
#define RENDER_FRAME_CACHE_H

#include "image/false_color.h"
#include "render/picture.h"
#include "sim/relight/animation.h"

/* The stored gather rays of cache records that follow each other and have as many batches. */
typedef struct record_rows {
    row_range records;
    gather_rows rows;
} record_rows;

/* Zeroed, it is empty and ready. */
typedef struct frame_cache {
    lambert_render_options options; /* for which the rest holds */
    double gain;                    /* the automatic exposure; 0 until it is known */
    bool has_scale;
    color_scale scale;

    bool has_view; /* whether the rest holds, for a camera that stands at `view` */
    scene_camera view;
    lambert_image *fixed; /* or NULL */
    render_pass changing;
    size_t run_count;
    record_rows *runs; /* in the memory of that pass */
} frame_cache;

void frame_cache_release(frame_cache *cache);

/* As render_still, for the scene at one frame. */
lambert_status render_frame(job *j, frame_cache *cache, animation *a, const lambert_scene *frame,
                            lambert_render_options options, lambert_image **image);

#endif
