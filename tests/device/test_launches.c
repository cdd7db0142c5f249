#include "tests/device/fixture.h"

extern const device_source sample_program;

typedef struct line {
    float slope;
    int intercept;
} line;

typedef cl_float4 float4;
typedef cl_uint4 uint4;

enum { FROM, TO, MAP, COUNT };

/* A launch that maps {0, 1, 2} through 2 x + 1. */
static device_launch line_launch(device_pool *pool) {
    lambert_error error;
    device_buffer *from = NULL, *to = NULL;
    assert_ok(device_build(pool->device, &sample_program, 0, &error));
    assert_ok(BUFFER_CREATE(pool, &from, float, 3, ((float[]){0, 1, 2}), &error));
    assert_ok(BUFFER_CREATE(pool, &to, float, 3, NULL, &error));
    device_launch launch = {.kernel = "apply_line", .items = 3};
    line map = {2, 1};
    LAUNCH_ARGS(&launch, from, to, VALUE(line, map), VALUE(uint, 3));
    return launch;
}

static void assert_holds(const device_buffer *buffer, float a, float b, float c) {
    lambert_error error;
    float seen[3];
    assert_ok(buffer_read(buffer, 0, 3, seen, &error));
    assert_near(seen[0], a, 0);
    assert_near(seen[1], b, 0);
    assert_near(seen[2], c, 0);
}

static void a_launch_is_a_value(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_launch first = line_launch(pool), second = line_launch(pool);
    const device_buffer *result = first.arguments[TO].buffer;
    line map = {10, -1};
    second.argument_count = MAP;
    LAUNCH_ARGS(&second,
                (&(device_buffer){.type = "line", .value = &map, .element_bytes = sizeof map}),
                VALUE(uint, 2));
    map.slope = 0;

    assert_ok(device_run(pool->device, &first, &error));
    first = second;
    assert_ok(device_run(pool->device, &first, &error));
    memset(&first, 0xff, sizeof first);

    assert_holds(result, 1, 3, 5);
    assert_holds(second.arguments[TO].buffer, -1, 9, 0);
}

static void swapped_slots_feed_each_other(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_launch launch = line_launch(pool);
    for (int sweep = 0; sweep < 11; sweep++) {
        assert_ok(device_run(pool->device, &launch, &error));
        launch_swap(&launch, FROM, TO);
    }
    /* n steps of 2 x + 1 give 2^n (x + 1) - 1. */
    assert_holds(launch.arguments[FROM].buffer, 2047, 4095, 6143);
    assert_holds(launch.arguments[TO].buffer, 1023, 2047, 3071);
}

static void structs_vectors_and_scalars_arrive(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_buffer *lines = NULL, *counts = NULL, *sums = NULL;
    float4 base = {{1000, 2000, 3000, 4000}}, sum;
    uint4 count = {{1, 2, 3, 4}}, picks = {{10, 20, 30, 40}};
    assert_ok(device_build(pool->device, &sample_program, 0, &error));
    assert_ok(BUFFER_CREATE(pool, &lines, line, 1, &(line){.slope = 4}, &error));
    assert_ok(BUFFER_CREATE(pool, &counts, uint4, 1, &count, &error));
    assert_ok(BUFFER_CREATE(pool, &sums, float4, 1, NULL, &error));
    device_launch launch = {.kernel = "mix_types", .items = 1};
    LAUNCH_ARGS(&launch, lines, counts, sums, VALUE(float4, base), VALUE(uint4, picks),
                VALUE(int, -1), VALUE(float, 0.5f), VALUE(uint, 1));
    assert_ok(device_run(pool->device, &launch, &error));
    assert_ok(buffer_read(sums, 0, 1, &sum, &error));
    for (int i = 0; i < 4; i++)
        assert_near(sum.s[i], 1022 * (i + 1) - 1, 0);
}

/* Checks that each item runs once, and returns the size of the first slice. */
static uint visit(device_pool *pool, uint count, double rays_per_item) {
    lambert_error error;
    device_buffer *sums = NULL, *slice_sizes = NULL;
    assert_ok(device_build(pool->device, &sample_program, 0, &error));
    assert_ok(BUFFER_CREATE(pool, &sums, uint, count, NULL, &error));
    assert_ok(BUFFER_CREATE(pool, &slice_sizes, uint, count, NULL, &error));
    device_launch launch = {.kernel = "visit", .items = count, .rays_per_item = rays_per_item};
    LAUNCH_ARGS(&launch, sums, slice_sizes, VALUE(uint, count));
    assert_ok(device_run(pool->device, &launch, &error));

    uint *seen = test_malloc(count * sizeof *seen), slice_size = 0;
    assert_ok(buffer_read(sums, 0, count, seen, &error));
    for (uint i = 0; i < count; i++)
        assert_int_equal(seen[i], 1 + i / 7 + (i >> 17));
    test_free(seen);
    assert_ok(buffer_read(slice_sizes, 0, 1, &slice_size, &error));
    return slice_size;
}

static void slices_give_the_result_of_one_launch(void **state) {
    device_pool *pool = *state;
    pool->device->info.compute_units = 1; /* so that these counts are sliced on any device */
    assert_true(visit(pool, 1, 0) >= 1);
    assert_true(visit(pool, 30001, 0) >= 30001);
    assert_in_range(visit(pool, 30001, 64), (1 << 11), (1 << 18) / 64);
    assert_in_range(visit(pool, 30001, HUGE_VAL), 128, 1024);
    assert_in_range(visit(pool, 1000003, 1), (1 << 15), (1 << 18));
}

