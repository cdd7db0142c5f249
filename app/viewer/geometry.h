/* Rotations in the scene, and points and rectangles on the screen. */
#ifndef APP_VIEWER_GEOMETRY_H
#define APP_VIEWER_GEOMETRY_H

#include "base/vec.h"

#define DEGREE (PI / 180)

/* Rotates by Rodrigues' formula, counter-clockwise as seen from the tip of a unit axis. */
static inline vec3 vec_rotate(vec3 v, vec3 axis, double radians) {
    return vec_madd(vec_madd(v, perpendicular_part(v, axis), cos(radians) - 1), vec_cross(axis, v),
                    sin(radians));
}

/* A position in dots, the pixels of the overlay's font, from the window's top left corner. */
typedef struct point {
    double x, y;
} point;

typedef struct rect {
    double x, y, width, height;
} rect;

static inline double point_distance(point a, point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static inline point rect_centre(rect area) {
    return (point){area.x + area.width / 2, area.y + area.height / 2};
}

static inline rect rect_inflate(rect area, double margin) {
    return (rect){area.x - margin, area.y - margin, area.width + 2 * margin,
                  area.height + 2 * margin};
}

static inline bool rect_contains(rect area, point at) {
    return at.x >= area.x && at.x < area.x + area.width && at.y >= area.y &&
           at.y < area.y + area.height;
}

#endif
