/* The state of a preview. */
#ifndef RENDER_PREVIEW_PREVIEW_H
#define RENDER_PREVIEW_PREVIEW_H

#include "render/preview/tone_mapping.h"

enum { SHOW_COUNT = LAMBERT_SHOW_LUMINANCE + 1 };

/* How good the picture is, for the present scene and options. */
typedef enum grade { GRADE_STALE, GRADE_QUICK, GRADE_SHARP, GRADE_FINISHED } grade;

struct lambert_preview {
    lambert_device *device;
    lambert_listener listener;
    lambert_stats stats;

    preview_model *current;
    preview_model
        *next; /* meshed for a later view: built at rest, it takes over once it has converged */
    framebuffer framebuffer;
    tone_mapper tone_mapper;
    frame_pool *frames;
    live_sensors sensors; /* attached to the current model */

    /* What was last asked for */
    scene_camera camera;
    lambert_preview_options options; /* `traced` is NULL or points at the next field */
    lambert_spot traced;

    grade grade;
    bool is_blended; /* the current model, with its light and for this show */
    bool is_shown;   /* the picture was handed out, with this exposure */
    bool is_meshed;  /* the current patches were found to suit the scene */
    lambert_image *finished[SHOW_COUNT];
};

#endif
