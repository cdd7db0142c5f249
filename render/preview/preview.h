/* The state of a preview. */
#ifndef RENDER_PREVIEW_PREVIEW_H
#define RENDER_PREVIEW_PREVIEW_H

#include "render/preview/frame.h"

enum { SHOW_COUNT = LAMBERT_SHOW_LUMINANCE + 1 };

/* How good the picture is, for the present scene and options. */
typedef enum refinement {
    REFINEMENT_STALE,
    REFINEMENT_REDUCED,
    REFINEMENT_FULL_RESOLUTION,
    REFINEMENT_FINISHED
} refinement;

struct lambert_preview {
    lambert_device *device;
    lambert_listener listener;
    lambert_stats stats;

    preview_solution *current;
    preview_solution *next; /* meshed at rest for a later view; takes over once it has converged */
    framebuffer framebuffer;
    tone_mapper tone_mapper;
    frame_pool *frames;
    live_sensors sensors; /* attached to the current solution */

    /* What was last asked for */
    scene_camera camera;
    lambert_preview_options options; /* its `traced` is NULL or points at `inspected` */
    lambert_spot inspected;          /* the point whose links are shown */

    refinement refinement;
    bool is_blended; /* the current solution, with its light and for this show */
    bool is_shown;   /* the picture was handed out, with this exposure */
    bool is_meshed;  /* the current patches were found to suit the scene */
    lambert_image *finished[SHOW_COUNT];
};

#endif
