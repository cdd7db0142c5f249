#include "sim/receivers/gather.h"

#include "sim/lights/lights.h"
#include "sim/receivers/portals.h"

/* Nearer than this many cells, a surface's patches are too coarse to stand for it. */
#define CONTACT_CELLS 2

/* Bounds the buffer of batches. */
enum { MAX_BATCHES_AT_ONCE = 1 << 22 };

gather_plan plan_rays(const lambert_solution *solution, uint flags, uint rays, stream use) {
    int bounces = solution->scene->solver.bounces;
    if (!has_sky(solution))
        flags &= ~GATHER_SKY;
    if (bounces == 0)
        flags &= ~GATHER_REFLECTED;
    return (gather_plan){.rays = flags ? rays : 0,
                         .flags = flags | aims_flag(solution) | (bounces != 1 ? GATHER_DEEP : 0),
                         .near_field_cells = CONTACT_CELLS,
                         .seed = solution_seed(solution, use)};
}

double plan_cost(const lambert_solution *solution, const gather_plan *plan) {
    double listed = lesser(solution->light_header.lamp_count, ENUMERATED_LAMPS);
    return plan->enumerated * (1 + listed) + 4.0 * plan->sampled + 3.0 * plan->rays + 1;
}

static uint estimates_each(const probe_job *job) {
    return job->in_replicas ? REPLICAS : 1;
}

static lambert_status gather_some(const lambert_solution *solution, const probe_job *job,
                                  estimate *estimates, device_pool *pool, lambert_error *error) {
    device_buffer *receivers, *seeds, *batches, *means;
    size_t mean_count = job->count * estimates_each(job);
    TRY(BUFFER_CREATE(pool, &receivers, receiver, job->count, job->receivers, error));
    TRY(BUFFER_CREATE(pool, &seeds, uint, job->count, job->seeds, error));
    TRY(BUFFER_CREATE(pool, &batches, estimate, job->count * job->batches, NULL, error));
    TRY(BUFFER_CREATE(pool, &means, estimate, mean_count, NULL, error));

    device_launch gather = {.kernel = job->kernel ? job->kernel : "gather_batches",
                            .items = job->count * job->batches,
                            .rays_per_item = plan_cost(solution, &job->plan)};
    launch_world(&gather, solution);
    LAUNCH_ARGS(&gather, receivers, seeds, VALUE(uint, (uint)job->count),
                VALUE(uint, job->first_batch), VALUE(uint, job->batches),
                VALUE(gather_plan, job->plan), batches);
    TRY(run_on_ranks(&gather, batches, error));

    device_launch average = {.kernel = "average_batches", .items = mean_count};
    LAUNCH_ARGS(&average, batches, VALUE(uint, (uint)mean_count),
                VALUE(uint, job->batches / estimates_each(job)), means);
    TRY(device_run(solution->device, &average, error));
    return buffer_read(means, 0, mean_count, estimates, error);
}

lambert_status probes_gather(const lambert_solution *solution, const probe_job *job,
                             estimate *estimates, lambert_error *error) {
    size_t at_once = max_size(MAX_BATCHES_AT_ONCE / job->batches, 1);
    for (size_t first = 0; first < job->count; first += at_once) {
        probe_job some = *job;
        some.count = min_size(at_once, job->count - first);
        some.receivers += first;
        some.seeds += first;
        device_pool pool = {.device = solution->device};
        lambert_status status =
            gather_some(solution, &some, estimates + first * estimates_each(job), &pool, error);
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
