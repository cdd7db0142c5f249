/* Patches and their light, with all that a picture of them needs. */
#ifndef RENDER_PREVIEW_MODEL_H
#define RENDER_PREVIEW_MODEL_H

#include "render/preview/blend.h"
#include "render/preview/inspector.h"

typedef struct lit_model {
    live light;
    blend blend;
    tracer tracer;
    device_buffer *normals;
} lit_model;

/* Lays the patches. A model is to be destroyed on failure too. */
lambert_status lit_model_create(lambert_device *device, const lambert_scene *scene,
                                const lambert_listener *listener, bool cancellable,
                                lit_model **created, lambert_error *error);

/* Adds the time and rays of its stages to `spent`. */
void lit_model_destroy(lit_model **doomed, lambert_stats *spent);

#endif
