/* A fixed-size summary of the geometry's extent, for cameras, checks and guessing units. */
#ifndef SCENE_SHAPE_OUTLINE_H
#define SCENE_SHAPE_OUTLINE_H

#include "scene/scene.h"

enum { OUTLINE_SLICES = 1024 };

typedef struct scene_outline {
    box3 bounds;
    box3 subject; /* what the default view frames: the bounds, less any ground plane or sky dome */
    bool has_open_side; /* the default view looks in there */
    scene_camera view;  /* the default view's axes; no other field is set */
    /* Along the view's right, up and forward: the bounds of the subject's vertices in each range of
     * depth. */
    box3 slices[OUTLINE_SLICES];
} scene_outline;

/* Finds the outline's `subject`, given its `bounds`. */
box3 subject_bounds(const lambert_scene *scene);

/* Sets a camera's axes with a level horizon. Looking straight down or up, +x is to the right. */
void camera_aim(scene_camera *camera, vec3 forward, vec3 up);

/* The nearest place from which a camera that looks along the view sees the whole subject. */
vec3 outline_fit_camera(const scene_outline *outline, double fov_degrees, double aspect);

/* The top of a plan: +y, or -z where y is up. Along with +x, it spans the level plane. */
static inline vec3 plan_top(vec3 up) {
    return vec_cross(up, (vec3){1, 0, 0});
}

#endif
