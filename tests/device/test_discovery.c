/* Discovery against made-up drivers: this program's definitions take the place of the loader's. */
#include "tests/device/fixture.h"

#include <sys/resource.h>

/* A platform and its one device. */
typedef struct driver {
    cl_int failure;
    cl_device_type type;
    const char *name;
    const char *language; /* NULL for OpenCL C 1.2 */
} driver;

static driver *drivers;
static cl_uint driver_count;

static cl_int answer(const void *value, size_t size, size_t room, void *reply, size_t *needed) {
    if (needed)
        *needed = size;
    if (reply && room < size)
        return CL_INVALID_VALUE;
    if (reply)
        memcpy(reply, value, size);
    return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    for (cl_uint i = 0; i < room; i++)
        platforms[i] = (cl_platform_id)&drivers[i];
    if (count)
        *count = driver_count;
    return driver_count > 0 ? CL_SUCCESS : -1001;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count) {
    (void)type;
    if (room > 0)
        *devices = (cl_device_id)platform;
    if (count)
        *count = 1;
    return ((driver *)platform)->failure;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *reply,
                         size_t *needed) {
    (void)platform, (void)name;
    return answer("", 0, room, reply, needed);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *reply,
                       size_t *needed) {
    const driver *own = (driver *)device;
    const char *language = own->language ? own->language : "OpenCL C 1.2 ";
    switch (name) {
    case CL_DEVICE_OPENCL_C_VERSION:
        return answer(language, strlen(language) + 1, room, reply, needed);
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION:
        return answer(own->name, strlen(own->name) + 1, room, reply, needed);
    case CL_DEVICE_TYPE:
        return answer(&own->type, sizeof own->type, room, reply, needed);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer(&(cl_ulong){1ULL << 33}, sizeof(cl_ulong), room, reply, needed);
    default:
        return answer(&(cl_uint){1}, sizeof(cl_uint), room, reply, needed);
    }
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void install(driver *list, cl_uint count) {
    drivers = list;
    driver_count = count;
}

static void no_driver_says_what_to_install(void **state) {
    (void)state;
    lambert_error error;
    lambert_device *device = NULL;
    size_t count = 1;
    install(NULL, 0);
    assert_fails(lambert_device_list(NULL, 0, &count, &error), LAMBERT_DEVICE_FAILED,
                 "pocl-opencl-icd");
    assert_int_equal(count, 0);
    assert_fails(lambert_device_open(NULL, &device, &error), LAMBERT_DEVICE_FAILED,
                 "pocl-opencl-icd");
    assert_null(device);
}

static void a_driver_without_devices_is_explained(void **state) {
    (void)state;
    lambert_error error;
    size_t count = 0;
    install(&(driver){.failure = CL_DEVICE_NOT_FOUND}, 1);
    assert_fails(lambert_device_list(NULL, 0, &count, &error), LAMBERT_DEVICE_FAILED,
                 "POCL_CACHE_DIR");
}

static void every_platform_is_searched(void **state) {
    (void)state;
    lambert_error error;
    lambert_device_info listed[2];
    size_t count = 0;
    char long_name[2000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    install((driver[]){{.type = CL_DEVICE_TYPE_CPU, .name = "   Padded CPU "},
                       {.failure = CL_OUT_OF_RESOURCES},
                       {.type = CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT, .name = long_name},
                       {.type = CL_DEVICE_TYPE_ACCELERATOR, .name = "Unlisted"}},
            4);
    assert_ok(lambert_device_list(listed, COUNT_OF(listed), &count, &error));
    assert_int_equal(count, 3);
    assert_string_equal(listed[0].name, "Padded CPU");
    assert_string_equal(listed[0].type, "cpu");
    assert_string_equal(listed[1].type, "gpu");
    assert_int_equal(listed[1].number, 1);
    assert_int_equal(listed[1].memory_bytes, 1ULL << 33);
    assert_int_equal(strlen(listed[1].name), sizeof listed[1].name - 1);
    assert_true(listed[1].is_default && !listed[0].is_default);
}

static void a_device_before_version_1_2_is_skipped(void **state) {
    (void)state;
    lambert_error error;
    lambert_device_info listed[3];
    size_t count = 0;
    driver list[] = {{.type = CL_DEVICE_TYPE_GPU, .name = "Old", .language = "OpenCL C 1.1 Mesa"},
                     {.type = CL_DEVICE_TYPE_CPU, .name = "New", .language = "OpenCL C 3.0 "}};
    install(list, 2);
    assert_ok(lambert_device_list(listed, COUNT_OF(listed), &count, &error));
    assert_int_equal(count, 1);
    assert_string_equal(listed[0].name, "New");
    install(list, 1);
    assert_fails(lambert_device_list(NULL, 0, &count, &error), LAMBERT_DEVICE_FAILED,
                 "version 1.2");
}

/* The limit is 64 TiB, which leaves a sanitizer its shadow memory. */
static void a_limit_on_the_address_space_is_named(void **state) {
    (void)state;
    lambert_error error;
    size_t count = 0;
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    struct rlimit limited = {min_size(1ULL << 46, before.rlim_cur), before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &limited), 0);
    install(NULL, 0);
    assert_fails(lambert_device_list(NULL, 0, &count, &error), LAMBERT_DEVICE_FAILED, "ulimit -v");
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_driver_says_what_to_install),
        cmocka_unit_test(a_driver_without_devices_is_explained),
        cmocka_unit_test(every_platform_is_searched),
        cmocka_unit_test(a_device_before_version_1_2_is_skipped),
        cmocka_unit_test(a_limit_on_the_address_space_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
