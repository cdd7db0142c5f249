/* A picture from a solution: probes first, then the pixels between them, band by band. Images are
 * to be destroyed on failure too. */
#ifndef RENDER_PASS_H
#define RENDER_PASS_H

#include "render/irradiance_cache.h"

lambert_status shoot_picture(lambert_solution *solution, const scene_camera *camera,
                             lambert_show show, lambert_image **image, lambert_error *error);

/* ---- The same in steps ---- */

typedef struct shoot {
    studio studio;
    scene_camera camera; /* enlarged */
    uint enlargement;
    lambert_show show;
    shading shading;
    irradiance_cache sampled, bounce;
    device_buffer *upsampling; /* while the pixels are shaded */
} shoot;

/* It is to be closed on failure too. */
lambert_status shoot_open(shoot *s, lambert_solution *solution, const scene_camera *camera,
                          lambert_show show, lambert_error *error);
void shoot_close(shoot *s);

lambert_status shoot_place_bounce(shoot *s, lambert_error *error);

/* Everything else, under the solution's present light. It may be repeated. */
lambert_status shoot_expose(shoot *s, lambert_image **image, lambert_error *error);

#endif
