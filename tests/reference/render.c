/* Pictures by path tracing. */
#include "image/image.h"
#include "tests/reference/path.h"
#include "tests/reference/reference.h"
#include "tests/reference/tasks.h"

typedef struct job {
    world geometry;
    uint32_t samples; /* of a pixel */
    const scene_camera *camera;
    size_t stride;
    lambert_image *image;
} job;

/* `x` and `y` are in pixels from the top left corner. */
static vec3 camera_sample(const job *work, double x, double y, sampler *rng) {
    const scene_camera *camera = work->camera;
    double pixel_size = 2 * tan(radians(camera->fov_degrees / 2)) / camera->height;
    vec3 ahead = vec_madd(camera->forward, camera->right, (x - camera->width / 2.0) * pixel_size);
    ahead = vec_madd(ahead, camera->up, (camera->height / 2.0 - y) * pixel_size);
    vec3 eye = vec_madd(vec_sub(camera->position, work->geometry.centre), ahead, camera->near_m);
    return path_luminance(&work->geometry, eye, vec_unit(ahead), rng);
}

static void render_row(void *user, size_t row) {
    const job *work = user;
    for (size_t column = 0; column < work->image->width; column++) {
        size_t x = reference_pixel(column, work->stride), y = reference_pixel(row, work->stride);
        size_t pixel = row * work->image->width + column;
        vec3 sum = {0};
        for (uint32_t i = 0; i < work->samples; i++) {
            sampler rng = sampler_start(work->geometry.scene->solver.seed, pixel, i);
            pair at = sampler_next(&rng);
            sum = vec_add(sum, camera_sample(work, (double)x + at.u, (double)y + at.v, &rng));
        }
        float *rgb = &work->image->pixels[3 * pixel];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = (float)(vec_axis(sum, channel) / work->samples);
    }
}

lambert_status reference_render(const lambert_scene *scene, size_t camera, uint32_t samples,
                                uint32_t stride, lambert_image **image, lambert_error *error) {
    if (samples == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "the path tracer needs at least one sample");
    if (camera >= scene->camera_count)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no camera %zu", scene->path, camera);
    const scene_camera *view = &scene->cameras[camera];
    TRY(image_create(view->width / stride, view->height / stride, image, error));
    (*image)->exposure_stops = view->exposure_stops;
    (*image)->white = view->white;
    job work = {.samples = samples, .camera = view, .stride = stride, .image = *image};
    lambert_status status = world_build(scene, &work.geometry, error);
    if (status == LAMBERT_OK)
        tasks_run(render_row, &work, (*image)->height);
    world_release(&work.geometry);
    if (status != LAMBERT_OK)
        lambert_image_destroy(image);
    return status;
}
