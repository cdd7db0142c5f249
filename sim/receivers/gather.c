#include "sim/receivers/gather.h"

/* A hit that is nearer than this many of its cells is in the near field, where patches are too
 * coarse to stand for the surface. */
#define NEAR_FIELD_CELLS 2

/* Bounds the buffer of batches. */
enum { MAX_BATCHES_AT_ONCE = 1 << 22 };

device_launch world_launch(const world *w, const char *kernel, size_t items, double rays_per_item) {
    device_launch launch = ray_launch(w->geometry, kernel, items, rays_per_item);
    launch_patch_lookup(&launch, w->transport);
    launch_lights(&launch, w->geometry, w->lights);
    LAUNCH_ARGS(&launch, w->radiosity->illuminance, radiosity_earlier(w->radiosity));
    return launch;
}

/* ---- Plans ---- */

gather_plan plan_rays(const world *w, uint flags, uint rays, random_stream stream) {
    int bounces = w->scene->solver.bounces;
    if (!has_sky(w->lights))
        flags &= ~GATHER_SKY;
    if (bounces == 0)
        flags &= ~GATHER_REFLECTED;
    return (gather_plan){.rays = flags ? rays : 0,
                         .flags =
                             flags | guiding_flag(w->lights) | (bounces != 1 ? GATHER_DEEP : 0),
                         .near_field_cells = NEAR_FIELD_CELLS,
                         .seed = stream_seed(w->scene, stream)};
}

double plan_cost(const world *w, const gather_plan *plan) {
    double lamps = lesser(w->lights->header.lamp_count, ENUMERATED_LAMPS);
    return plan->enumerated * (1 + lamps) + 4.0 * plan->sampled + 3.0 * plan->rays + 1;
}

/* ---- Estimates ---- */

static uint estimates_each(const gather_request *request) {
    return request->in_replicas ? REPLICAS : 1;
}

static lambert_status gather_some(const job *j, const world *w, const gather_request *r,
                                  estimate *estimates, device_pool *pool) {
    device_buffer *receivers, *batches, *means;
    size_t mean_count = r->count * estimates_each(r);
    TRY(BUFFER_CREATE(pool, &receivers, receiver, r->count, r->receivers, j->error));
    TRY(BUFFER_CREATE(pool, &batches, estimate, r->count * r->batches, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &means, estimate, mean_count, NULL, j->error));

    device_launch gather = world_launch(w, r->kernel ? r->kernel : "gather_batches", batches->count,
                                        plan_cost(w, &r->plan));
    LAUNCH_ARGS(&gather, receivers, VALUE(uint, (uint)r->count), VALUE(uint, r->first_batch),
                VALUE(uint, r->batches), VALUE(gather_plan, r->plan), batches);
    TRY(run_on_ranks(&gather, batches, j->error));
    TRY(RUN_KERNEL(j, "average_batches", mean_count, batches, VALUE(uint, (uint)mean_count),
                   VALUE(uint, r->batches / estimates_each(r)), means));
    return buffer_read(means, 0, mean_count, estimates, j->error);
}

lambert_status gather_estimates(const job *j, const world *w, const gather_request *request,
                                estimate *estimates) {
    size_t at_once = max_size(MAX_BATCHES_AT_ONCE / request->batches, 1);
    for (size_t first = 0; first < request->count; first += at_once) {
        gather_request some = *request;
        some.count = min_size(at_once, request->count - first);
        some.receivers += first;
        device_pool pool = {.device = j->device};
        lambert_status status =
            gather_some(j, w, &some, estimates + first * estimates_each(request), &pool);
        pool_release(&pool);
        TRY(status);
    }
    return LAMBERT_OK;
}

double replica_mean(const double values[REPLICAS]) {
    double mean = 0;
    for (size_t i = 0; i < REPLICAS; i++)
        mean += values[i] / REPLICAS;
    return mean;
}

double replica_error(const double values[REPLICAS]) {
    double mean = replica_mean(values), squares = 0;
    for (size_t i = 0; i < REPLICAS; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (REPLICAS * (REPLICAS - 1)));
}
