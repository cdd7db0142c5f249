/* Opening and closing a device: its OpenCL context and its one in-order queue. */
#include "base/api.h"
#include "sim/device/internal.h"
#include "sim/kernels/types.h"

#include <stdlib.h>
#include <string.h>

static cl_int create_queue(lambert_device *device, const device_candidate *candidate) {
    cl_int code = CL_SUCCESS;
    TRY_CL(candidate_open(candidate, &device->context));
    device->queue =
        clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return code;
}

static lambert_status open_chosen(lambert_device *device, const char *choice,
                                  lambert_error *error) {
    candidate_list list;
    size_t index = 0;
    TRY(ALLOCATE(&device->memory, device->starts, (size_t)device->communicator.size + 1, error));
    TRY(candidates_discover(&device->memory, &list, error));
    TRY(candidates_choose(list, choice, &index, error));
    const device_candidate *candidate =
        &list.candidates[candidates_next_identical(list, index, device->communicator.seat)];
    device->info = candidate->info;
    device->id = candidate->id;
    TRY(opencl_check(create_queue(device, candidate), error, "cannot open %s", device->info.name));

    /* The ray counters last as long as the device, and do not count against its memory budget. */
    device_pool pool = {.device = device};
    TRY(BUFFER_CREATE(&pool, &device->ray_counters, uint, (size_t)RAY_COUNTERS * RAY_COUNTER_STRIDE,
                      NULL, error));
    device->used_bytes = device->peak_bytes = 0;
    return LAMBERT_OK;
}

lambert_status lambert_device_open(const char *choice, lambert_device **device,
                                   lambert_error *error) {
    return lambert_device_open_in_crew(choice, &(lambert_crew){sizeof(lambert_crew), .size = 1},
                                       device, error);
}

lambert_status lambert_device_open_in_crew(const char *choice, const lambert_crew *crew,
                                           lambert_device **device, lambert_error *error) {
    *device = NULL;
    lambert_crew own;
    TRY(TAKE_OPTIONS(&own, crew, error));
    if (own.rank >= own.size || (own.size > 1 && !own.gather))
        return FAIL(error, LAMBERT_BAD_INPUT, "a crew needs a rank below its size, and `gather`");
    *device = calloc(1, sizeof **device);
    if (!*device)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory: cannot open a device");
    (*device)->communicator = own;
    lambert_status status = open_chosen(*device, choice, error);
    if (status != LAMBERT_OK)
        lambert_device_destroy(device);
    return status;
}

void lambert_device_destroy(lambert_device **device) {
    lambert_device *d = *device;
    if (!d)
        return;
    device_set_listener(d, NULL, NULL);
    if (d->queue)
        clFinish(d->queue);
    buffers_release(d);
    programs_release(d);
    if (d->queue)
        clReleaseCommandQueue(d->queue);
    if (d->context)
        clReleaseContext(d->context);
    arena_release(&d->memory);
    free(d);
    *device = NULL;
}

const lambert_device_info *lambert_device_describe(const lambert_device *device) {
    return &device->info;
}

device_buffer *device_ray_counters(const lambert_device *device) {
    return device->ray_counters;
}

bool device_is_gpu(const lambert_device *device) {
    return strcmp(device->info.type, "gpu") == 0;
}
