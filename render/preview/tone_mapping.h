/* Automatic exposure, tone mapping and false colour for a preview's frames. */
#ifndef RENDER_PREVIEW_TONE_MAPPING_H
#define RENDER_PREVIEW_TONE_MAPPING_H

#include "image/scale.h"
#include "render/preview/frame.h"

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
