#include "sim/device/opencl.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The codes are numbers, since the headers hide those after OpenCL 1.2, which drivers still
 * return. */
static const struct {
    cl_int code;
    const char *name;
} error_names[] = {
    {-1, "CL_DEVICE_NOT_FOUND"},
    {-2, "CL_DEVICE_NOT_AVAILABLE"},
    {-3, "CL_COMPILER_NOT_AVAILABLE"},
    {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE"},
    {-5, "CL_OUT_OF_RESOURCES"},
    {-6, "CL_OUT_OF_HOST_MEMORY"},
    {-7, "CL_PROFILING_INFO_NOT_AVAILABLE"},
    {-8, "CL_MEM_COPY_OVERLAP"},
    {-9, "CL_IMAGE_FORMAT_MISMATCH"},
    {-10, "CL_IMAGE_FORMAT_NOT_SUPPORTED"},
    {-11, "CL_BUILD_PROGRAM_FAILURE"},
    {-12, "CL_MAP_FAILURE"},
    {-13, "CL_MISALIGNED_SUB_BUFFER_OFFSET"},
    {-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"},
    {-15, "CL_COMPILE_PROGRAM_FAILURE"},
    {-16, "CL_LINKER_NOT_AVAILABLE"},
    {-17, "CL_LINK_PROGRAM_FAILURE"},
    {-18, "CL_DEVICE_PARTITION_FAILED"},
    {-19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE"},
    {-30, "CL_INVALID_VALUE"},
    {-31, "CL_INVALID_DEVICE_TYPE"},
    {-32, "CL_INVALID_PLATFORM"},
    {-33, "CL_INVALID_DEVICE"},
    {-34, "CL_INVALID_CONTEXT"},
    {-35, "CL_INVALID_QUEUE_PROPERTIES"},
    {-36, "CL_INVALID_COMMAND_QUEUE"},
    {-37, "CL_INVALID_HOST_PTR"},
    {-38, "CL_INVALID_MEM_OBJECT"},
    {-39, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR"},
    {-40, "CL_INVALID_IMAGE_SIZE"},
    {-41, "CL_INVALID_SAMPLER"},
    {-42, "CL_INVALID_BINARY"},
    {-43, "CL_INVALID_BUILD_OPTIONS"},
    {-44, "CL_INVALID_PROGRAM"},
    {-45, "CL_INVALID_PROGRAM_EXECUTABLE"},
    {-46, "CL_INVALID_KERNEL_NAME"},
    {-47, "CL_INVALID_KERNEL_DEFINITION"},
    {-48, "CL_INVALID_KERNEL"},
    {-49, "CL_INVALID_ARG_INDEX"},
    {-50, "CL_INVALID_ARG_VALUE"},
    {-51, "CL_INVALID_ARG_SIZE"},
    {-52, "CL_INVALID_KERNEL_ARGS"},
    {-53, "CL_INVALID_WORK_DIMENSION"},
    {-54, "CL_INVALID_WORK_GROUP_SIZE"},
    {-55, "CL_INVALID_WORK_ITEM_SIZE"},
    {-56, "CL_INVALID_GLOBAL_OFFSET"},
    {-57, "CL_INVALID_EVENT_WAIT_LIST"},
    {-58, "CL_INVALID_EVENT"},
    {-59, "CL_INVALID_OPERATION"},
    {-60, "CL_INVALID_GL_OBJECT"},
    {-61, "CL_INVALID_BUFFER_SIZE"},
    {-62, "CL_INVALID_MIP_LEVEL"},
    {-63, "CL_INVALID_GLOBAL_WORK_SIZE"},
    {-64, "CL_INVALID_PROPERTY"},
    {-65, "CL_INVALID_IMAGE_DESCRIPTOR"},
    {-66, "CL_INVALID_COMPILER_OPTIONS"},
    {-67, "CL_INVALID_LINKER_OPTIONS"},
    {-68, "CL_INVALID_DEVICE_PARTITION_COUNT"},
    {-69, "CL_INVALID_PIPE_SIZE"},
    {-70, "CL_INVALID_DEVICE_QUEUE"},
    {-71, "CL_INVALID_SPEC_ID"},
    {-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED"},
    {-1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR"},
    {-1001, "CL_PLATFORM_NOT_FOUND_KHR"},
};

static const char *error_name(cl_int code) {
    for (size_t i = 0; i < COUNT_OF(error_names); i++)
        if (error_names[i].code == code)
            return error_names[i].name;
    return NULL;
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
