/* Commits one fault of each kind that Oclgrind is to look for. */
#include <stdio.h>

#include "sim/device/device.h"
#include "sim/device/opencl.h"
#include "sim/kernels/types.h"

extern const device_source planted_kernels;

enum { COUNT = 2 };

static lambert_status run(device_pool *pool, const char *kernel, lambert_error *error) {
    device_buffer *values;
    TRY(BUFFER_CREATE(pool, &values, uint, COUNT, NULL, error));
    device_launch launch = {.kernel = kernel, .items = COUNT};
    LAUNCH_ARGS(&launch, values, VALUE(uint, COUNT));
    return device_run(pool->device, &launch, error);
}

static lambert_status commit_faults(device_pool *pool, lambert_error *error) {
    TRY(lambert_device_open("Oclgrind", &pool->device, error));
    TRY(device_build(pool->device, &planted_kernels, 0, error));
    TRY(run(pool, "overrun", error));
    TRY(run(pool, "race", error));
    clReleaseEvent(NULL);
    return device_finish(pool->device, error);
}

int main(void) {
    device_pool pool = {0};
    lambert_error error;
    lambert_status status = commit_faults(&pool, &error);
    if (status != LAMBERT_OK)
        fprintf(stderr, "%s\n", error.message);
    pool_release(&pool);
    lambert_device_destroy(&pool.device);
    return status != LAMBERT_OK;
}
