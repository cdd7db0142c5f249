/* Asks the installed drivers what devices they have. */
#include "sim/device/choice.h"

#include <pthread.h>
#include <stdio.h>

#define WHAT_TO_INSTALL                                                                            \
    "install your GPU's OpenCL driver, or PoCL to use the CPU (on Debian and Ubuntu: "             \
    "apt install pocl-opencl-icd)"

static cl_int copy_text(info_subject subject, cl_uint name, arena *memory, char *field,
                        size_t size) {
    char *text = NULL;
    TRY_CL(info_text(subject, name, memory, &text));
    snprintf(field, size, "%s", text);
    return CL_SUCCESS;
}

static cl_int read_names(device_candidate *offer, arena *memory) {
    info_subject platform = {.kind = INFO_PLATFORM, .object = offer->platform};
    info_subject device = {.kind = INFO_DEVICE, .object = offer->id};
    lambert_device_info *info = &offer->info;
    TRY_CL(copy_text(platform, CL_PLATFORM_NAME, memory, info->platform, sizeof info->platform));
    TRY_CL(copy_text(device, CL_DEVICE_NAME, memory, info->name, sizeof info->name));
    return copy_text(device, CL_DRIVER_VERSION, memory, info->driver, sizeof info->driver);
}

static cl_int read_abilities(device_candidate *offer) {
    info_subject device = {.kind = INFO_DEVICE, .object = offer->id};
    lambert_device_info *info = &offer->info;
    cl_device_type type = 0;
    cl_bool is_available = CL_FALSE, has_compiler = CL_FALSE, shares_memory = CL_FALSE;
    TRY_CL(INFO_VALUE(device, CL_DEVICE_TYPE, &type));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_AVAILABLE, &is_available));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_COMPILER_AVAILABLE, &has_compiler));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, &offer->clock_mhz));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory_bytes));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_buffer_bytes));
    info->type = (type & CL_DEVICE_TYPE_GPU)   ? "gpu"
                 : (type & CL_DEVICE_TYPE_CPU) ? "cpu"
                                               : "other";
    offer->is_discrete = !shares_memory;
    return is_available && has_compiler ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
}

/* A driver without its hardware, or a broken one, must not hide the others: it adds nothing. */
static lambert_status add_platform(cl_platform_id platform, arena *memory, candidate_list *list,
                                   lambert_error *error) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS)
        return LAMBERT_OK;
    cl_device_id *ids = NULL;
    TRY(ALLOCATE(memory, ids, count, error));
    TRY(RESERVE(memory, list->candidates, list->count + count, error));
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids, NULL) != CL_SUCCESS)
        return LAMBERT_OK;
    for (cl_uint i = 0; i < count; i++) {
        device_candidate offer = {
            .info.number = (unsigned)list->count, .platform = platform, .id = ids[i]};
        cl_int code = read_abilities(&offer);
        if (code == CL_SUCCESS)
            code = read_names(&offer, memory);
        if (code == CL_OUT_OF_HOST_MEMORY)
            return opencl_check(code, error, "cannot list the devices");
        if (code == CL_SUCCESS)
            list->candidates[list->count++] = offer;
    }
    return LAMBERT_OK;
}

static lambert_status discover(arena *memory, candidate_list *list, lambert_error *error) {
    *list = (candidate_list){0};
    cl_uint count = 0;
    if (clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS || count == 0)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "no OpenCL driver was found: " WHAT_TO_INSTALL);
    cl_platform_id *platforms = NULL;
    TRY(ALLOCATE(memory, platforms, count, error));
    TRY(opencl_check(clGetPlatformIDs(count, platforms, NULL), error, "cannot list the drivers"));
    for (cl_uint i = 0; i < count; i++)
        TRY(add_platform(platforms[i], memory, list, error));
    if (list->count == 0)
        return FAIL(error, LAMBERT_DEVICE_FAILED,
                    "no OpenCL driver has a usable device: " WHAT_TO_INSTALL
                    "; if PoCL is installed, set POCL_CACHE_DIR to a folder that it can write");
    list->candidates[candidates_default(*list)].info.is_default = true;
    return LAMBERT_OK;
}

/* The lock guards the drivers' state, not ours: PoCL 3.1 sets itself up at the first query, and
 * threads that ask at once find no device, or crash. */
lambert_status candidates_discover(arena *memory, candidate_list *list, lambert_error *error) {
    static pthread_mutex_t drivers = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&drivers);
    lambert_status status = discover(memory, list, error);
    pthread_mutex_unlock(&drivers);
    return status;
}

lambert_status lambert_device_list(lambert_device_info *devices, size_t capacity, size_t *count,
                                   lambert_error *error) {
    arena memory = {0};
    candidate_list list;
    lambert_status status = candidates_discover(&memory, &list, error);
    *count = status == LAMBERT_OK ? list.count : 0;
    for (size_t i = 0; i < min_size(capacity, *count); i++)
        devices[i] = list.candidates[i].info;
    arena_release(&memory);
    return status;
}
