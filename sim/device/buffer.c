/* Typed device buffers. Their memory is counted here, because drivers overcommit. */
#include "sim/device/internal.h"

#include <stdlib.h>
#include <string.h>

#define MIB (1024.0 * 1024.0)

/* NVIDIA's driver keeps a host copy of a buffer that is created with its data, at four times the
 * cost of a write. But a write waits for the queue, so only large buffers are filled by one. */
enum { LARGE_BYTES = 1 << 20 };

/* OpenCL has no empty buffers. */
static size_t allocated_bytes(const device_buffer *buffer) {
    return max_size(buffer->count, 1) * buffer->element_bytes;
}

device_memory device_memory_use(const lambert_device *device) {
    /* An eighth is left to the driver, the kernels' private memory and the display. */
    uint64_t budget_bytes = device->info.memory_bytes - device->info.memory_bytes / 8;
    return (device_memory){.used_bytes = device->used_bytes,
                           .peak_bytes = device->peak_bytes,
                           .free_bytes = budget_bytes - device->used_bytes,
                           .max_buffer_bytes = device->info.max_buffer_bytes};
}

static lambert_status check_memory(const device_buffer *wanted, lambert_error *error) {
    device_memory memory = device_memory_use(wanted->device);
    const char *device = wanted->device->info.name;
    double bytes = (double)max_size(wanted->count, 1) * (double)wanted->element_bytes;
    if (bytes > (double)memory.max_buffer_bytes)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                    "out of memory: an array of %s needs %.0f MiB, and %s allows %.0f MiB in one "
                    "buffer",
                    wanted->type, bytes / MIB, device, (double)memory.max_buffer_bytes / MIB);
    if (bytes > (double)memory.free_bytes)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                    "out of memory: an array of %s needs %.0f MiB, and %s has %.0f MiB left",
                    wanted->type, bytes / MIB, device, (double)memory.free_bytes / MIB);
    return LAMBERT_OK;
}

static void register_buffer(device_pool *pool, device_buffer *buffer) {
    lambert_device *device = pool->device;
    buffer->previous_in_pool = pool->last;
    pool->last = buffer;
    buffer->next = device->buffers;
    buffer->link = &device->buffers;
    if (buffer->next)
        buffer->next->link = &buffer->next;
    device->buffers = buffer;
    device->used_bytes += allocated_bytes(buffer);
    if (device->used_bytes > device->peak_bytes)
        device->peak_bytes = device->used_bytes;
}

/* The driver keeps the memory until the commands that use it have run. */
static void release_buffer(device_buffer *buffer) {
    *buffer->link = buffer->next;
    if (buffer->next)
        buffer->next->link = buffer->link;
    buffer->device->used_bytes -= allocated_bytes(buffer);
    clReleaseMemObject(buffer->handle);
    free(buffer);
}

static cl_int fill_with_zeros(const device_buffer *buffer) {
    const cl_uint zero = 0;
    size_t bytes = allocated_bytes(buffer);
    size_t pattern_bytes = bytes % sizeof zero == 0 ? sizeof zero : 1;
    return clEnqueueFillBuffer(buffer->device->queue, buffer->handle, &zero, pattern_bytes, 0,
                               bytes, 0, NULL, NULL);
}

static cl_int allocate(device_pool *pool, const device_buffer *wanted, const void *data) {
    device_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return CL_OUT_OF_HOST_MEMORY;
    *buffer = *wanted;
    const void *copied = allocated_bytes(buffer) < LARGE_BYTES ? data : NULL;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (copied ? CL_MEM_COPY_HOST_PTR : 0);
    cl_int code = CL_SUCCESS;
    buffer->handle = clCreateBuffer(pool->device->context, flags, allocated_bytes(buffer),
                                    (void *)copied, &code);
    if (code != CL_SUCCESS) {
        free(buffer);
        return code;
    }
    register_buffer(pool, buffer);
    if (!data)
        return fill_with_zeros(buffer);
    return copied ? CL_SUCCESS
                  : clEnqueueWriteBuffer(pool->device->queue, buffer->handle, CL_TRUE, 0,
                                         allocated_bytes(buffer), data, 0, NULL, NULL);
}

