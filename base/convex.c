#include "base/convex.h"

#include <string.h>

vec3 area_vector_of(const vec3 *corners, size_t count) {
    vec3 doubled = {0};
    for (size_t i = 1; i + 1 < count; i++)
        doubled = vec_add(doubled, vec_cross(vec_sub(corners[i], corners[0]),
                                             vec_sub(corners[i + 1], corners[i])));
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

size_t clip_by_heights(const vec3 *corners, const double *heights, size_t count, vec3 *kept) {
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t next = i + 1 < count ? i + 1 : 0;
        if (heights[i] <= 0)
            kept[kept_count++] = corners[i];
        if (heights[i] * heights[next] < 0)
            kept[kept_count++] = vec_madd(corners[i], vec_sub(corners[next], corners[i]),
                                          heights[i] / (heights[i] - heights[next]));
    }
    return kept_count < 3 ? 0 : kept_count;
}

void convex_clip(convex *c, half_space h) {
    double heights[MAX_CORNERS], highest = 0;
    for (int i = 0; i < c->count; i++) {
        heights[i] = height_over(h, c->corner[i]);
        highest = greater(highest, heights[i]);
    }
    if (highest == 0)
        return;
    vec3 kept[2 * MAX_CORNERS];
    size_t count = clip_by_heights(c->corner, heights, (size_t)c->count, kept);
    c->count = count < MAX_CORNERS ? (int)count : MAX_CORNERS;
    memcpy(c->corner, kept, (size_t)c->count * sizeof *kept);
}
