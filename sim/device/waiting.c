/* Waits that leave the host's cores alone, and work that can be called off. */
#include "sim/device/internal.h"

#include <time.h>

enum { SHORTEST_NAP_NS = 20000, LONGEST_NAP_NS = 1000000 };

/* GPU drivers spin a core in their own waits. Each nap is a sixteenth of the wait so far. */
static cl_int poll_event(cl_event event) {
    for (size_t waited_ns = 0;;) {
        cl_int state = CL_COMPLETE;
        TRY_CL(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        if (state <= CL_COMPLETE) /* below it is an error code */
            return state;
        size_t nap_ns = min_size(max_size(waited_ns / 16, SHORTEST_NAP_NS), LONGEST_NAP_NS);
        nanosleep(&(struct timespec){.tv_nsec = (long)nap_ns}, NULL);
        waited_ns += nap_ns;
    }
}

/* Releases the event. */
static cl_int await(const lambert_device *device, cl_event event) {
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
    return await(device, end);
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

/* One stretch stays queued, so the device never runs dry. */
static cl_int pass_fence(lambert_device *device) {
    cl_event next = NULL, last = device->fence;
    TRY_CL(clEnqueueMarkerWithWaitList(device->queue, 0, NULL, &next));
    device->fence = next;
    device->rays_since_fence = 0;
    return last ? await(device, last) : CL_SUCCESS;
}

lambert_status queue_pace(lambert_device *device, double rays, double stretch_rays,
                          lambert_error *error) {
    if (!is_cancellable(device))
        return LAMBERT_OK;
    if (device->rays_since_fence + rays > stretch_rays)
        TRY(opencl_check(pass_fence(device), error, "%s cannot finish its work",
                         device->info.name));
    device->rays_since_fence += rays;
    return check_cancelled(device->listener, error);
}