static void no_items_is_no_work(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_launch launch = line_launch(pool);
    launch.items = 0;
    assert_ok(device_run(pool->device, &launch, &error));
    assert_holds(launch.arguments[TO].buffer, 0, 0, 0);
}

static void assert_refused(device_pool *pool, const device_launch *launch, const char *text) {
    lambert_error error;
    assert_fails(device_run(pool->device, launch, &error), LAMBERT_DEVICE_FAILED, text);
}

static void a_wrong_count_is_named(void **state) {
    device_launch launch = line_launch(*state);
    launch.argument_count--;
    assert_refused(*state, &launch, "kernel apply_line, argument 3 (count): missing");
    launch.argument_count++;
    LAUNCH_ARGS(&launch, VALUE(uint, 1));
    assert_refused(*state, &launch, "kernel apply_line: takes 4 arguments, but got 5");
    for (int i = 0; i < MAX_ARGUMENTS; i++)
        LAUNCH_ARGS(&launch, VALUE(uint, 1));
    assert_refused(*state, &launch, "arguments are past the limit");
}

static void a_wrong_type_is_named(void **state) {
    lambert_error error;
    device_launch launch = line_launch(*state);
    launch.argument_count = COUNT;
    LAUNCH_ARGS(&launch, VALUE(int, 3));
    assert_refused(*state, &launch,
                   "kernel apply_line, argument 3 (count): takes a value of type uint, but got a "
                   "value of type int");

    char oversized[MAX_VALUE_BYTES + 1] = {0};
    launch.argument_count = COUNT;
    LAUNCH_ARGS(
        &launch,
        (&(device_buffer){.type = "uint", .value = oversized, .element_bytes = sizeof oversized}));
    assert_refused(*state, &launch, "argument 3 (count): a value of 193 bytes");
    launch.argument_count = COUNT;
    LAUNCH_ARGS(&launch,
                (&(device_buffer){.type = "uint", .value = oversized, .element_bytes = 2}));
    assert_refused(*state, &launch, "kernel apply_line, argument 3 (count): CL_INVALID_ARG_SIZE");

    device_buffer *integers = NULL;
    assert_ok(BUFFER_CREATE(*state, &integers, int, 3, NULL, &error));
    launch.arguments[TO].buffer = integers;
    assert_refused(*state, &launch,
                   "(to): takes a __global array of float, but got a __global array of int");
    launch.arguments[TO].buffer = NULL;
    assert_refused(*state, &launch, "kernel apply_line, argument 1 (to): got no buffer");
}

static void a_wrong_address_space_is_named(void **state) {
    device_launch launch = line_launch(*state);
    launch.argument_count = TO;
    LAUNCH_ARGS(&launch, VALUE(float, 1));
    assert_refused(*state, &launch,
                   "(to): takes a __global array of float, but got a value of type float");
    launch.kernel = "other_spaces";
    assert_refused(*state, &launch,
                   "kernel other_spaces, argument 0 (table): takes a __constant array of float");
    launch.kernel = "absent";
    assert_refused(*state, &launch, "kernel absent is in no program");
}

static void time_adds_up_by_kernel(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    double once = 0, twice = 0, again = 0, idle = 1;
    visit(pool, 100000, 1);
    assert_ok(device_kernel_seconds(pool->device, "visit", &once, &error));
    assert_near(once, 0, 0);
    visit(pool, 100000, 1);
    assert_ok(device_kernel_seconds(pool->device, "visit", &once, &error));
    for (int i = 0; i < 2 * TIMER_EVENTS; i++)
        visit(pool, 100, 1);
    assert_ok(device_kernel_seconds(pool->device, "visit", &twice, &error));
    assert_ok(device_kernel_seconds(pool->device, "visit", &again, &error));
    assert_ok(device_kernel_seconds(pool->device, "apply_line", &idle, &error));
    assert_true(once > 0 && twice > once);
    assert_near(again, twice, 0);
    assert_near(idle, 0, 0);
    assert_fails(device_kernel_seconds(pool->device, "absent", &idle, &error),
                 LAMBERT_DEVICE_FAILED, "kernel absent");
}

/* The teardown then destroys the device while runs are still due. */
static void queued_runs_outlive_their_pool(void **state) {
    device_pool *pool = *state;
    lambert_error error;
    device_launch launch = line_launch(pool);
    for (int run = 0; run < 1000; run++)
        assert_ok(device_run(pool->device, &launch, &error));
    pool_release(pool);
    assert_int_equal(device_memory_use(pool->device).used_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        device_test(a_launch_is_a_value),
        device_test(swapped_slots_feed_each_other),
        device_test(structs_vectors_and_scalars_arrive),
        device_test(slices_give_the_result_of_one_launch),
        device_test(no_items_is_no_work),
        device_test(a_wrong_count_is_named),
        device_test(a_wrong_type_is_named),
        device_test(a_wrong_address_space_is_named),
        device_test(time_adds_up_by_kernel),
        device_test(queued_runs_outlive_their_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
