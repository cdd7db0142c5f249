/* The geometry's extent and rough form, for cameras, checks and units. Its size is fixed. */
#ifndef SCENE_SHAPE_OUTLINE_H
#define SCENE_SHAPE_OUTLINE_H

#include "scene/scene.h"

enum { OUTLINE_SLICES = 1024 };

typedef struct scene_outline {
    box3 bounds;
    scene_camera view; /* only aimed: the way in which the scene is best seen */
    /* Along the view's right, up and forward: the bounds of the vertices in each range of depth. */
    box3 slices[OUTLINE_SLICES];
} scene_outline;

/* Keeps the horizon level. Looking straight down or up, +x is to the right, as on a plan. */
void camera_aim(scene_camera *camera, vec3 forward, vec3 up);

/* The nearest place from which a camera that looks along the view sees every vertex. */
vec3 outline_fit_camera(const scene_outline *outline, double fov_degrees, double aspect);

#endif
