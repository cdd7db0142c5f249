#include "render/camera.h"

view view_of(const lambert_solution *solution, const scene_camera *camera) {
    double pixel = camera_span(camera) / camera->height;
    bool parallel = camera->view_height_m > 0;
    vec3 middle = parallel ? (vec3){0} : camera->forward;
    vec3 right = vec_scale(camera->right, pixel), down = vec_scale(camera->up, -pixel);
    vec3 corner =
        vec_step(vec_step(middle, right, -0.5 * camera->width), down, -0.5 * camera->height);
    double pixels = (double)camera->width * camera->height;
    uint step = (uint)ceil(sqrt(pixels / (double)solution->preset.picture_positions));
    return (view){.position = pack(mesh_point(&solution->mesh, camera->position)),
                  .corner = pack(corner),
                  .right = pack(right),
                  .down = pack(down),
                  .near = (float)camera->near_m,
                  .parallel = parallel,
                  .axis = pack(camera->forward),
                  .width = camera->width,
                  .height = camera->height,
                  .smooth = solution->scene->normals != NULL,
                  .step = step,
                  .columns = (uint)divide_up(camera->width, step),
                  .rows = (uint)divide_up(camera->height, step)};
}

lambert_status upload_normals(const lambert_solution *solution, device_buffer **smooth,
                              device_pool *pool, arena *scratch, lambert_error *error) {
    const lambert_scene *scene = solution->scene;
    const mesh *m = &solution->mesh;
    size_t count = scene->normals ? m->count : 0;
    smooth_triangle *triangles;
    TRY(ALLOCATE(scratch, triangles, count, error));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *vertex = scene->triangles[m->triangles[i].source].vertex;
        for (int corner = 0; corner < 3; corner++) {
            triangles[i].corner[corner] = pack(mesh_corner(m, i, corner));
            triangles[i].normal[corner] = pack(scene->normals[vertex[corner]]);
        }
    }
    return BUFFER_CREATE(pool, smooth, smooth_triangle, count, triangles, error);
}

lambert_status studio_prepare(studio *t, const scene_camera *camera, lambert_error *error) {
    t->view = view_of(t->solution, camera);
    size_t sites = (size_t)t->view.columns * t->view.rows;
    TRY(upload_normals(t->solution, &t->smooth, &t->memory.device, &t->memory.host, error));
    TRY(BUFFER_CREATE(&t->memory.device, &t->gbuffer, gbuffer_sample, sites, NULL, error));
    device_launch launch = {.kernel = "trace_gbuffer", .items = sites, .rays_per_item = 2};
    launch_geometry(&launch, t->solution);
    LAUNCH_ARGS(&launch, t->smooth, VALUE(view, t->view), t->gbuffer);
    return run_on_ranks(&launch, t->gbuffer, error);
}
