/* Device discovery on every OpenCL platform, and selection by type, number or name. */
#include "sim/device/internal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/text.h"

/* ---- Choosing a device ---- */

static int type_priority(const device_candidate *candidate) {
    if (strcmp(candidate->info.type, "gpu") == 0)
        return candidate->is_discrete ? 3 : 2;
    return strcmp(candidate->info.type, "cpu") == 0 ? 1 : 0;
}

static uint64_t speed(const device_candidate *candidate) {
    return (uint64_t)candidate->info.compute_units * candidate->clock_mhz;
}

static bool is_better(const device_candidate *a, const device_candidate *b) {
    return type_priority(a) != type_priority(b) ? type_priority(a) > type_priority(b)
                                                : speed(a) > speed(b);
}

/* The index of the best device of `type`, or of any type if NULL. `list.count` if there is none. */
static size_t best_of_type(candidate_list list, const char *type) {
    size_t best = list.count;
    for (size_t i = 0; i < list.count; i++) {
        if (type && !text_equal_nocase(list.candidates[i].info.type, type))
            continue;
        if (best == list.count || is_better(&list.candidates[i], &list.candidates[best]))
            best = i;
    }
    return best;
}

size_t candidates_default(candidate_list list) {
    return best_of_type(list, NULL);
}

static bool starts_with(const char *name, const char *start) {
    while (*start && lower_case(*name++) == lower_case(*start))
        start++;
    return !*start;
}

static bool contains(const char *name, const char *choice) {
    for (; *choice && *name; name++)
        if (starts_with(name, choice))
            return true;
    return false;
}

/* Counts the devices whose names match, and leaves the last of them in `index`. */
static size_t count_named(candidate_list list, const char *choice,
                          bool (*matches)(const char *name, const char *choice), size_t *index) {
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (matches(list.candidates[i].info.name, choice)) {
            *index = i;
            count++;
        }
    }
    return count;
}

/* More than two digits, such as 4090, are part of a name. */
static bool is_device_number(const char *choice) {
    size_t digits = strspn(choice, "0123456789");
    return digits >= 1 && digits <= 2 && choice[digits] == '\0';
}

static size_t count_matches(candidate_list list, const char *choice, size_t *index) {
    if (text_equal_nocase("cpu", choice) || text_equal_nocase("gpu", choice)) {
        *index = best_of_type(list, choice);
        return *index < list.count;
    }
    if (is_device_number(choice)) {
        *index = strtoul(choice, NULL, 10);
        return *index < list.count;
    }
    size_t count = count_named(list, choice, text_equal_nocase, index);
    return count > 0 ? count : count_named(list, choice, contains, index);
}

static void append_devices(candidate_list list, lambert_error *error) {
    for (size_t i = 0; i < list.count; i++) {
        const lambert_device_info *info = &list.candidates[i].info;
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used, "%s %u (%s) %s",
                 i == 0 ? "; the devices are" : ",", info->number, info->type, info->name);
    }
}

lambert_status candidates_choose(candidate_list list, const char *choice, size_t *index,
                                 lambert_error *error) {
    if (!choice) {
        *index = candidates_default(list);
        return LAMBERT_OK;
    }
    size_t matches = count_matches(list, choice, index);
    if (matches == 1)
        return LAMBERT_OK;
    lambert_status status =
        matches == 0 ? FAIL(error, LAMBERT_DEVICE_FAILED, "no device matches '%.200s'", choice)
                     : FAIL(error, LAMBERT_BAD_INPUT,
                            "'%.200s' matches %zu devices, so give a number", choice, matches);
    append_devices(list, error);
    return status;
}

size_t candidates_next_identical(candidate_list list, size_t index, unsigned steps) {
    const device_candidate *first = &list.candidates[index];
    while (steps > 0) {
        index = (index + 1) % list.count;
        const device_candidate *next = &list.candidates[index];
        steps -= next->platform == first->platform &&
                 text_equal_nocase(next->info.name, first->info.name);
    }
    return index;
}

/* ---- Asking the drivers for their devices ---- */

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

