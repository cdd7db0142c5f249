#include "sim/radiosity/jacobi.h"

#include "sim/transport/clusters.h"
#include "sim/transport/links.h"

lambert_status sweeper_create(sweeper *s, const lambert_solution *solution, device_pool *pool,
                              lambert_error *error) {
    *s = (sweeper){.solution = solution, .launch = {.kernel = "sweep"}};
    device_buffer *from, *to;
    TRY(BUFFER_CREATE(pool, &from, uint2, node_count_of(solution), NULL, error));
    TRY(BUFFER_CREATE(pool, &to, uint2, node_count_of(solution), NULL, error));
    TRY(BUFFER_CREATE(pool, &s->residual, uint2, solution->patch_count, NULL, error));
    LAUNCH_ARGS(&s->launch, from, to, solution->reflectance, s->residual);
    return LAMBERT_OK;
}

static const device_buffer *latest(const sweeper *s) {
    return s->launch.arguments[0].buffer;
}

lambert_status sweeper_start(const sweeper *s, const device_buffer *residual,
                             lambert_error *error) {
    device_launch launch = {.kernel = "start_sweeps", .items = s->solution->patch_count};
    LAUNCH_ARGS(&launch, residual, VALUE(uint, s->solution->patch_count), s->residual, latest(s));
    return device_run(s->solution->device, &launch, error);
}

lambert_status sweeper_step(sweeper *s, lambert_error *error) {
    TRY(clusters_run(s->solution, "sum_corrections", latest(s), error));
    TRY(links_follow(s->solution, &s->launch, error));
    launch_swap(&s->launch, 0, 1);
    return all_gather(latest(s), s->solution->patch_count, error);
}

lambert_status sweeper_apply(const sweeper *s, const device_buffer *guess, lambert_error *error) {
    device_launch launch = {.kernel = "apply_sweeps", .items = s->solution->patch_count};
    LAUNCH_ARGS(&launch, latest(s), VALUE(uint, s->solution->patch_count), guess);
    return device_run(s->solution->device, &launch, error);
}
