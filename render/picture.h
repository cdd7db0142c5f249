/* A picture of a solved world: a G-buffer, then the irradiance caches, then the pixels and their
 * reflections. All these functions run stages of their own. */
#ifndef RENDER_PICTURE_H
#define RENDER_PICTURE_H

#include "render/irradiance_cache.h"

/* A picture is shaded in bands of at most this many pixels. */
enum { BAND_PIXELS = 1 << 21 };

/* The picture of one of the scene's cameras, ready to be saved. On failure `*image` is NULL. */
lambert_status render_still(job *j, const world *w, lambert_render_options options,
                            lambert_image **image);

/* Gives an image the exposure of its camera, and the unit of its false colours. If `status` is a
 * failure, the image is destroyed instead. */
lambert_status finish_image(const scene_camera *camera, lambert_show show, lambert_image **image,
                            lambert_status status);

/* Names the kernels that pictures of a scene need; see device_expect. */
void pictures_expect_kernels(lambert_device *device, const lambert_scene *scene);

/* The bare pixels of any camera. The image is to be destroyed on failure too. */
lambert_status render_pixels(job *j, const world *w, const scene_camera *camera, lambert_show show,
                             lambert_image **image);

/* ---- render_pixels in steps ---- */

/* What the camera sees, the far sides of the translucent sheets among that, and what sharp
 * reflections show. */
enum { FRONT_LAYER, BACK_LAYER, REFLECTED_LAYER, LAYERS };

typedef struct render_pass {
    device_pool pool, gbuffer_pool;
    scene_camera camera; /* enlarged */
    uint enlargement;
    lambert_show show;
    picture_layer layers[LAYERS];
} render_pass;

/* Traces the G-buffers and fills the caches of bounced light. Release the pass on failure too. */
lambert_status pass_begin(job *j, const world *w, const scene_camera *camera, lambert_show show,
                          render_pass *pass);
void pass_release(render_pass *pass);

/* The gather of bounced light for a pixel sample that the cache does not serve. */
gather_plan pass_bounce_plan(const world *w, const render_pass *pass);

/* These fill the caches of sampled lights and shade the pixels, and may be repeated to relight. */
lambert_status pass_cache_sampled_lights(job *j, const world *w, render_pass *pass);
lambert_status pass_shade(job *j, const world *w, const render_pass *pass, lambert_image **image);

#endif
