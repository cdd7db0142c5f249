/* Counts the driver's objects, and fails the calls that may need the device's memory. */
#include "tests/faults/hooks/hooks.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/device/opencl.h"

static driver_objects live;

driver_objects live_driver_objects(void) {
    return live;
}

static cl_int injected_error(const void *caller) {
    return fault_inject(FAULT_DEVICE_MEMORY, caller)      ? CL_MEM_OBJECT_ALLOCATION_FAILURE
           : fault_inject(FAULT_DEVICE_RESOURCES, caller) ? CL_OUT_OF_RESOURCES
                                                          : CL_SUCCESS;
}

/* ---- Record and replay ---- */

enum { RECORDING_BYTES = 1 << 26 };

static struct {
    replay_mode mode;
    size_t used;
    unsigned char bytes[RECORDING_BYTES];
} recording;

void replay_start(replay_mode mode) {
    recording.mode = mode;
    recording.used = 0;
}

static void record_or_replay(void *data, size_t size) {
    if (size > RECORDING_BYTES - recording.used) {
        fputs("the recording does not fit\n", stderr);
        abort();
    }
    if (recording.mode == REPLAY_RECORD)
        memcpy(recording.bytes + recording.used, data, size);
    else
        memcpy(data, recording.bytes + recording.used, size);
    recording.used += size;
}

/* False if the read differs in size from the recorded one. */
static bool record_or_replay_read(void *data, size_t size) {
    size_t recorded = size;
    record_or_replay(&recorded, sizeof recorded);
    if (recorded == size)
        record_or_replay(data, size);
    return recorded == size;
}

/* ---- Objects ---- */

static void *count_created(void *object, long *count) {
    *count += object != NULL;
    return object;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                         void *),
                           void *user_data, cl_int *errcode_ret) {
    FIND_REAL(clCreateContext);
    if ((*errcode_ret = injected_error(CALLER)))
        return NULL;
    return count_created(real(properties, num_devices, devices, pfn_notify, user_data, errcode_ret),
                         &live.others);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret) {
    FIND_REAL(clCreateCommandQueue);
    if ((*errcode_ret = injected_error(CALLER)))
        return NULL;
    return count_created(real(context, device, properties, errcode_ret), &live.others);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
    FIND_REAL(clCreateProgramWithSource);
    if ((*errcode_ret = injected_error(CALLER)))
        return NULL;
    return count_created(real(context, count, strings, lengths, errcode_ret), &live.others);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret) {
    FIND_REAL(clCreateKernelsInProgram);
    TRY_CL(injected_error(CALLER));
    TRY_CL(real(program, num_kernels, kernels, num_kernels_ret));
    live.others += num_kernels;
    return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
    FIND_REAL(clCreateBuffer);
    live.async_transfers += (flags & CL_MEM_USE_HOST_PTR) != 0;
    if ((*errcode_ret = injected_error(CALLER)))
        return NULL;
    return count_created(real(context, flags, size, host_ptr, errcode_ret), &live.buffers);
}

#define COUNT_RELEASES(function, type, name, count)                                                \
    cl_int function(type name) {                                                                   \
        FIND_REAL(function);                                                                       \
        live.count--;                                                                              \
        return real(name);                                                                         \
    }

COUNT_RELEASES(clReleaseContext, cl_context, context, others)
COUNT_RELEASES(clReleaseCommandQueue, cl_command_queue, command_queue, others)
COUNT_RELEASES(clReleaseProgram, cl_program, program, others)
COUNT_RELEASES(clReleaseKernel, cl_kernel, kernel, others)
COUNT_RELEASES(clReleaseEvent, cl_event, event, others)
COUNT_RELEASES(clReleaseMemObject, cl_mem, memobj, buffers)

/* ---- Commands ---- */

#define WAITS cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event
#define PASS_WAITS num_events_in_wait_list, event_wait_list, event

static cl_int count_event(cl_int code, const cl_event *event) {
    live.others += code == CL_SUCCESS && event;
    return code;
}

static cl_int enqueue_marker(cl_command_queue queue, WAITS) {
    FIND_REAL(clEnqueueMarkerWithWaitList);
    return event ? count_event(real(queue, PASS_WAITS), event) : CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, WAITS) {
    TRY_CL(injected_error(CALLER));
    return enqueue_marker(command_queue, PASS_WAITS);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, WAITS) {
    FIND_REAL(clEnqueueNDRangeKernel);
    TRY_CL(injected_error(CALLER));
    if (recording.mode == REPLAY_PLAY)
        return enqueue_marker(command_queue, PASS_WAITS);
    return count_event(real(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                            local_work_size, PASS_WAITS),
                       event);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, WAITS) {
    FIND_REAL(clEnqueueReadBuffer);
    live.async_transfers += !blocking_read;
    TRY_CL(injected_error(CALLER));
    if (recording.mode != REPLAY_PLAY)
        TRY_CL(real(command_queue, buffer, blocking_read, offset, size, ptr, PASS_WAITS));
    return recording.mode == REPLAY_OFF || record_or_replay_read(ptr, size) ? CL_SUCCESS
                                                                            : CL_INVALID_OPERATION;
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr, WAITS) {
    FIND_REAL(clEnqueueWriteBuffer);
    live.async_transfers += !blocking_write;
    TRY_CL(injected_error(CALLER));
    if (recording.mode == REPLAY_PLAY)
        return CL_SUCCESS;
    return real(command_queue, buffer, blocking_write, offset, size, ptr, PASS_WAITS);
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAITS) {
    FIND_REAL(clEnqueueFillBuffer);
    TRY_CL(injected_error(CALLER));
    if (recording.mode == REPLAY_PLAY)
        return CL_SUCCESS;
    return real(command_queue, buffer, pattern, pattern_size, offset, size, PASS_WAITS);
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size, WAITS) {
    FIND_REAL(clEnqueueCopyBuffer);
    if (fault_inject(FAULT_DEVICE_COPY, CALLER))
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    TRY_CL(injected_error(CALLER));
    if (recording.mode == REPLAY_PLAY)
        return CL_SUCCESS;
    return real(command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size, PASS_WAITS);
}
