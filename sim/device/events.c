/* The queue's events: waiting without spinning, fences that keep work cancellable, and timing. */
#include "sim/device/internal.h"

#include <time.h>

enum { MIN_SLEEP_NS = 20000, MAX_SLEEP_NS = 1000000 };

/* Polls, since GPU drivers spin a core while they wait. A sleep is 1/16 of the wait so far. */
static cl_int poll_event(cl_event event) {
    for (size_t waited_ns = 0;;) {
        cl_int state = CL_COMPLETE;
        TRY_CL(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        if (state <= CL_COMPLETE) /* lower values are error codes */
            return state;
        size_t sleep_ns = min_size(max_size(waited_ns / 16, MIN_SLEEP_NS), MAX_SLEEP_NS);
        nanosleep(&(struct timespec){.tv_nsec = (long)sleep_ns}, NULL);
        waited_ns += sleep_ns;
    }
}

static cl_int wait_and_release(const lambert_device *device, cl_event event) {
    cl_int code = clFlush(device->queue);
    if (code == CL_SUCCESS)
        code = device_is_gpu(device) ? poll_event(event) : clWaitForEvents(1, &event);
    clReleaseEvent(event);
    return code;
}

cl_int queue_drain(const lambert_device *device) {
    cl_event end = NULL;
    if (!device_is_gpu(device))
        return CL_SUCCESS;
    TRY_CL(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &end));
    return wait_and_release(device, end);
}

lambert_status device_finish(lambert_device *device, lambert_error *error) {
    cl_int code = queue_drain(device);
    return opencl_check(code == CL_SUCCESS ? clFinish(device->queue) : code, error,
                        "%s cannot finish its work", device->info.name);
}

void device_set_listener(lambert_device *device, const lambert_listener *listener,
                         const char *stage) {
    if (device->fence)
        clReleaseEvent(device->fence);
    device->fence = NULL;
    device->rays_since_fence = 0;
    device->listener = listener;
    device->stage = stage;
}

/* Sets a fence and waits for the previous one. The work between them keeps the device busy. */
static cl_int advance_fence(lambert_device *device) {
    cl_event next = NULL, last = device->fence;
    TRY_CL(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &next));
    device->fence = next;
    device->rays_since_fence = 0;
    return last ? wait_and_release(device, last) : CL_SUCCESS;
}

lambert_status queue_pace(lambert_device *device, double rays, double rays_per_fence,
                          lambert_error *error) {
    if (!is_cancellable(device))
        return LAMBERT_OK;
    if (device->rays_since_fence + rays > rays_per_fence)
        TRY(opencl_check(advance_fence(device), error, "%s cannot finish its work",
                         device->info.name));
    device->rays_since_fence += rays;
    return check_cancelled(device->listener, error);
}

/* ---- The time that kernels take ----
 * Events are kept and read later, since NVIDIA's driver runs a callback up to 10 ms late. */

static cl_int add_run(kernel_timer *timer, cl_event event) {
    info_subject run = {.kind = INFO_PROFILE, .object = event};
    cl_ulong start = 0, end = 0;
    TRY_CL(clWaitForEvents(1, &event));
    TRY_CL(INFO_VALUE(run, CL_PROFILING_COMMAND_START, &start));
    TRY_CL(INFO_VALUE(run, CL_PROFILING_COMMAND_END, &end));
    timer->seconds += end > start ? (double)(end - start) * 1e-9 : 0;
    return CL_SUCCESS;
}

cl_int count_late_compile(lambert_device *device, cl_event run) {
    info_subject profile = {.kind = INFO_PROFILE, .object = run};
    cl_ulong queued = 0, start = 0;
    cl_int code = clWaitForEvents(1, &run);
    if (code == CL_SUCCESS)
        code = INFO_VALUE(profile, CL_PROFILING_COMMAND_QUEUED, &queued);
    if (code == CL_SUCCESS)
        code = INFO_VALUE(profile, CL_PROFILING_COMMAND_START, &start);
    clReleaseEvent(run);
    device->compile_s += start > queued ? (double)(start - queued) * 1e-9 : 0;
    return code;
}

/* Empties a slot, whose run may not have ended yet. */
static cl_int collect(kernel_timer *timer, cl_event *slot) {
    if (!*slot)
        return CL_SUCCESS;
    cl_int code = add_run(timer, *slot);
    clReleaseEvent(*slot);
    *slot = NULL;
    return code;
}

cl_int timer_next_slot(kernel_timer *timer, cl_event **slot) {
    *slot = timer->is_on ? &timer->events[timer->runs++ % TIMER_EVENTS] : NULL;
    return *slot ? collect(timer, *slot) : CL_SUCCESS;
}

cl_int timer_collect(kernel_timer *timer) {
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < TIMER_EVENTS; i++) {
        cl_int own = collect(timer, &timer->events[i]);
        code = code == CL_SUCCESS ? own : code;
    }
    return code;
}

lambert_status device_kernel_seconds(lambert_device *device, const char *kernel, double *seconds,
                                     lambert_error *error) {
    device_kernel *found = NULL;
    TRY(kernel_find(device, kernel, 0, &found, error));
    *seconds = 0;
    for (device_program *program = device->last_program; program; program = program->previous) {
        found = program_kernel(program, kernel);
        if (!found)
            continue;
        found->timer.is_on = true;
        TRY(opencl_check(timer_collect(&found->timer), error, "cannot time kernel %s on %s", kernel,
                         device->info.name));
        *seconds += found->timer.seconds;
    }
    return LAMBERT_OK;
}
