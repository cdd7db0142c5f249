/* The patches' light, smoothed over their neighbours, for pictures that have no time for a gather.
 */
#ifndef RENDER_PREVIEW_BLEND_H
#define RENDER_PREVIEW_BLEND_H

#include "render/kernels/types.h"
#include "sim/relight/progressive.h"

typedef struct blend {
    device_buffer *neighbours, *blurred[2];
    device_buffer *corners; /* four for each patch, between which a pixel interpolates */
} blend;

lambert_status blend_create(const job *j, const simulation *s, device_pool *pool, blend *b);

/* Queues the work that blends the light that `show` has, but for that of the enumerated lights. */
lambert_status blend_update(const job *j, const progressive *light, lambert_show show,
                            const blend *b);

#endif
