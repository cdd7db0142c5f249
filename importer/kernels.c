/* Builds OpenCL programs, so that the driver's cache holds them when the parent builds them too. */
#include "importer/importer.h"
#include "sim/device/internal.h"

#include <string.h>

/* A request is the device's number, and then the options and the text of each program. */
lambert_status answer_kernels(buffer request, arena *memory, lambert_error *error) {
    unsigned number;
    candidate_list list;
    memcpy(&number, request.bytes, sizeof number);
    TRY(candidates_discover(memory, &list, error));
    if (number >= list.count)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "there is no device %u", number);
    const device_candidate *device = &list.candidates[number];
    cl_context context;
    TRY(opencl_check(candidate_open(device, &context), error, "cannot open %s", device->info.name));
    for (const char *options = request.bytes + sizeof number, *text;
         options < request.bytes + request.size; options = text + strlen(text) + 1) {
        text = options + strlen(options) + 1;
        cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
        clBuildProgram(program, 1, &device->id, options, NULL, NULL);
        clReleaseProgram(program);
    }
    clReleaseContext(context);
    child_send(NULL, 0);
    return LAMBERT_OK;
}
