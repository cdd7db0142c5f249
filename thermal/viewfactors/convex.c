#include "thermal/viewfactors/convex.h"

#include <string.h>

vec3 convex_area_vector(const convex *c) {
    vec3 doubled = {0};
    for (int i = 1; i + 1 < c->count; i++)
        doubled =
            vec_add(doubled, vec_cross(vec_sub(c->corner[i], c->corner[0]), convex_edge(c, i)));
    return vec_scale(doubled, 0.5);
}

vec3 convex_centre(const convex *c) {
    vec3 sum = {0};
    for (int i = 0; i < c->count; i++)
        sum = vec_add(sum, c->corner[i]);
    return vec_scale(sum, 1.0 / c->count);
}

double convex_width(const convex *c) {
    double perimeter = 0;
    for (int i = 0; i < c->count; i++)
        perimeter += vec_length(convex_edge(c, i));
    return perimeter > 0 ? 2 * vec_length(convex_area_vector(c)) / perimeter : 0;
}

box3 convex_bounds(const convex *c) {
    box3 bounds = box_empty();
    for (int i = 0; i < c->count; i++)
        bounds = box_include(bounds, c->corner[i]);
    return bounds;
}

half_space convex_plane(const convex *c) {
    vec3 normal = vec_unit(convex_area_vector(c));
    return (half_space){normal, vec_dot(normal, c->corner[0])};
}

half_space convex_border(const convex *c, int edge, vec3 normal) {
    vec3 outward = vec_unit(vec_cross(convex_edge(c, edge), normal));
    return (half_space){outward, vec_dot(outward, c->corner[edge])};
}

double convex_height(const convex *c, half_space h) {
    double highest = -HUGE_VAL;
    for (int i = 0; i < c->count; i++)
        highest = greater(highest, height_over(h, c->corner[i]));
    return highest;
}

void convex_clip(convex *c, half_space h) {
    if (convex_height(c, h) <= 0)
        return;
    vec3 kept[2 * MAX_CORNERS]; /* a rounded sliver may cross the plane more than twice */
    int count = 0;
    for (int i = 0; i < c->count; i++) {
        double here = height_over(h, c->corner[i]);
        double next = height_over(h, c->corner[i + 1 < c->count ? i + 1 : 0]);
        if (here <= 0)
            kept[count++] = c->corner[i];
        if (here * next < 0)
            kept[count++] = vec_step(c->corner[i], convex_edge(c, i), here / (here - next));
    }
    c->count = count < 3 ? 0 : count < MAX_CORNERS ? count : MAX_CORNERS;
    memcpy(c->corner, kept, (size_t)c->count * sizeof *kept);
}
