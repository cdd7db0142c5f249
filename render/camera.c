#include "render/camera.h"

#include <string.h>

#include "scene/material/surface.h"

view view_of(const world *w, const scene_camera *camera) {
    double pixel = camera_span(camera) / camera->height;
    bool parallel = camera->view_height_m > 0;
    vec3 middle = parallel || camera->is_fisheye ? (vec3){0} : camera->forward;
    vec3 right = vec_scale(camera->right, pixel), down = vec_scale(camera->up, -pixel);
    vec3 corner =
        vec_madd(vec_madd(middle, right, -0.5 * camera->width), down, -0.5 * camera->height);
    view v = {.position = pack(mesh_point(&w->geometry->mesh, camera->position)),
              .corner = pack(corner),
              .right = pack(right),
              .down = pack(down),
              .near = (float)camera->near_m,
              .parallel = parallel,
              .axis = pack(camera->forward),
              .rim = camera->is_fisheye ? (float)radians(camera->fov_degrees / 2) : 0,
              .width = camera->width,
              .height = camera->height,
              .smooth = w->scene->normals != NULL,
              .glow_gain = (float)scene_glow_gain(w->scene),
              .max_mirror_alpha = (float)MAX_MIRROR_ALPHA};
    view_set_positions(&v, w->preset.picture_positions);
    return v;
}

void view_set_positions(view *v, size_t most) {
    v->step = (uint)ceil(sqrt((double)v->width * v->height / (double)most));
    v->columns = (uint)divide_up(v->width, v->step);
    v->rows = (uint)divide_up(v->height, v->step);
}

void view_widen_rim(view *v, uint pixels) {
    if (v->rim > 0)
        v->rim += (float)(pixels * vec_length(unpack(v->right)));
}

void blacken_outside_circle(lambert_image *image) {
    double width = (double)image->width, height = (double)image->height;
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; x < image->width; x++)
            if (hypot((double)(2 * x + 1) - width, (double)(2 * y + 1) - height) >
                lesser(width, height))
                memset(image->pixels + 3 * (y * image->width + x), 0, 3 * sizeof(float));
}

lambert_status gbuffer_trace(const job *j, const world *w, bool at_corners, device_pool *pool,
                             gbuffer *g) {
    size_t positions = (size_t)g->view.columns * g->view.rows;
    TRY(BUFFER_CREATE(pool, &g->samples, gbuffer_sample, positions, NULL, j->error));
    device_launch launch = ray_launch(w->geometry, "trace_gbuffer", positions, 2);
    LAUNCH_ARGS(&launch, g->normals, VALUE(view, g->view), VALUE(uint, at_corners), g->samples);
    return run_on_ranks(&launch, g->samples, j->error);
}
