/* The irradiance cache's bins, against a test of every record in every bin. */
#include "render/irradiance_cache.h"
#include "tests/kernels/fixture.h"

/* The signed distance from a coordinate to a bin's interval on the same axis. */
static double gap_to(double place, size_t bin, double size) {
    return place - clamp(place, (double)bin * size, (double)(bin + 1) * size);
}

static void assert_binned(fixture *f, view v, size_t count, double max_reach) {
    irradiance_cache cache = {.count = count, .records = ARRAY(f, cache_record, count)};
    rng d = count;
    for (cache_record *p = cache.records; p < cache.records + count; p++) {
        p->x = (float)random_uniform(&d, 0, v.columns * v.step);
        p->y = (float)random_uniform(&d, 0, v.rows * v.step);
        p->support = (float)random_uniform(&d, 0.1, max_reach);
    }
    fixture_check(f, cache_upload(&f->job, &v, &cache));
    size_t columns = divide_up(v.columns, BIN_POSITIONS),
           bins = columns * divide_up(v.rows, BIN_POSITIONS);
    const uint *first = DOWNLOAD(f, uint, bins + 1, cache.first_entries);
    const uint *entries = DOWNLOAD(f, uint, first[bins], cache.entries);
    pool_release(&cache.pool);

    for (size_t bin = 0, next = 0; bin < bins; bin++) {
        assert_int_equal(first[bin], next);
        for (size_t i = 0; i < count; i++) {
            const cache_record *p = &cache.records[i];
            double x = gap_to(p->x, bin % columns, BIN_POSITIONS * v.step);
            double y = gap_to(p->y, bin / columns, BIN_POSITIONS * v.step);
            if (x * x + y * y < (double)p->support * p->support)
                assert_true(next < first[bins] && entries[next++] == i);
        }
        assert_int_equal(first[bin + 1], next);
    }
}

static void a_bin_lists_in_order_the_records_that_reach_it(void **state) {
    assert_binned(*state, (view){.step = 1, .columns = 1, .rows = 1}, 3, 2);
    assert_binned(*state, (view){.step = 2, .columns = 31, .rows = 17}, 0, 2);
    assert_binned(*state, (view){.step = 3, .columns = 45, .rows = 70}, 300, 150);
    assert_binned(*state, (view){.step = 1, .columns = 61, .rows = 203}, 20000, 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(a_bin_lists_in_order_the_records_that_reach_it),
    };
    return RUN_KERNEL_TESTS(tests);
}
