#include "sim/receivers/gather.h"

/* Bounds the buffer of batches. */
enum { MAX_BATCHES_AT_ONCE = 1 << 22 };

device_launch world_launch(const world *w, const char *kernel, size_t items, double rays_per_item) {
    device_launch launch = ray_launch(w->geometry, kernel, items, rays_per_item);
    launch_patch_lookup(&launch, w->transport);
    launch_lights(&launch, w->geometry, w->lights);
    LAUNCH_ARGS(&launch, w->radiosity->illuminance, radiosity_before_last_bounce(w->radiosity));
    return launch;
}

/* ---- Plans ---- */

gather_plan plan_rays(const world *w, uint flags, uint rays, random_stream stream) {
    int bounces = w->scene->solver.bounces;
    bool leaks = w->radiosity->link_bias == LINKS_LEAK;
    if (flags & GATHER_SKY && w->lights->caustics.batches == CELL_POINTS)
        flags |= GATHER_CAUSTICS;
    if (!has_sky(w->lights))
        flags &= ~GATHER_SKY;
    if (bounces == 0)
        flags &= ~GATHER_REFLECTED;
    return (gather_plan){.rays = flags ? rays : 0,
                         .flags = flags | guiding_flag(w->lights) | mirroring_flag(w->scene) |
                                  (leaks ? GATHER_PAST_FINE : 0) |
                                  (bounces != 1 ? GATHER_MULTIPLE_BOUNCES : 0),
                         .near = USUAL_NEAR_FIELD,
                         .seed = stream_seed(w->scene, stream),
                         .path_bounces = leaks && bounces > 0 ? (uint)bounces : 0};
}

double plan_cost(const world *w, const gather_plan *plan) {
    double lamps = w->lights->header.enumerated_count;
    return plan->enumerated * (1 + lamps) + 4.0 * plan->sampled +
           (plan->flags & GATHER_PAST_FINE ? 12.0 : 3.0) * plan->rays + 1;
}

/* ---- The gather ---- */

device_launch launch_over(const world *w, const char *kernel, const receiver_set *r,
                          const device_buffer *behind, gather_plan plan) {
    size_t batches_each = r->points ? 1 : r->batches.count;
    double rays = plan_cost(w, &plan) * (double)batches_each * greater(r->mean_factor, 1);
    device_launch launch =
        world_launch(w, kernel, r->count * r->batches.count / batches_each, rays);
    LAUNCH_ARGS(&launch, OPTIONAL(receiver, r->points), OPTIONAL(ray_result, behind),
                w->transport->patches, OPTIONAL(surface_point, w->transport->points),
                VALUE(uint, (uint)r->count), VALUE(index_range, r->batches),
                VALUE(gather_plan, plan), OPTIONAL(estimate, r->estimates),
                OPTIONAL(float4, r->patch_lux));
    return launch;
}

static lambert_status run(const job *j, const receiver_set *r, const device_launch *launch) {
    return (r->is_local ? device_run : run_rank_part)(j->device, launch, j->error);
}

lambert_status find_behind(const job *j, const world *w, const receiver_set *r, device_pool *pool,
                           device_buffer **behind) {
    device_buffer *rays;
    TRY(BUFFER_CREATE(pool, &rays, ray, r->count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, behind, ray_result, r->count, NULL, j->error));
    TRY(RUN_KERNEL(j, "make_rays_behind", r->count, r->points, VALUE(uint, (uint)r->count), rays));
    return query_device_rays(j, w->geometry, w->transport, rays, *behind);
}

/* The map's filter takes a tap for so many of a receiver's rays. Every rank reads it all. */
enum { RAYS_PER_TAP = 8, MAX_TAPS = 16 };

static lambert_status add_caustics(const job *j, const world *w, const receiver_set *r,
                                   const device_buffer *behind, gather_plan plan) {
    uint taps = 1;
    while (taps < MAX_TAPS && (size_t)taps * RAYS_PER_TAP < (size_t)plan.rays * r->batches.count)
        taps *= 2;
    device_launch launch = launch_over(w, "read_caustics", r, behind, plan);
    launch.items = r->count;
    launch.rays_per_item = 2 * taps;
    LAUNCH_ARGS(&launch, w->lights->caustics.unimaged, VALUE(uint, taps), w->lights->caustics.all,
                OPTIONAL(uint, w->lights->caustics.texel_starts),
                OPTIONAL(float, w->lights->caustics.texels));
    return device_run(j->device, &launch, j->error);
}

static lambert_status gather_in(device_pool *pool, const job *j, const world *w,
                                const receiver_set *r, gather_plan plan) {
    device_buffer *behind = NULL;
    bool needs_space =
        w->transport->space_count > 1 && (plan.flags & GATHER_GUIDED || plan.sampled);
    if (r->points && (needs_space || plan.flags & GATHER_CAUSTICS || plan.near.counts_light))
        TRY(find_behind(j, w, r, pool, &behind));
    gather_plan lights_alone = plan, rays_alone = plan;
    lights_alone.rays = rays_alone.enumerated = rays_alone.sampled = 0;
    device_launch launch = launch_over(w, r->direct_kernel ? r->direct_kernel : "gather_direct", r,
                                       behind, lights_alone);
    if (plan.enumerated || plan.sampled)
        TRY(run(j, r, &launch));
    if (plan.rays && plan.flags != GATHER_CAUSTICS) {
        launch = launch_over(w, "gather_rays", r, behind, rays_alone);
        LAUNCH_ARGS(&launch, OPTIONAL(float4, w->lights->caustics.all),
                    OPTIONAL(uint, w->lights->caustics.texel_starts),
                    OPTIONAL(float, w->lights->caustics.texels), OPTIONAL(stored_hit, r->stored),
                    OPTIONAL(pilot_sample, r->pilots));
        TRY(run(j, r, &launch));
    }
    const device_buffer *outputs[] = {r->estimates, r->patch_lux, r->pilots, r->stored};
    for (size_t i = 0; i < COUNT_OF(outputs) && !r->is_local; i++)
        if (outputs[i])
            TRY(all_gather_output(&launch, outputs[i], outputs[i] == r->stored ? BATCH_ENTRIES : 1,
                                  NULL, j->error));
    return plan.flags & GATHER_CAUSTICS && r->estimates ? add_caustics(j, w, r, behind, plan)
                                                        : LAMBERT_OK;
}

