/* The OpenCL 1.2 API, with names for its error codes and one wrapper for the clGet*Info calls. */
#ifndef SIM_DEVICE_OPENCL_H
#define SIM_DEVICE_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include "base/memory.h"

/* Leaves the calling function with the code of a call that failed. */
#define TRY_CL(call)                                                                               \
    do {                                                                                           \
        cl_int tried_ = (call);                                                                    \
        if (tried_ != CL_SUCCESS)                                                                  \
            return tried_;                                                                         \
    } while (0)

/* Turns a code into a status. On failure the message is the formatted text and the code's name. */
lambert_status opencl_check(cl_int code, lambert_error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);

typedef enum info_kind {
    INFO_PLATFORM,
    INFO_DEVICE,
    INFO_BUILD, /* of a program on a device */
    INFO_KERNEL,
    INFO_WORK_GROUP, /* of a kernel on a device */
    INFO_ARGUMENT,   /* of a kernel */
    INFO_PROFILE,    /* of an event */
} info_kind;

/* What a query is about. */
typedef struct info_subject {
    info_kind kind;
    void *object;
    cl_device_id device;
    cl_uint argument;
} info_subject;

/* Both query the result's size first. A value of another size is an error; a text is trimmed. */
cl_int info_value(info_subject subject, cl_uint name, void *value, size_t size);
cl_int info_text(info_subject subject, cl_uint name, arena *memory, char **text);

#define INFO_VALUE(subject, name, pointer) info_value(subject, name, pointer, sizeof *(pointer))

#endif
