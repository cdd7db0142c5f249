/* The patches' light, smoothed over their neighbours and ready to be read at any point. */
#ifndef RENDER_PREVIEW_BLEND_H
#define RENDER_PREVIEW_BLEND_H

#include "render/kernels/types.h"
#include "sim/relight/progressive.h"

/* Its buffers are the solution's. */
typedef struct blend {
    device_buffer *neighbours, *blurred[2], *corners;
} blend;

lambert_status blend_create(blend *b, lambert_solution *solution, lambert_error *error);

/* Queues the work that blends the light that `show` has, but for that of the hard lights. */
lambert_status blend_update(const blend *b, const live *light, lambert_show show,
                            lambert_error *error);

#endif