static cl_int read_names(device_candidate *candidate, arena *memory) {
    info_subject platform = {.kind = INFO_PLATFORM, .object = candidate->platform};
    info_subject device = {.kind = INFO_DEVICE, .object = candidate->id};
    lambert_device_info *info = &candidate->info;
    TRY_CL(copy_text(platform, CL_PLATFORM_NAME, memory, info->platform, sizeof info->platform));
    TRY_CL(copy_text(device, CL_DEVICE_NAME, memory, info->name, sizeof info->name));
    return copy_text(device, CL_DRIVER_VERSION, memory, info->driver, sizeof info->driver);
}

static cl_int read_capabilities(device_candidate *candidate, arena *memory) {
    info_subject device = {.kind = INFO_DEVICE, .object = candidate->id};
    lambert_device_info *info = &candidate->info;
    cl_device_type type = 0;
    cl_bool is_available = CL_FALSE, has_compiler = CL_FALSE, shares_memory = CL_FALSE;
    char *language = NULL;
    TRY_CL(info_text(device, CL_DEVICE_OPENCL_C_VERSION, memory, &language));
    if (starts_with(language, "OpenCL C 1.0") || starts_with(language, "OpenCL C 1.1"))
        return CL_DEVICE_NOT_AVAILABLE;
    TRY_CL(INFO_VALUE(device, CL_DEVICE_TYPE, &type));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_AVAILABLE, &is_available));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_COMPILER_AVAILABLE, &has_compiler));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_memory));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, &candidate->clock_mhz));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory_bytes));
    TRY_CL(INFO_VALUE(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_buffer_bytes));
    info->type = (type & CL_DEVICE_TYPE_GPU)   ? "gpu"
                 : (type & CL_DEVICE_TYPE_CPU) ? "cpu"
                                               : "other";
    candidate->is_discrete = !shares_memory;
    return is_available && has_compiler ? CL_SUCCESS : CL_DEVICE_NOT_AVAILABLE;
}

/* Skips a driver that is broken or has no hardware, so that it cannot hide the other drivers. */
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
        device_candidate candidate = {
            .info.number = (unsigned)list->count, .platform = platform, .id = ids[i]};
        cl_int code = read_capabilities(&candidate, memory);
        if (code == CL_SUCCESS)
            code = read_names(&candidate, memory);
        if (code == CL_OUT_OF_HOST_MEMORY)
            return opencl_check(code, error, "cannot list the devices");
        if (code == CL_SUCCESS)
            list->candidates[list->count++] = candidate;
    }
    return LAMBERT_OK;
}

/* The loader skips a driver that does not fit into the address space, and does not say so. */
static lambert_status fail_without_device(const char *problem, lambert_error *error) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "%s", problem);
    return FAIL(error, LAMBERT_DEVICE_FAILED,
                "the address space is limited to %.0f MiB (ulimit -v), which may be too little "
                "for a driver; otherwise %s",
                (double)limit.rlim_cur / (1 << 20), problem);
}

static lambert_status discover(arena *memory, candidate_list *list, lambert_error *error) {
    *list = (candidate_list){0};
    cl_uint count = 0;
    if (clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS || count == 0)
        return fail_without_device("no OpenCL driver was found: " WHAT_TO_INSTALL, error);
    cl_platform_id *platforms = NULL;
    TRY(ALLOCATE(memory, platforms, count, error));
    TRY(opencl_check(clGetPlatformIDs(count, platforms, NULL), error, "cannot list the drivers"));
    for (cl_uint i = 0; i < count; i++)
        TRY(add_platform(platforms[i], memory, list, error));
    if (list->count == 0)
        return fail_without_device(
            "no OpenCL driver has a usable device of version 1.2 or later: " WHAT_TO_INSTALL
            "; if PoCL is installed, set POCL_CACHE_DIR to a folder that it can write",
            error);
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

cl_int candidate_open(const device_candidate *candidate, cl_context *context) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)candidate->platform, 0};
    cl_int code = CL_SUCCESS;
    *context = clCreateContext(properties, 1, &candidate->id, NULL, NULL, &code);
    return code;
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
