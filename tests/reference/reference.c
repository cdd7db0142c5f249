#include "tests/reference/reference.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "image/image.h"
#include "tests/reference/path.h"

enum { MAX_HELPERS = 255 };

/* Tasks that any thread may take. Each has its own random numbers and its own place for results. */
typedef struct job {
    void (*run)(const struct job *work, size_t task);
    size_t task_count;
    atomic_size_t next_task;
    world space;
    uint32_t samples; /* of a batch, or of a pixel */
    double *batch_lux;
    const scene_camera *camera;
    float *pixels;
} job;

static void *take_tasks(void *shared) {
    job *work = shared;
    for (size_t task = work->next_task++; task < work->task_count; task = work->next_task++)
        work->run(work, task);
    return NULL;
}

/* The calling thread works too, so a helper that cannot start costs only time. */
static void run_on_all_cores(job *work) {
    pthread_t helpers[MAX_HELPERS];
    long started = 0, wanted = sysconf(_SC_NPROCESSORS_ONLN) - 1;
    while (started < wanted && started < MAX_HELPERS &&
           pthread_create(&helpers[started], NULL, take_tasks, work) == 0)
        started++;
    take_tasks(work);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

static lambert_status run_job(const lambert_scene *scene, job *work, lambert_error *error) {
    if (work->samples == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "the path tracer needs at least one sample");
    lambert_status status = world_build(scene, &work->space, error);
    if (status == LAMBERT_OK)
        run_on_all_cores(work);
    world_release(&work->space);
    return status;
}

static void measure_batch(const job *work, size_t batch) {
    const world *space = &work->space;
    const scene_sensor *sensor = &space->scene->sensors[batch / REFERENCE_BATCHES];
    vec3 position = vec_sub(sensor->position, space->centre);
    double sum = 0;
    for (uint32_t i = 0; i < work->samples; i++) {
        sampler numbers = sampler_start(space->scene->solver.seed, batch, i);
        sum += luminance(path_illuminance(space, position, sensor->normal, &numbers));
    }
    work->batch_lux[batch] = sum / work->samples;
}

static reference_reading pool_batches(const double *batch_lux) {
    double mean = 0, squares = 0;
    for (int i = 0; i < REFERENCE_BATCHES; i++)
        mean += batch_lux[i] / REFERENCE_BATCHES;
    for (int i = 0; i < REFERENCE_BATCHES; i++)
        squares += (batch_lux[i] - mean) * (batch_lux[i] - mean);
    return (reference_reading){mean, sqrt(squares / (REFERENCE_BATCHES - 1) / REFERENCE_BATCHES)};
}

lambert_status reference_measure(const lambert_scene *scene, uint32_t samples,
                                 reference_reading *readings, lambert_error *error) {
    job work = {.run = measure_batch,
                .task_count = scene->sensor_count * REFERENCE_BATCHES,
                .samples = (uint32_t)divide_up(samples, REFERENCE_BATCHES)};
    arena memory = {0};
    TRY(ALLOCATE(&memory, work.batch_lux, work.task_count, error));
    lambert_status status = run_job(scene, &work, error);
    for (size_t i = 0; status == LAMBERT_OK && i < scene->sensor_count; i++)
        readings[i] = pool_batches(&work.batch_lux[i * REFERENCE_BATCHES]);
    arena_release(&memory);
    return status;
}

/* `x` and `y` are in pixels from the top left corner. */
static vec3 look_through(const job *work, double x, double y, sampler *numbers) {
    const scene_camera *camera = work->camera;
    double pixel_size = 2 * tan(radians(camera->fov_degrees / 2)) / camera->height;
    vec3 ahead = vec_step(camera->forward, camera->right, (x - camera->width / 2.0) * pixel_size);
    ahead = vec_step(ahead, camera->up, (camera->height / 2.0 - y) * pixel_size);
    vec3 eye = vec_step(vec_sub(camera->position, work->space.centre), ahead, camera->near_m);
    return path_luminance(&work->space, eye, vec_unit(ahead), numbers);
}

static void render_row(const job *work, size_t y) {
    for (size_t x = 0; x < work->camera->width; x++) {
        size_t pixel = y * work->camera->width + x;
        vec3 sum = {0};
        for (uint32_t i = 0; i < work->samples; i++) {
            sampler numbers = sampler_start(work->space.scene->solver.seed, pixel, i);
            pair at = sampler_draw(&numbers);
            sum = vec_add(sum, look_through(work, (double)x + at.u, (double)y + at.v, &numbers));
        }
        float *rgb = &work->pixels[3 * pixel];
        for (int channel = 0; channel < 3; channel++)
            rgb[channel] = (float)(vec_axis(sum, channel) / work->samples);
    }
}

lambert_status reference_render(const lambert_scene *scene, size_t camera, uint32_t samples,
                                lambert_image **image, lambert_error *error) {
    if (camera >= scene->camera_count)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no camera %zu", scene->path, camera);
    const scene_camera *view = &scene->cameras[camera];
    TRY(image_create(view->width, view->height, image, error));
    (*image)->exposure_stops = view->exposure_stops;
    (*image)->white = view->white;
    job work = {.run = render_row,
                .task_count = view->height,
                .samples = samples,
                .camera = view,
                .pixels = (*image)->pixels};
    lambert_status status = run_job(scene, &work, error);
    if (status != LAMBERT_OK)
        lambert_image_destroy(image);
    return status;
}
