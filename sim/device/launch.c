/* Kernel launches: argument lists, and slicing of long launches to stay under a GPU's watchdog. */
#include "sim/device/internal.h"

#include <assert.h>
#include <string.h>

enum {
    /* Tens of milliseconds on most devices, where a display's watchdog allows two seconds. */
    SLICE_RAYS_PER_UNIT = 1 << 18,
    /* Fewer groups would leave compute units idle. A CPU has no watchdog, and balances its threads
     * only within a slice. */
    MIN_GROUPS_PER_GPU_UNIT = 8,
    MIN_GROUPS_PER_CPU_UNIT = 16,
    /* PoCL would compile the kernel a second time for wider grids. */
    MAX_CPU_SLICE_ITEMS = 65534,
    CANCELLABLE_DIVISOR = 2,
};

static device_argument argument_of(const device_buffer *given) {
    if (!given || !given->value)
        return (device_argument){.buffer = given};
    device_argument argument = {.type = given->type, .size = given->element_bytes};
    memcpy(argument.bytes, given->value, min_size(argument.size, sizeof argument.bytes));
    return argument;
}

/* An argument past the limit is only counted, and device_run reports it. */
void launch_append(device_launch *launch, const device_buffer *const *arguments, size_t count) {
    for (size_t i = 0; i < count; i++, launch->argument_count++)
        if (launch->argument_count < MAX_ARGUMENTS)
            launch->arguments[launch->argument_count] = argument_of(arguments[i]);
}

void launch_swap(device_launch *launch, size_t slot_a, size_t slot_b) {
    assert(max_size(slot_a, slot_b) < min_size(launch->argument_count, MAX_ARGUMENTS));
    device_argument swapped = launch->arguments[slot_a];
    launch->arguments[slot_a] = launch->arguments[slot_b];
    launch->arguments[slot_b] = swapped;
}

static lambert_status set_arguments(const device_kernel *kernel, const device_launch *launch,
                                    lambert_error *error) {
    for (cl_uint slot = 0; slot < launch->argument_count; slot++) {
        const device_argument *argument = &launch->arguments[slot];
        const cl_mem *handle = argument->buffer ? &argument->buffer->handle : NULL;
        cl_int code = argument->size
                          ? clSetKernelArg(kernel->handle, slot, argument->size, argument->bytes)
                          : clSetKernelArg(kernel->handle, slot, sizeof(cl_mem), handle);
        TRY(opencl_check(code, error, "kernel %s, argument %u (%s)", kernel->name, slot,
                         kernel->parameters ? kernel->parameters[slot].name : "unnamed"));
    }
    return LAMBERT_OK;
}

/* Scales an amount per compute unit to a slice. Thinner slices let cancelled work stop sooner. */
static size_t per_slice(const lambert_device *device, size_t per_unit) {
    return max_size(device->info.compute_units, 1) * per_unit /
           (is_cancellable(device) ? CANCELLABLE_DIVISOR : 1);
}

static size_t max_slice_groups(const lambert_device *device, size_t group_size,
                               double rays_per_group) {
    size_t groups = (size_t)((double)per_slice(device, SLICE_RAYS_PER_UNIT) / rays_per_group);
    if (device_is_gpu(device))
        return max_size(groups, per_slice(device, MIN_GROUPS_PER_GPU_UNIT));
    return min_size(max_size(groups, per_slice(device, MIN_GROUPS_PER_CPU_UNIT)),
                    MAX_CPU_SLICE_ITEMS / group_size);
}

static cl_int queue_slice(lambert_device *device, device_kernel *kernel, size_t first_group,
                          size_t groups, cl_event *event) {
    /* PoCL compiles one version of a kernel for an offset of zero and one for the rest. An unused
     * second dimension that starts at 1 makes the latter serve every slice. */
    cl_uint dimensions = device_is_gpu(device) ? 1 : 2;
    size_t offset[] = {first_group * kernel->group_size, 1};
    size_t global_size[] = {groups * kernel->group_size, 1};
    size_t local_size[] = {kernel->group_size, 1};
    TRY_CL(clEnqueueNDRangeKernel(device->queue, kernel->handle, dimensions, offset, global_size,
                                  local_size, 0, NULL, event));
    /* Otherwise a driver may hand the device several slices as one long job. */
    return clFlush(device->queue);
}

/* A CPU's driver makes a kernel's machine code at its first launch. A single group shows how long
 * that takes. */
static cl_int run_first_group(lambert_device *device, device_kernel *kernel, size_t group) {
    cl_event run = NULL;
    TRY_CL(clFinish(device->queue));
    report_compiling(device, 0);
    TRY_CL(queue_slice(device, kernel, group, 1, &run));
    TRY_CL(count_late_compile(device, run));
    report_compiling(device, 1);
    kernel->has_run = true;
    return CL_SUCCESS;
}

