#include "sim/device/internal.h"
#include "tests/device/fixture.h"

#include <stdio.h>

#define CANDIDATE(index, kind, title, units, mhz, discrete)                                        \
    {                                                                                              \
        .info = {.number = index, .type = kind, .name = title, .compute_units = units},            \
        .clock_mhz = mhz, .is_discrete = discrete                                                  \
    }

static device_candidate machine[] = {
    CANDIDATE(0, "other", "Accelerator", 512, 3000, true),
    CANDIDATE(1, "cpu", "Processor 7763", 128, 3000, false),
    CANDIDATE(2, "gpu", "Built-in Graphics", 96, 1400, false),
    CANDIDATE(3, "gpu", "Card 3060", 30, 1000, true),
    CANDIDATE(4, "gpu", "Card 3060 Plus", 28, 1800, true),
};

/* Chooses among the first `count` devices. */
static size_t chosen(size_t count, const char *choice) {
    lambert_error error;
    size_t index = 0;
    assert_ok(candidates_choose((candidate_list){machine, count}, choice, &index, &error));
    return index;
}

static void the_default_is_the_best_gpu_else_the_cpu(void **state) {
    (void)state;
    /* Each device beats all before it. */
    for (size_t count = 1; count <= COUNT_OF(machine); count++)
        assert_int_equal(chosen(count, NULL), count - 1);
    assert_int_equal(
        candidates_default((candidate_list){(device_candidate[]){machine[3], machine[2]}, 2}), 0);
}

static void ranks_on_one_host_take_identical_devices_in_turn(void **state) {
    (void)state;
    device_candidate candidates[] = {machine[3], machine[1], machine[3], machine[4], machine[3]};
    candidate_list list = {candidates, COUNT_OF(candidates)};
    const size_t taken[] = {0, 2, 4, 0};
    for (unsigned local_rank = 0; local_rank < COUNT_OF(taken); local_rank++) {
        assert_int_equal(candidates_next_identical(list, 0, local_rank), taken[local_rank]);
        assert_int_equal(candidates_next_identical(list, 1, local_rank), 1);
    }
}

static void a_type_number_or_name_chooses(void **state) {
    (void)state;
    assert_int_equal(chosen(5, "cpu"), 1);
    assert_int_equal(chosen(5, "GPU"), 4);
    assert_int_equal(chosen(5, "0"), 0);
    assert_int_equal(chosen(5, "3"), 3);
    assert_int_equal(chosen(5, "graphics"), 2);
    assert_int_equal(chosen(5, "7763"), 1);
    assert_int_equal(chosen(5, "card 3060"), 3);
}

static void a_choice_is_never_replaced(void **state) {
    (void)state;
    static const char *const absent[] = {"gpu", "2", "7", "-1", "", "card", "18446744073709551616"};
    lambert_error error;
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        assert_fails(candidates_choose((candidate_list){machine, 2}, absent[i], &index, &error),
                     LAMBERT_DEVICE_FAILED, "0 (other) Accelerator, 1 (cpu) Processor 7763");
    assert_fails(candidates_choose((candidate_list){machine, 5}, "3060", &index, &error),
                 LAMBERT_BAD_INPUT, "3 (gpu) Card 3060, 4 (gpu) Card 3060 Plus");
}

static void the_listed_default_is_what_opens(void **state) {
    const lambert_device_info *opened = lambert_device_describe(((device_pool *)*state)->device);
    lambert_error error;
    lambert_device_info listed[64];
    size_t count = 0;
    assert_ok(lambert_device_list(listed, COUNT_OF(listed), &count, &error));
    assert_true(opened->is_default && listed[opened->number].is_default);
    assert_string_equal(opened->name, listed[opened->number].name);

    char past_the_end[24];
    lambert_device *device = NULL;
    snprintf(past_the_end, sizeof past_the_end, "%zu", count);
    assert_fails(lambert_device_open(past_the_end, &device, &error), LAMBERT_DEVICE_FAILED,
                 opened->name);
    assert_null(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_is_the_best_gpu_else_the_cpu),
        cmocka_unit_test(a_type_number_or_name_chooses),
        cmocka_unit_test(ranks_on_one_host_take_identical_devices_in_turn),
        cmocka_unit_test(a_choice_is_never_replaced),
        device_test(the_listed_default_is_what_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
