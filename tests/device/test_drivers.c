/* Faults planted in the real driver: this program's definitions wrap the loader's. */
#include "base/clock.h"
#include "tests/device/fixture.h"

#include <dlfcn.h>
#include <stdio.h>

extern const device_source sim_kernels;

static const char *prelude = ""; /* is put before every program */
static size_t reported_limit;    /* of a kernel's group size; 0 for the driver's own */
static size_t enforced_limit;

#define FIND_REAL(name)                                                                            \
    __typeof__(name) *real;                                                                        \
    memcpy(&real, &(void *){dlsym(RTLD_NEXT, #name)}, sizeof real)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **lines,
                                     const size_t *lengths, cl_int *code) {
    FIND_REAL(clCreateProgramWithSource);
    const char **all = test_malloc((count + 1) * sizeof *all);
    all[0] = prelude;
    memcpy(all + 1, lines, count * sizeof *all);
    assert_null(lengths);
    cl_program program = real(context, count + 1, all, NULL, code);
    test_free(all);
    return program;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t room, void *reply,
                                size_t *needed) {
    FIND_REAL(clGetKernelWorkGroupInfo);
    TRY_CL(real(kernel, device, name, room, reply, needed));
    if (reply && reported_limit && name == CL_KERNEL_WORK_GROUP_SIZE)
        memcpy(reply, &reported_limit, sizeof reported_limit);
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event) {
    FIND_REAL(clEnqueueNDRangeKernel);
    if (enforced_limit && local[0] > enforced_limit)
        return CL_INVALID_WORK_GROUP_SIZE;
    return real(queue, kernel, dimensions, offset, global, local, wait_count, waits, event);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void a_miscompiling_driver_is_refused_by_name(void **state) {
    lambert_device *device = ((device_pool *)*state)->device;
    lambert_error error;
    prelude = "#undef dot\n#define dot(a, b) ((a).x * (b).x + (a).y * (b).y)\n";
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(device_build(device, &sim_kernels, 0, &error), LAMBERT_DEVICE_FAILED,
                     "fails a self-test");
    assert_non_null(strstr(error.message, device->info.name));
    prelude = "";
    assert_ok(device_build(device, &sim_kernels, 0, &error));
    assert_int_equal(device_memory_use(device).used_bytes, 0);
}

/* The group size with which a kernel runs that asks for 128 work-items, if the device allows. */
static uint group_size_under(device_pool *pool, size_t reported, size_t enforced) {
    static const char *const text[] = {
        "__kernel __attribute__((reqd_work_group_size(WIDEST_GROUP < 128 ? WIDEST_GROUP : 128, 1, "
        "1))) void wide(__global uint *size) { if (!get_global_id(0)) *size = get_local_size(0); "
        "}"};
    static const char *const kernels[] = {"wide", NULL};
    static const device_file file = {text, 1, kernels};
    static const device_source source = {"wide", &file, 1};
    lambert_error error;
    device_buffer *size = NULL;
    uint seen = 0;
    reported_limit = reported;
    enforced_limit = enforced;
    pool->device->info.type = "gpu";
    assert_ok(device_prepare(pool->device, &source, 0, &error));
    assert_ok(BUFFER_CREATE(pool, &size, uint, 1, NULL, &error));
    device_launch launch = {.kernel = "wide", .items = 1};
    LAUNCH_ARGS(&launch, size);
    assert_ok(device_run(pool->device, &launch, &error));
    assert_ok(buffer_read(size, 0, 1, &seen, &error));
    reported_limit = enforced_limit = 0;
    return seen;
}

static void a_refused_group_size_is_narrowed(void **state) {
    assert_int_equal(group_size_under(*state, 32, 32), 32);
}

static void an_accepted_group_size_is_kept(void **state) {
    assert_int_equal(group_size_under(*state, 32, 128), 128);
}

/* Each run has a text of its own, so that the driver must compile it. */
static void expected_kernels_are_built_together_and_once(void **state) {
    enum { FILES = 4 };
    static const char *const names[FILES][2] = {{"a"}, {"b"}, {"c"}, {"d"}};
    static char texts[FILES][160];
    static const char *lines[FILES];
    static device_file files[FILES];
    static const device_source source = {"expected", files, FILES};
    device_pool *pool = *state;
    lambert_error error;
    device_buffer *result = NULL;
    pool->device->info.type = "gpu";
    for (int i = 0; i < FILES; i++) {
        snprintf(texts[i], sizeof texts[i],
                 "__kernel void %s(__global uint *x) { *x = FEATURES + %d; float unique = %f; }",
                 names[i][0], i, clock_s(CLOCK_REALTIME));
        lines[i] = texts[i];
        files[i] = (device_file){&lines[i], 1, names[i]};
    }
    for (int i = 0; i < 2 * FILES; i++)
        device_expect(pool->device, &source, 16, names[i % FILES][0]);
    assert_ok(BUFFER_CREATE(pool, &result, uint, 1, NULL, &error));
    for (uint i = 0, seen = 0; i < FILES; i++) {
        device_launch launch = {.kernel = names[i][0], .items = 1};
        LAUNCH_ARGS(&launch, result);
        assert_ok(device_run(pool->device, &launch, &error));
        assert_ok(buffer_read(result, 0, 1, &seen, &error));
        assert_int_equal(seen, 16 + i);
        size_t built = 0;
        for (const device_program *p = pool->device->last_program; p; p = p->previous)
            built += p->source == &source;
        assert_int_equal(built, FILES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        device_test(a_miscompiling_driver_is_refused_by_name),
        device_test(a_refused_group_size_is_narrowed),
        device_test(an_accepted_group_size_is_kept),
        device_test(expected_kernels_are_built_together_and_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
