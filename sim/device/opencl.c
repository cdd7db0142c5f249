#include "sim/device/opencl.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Indexed by negated code, as a number: drivers return codes that OpenCL 1.2's headers hide. */
/* clang-format off */
static const char *const error_names[] = {
    [1] = "CL_DEVICE_NOT_FOUND", "CL_DEVICE_NOT_AVAILABLE", "CL_COMPILER_NOT_AVAILABLE",
    "CL_MEM_OBJECT_ALLOCATION_FAILURE", "CL_OUT_OF_RESOURCES", "CL_OUT_OF_HOST_MEMORY",
    "CL_PROFILING_INFO_NOT_AVAILABLE", "CL_MEM_COPY_OVERLAP", "CL_IMAGE_FORMAT_MISMATCH",
    "CL_IMAGE_FORMAT_NOT_SUPPORTED", "CL_BUILD_PROGRAM_FAILURE", "CL_MAP_FAILURE",
    "CL_MISALIGNED_SUB_BUFFER_OFFSET", "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
    "CL_COMPILE_PROGRAM_FAILURE", "CL_LINKER_NOT_AVAILABLE", "CL_LINK_PROGRAM_FAILURE",
    "CL_DEVICE_PARTITION_FAILED", "CL_KERNEL_ARG_INFO_NOT_AVAILABLE",
    [30] = "CL_INVALID_VALUE", "CL_INVALID_DEVICE_TYPE", "CL_INVALID_PLATFORM", "CL_INVALID_DEVICE",
    "CL_INVALID_CONTEXT", "CL_INVALID_QUEUE_PROPERTIES", "CL_INVALID_COMMAND_QUEUE",
    "CL_INVALID_HOST_PTR", "CL_INVALID_MEM_OBJECT", "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR",
    "CL_INVALID_IMAGE_SIZE", "CL_INVALID_SAMPLER", "CL_INVALID_BINARY", "CL_INVALID_BUILD_OPTIONS",
    "CL_INVALID_PROGRAM", "CL_INVALID_PROGRAM_EXECUTABLE", "CL_INVALID_KERNEL_NAME",
    "CL_INVALID_KERNEL_DEFINITION", "CL_INVALID_KERNEL", "CL_INVALID_ARG_INDEX",
    "CL_INVALID_ARG_VALUE", "CL_INVALID_ARG_SIZE", "CL_INVALID_KERNEL_ARGS",
    "CL_INVALID_WORK_DIMENSION", "CL_INVALID_WORK_GROUP_SIZE", "CL_INVALID_WORK_ITEM_SIZE",
    "CL_INVALID_GLOBAL_OFFSET", "CL_INVALID_EVENT_WAIT_LIST", "CL_INVALID_EVENT",
    "CL_INVALID_OPERATION", "CL_INVALID_GL_OBJECT", "CL_INVALID_BUFFER_SIZE",
    "CL_INVALID_MIP_LEVEL", "CL_INVALID_GLOBAL_WORK_SIZE", "CL_INVALID_PROPERTY",
    "CL_INVALID_IMAGE_DESCRIPTOR", "CL_INVALID_COMPILER_OPTIONS", "CL_INVALID_LINKER_OPTIONS",
    "CL_INVALID_DEVICE_PARTITION_COUNT", "CL_INVALID_PIPE_SIZE", "CL_INVALID_DEVICE_QUEUE",
    "CL_INVALID_SPEC_ID", "CL_MAX_SIZE_RESTRICTION_EXCEEDED",
    [1000] = "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR", "CL_PLATFORM_NOT_FOUND_KHR",
};
/* clang-format on */

static const char *error_name(cl_int code) {
    return code < 0 && code > -(cl_int)COUNT_OF(error_names) ? error_names[-code] : NULL;
}

lambert_status opencl_check(cl_int code, lambert_error *error, const char *format, ...) {
    if (code == CL_SUCCESS)
        return LAMBERT_OK;
    char action[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(action, sizeof action, format, values);
    va_end(values);

    /* Some drivers allocate at a buffer's first use, so any call may run out of memory. */
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory: %s: %s", action,
                    error_name(code));
    if (error_name(code))
        return FAIL(error, LAMBERT_DEVICE_FAILED, "%s: %s", action, error_name(code));
    return FAIL(error, LAMBERT_DEVICE_FAILED, "%s: OpenCL error %d", action, code);
}

static cl_int get_info(info_subject subject, cl_uint name, size_t size, void *answer,
                       size_t *needed) {
    switch (subject.kind) {
    case INFO_PLATFORM:
        return clGetPlatformInfo(subject.object, name, size, answer, needed);
    case INFO_DEVICE:
        return clGetDeviceInfo(subject.object, name, size, answer, needed);
    case INFO_BUILD:
        return clGetProgramBuildInfo(subject.object, subject.device, name, size, answer, needed);
    case INFO_KERNEL:
        return clGetKernelInfo(subject.object, name, size, answer, needed);
    case INFO_WORK_GROUP:
        return clGetKernelWorkGroupInfo(subject.object, subject.device, name, size, answer, needed);
    case INFO_ARGUMENT:
        return clGetKernelArgInfo(subject.object, subject.argument, name, size, answer, needed);
    case INFO_PROFILE:
        return clGetEventProfilingInfo(subject.object, name, size, answer, needed);
    }
    return CL_INVALID_VALUE;
}

cl_int info_value(info_subject subject, cl_uint name, void *value, size_t size) {
    size_t needed = 0;
    TRY_CL(get_info(subject, name, 0, NULL, &needed));
    return needed == size ? get_info(subject, name, size, value, NULL) : CL_INVALID_VALUE;
}

static char *trim(char *text) {
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text + strspn(text, " \t\r\n");
}

cl_int info_text(info_subject subject, cl_uint name, arena *memory, char **text) {
    size_t size = 0;
    TRY_CL(get_info(subject, name, 0, NULL, &size));
    lambert_error unused;
    char *answer = NULL;
    if (ALLOCATE(memory, answer, size + 1, &unused) != LAMBERT_OK)
        return CL_OUT_OF_HOST_MEMORY;
    if (size > 0)
        TRY_CL(get_info(subject, name, size, answer, NULL));
    *text = trim(answer);
    return CL_SUCCESS;
}
