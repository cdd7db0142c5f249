/* A camera as the kernels take it, and its G-buffer. */
#ifndef RENDER_CAMERA_H
#define RENDER_CAMERA_H

#include "render/kernels/types.h"
#include "sim/receivers/gather.h"

view view_of(const world *w, const scene_camera *camera);

/* Uploads the vertex normals that trace_camera_ray takes. */
lambert_status upload_normals(job *j, const world *w, device_pool *pool, device_buffer **normals);

/* What a camera sees at the positions where records of the irradiance cache may stand. */
typedef struct gbuffer {
    view view;
    device_buffer *normals;
    device_buffer *samples; /* by position */
} gbuffer;

lambert_status gbuffer_trace(job *j, const world *w, const scene_camera *camera, device_pool *pool,
                             gbuffer *g);

#endif
