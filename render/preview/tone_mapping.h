/* Exposes a preview's pictures, and gives them the colours of a screen. */
#ifndef RENDER_PREVIEW_TONE_MAPPING_H
#define RENDER_PREVIEW_TONE_MAPPING_H

#include "image/scale.h"
#include "render/preview/frame.h"

/* How the exposure answers a new picture. */
typedef enum adaptation { ADAPT_AT_ONCE, ADAPT_GENTLY, ADAPT_NEVER } adaptation;

typedef struct tone_mapper {
    device_pool pool;
    device_buffer *codes, *false_colors, *samples;
    uint32_t legend[LAMBERT_LEGEND_COLORS];

    /* These are 0 until there was light to go by. */
    double gain; /* the automatic one that is in use */
    color_scale scale;
    lambert_show scaled_show; /* what the scale was made for */
} tone_mapper;

/* The pool is to be released on failure too. */
lambert_status tone_mapper_create(lambert_device *device, tone_mapper *d, lambert_error *error);

/* Colours a frame from its finished picture if it has one, or else from the canvas. */
lambert_status tone_map_frame(job *j, tone_mapper *d, framebuffer *c, const scene_camera *camera,
                              lambert_show show, adaptation adapt, frame *f);

#endif
