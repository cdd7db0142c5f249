/* A sample's line of sight is tested against the planes through a triangle's edges, so that only
 * the triangle's bounds need clipping. */
#include "thermal/output/raster.h"

/* Bounds take in what is no nearer than this share of the triangle's farthest corner. */
#define NEAREST_SHARE 1e-9

void raster_clear(const raster *r) {
    for (size_t i = 0; i < (size_t)r->camera->width * r->camera->height; i++)
        r->samples[i] = (raster_sample){.tile = NONE, .depth_m = HUGE_VALF};
}

/* Pixels to the right of the middle and above it, at a depth of 1 m; and the depth. */
static vec3 in_view(const scene_camera *camera, vec3 point) {
    vec3 offset = vec_sub(point, camera->position);
    double scale = camera->height / camera_span(camera);
    return (vec3){scale * vec_dot(offset, camera->right), scale * vec_dot(offset, camera->up),
                  vec_dot(offset, camera->forward)};
}

/* In columns and rows, for x and y. */
static box3 bounds_of(const raster *r, convex shape) {
    const scene_camera *camera = r->camera;
    double farthest = convex_height(&shape, (half_space){{0, 0, 1}, 0});
    convex_clip(&shape, (half_space){{0, 0, -1}, -NEAREST_SHARE * fabs(farthest)});
    box3 box = box_empty();
    for (int i = 0; i < shape.count; i++) {
        vec3 at = vec_scale(shape.corner[i], 1 / shape.corner[i].z);
        box = box_include(box, (vec3){camera->width / 2.0 + at.x - r->within[0],
                                      camera->height / 2.0 - at.y - r->within[1], 0});
    }
    return (box3){
        {clamp(floor(box.min.x), 0, camera->width), clamp(floor(box.min.y), 0, camera->height), 0},
        {clamp(ceil(box.max.x) + 1, 0, camera->width),
         clamp(ceil(box.max.y) + 1, 0, camera->height), 0}};
}

static void draw_triangle(const raster *r, convex shape, uint index, vec3 amounts) {
    const scene_camera *camera = r->camera;
    vec3 *c = shape.corner, depths = {c[0].z, c[1].z, c[2].z};
    if (camera->view_height_m > 0)
        c[0].z = c[1].z = c[2].z = 1;
    vec3 edges[3] = {vec_cross(c[1], c[2]), vec_cross(c[2], c[0]), vec_cross(c[0], c[1])};
    if (!(vec_dot(c[0], edges[0]) > 0))
        return;
    box3 box = bounds_of(r, shape);
    for (size_t y = (size_t)box.min.y; y < (size_t)box.max.y; y++)
        for (size_t x = (size_t)box.min.x; x < (size_t)box.max.x; x++) {
            vec3 sight = {(double)x + r->within[0] - camera->width / 2.0,
                          camera->height / 2.0 - (double)y - r->within[1], 1};
            vec3 shares = {vec_dot(sight, edges[0]), vec_dot(sight, edges[1]),
                           vec_dot(sight, edges[2])};
            double sum = shares.x + shares.y + shares.z;
            /* Rounding must not open the seams between tiles. */
            if (lesser(shares.x, lesser(shares.y, shares.z)) <= -1e-9 * sum || sum <= 0)
                continue;
            raster_sample *sample = &r->samples[y * camera->width + x];
            double depth_m = vec_dot(shares, depths) / sum;
            if (depth_m > camera->near_m && depth_m < sample->depth_m)
                *sample =
                    (raster_sample){index, (float)depth_m, (float)(vec_dot(shares, amounts) / sum)};
        }
}

void raster_draw(const raster *r, const tile *t, uint index, const double amounts[4]) {
    const vec3 *corner = t->panel.corner;
    for (int i = 2; i < t->panel.corner_count; i++) {
        convex shape = {3,
                        {in_view(r->camera, corner[0]), in_view(r->camera, corner[i - 1]),
                         in_view(r->camera, corner[i])}};
        draw_triangle(r, shape, index, (vec3){amounts[0], amounts[i - 1], amounts[i]});
    }
}
