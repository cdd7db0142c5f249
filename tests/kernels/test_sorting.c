/* Radix sort, Morton codes and deduplication, against plain, slow versions. */
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"
#include "base/threads.h"
#include "tests/kernels/random.h"
#include "tests/test.h"

enum { MAX_COUNT = 3000 };

static const size_t counts[] = {0, 1, 2, 17, MAX_COUNT};

static int by_key_then_value(const void *a, const void *b) {
    const keyed *x = a, *y = b;
    if (x->key != y->key)
        return x->key < y->key ? -1 : 1;
    return (x->value > y->value) - (x->value < y->value);
}

/* The masks leave no digit to sort by, an odd or an even number of them, and only the last. */
static void sorting_is_ascending_and_stable(void **state) {
    (void)state;
    static const uint64_t masks[] = {0, 0xf, 0x300003, UINT64_MAX, UINT64_C(3) << 62};
    lambert_error error;
    keyed items[MAX_COUNT], expected[MAX_COUNT];
    rng d = 1;
    for (size_t m = 0; m < COUNT_OF(masks); m++)
        for (size_t c = 0; c < COUNT_OF(counts); c++) {
            for (uint32_t i = 0; i < counts[c]; i++)
                items[i] = expected[i] = (keyed){(random_bits(&d) & masks[m]) ^ 0x123456789U, i};
            assert_ok(sort_keyed(items, counts[c], &error));
            qsort(expected, counts[c], sizeof *expected, by_key_then_value);
            for (size_t i = 0; i < counts[c]; i++)
                assert_int_equal(by_key_then_value(&items[i], &expected[i]), 0);
        }
}

static double voxel_of(uint64_t key, int axis) {
    uint64_t voxel = 0;
    for (int bit = 0; bit < 20; bit++)
        voxel |= (key >> (3 * bit + axis) & 1) << bit;
    return (double)voxel;
}

static void morton_codes_interleave_three_coordinates(void **state) {
    (void)state;
    const double size = 0.25;
    uint64_t home = morton_code((vec3){0, 0, 0}, size);
    rng d = 2;
    for (int i = 0; i < MAX_COUNT; i++) {
        vec3 far = random_point(&d, ldexp(1, i % 19));
        vec3 voxel = {round(far.x), round(far.y), round(far.z)};
        uint64_t key = morton_code(vec_scale(vec_add(voxel, random_point(&d, 0.3)), size), size);
        assert_int_equal(key >> 60, 0);
        for (int axis = 0; axis < 3; axis++)
            assert_near(voxel_of(key, axis) - voxel_of(home, axis), vec_axis(voxel, axis), 0);
    }
}

static void far_points_share_the_outermost_voxels(void **state) {
    (void)state;
    assert_int_equal(morton_code((vec3){-1e30, -1e7, -1e300}, 1), 0);
    assert_int_equal(morton_code((vec3){1e30, 1e7, 1e300}, 1), (UINT64_C(1) << 60) - 1);
}

static void duplicates_name_the_first_equal_record(void **state) {
    (void)state;
    lambert_error error;
    uint32_t words[3 * MAX_COUNT], first[MAX_COUNT];
    rng d = 3;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = (uint32_t)(random_bits(&d) % 12) << 28;
    for (size_t width = 1; width <= 3; width++)
        for (size_t c = 0; c < COUNT_OF(counts); c++) {
            size_t size = width * sizeof *words;
            assert_ok(find_duplicates(words, size, counts[c], first, &error));
            for (size_t i = 0; i < counts[c]; i++) {
                size_t expected = 0;
                while (memcmp(words + expected * width, words + i * width, size) != 0)
                    expected++;
                assert_int_equal(first[i], expected);
            }
        }
}

/* Each record is its own key, so that the sort shows which is the first of its kind. */
static void sorting_and_deduplication_agree_on_long_lists(void **state) {
    (void)state;
    enum { COUNT = PARALLEL_ITEMS + 1001 };
    lambert_error error;
    keyed *items = test_malloc(COUNT * sizeof *items);
    uint64_t *keys = test_malloc(COUNT * sizeof *keys);
    uint32_t *first = test_malloc(COUNT * sizeof *first);
    rng d = 4;
    for (uint32_t i = 0; i < COUNT; i++)
        items[i] = (keyed){keys[i] = random_bits(&d) & 0x700003c00ff, i};
    assert_ok(sort_keyed(items, COUNT, &error));
    assert_ok(find_duplicates(keys, sizeof *keys, COUNT, first, &error));
    for (size_t i = 0, start = 0; i < COUNT; i++) {
        assert_true(i == 0 || by_key_then_value(&items[i - 1], &items[i]) < 0);
        assert_int_equal(items[i].key, keys[items[i].value]);
        start = items[i].key == items[start].key ? start : i;
        assert_int_equal(first[items[i].value], items[start].value);
    }
    test_free(items);
    test_free(keys);
    test_free(first);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_ascending_and_stable),
        cmocka_unit_test(morton_codes_interleave_three_coordinates),
        cmocka_unit_test(far_points_share_the_outermost_voxels),
        cmocka_unit_test(duplicates_name_the_first_equal_record),
        cmocka_unit_test(sorting_and_deduplication_agree_on_long_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