static cl_int queue_groups(lambert_device *device, device_kernel *kernel, size_t first,
                           size_t groups) {
    if (!kernel->has_run && !device_is_gpu(device)) {
        TRY_CL(run_first_group(device, kernel, first++));
        groups--;
    }
    cl_event *event;
    TRY_CL(timer_next_slot(&kernel->timer, &event));
    return groups > 0 ? queue_slice(device, kernel, first, groups, event) : CL_SUCCESS;
}

static lambert_status queue_slices(lambert_device *device, device_kernel *kernel,
                                   const device_launch *launch, lambert_error *error) {
    size_t size = kernel->group_size, first = launch->first_item / size;
    size_t end = divide_up(launch->first_item + launch->items, size);
    double rays = (double)size * (launch->rays_per_item > 1 ? launch->rays_per_item : 1);
    size_t slices = divide_up(end - first, max_slice_groups(device, size, rays));
    /* The slices are equal, so that no short one at the end leaves the device half empty. */
    for (; slices > 0; slices--) {
        size_t groups = divide_up(end - first, slices);
        TRY(queue_pace(device, rays * (double)groups,
                       (double)per_slice(device, SLICE_RAYS_PER_UNIT), error));
        cl_int code = queue_groups(device, kernel, first, groups);
        kernel->is_too_wide = size > kernel->max_group_size &&
                              (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES);
        TRY(opencl_check(code, error, "cannot run kernel %s on %s", kernel->name,
                         device->info.name));
        first += groups;
    }
    return LAMBERT_OK;
}

lambert_status kernel_run(lambert_device *device, device_kernel *kernel,
                          const device_launch *launch, lambert_error *error) {
    TRY(signature_check(kernel, launch, error));
    TRY(set_arguments(kernel, launch, error));
    return queue_slices(device, kernel, launch, error);
}

/* A kernel that requires wider groups than its own limit is built again within the limit, but only
 * once the driver refuses it: a driver may report a lower limit than it enforces. */
lambert_status device_run(lambert_device *device, const device_launch *launch,
                          lambert_error *error) {
    device_kernel *kernel = NULL;
    TRY(kernel_find(device, launch->kernel, launch->features, &kernel, error));
    lambert_status status = kernel_run(device, kernel, launch, error);
    if (!kernel->is_too_wide)
        return status;
    device->widest_group = min_size(device->widest_group, kernel->max_group_size);
    TRY(kernel_find(device, launch->kernel, launch->features, &kernel, error));
    return kernel_run(device, kernel, launch, error);
}

/* ---- A digest of everything that decides what a launch computes ---- */

enum { PIECE_BYTES = 1 << 20 };

static void add_code(const lambert_device *device, const device_kernel *kernel, digest *sum) {
    digest_add_text(sum, device->info.name);
    digest_add_text(sum, device->info.platform);
    digest_add_text(sum, device->info.driver);
    digest_add_text(sum, kernel->program->options);
    const device_source *source = kernel->program->source;
    for (const device_file *file = source->files; file < source->files + source->file_count; file++)
        for (size_t i = 0; i < file->line_count; i++)
            digest_add_text(sum, file->lines[i]);
    digest_add_text(sum, kernel->name);
}

static lambert_status add_buffer(const device_buffer *buffer, char *piece, digest *sum,
                                 lambert_error *error) {
    size_t most = PIECE_BYTES / buffer->element_bytes;
    digest_add(sum, &buffer->count, sizeof buffer->count);
    for (size_t first = 0; first < buffer->count; first += most) {
        size_t count = min_size(most, buffer->count - first);
        TRY(buffer_read(buffer, first, count, piece, error));
        digest_add(sum, piece, count * buffer->element_bytes);
    }
    return LAMBERT_OK;
}

lambert_status launch_fingerprint(lambert_device *device, const device_launch *launch,
                                  arena *scratch, digest *sum, lambert_error *error) {
    device_kernel *kernel = NULL;
    char *piece;
    TRY(kernel_find(device, launch->kernel, launch->features, &kernel, error));
    TRY(ALLOCATE(scratch, piece, PIECE_BYTES, error));
    *sum = (digest){0};
    add_code(device, kernel, sum);
    size_t range[] = {launch->first_item, launch->items};
    digest_add(sum, range, sizeof range);
    for (size_t i = 0; i < min_size(launch->argument_count, MAX_ARGUMENTS); i++) {
        const device_argument *argument = &launch->arguments[i];
        if (argument->buffer)
            TRY(add_buffer(argument->buffer, piece, sum, error));
        else
            digest_add(sum, argument->bytes, min_size(argument->size, MAX_VALUE_BYTES));
    }
    return LAMBERT_OK;
}
