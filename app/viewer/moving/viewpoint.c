#include "app/viewer/moving/viewpoint.h"

/* A camera that looks straight up or down has no say in which way is right. */
static const double STEEPEST = 89 * DEGREE;

viewpoint viewpoint_of(const lambert_camera *camera) {
    return (viewpoint){.position = vec_load(camera->position),
                       .right = vec_load(camera->right),
                       .forward = vec_load(camera->forward),
                       .reach = camera->target_distance > 0 ? camera->target_distance : 1,
                       .view_height = camera->view_height};
}

viewpoint viewpoint_orbit(viewpoint from, vec3 pivot, vec3 up, double left, double upward) {
    double elevation = asin(clamp(vec_dot(from.forward, up), -1, 1));
    upward = clamp(elevation + upward, -STEEPEST, STEEPEST) - elevation;
    vec3 arm = turned(vec_sub(from.position, pivot), from.right, upward);
    return (viewpoint){.position = vec_add(pivot, turned(arm, up, left)),
                       .right = vec_unit(flattened(turned(from.right, up, left), up)),
                       .forward =
                           vec_unit(turned(turned(from.forward, from.right, upward), up, left)),
                       .reach = from.reach,
                       .view_height = from.view_height};
}
