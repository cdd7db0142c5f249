/* Pictures of an animation, and what they keep from frame to frame. While the camera stands, a
 * frame is the sum of two pictures: one of the sources that never change, rendered once, and one of
 * the others, whose cache records keep their gather rays. So the noise stands still too. */
#ifndef RENDER_FRAME_CACHE_H
#define RENDER_FRAME_CACHE_H

#include "image/false_color.h"
#include "render/rows.h"
#include "sim/relight/animation.h"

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
    kept_rows rows;
} frame_cache;

void frame_cache_release(frame_cache *cache);

/* As render_still, for the scene at one frame. */
lambert_status render_frame(job *j, frame_cache *cache, animation *a, const lambert_scene *frame,
                            lambert_render_options options, lambert_image **image);

#endif
