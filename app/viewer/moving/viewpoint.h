/* Where the user stands and looks. The horizon stays level. */
#ifndef APP_VIEWER_MOVING_VIEWPOINT_H
#define APP_VIEWER_MOVING_VIEWPOINT_H

#include "app/viewer/space.h"
#include "lambert.h"

typedef struct viewpoint {
    vec3 position, right, forward;
    double reach; /* metres to the camera's target: a measure of the scene for when none is seen */
    double view_height; /* of an orthographic camera; else 0 */
} viewpoint;

viewpoint viewpoint_of(const lambert_camera *camera);

/* Swings about a pivot so as to look further left and further up, by angles in radians. */
viewpoint viewpoint_orbit(viewpoint from, vec3 pivot, vec3 up, double left, double upward);

#endif
