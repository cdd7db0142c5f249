/* What the steps of one picture share. */
#ifndef RENDER_CAMERA_H
#define RENDER_CAMERA_H

#include "render/kernels/types.h"
#include "sim/solution.h"

/* A picture is shaded in bands of at most this many pixels. */
enum { BAND_PIXELS = 1 << 21 };

typedef struct studio {
    lambert_solution *solution;
    workspace memory; /* lasts until the picture is done */
    view view;
    device_buffer *smooth;
    device_buffer *gbuffer; /* by site */
} studio;

view view_of(const lambert_solution *solution, const scene_camera *camera);

/* The vertex normals that `look` takes. */
lambert_status upload_normals(const lambert_solution *solution, device_buffer **smooth,
                              device_pool *pool, arena *scratch, lambert_error *error);

/* Sets up the camera and finds what each site sees. `t` starts with its solution and memory. */
lambert_status studio_prepare(studio *t, const scene_camera *camera, lambert_error *error);

#endif
