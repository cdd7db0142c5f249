#include "tests/reference/reference.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "image/image.h"
#include "tests/reference/path.h"
#include "tests/reference/photon.h"

enum { MAX_THREADS = 255 };

/* The radius of the near field that photons leave to paths, over that of the scene. */
static const double NEAR_FIELD_FRACTION = 0.05;

/* Tasks that any thread may take. Each has its own random numbers and its own place for results. */
typedef struct job {
    void (*run)(const struct job *work, size_t task);
    size_t task_count;
    atomic_size_t next_task;
    world geometry;
    uint32_t samples; /* of a batch, or of a pixel */
    uint32_t photons; /* of a batch */
    receiver *sensors;
    double *batch_lux; /* a row of sensors for each batch */
    const scene_camera *camera;
    size_t stride;
    lambert_image *image;
} job;

static void *take_tasks(void *shared) {
    job *work = shared;
    for (size_t task = work->next_task++; task < work->task_count; task = work->next_task++)
        work->run(work, task);
    return NULL;
}

/* The calling thread works too, so a thread that cannot start costs only time. */
static void run_on_all_cores(job *work) {
    pthread_t threads[MAX_THREADS];
    long started = 0, wanted = sysconf(_SC_NPROCESSORS_ONLN) - 1;
    while (started < wanted && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, take_tasks, work) == 0)
        started++;
    take_tasks(work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

static lambert_status prepare_job(const lambert_scene *scene, job *work, lambert_error *error) {
    if (work->samples == 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "the path tracer needs at least one sample");
    return world_build(scene, &work->geometry, error);
}

static void run_tasks(job *work, void (*run)(const job *work, size_t task), size_t count) {
    work->run = run;
    work->task_count = count;
    work->next_task = 0;
    run_on_all_cores(work);
}

/* ---- Sensors ---- */

static double near_field_m(const job *work) {
    return work->photons ? NEAR_FIELD_FRACTION * work->geometry.radius_m : HUGE_VAL;
}

/* A task is one batch of one sensor. */
static void trace_paths(const job *work, size_t task) {
    const world *w = &work->geometry;
    size_t sensor = task / REFERENCE_BATCHES, batch = task % REFERENCE_BATCHES;
    double sum = 0;
    for (uint32_t i = 0; i < work->samples; i++) {
        sampler rng = sampler_start(w->scene->solver.seed, task, i);
        sum += luminance(path_illuminance(w, work->sensors[sensor], near_field_m(work), &rng));
    }
    work->batch_lux[batch * w->scene->sensor_count + sensor] += sum / work->samples;
}

/* Runs before trace_paths. Sequences count down from the top, apart from those of paths. */
static void trace_photons(const job *work, size_t batch) {
    const world *w = &work->geometry;
    size_t count = w->scene->sensor_count;
    photon_tally tally = {work->sensors, count, near_field_m(work),
                          &work->batch_lux[batch * count]};
    for (uint32_t i = 0; i < work->photons; i++) {
        sampler rng = sampler_start(w->scene->solver.seed, UINT64_MAX - batch, i);
        photon_trace(w, &tally, &rng);
    }
    for (size_t i = 0; i < count; i++)
        tally.lux[i] /= work->photons;
}

static reference_reading combine_batches(const double *lux, size_t stride) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < REFERENCE_BATCHES; i++)
        mean += lux[i * stride] / REFERENCE_BATCHES;
    for (size_t i = 0; i < REFERENCE_BATCHES; i++)
        squares += (lux[i * stride] - mean) * (lux[i * stride] - mean);
    return (reference_reading){mean, sqrt(squares / (REFERENCE_BATCHES - 1) / REFERENCE_BATCHES)};
}

static lambert_status measure(const lambert_scene *scene, job *work, reference_reading *readings,
                              lambert_error *error) {
    world *w = &work->geometry;
    size_t count = scene->sensor_count;
    TRY(prepare_job(scene, work, error));
    TRY(ALLOCATE(&w->memory, work->sensors, count, error));
    TRY(ALLOCATE(&w->memory, work->batch_lux, count * REFERENCE_BATCHES, error));
    for (size_t i = 0; i < count; i++) {
        const scene_sensor *sensor = &scene->sensors[i];
        vec3 position = vec_sub(sensor->position, w->centre);
        work->sensors[i] = (receiver){world_offset(w, position, sensor->normal), sensor->normal};
    }
    if (work->photons)
        run_tasks(work, trace_photons, REFERENCE_BATCHES);
    run_tasks(work, trace_paths, count * REFERENCE_BATCHES);
    for (size_t i = 0; i < count; i++)
        readings[i] = combine_batches(&work->batch_lux[i], count);
    return LAMBERT_OK;
}

lambert_status reference_measure_with_photons(const lambert_scene *scene, uint32_t samples,
                                              uint32_t photons, reference_reading *readings,
                                              lambert_error *error) {
    job work = {.samples = (uint32_t)divide_up(samples, REFERENCE_BATCHES),
                .photons = (uint32_t)divide_up(photons, REFERENCE_BATCHES)};
    lambert_status status = measure(scene, &work, readings, error);
    world_release(&work.geometry);
    return status;
}

lambert_status reference_measure(const lambert_scene *scene, uint32_t samples,
                                 reference_reading *readings, lambert_error *error) {
    return reference_measure_with_photons(scene, samples, 0, readings, error);
}

/* ---- Pictures ---- */

/* `x` and `y` are in pixels from the top left corner. */
static vec3 camera_sample(const job *work, double x, double y, sampler *rng) {
    const scene_camera *camera = work->camera;
    double pixel_size = 2 * tan(radians(camera->fov_degrees / 2)) / camera->height;
    vec3 ahead = vec_madd(camera->forward, camera->right, (x - camera->width / 2.0) * pixel_size);
    ahead = vec_madd(ahead, camera->up, (camera->height / 2.0 - y) * pixel_size);
    vec3 eye = vec_madd(vec_sub(camera->position, work->geometry.centre), ahead, camera->near_m);
    return path_luminance(&work->geometry, eye, vec_unit(ahead), rng);
}

static void render_row(const job *work, size_t row) {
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
    if (camera >= scene->camera_count)
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no camera %zu", scene->path, camera);
    const scene_camera *view = &scene->cameras[camera];
    TRY(image_create(view->width / stride, view->height / stride, image, error));
    (*image)->exposure_stops = view->exposure_stops;
    (*image)->white = view->white;
    job work = {.samples = samples, .camera = view, .stride = stride, .image = *image};
    lambert_status status = prepare_job(scene, &work, error);
    if (status == LAMBERT_OK)
        run_tasks(&work, render_row, (*image)->height);
    world_release(&work.geometry);
    if (status != LAMBERT_OK)
        lambert_image_destroy(image);
    return status;
}
