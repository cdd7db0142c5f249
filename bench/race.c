#include "bench/race.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/sort.h"

/* Long enough that the one wait at its end does not count. */
#define BATCH_SECONDS 0.03

static lambert_status read_timers(lambert_device *device, const runner *r,
                                  double seconds[MAX_KERNELS], lambert_error *error) {
    for (size_t k = 0; k < MAX_KERNELS && r->kernels[k]; k++)
        TRY(device_kernel_seconds(device, r->kernels[k], &seconds[k], error));
    return LAMBERT_OK;
}

static lambert_status time_batch(lambert_device *device, runner *r, size_t round,
                                 lambert_error *error) {
    double before[MAX_KERNELS] = {0}, after[MAX_KERNELS] = {0};
    TRY(device_finish(device, error));
    TRY(read_timers(device, r, before, error));
    double start = now_s();
    for (size_t i = 0; i < r->batch; i++)
        TRY(r->run(r->work, error));
    TRY(device_finish(device, error));
    r->wall_s[round] = (now_s() - start) / (double)r->batch;
    TRY(read_timers(device, r, after, error));
    for (size_t k = 0; k < MAX_KERNELS; k++)
        r->kernel_s[k][round] = (after[k] - before[k]) / (double)r->batch;
    return LAMBERT_OK;
}

/* The first run may compile, so it says nothing about the size of a batch. */
static lambert_status warm_up(lambert_device *device, runner *r, lambert_error *error) {
    TRY(r->run(r->work, error));
    for (r->batch = 1;; r->batch *= 2) {
        TRY(time_batch(device, r, 0, error));
        if (r->wall_s[0] * (double)r->batch >= BATCH_SECONDS)
            return LAMBERT_OK;
    }
}

lambert_status race(lambert_device *device, runner *runners, size_t count, lambert_error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(warm_up(device, &runners[i], error));
    for (size_t round = 0; round < RACE_ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            TRY(time_batch(device, &runners[i], round, error));
    for (size_t i = 0; i < count; i++) {
        sort_doubles(runners[i].wall_s, RACE_ROUNDS);
        for (size_t k = 0; k < MAX_KERNELS; k++)
            sort_doubles(runners[i].kernel_s[k], RACE_ROUNDS);
    }
    return LAMBERT_OK;
}

lambert_status run_lone_launch(void *work, lambert_error *error) {
    const lone_launch *lone = work;
    return device_run(lone->device, &lone->launch, error);
}