lambert_status gather(const job *j, const world *w, const receiver_set *r, gather_plan plan) {
    device_pool pool = {.device = j->device};
    lambert_status status = gather_in(&pool, j, w, r, plan);
    pool_release(&pool);
    return status;
}

static lambert_status average_batches(const job *j, const device_buffer *batches, size_t count,
                                      uint each, const device_buffer *means) {
    return RUN_KERNEL(j, "average_batches", count, batches, VALUE(uint, (uint)count),
                      VALUE(uint, each), means);
}

/* ---- Estimates on the host ---- */

static uint estimates_each(const gather_request *request) {
    return request->in_replicas ? REPLICAS : 1;
}

static lambert_status gather_some(const job *j, const world *w, const gather_request *r,
                                  estimate *estimates, device_pool *pool) {
    device_buffer *points, *batches, *means;
    size_t mean_count = r->count * estimates_each(r);
    TRY(BUFFER_CREATE(pool, &points, receiver, r->count, r->receivers, j->error));
    TRY(BUFFER_CREATE(pool, &batches, estimate, r->count * r->batches, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &means, estimate, mean_count, NULL, j->error));
    receiver_set set = {r->count,
                        points,
                        {r->first_batch, r->batches},
                        .estimates = batches,
                        .direct_kernel = r->kernel};
    TRY(gather(j, w, &set, r->plan));
    TRY(average_batches(j, batches, mean_count, r->batches / estimates_each(r), means));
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

static lambert_status gather_pilots_in(device_pool *pool, const job *j, const world *w,
                                       gather_plan plan, const receiver *receivers, size_t count,
                                       estimate *estimates, pilot_sample *samples) {
    device_buffer *points, *found = NULL, *drawn;
    TRY(BUFFER_CREATE(pool, &points, receiver, count, receivers, j->error));
    if (estimates)
        TRY(BUFFER_CREATE(pool, &found, estimate, count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &drawn, pilot_sample, count, NULL, j->error));
    TRY(gather(j, w, &(receiver_set){count, points, {0, 1}, .estimates = found, .pilots = drawn},
               plan));
    if (estimates)
        TRY(buffer_read(found, 0, count, estimates, j->error));
    return buffer_read(drawn, 0, count, samples, j->error);
}

lambert_status gather_pilots(const job *j, const world *w, gather_plan plan,
                             const receiver *receivers, size_t count, estimate *estimates,
                             pilot_sample *samples) {
    device_pool pool = {.device = j->device};
    lambert_status status =
        gather_pilots_in(&pool, j, w, plan, receivers, count, estimates, samples);
    pool_release(&pool);
    return status;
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

double error_percent(double noise, double bias) {
    return 196 * hypot(noise, bias);
}

double error_percent_of(const world *w, double noise) {
    return error_percent(noise, general_error(&w->radiosity->verdict)->bias);
}

/* ---- Stored rays ---- */

lambert_status gather_store_rays(job *j, const world *w, const gather_request *request,
                                 device_pool *pool, stored_rays *stored) {
    size_t batches = request->count * request->batches;
    *stored = (stored_rays){.batches_each = request->batches};
    TRY(BUFFER_CREATE(pool, &stored->points, receiver, request->count, request->receivers,
                      j->error));
    TRY(BUFFER_CREATE(pool, &stored->entries, stored_hit, batches * BATCH_ENTRIES, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &stored->batches, estimate, batches, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &stored->means, estimate, request->count, NULL, j->error));
    gather_plan plan = request->plan;
    plan.rays = BATCH_SAMPLES;
    plan.flags &= ~GATHER_CAUSTICS;
    return gather(
        j, w,
        &(receiver_set){
            request->count, stored->points, {0, request->batches}, .stored = stored->entries},
        plan);
}

lambert_status stored_rays_evaluate(const job *j, const world *w, const device_buffer *illuminance,
                                    const stored_rays *stored) {
    size_t count = stored->batches->count;
    TRY(RUN_KERNEL(j, "evaluate_stored_rays", count, w->lights->setup, w->transport->reflectance,
                   OPTIONAL(float4, illuminance), radiosity_before_last_bounce(w->radiosity),
                   w->radiosity->direct, stored->entries, VALUE(uint, (uint)count),
                   stored->batches));
    TRY(average_batches(j, stored->batches, stored->means->count, stored->batches_each,
                        stored->means));
    receiver_set set = {stored->points->count,
                        stored->points,
                        {0, 1},
                        .estimates = stored->means,
                        .is_local = true};
    return w->lights->caustics.batches == CELL_POINTS
               ? gather(j, w, &set,
                        (gather_plan){.rays = BATCH_SAMPLES * stored->batches_each,
                                      .flags = GATHER_CAUSTICS})
               : LAMBERT_OK;
}
