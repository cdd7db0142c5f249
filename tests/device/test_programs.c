#include "tests/device/fixture.h"

#include <stdio.h>

extern const device_source embedded_program;

#define SOURCE(name, text)                                                                         \
    ((device_source){name, &(device_file){(const char *[]){text}, 1, (const char *[]){NULL}}, 1})

static void embedded_text_arrives_unchanged(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_buffer *facts = NULL;
    int seen[5], expected[] = {'"', ';', '\\', 11, device_is_gpu(pool->device)};
    assert_ok(device_build(pool->device, &embedded_program, 0, &error));
    assert_ok(BUFFER_CREATE(pool, &facts, int, 5, NULL, &error));
    device_launch launch = {.kernel = "report", .items = 1};
    LAUNCH_ARGS(&launch, facts);
    assert_ok(device_run(pool->device, &launch, &error));
    assert_ok(buffer_read(facts, 0, 5, seen, &error));
    assert_memory_equal(seen, expected, sizeof seen);
}

static void a_program_is_built_once(void **state) {
    lambert_device *device = ((device_pool *)*state)->device;
    lambert_error error;
    assert_ok(device_build(device, &embedded_program, 0, &error));
    const device_program *first = device->last_program;
    assert_ok(device_build(device, &embedded_program, 0, &error));
    assert_ptr_equal(device->last_program, first);
}

static unsigned features_seen(device_pool *pool, unsigned needed) {
    lambert_error error;
    device_buffer *features = NULL;
    unsigned seen;
    assert_ok(BUFFER_CREATE(pool, &features, uint, 1, NULL, &error));
    device_launch launch = {.kernel = "report_features", .features = needed, .items = 1};
    LAUNCH_ARGS(&launch, features);
    assert_ok(device_run(pool->device, &launch, &error));
    assert_ok(buffer_read(features, 0, 1, &seen, &error));
    return seen;
}

static void a_launch_gets_the_oldest_build_with_its_features(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    assert_ok(device_build(pool->device, &embedded_program, 0, &error));
    assert_int_equal(features_seen(pool, 6), 6);
    assert_int_equal(features_seen(pool, 2), 6);
    assert_int_equal(features_seen(pool, 3), 3);
    assert_int_equal(features_seen(pool, 2), 6);
    assert_int_equal(features_seen(pool, 0), 0);
}

static void a_gpu_builds_a_file_when_its_kernel_is_first_launched(void **state) {
    device_pool *pool = *state;
    lambert_device *device = pool->device;
    lambert_error error;
    device->info.type = "gpu";
    assert_ok(device_prepare(device, &embedded_program, 0, &error));
    assert_null(device->last_program);
    assert_int_equal(features_seen(pool, 2), 2);
    const device_program *first = device->last_program;
    assert_non_null(program_kernel(first, "report"));
    assert_null(program_kernel(first, "visit"));
    assert_int_equal(features_seen(pool, 0), 2);
    assert_ptr_equal(device->last_program, first);

    device_kernel *kernel;
    assert_ok(kernel_find(device, "visit", 0, &kernel, &error));
    assert_null(program_kernel(device->last_program, "report"));
}

static void a_kernel_name_has_one_meaning(void **state) {
    lambert_device *device = ((device_pool *)*state)->device;
    lambert_error error;
    device_source rival = SOURCE("rival", "__kernel void visit(__global int *a) { *a = 1; }");
    assert_ok(device_build(device, &embedded_program, 0, &error));
    assert_fails(device_build(device, &rival, 0, &error), LAMBERT_DEVICE_FAILED,
                 "kernel visit of program rival is already in another program");
}

static void a_failed_build_shows_its_log(void **state) {
    lambert_device *device = ((device_pool *)*state)->device;
    lambert_error error;
    device_source broken = SOURCE("broken", "__kernel void k(__global int *a) { *a = misspelt; }");
    assert_fails(device_build(device, &broken, 0, &error), LAMBERT_DEVICE_FAILED, "misspelt");
    assert_fails(device_build(device, &broken, 0, &error), LAMBERT_DEVICE_FAILED, "program broken");
    assert_non_null(strstr(error.message, "CL_BUILD_PROGRAM_FAILURE"));
    assert_ok(device_build(device, &embedded_program, 0, &error));
}

static void errors_have_names(void **state) {
    (void)state;
    lambert_error error;
    assert_ok(opencl_check(CL_SUCCESS, &error, "nothing"));
    assert_fails(opencl_check(CL_INVALID_WORK_GROUP_SIZE, &error, "step %d", 2),
                 LAMBERT_DEVICE_FAILED, "step 2: CL_INVALID_WORK_GROUP_SIZE");
    assert_fails(opencl_check(CL_MEM_OBJECT_ALLOCATION_FAILURE, &error, "step"),
                 LAMBERT_OUT_OF_MEMORY, "CL_MEM_OBJECT_ALLOCATION_FAILURE");
    assert_fails(opencl_check(CL_OUT_OF_HOST_MEMORY, &error, "step"), LAMBERT_OUT_OF_MEMORY,
                 "CL_OUT_OF_HOST_MEMORY");
    assert_fails(opencl_check(-9999, &error, "step"), LAMBERT_DEVICE_FAILED, "OpenCL error -9999");

    /* OpenCL 3.0 uses -1 to -19 and -30 to -72. */
    for (cl_int code = -1; code >= -72; code--) {
        assert_int_not_equal(opencl_check(code, &error, "step"), LAMBERT_OK);
        assert_int_equal(strstr(error.message, "CL_") != NULL, code >= -19 || code <= -30);
    }
}

static void type_names_have_one_spelling(void **state) {
    (void)state;
    static const char *const spellings[][2] = {
        {"uint*", "uint"},           {"unsigned int*", "uint"},
        {"unsigned char", "uchar"},  {"float4 *", "float4"},
        {"struct node", "node"},     {"const __global struct node *restrict", "node"},
        {"structure*", "structure"}, {"constants", "constants"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s", spellings[i][0]);
        type_name_normalise(name);
        assert_string_equal(name, spellings[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        device_test(embedded_text_arrives_unchanged),
        device_test(a_program_is_built_once),
        device_test(a_launch_gets_the_oldest_build_with_its_features),
        device_test(a_gpu_builds_a_file_when_its_kernel_is_first_launched),
        device_test(a_kernel_name_has_one_meaning),
        device_test(a_failed_build_shows_its_log),
        cmocka_unit_test(errors_have_names),
        cmocka_unit_test(type_names_have_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
