/* The state of a preview, and the steps that change it. */
#ifndef RENDER_PREVIEW_PREVIEW_H
#define RENDER_PREVIEW_PREVIEW_H

#include "render/preview/tone_mapping.h"

enum { SHOW_COUNT = LAMBERT_SHOW_LUMINANCE + 1 };

/* How good the canvas is, for the present scene and options. */
typedef enum grade { GRADE_STALE, GRADE_QUICK, GRADE_SHARP, GRADE_FINISHED } grade;

struct lambert_preview {
    lambert_device *device;
    lambert_listener listener;
    lambert_stats retired; /* the stages of earlier models */
    lit_model *current;
    lit_model *next; /* laid for a later view: built at rest, it takes over once it has settled */
    canvas canvas;
    darkroom darkroom;
    frame_shelf *shelf;
    gauges gauges; /* wired to the current model */

    /* What was last asked for */
    scene_camera camera;
    lambert_preview_options options; /* `traced` is NULL or the next field */
    lambert_spot traced;

    grade grade;
    bool is_blended; /* the current model, with its light and for this show */
    bool is_shown;   /* the canvas was handed out, with this exposure */
    bool is_fitted;  /* the current patches were found to suit the scene */
    lambert_image *finished[SHOW_COUNT];
};

/* ---- preview.c ---- */

/* `m` is the address of `current` or of `next`. A failure leaves NULL there. */
lambert_status preview_create_model(lambert_preview *p, lit_model **m, const lambert_scene *scene,
                                    lambert_error *error);
void preview_retire(lambert_preview *p, lit_model **m);

/* ---- showing.c ---- */

/* Advances the light and the sensors, and makes a quick frame if that would show anything new. */
lambert_status preview_keep_up(lambert_preview *p, frame **f, lambert_error *error);

/* Sketches the canvas with all the camera's pixels. */
lambert_status preview_sharpen(lambert_preview *p, lambert_error *error);

/* Makes a frame of the canvas, or of the finished picture. */
lambert_status preview_hand_out(lambert_preview *p, frame **f, lambert_error *error);

/* ---- resting.c ---- */

/* Takes the next step towards the finished picture. It reports progress, and can be cancelled. */
lambert_status preview_refine(lambert_preview *p, lambert_error *error);

#endif
