/* Arithmetic in the scene and on the screen. */
#ifndef APP_VIEWER_SPACE_H
#define APP_VIEWER_SPACE_H

#include "base/vec.h"

#define DEGREE (PI / 180)

/* Without its part along a unit vector. */
static inline vec3 flattened(vec3 v, vec3 axis) {
    return vec_step(v, axis, -vec_dot(v, axis));
}

/* Counter-clockwise, seen from the tip of a unit vector. */
static inline vec3 turned(vec3 v, vec3 axis, double radians) {
    return vec_step(vec_step(v, flattened(v, axis), cos(radians) - 1), vec_cross(axis, v),
                    sin(radians));
}

/* From the window's top left corner, in dots: the pixels of the overlay's font. */
typedef struct point {
    double x, y;
} point;

typedef struct box {
    double x, y, width, height;
} box;

static inline double gap(point a, point b) {
    return hypot(a.x - b.x, a.y - b.y);
}

static inline point middle_of(box area) {
    return (point){area.x + area.width / 2, area.y + area.height / 2};
}

static inline box grown(box area, double margin) {
    return (box){area.x - margin, area.y - margin, area.width + 2 * margin,
                 area.height + 2 * margin};
}

static inline bool contains(box area, point at) {
    return at.x >= area.x && at.x < area.x + area.width && at.y >= area.y &&
           at.y < area.y + area.height;
}

#endif