lambert_status buffer_create(device_pool *pool, device_buffer **buffer, const char *type,
                             size_t element_bytes, size_t count, const void *data,
                             lambert_error *error) {
    *buffer = NULL;
    device_buffer wanted = {
        .device = pool->device, .type = type, .element_bytes = element_bytes, .count = count};
    TRY(check_memory(&wanted, error));
    cl_int code = allocate(pool, &wanted, count > 0 ? data : NULL);
    lambert_status status =
        opencl_check(code, error, "cannot make an array of %s, %.0f MiB, on %s", type,
                     (double)allocated_bytes(&wanted) / MIB, pool->device->info.name);
    if (status == LAMBERT_OK)
        *buffer = pool->last;
    /* opencl_check cannot assume this: in other calls the code may mean that a kernel faulted. */
    return code == CL_OUT_OF_RESOURCES ? LAMBERT_OUT_OF_MEMORY : status;
}

void pool_release(device_pool *pool) {
    while (pool->last) {
        device_buffer *buffer = pool->last;
        pool->last = buffer->previous_in_pool;
        release_buffer(buffer);
    }
}

void workspace_release(workspace *memory) {
    pool_release(&memory->device);
    arena_release(&memory->host);
}

void buffers_release(lambert_device *device) {
    for (device_buffer *buffer = device->buffers, *next = NULL; buffer; buffer = next) {
        next = buffer->next;
        release_buffer(buffer);
    }
}

static lambert_status check_range(const device_buffer *buffer, size_t first, size_t count,
                                  lambert_error *error) {
    if (first > buffer->count || count > buffer->count - first)
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "an array of %zu %s does not hold %zu elements from number %zu", buffer->count,
                    buffer->type, count, first);
    return LAMBERT_OK;
}

static lambert_status check_access(cl_int code, const char *verb, const device_buffer *buffer,
                                   lambert_error *error) {
    return opencl_check(code, error, "cannot %s an array of %s on %s", verb, buffer->type,
                        buffer->device->info.name);
}

lambert_status buffer_read(const device_buffer *buffer, size_t first, size_t count, void *data,
                           lambert_error *error) {
    TRY(check_range(buffer, first, count, error));
    if (count == 0)
        return LAMBERT_OK;
    size_t size = buffer->element_bytes;
    TRY(check_access(queue_drain(buffer->device), "read", buffer, error));
    cl_int code = clEnqueueReadBuffer(buffer->device->queue, buffer->handle, CL_TRUE, first * size,
                                      count * size, data, 0, NULL, NULL);
    return check_access(code, "read", buffer, error);
}

lambert_status buffer_write(const device_buffer *buffer, size_t first, size_t count,
                            const void *data, lambert_error *error) {
    TRY(check_range(buffer, first, count, error));
    if (count == 0)
        return LAMBERT_OK;
    size_t size = buffer->element_bytes;
    TRY(check_access(queue_drain(buffer->device), "write", buffer, error));
    cl_int code = clEnqueueWriteBuffer(buffer->device->queue, buffer->handle, CL_TRUE, first * size,
                                       count * size, data, 0, NULL, NULL);
    return check_access(code, "write", buffer, error);
}

lambert_status buffer_copy(device_buffer *to, const device_buffer *from, size_t count,
                           lambert_error *error) {
    if (strcmp(to->type, from->type) != 0)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "cannot copy an array of %s to one of %s",
                    from->type, to->type);
    TRY(check_range(from, 0, count, error));
    TRY(check_range(to, 0, count, error));
    if (count == 0)
        return LAMBERT_OK;
    cl_int code = clEnqueueCopyBuffer(to->device->queue, from->handle, to->handle, 0, 0,
                                      count * to->element_bytes, 0, NULL, NULL);
    return check_access(code, "copy", from, error);
}

lambert_status buffer_clear(device_buffer *buffer, lambert_error *error) {
    return check_access(fill_with_zeros(buffer), "clear", buffer, error);
}
