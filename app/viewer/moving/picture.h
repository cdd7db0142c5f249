/* The frame on the screen, and the way between its points and the scene's. */
#ifndef APP_VIEWER_MOVING_PICTURE_H
#define APP_VIEWER_MOVING_PICTURE_H

#include "app/viewer/space.h"
#include "lambert.h"

typedef struct picture {
    lambert_frame *frame;  /* NULL until the first has come */
    lambert_camera camera; /* that saw it, which lags behind a moving viewpoint; without a name */
    box area;              /* that it is stretched over */
} picture;

bool picture_pick(const picture *shown, point at, lambert_spot *spot);

/* Metres in front of the camera. */
double picture_depth(const picture *shown, vec3 position);

/* The metres that one dot spans at a depth. */
double picture_dot_metres(const picture *shown, double depth);

/* From the camera through a point, as far as a depth of one metre. */
vec3 picture_ray(const picture *shown, point at);

/* False behind the camera. The point may lie outside the picture. */
bool picture_project(const picture *shown, vec3 position, point *at);

/* The same for the part of a line that is in front of the camera. */
bool picture_project_line(const picture *shown, vec3 from, vec3 to, point ends[2]);

/* Whether a surface stands in front of a position. */
bool picture_hides(const picture *shown, vec3 position);

/* What lies at a place in the picture, that far along the camera's axis. */
vec3 picture_point(const picture *shown, point at, double depth);

#endif
