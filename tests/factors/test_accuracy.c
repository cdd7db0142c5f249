/* Obstructed factors, against published figures, closed forms and Embree's rays. */
#include <stdlib.h>
#include <string.h>

#include "tests/factors/fixture.h"
#include "tests/factors/forms.h"
#include "tests/reference/factors.h"

static const vec3 origin = {0}, x = {1, 0, 0}, y = {0, 1, 0}, z = {0, 0, 1};

static vec3 rotated(vec3 p) {
    return (vec3){vec_dot(p, (vec3){2, 3, 6}) / 7, vec_dot(p, (vec3){3, -6, 2}) / 7,
                  vec_dot(p, (vec3){6, 2, -3}) / 7};
}

static vec3 in_millimetres(vec3 p) {
    return vec_scale(rotated(p), 1000);
}

static vec3 on_a_map(vec3 p) {
    return vec_add(rotated(p), (vec3){412345, 5712345, 80});
}

/* The blockers' two faces are cut along different diagonals. */
static void check_shapiro(fixture *f, vec3 (*map_point)(vec3), const char *keys, double tolerance) {
    enum { BOTTOM, TOP, DOWN, UP };
    vec3 half_x = {0.5, 0, 0}, half_y = {0, 0.5, 0};
    drawing d = drawing_begin();
    d.map_point = map_point;
    draw_quad(&d, "bottom", origin, x, y);
    draw_quad(&d, "top", z, y, x);
    draw_quad(&d, "down", (vec3){0.25, 0.25, 0.75}, half_y, half_x);
    draw_quad(&d, "up", (vec3){0.75, 0.25, 0.75}, half_y, vec_scale(half_x, -1));
    drawing_end(&d);
    load(f, NULL, MODEL "%s", keys);
    const factor_table *t = find_factors(f, LAMBERT_BY_MATERIAL);
    assert_near(factor_of(t, BOTTOM, TOP), 0.11562061, tolerance);
    assert_near(factor_of(t, DOWN, BOTTOM), 0.33681717, 3e-6);
    assert_near(factor_of(t, UP, TOP), 0.79445272, 3e-6);
    for (size_t from = 0; from < t->count; from++)
        assert_near(loss_of(t, from, LAMBERT_TO_BACK), 0, 1e-5);
}

/* Shapiro's test of obstructed view factors, as in NISTIR 6925. */
static void shapiros_squares(void **state) {
    check_shapiro(*state, rotated, "", 5e-5);
}

static void shapiros_squares_anywhere(void **state) {
    check_shapiro(*state, in_millimetres, DRAFT, 3e-4);
    check_shapiro(*state, in_millimetres, "units = mm\nposition = 9000 0 -7000\n" DRAFT, 3e-4);
    check_shapiro(*state, on_a_map, DRAFT, 3e-4);
}

/* The wall turns its back on the strip, so no integral stands in for the rays. */
static void rays_from_a_sliver_find_its_neighbour(void **state) {
    const double width = 0.002;
    drawing d = drawing_begin();
    draw_quad(&d, "strip", origin, x, vec_scale(y, width));
    draw_quad(&d, "back", origin, x, z);
    drawing_end(&d);
    load(*state, NULL, MODEL "rotation = 10 20 30\n" DRAFT);
    const factor_table *t = find_factors(*state, LAMBERT_BY_FACE);
    assert_near(loss_of(t, 0, LAMBERT_TO_BACK), adjacent_factor(width, 1), 2e-4);
}

/* Rounding puts a sliver's own distance, and that of its neighbours, far off. */
static void a_sliver_in_the_floor_loses_nothing(void **state) {
    drawing d = drawing_begin();
    d.map_point = in_millimetres;
    draw_room(&d, (vec3){2, 1, 1}, 0, 0);
    draw_quad(&d, "strip", (vec3){0, 0.5, 0}, vec_scale(x, 2), vec_scale(y, 0.001));
    draw_quad(&d, "screen", x, vec_scale(y, 0.6), vec_scale(z, 0.7));
    draw_quad(&d, "screen", x, vec_scale(z, 0.7), vec_scale(y, 0.6));
    drawing_end(&d);
    load(*state, NULL, MODEL DRAFT);
    const factor_table *t = find_factors(*state, LAMBERT_BY_MATERIAL);
    for (size_t from = 0; from < t->count; from++)
        for (size_t loss = 0; loss < LAMBERT_LOSSES; loss++)
            assert_near(loss_of(t, from, loss), 0, 1e-5);
}

/* Rows across a narrow gap see little but each other, and are the hardest to close. */
static void unlike_tiles_across_a_narrow_gap(void **state) {
    drawing d = drawing_begin();
    d.divisions = 17;
    draw_quad(&d, "low", origin, x, y);
    d.divisions = 12;
    draw_quad(&d, "high", vec_scale(z, 0.002), y, x);
    drawing_end(&d);
    load(*state, NULL, MODEL DRAFT);
    const factor_table *t = find_factors(*state, LAMBERT_BY_FACE);
    double lost_m2 = 0;
    for (size_t from = 0; from < 17 * 17; from++) {
        lost_m2 += t->surfaces[from].area_m2 * loss_of(t, from, LAMBERT_TO_SKY);
        assert_near(loss_of(t, from, LAMBERT_TO_BACK), 0, 0);
    }
    assert_near(lost_m2, 1 - opposite_factor(500, 500), 1e-4);
}

static void assert_like_embree(const fixture *f, const factor_table *t, lambert_grouping by,
                               size_t from, double tolerance) {
    lambert_error error;
    factor_reference reference;
    double *row;
    assert_ok(factor_reference_build(f->scene, &reference, &error));
    assert_ok(factor_reference_row(&reference, by, from, t->count, 1 << 21, &row, &error));
    for (size_t to = 0; to < t->count + LAMBERT_LOSSES; to++)
        assert_near(factor_of(t, from, to), row[to], tolerance);
    factor_reference_release(&reference);
}

static void triangles_that_cut_each_other(void **state) {
    drawing d = drawing_begin();
    uint64_t seed = 3;
    for (int i = 0; i < 4; i++) {
        vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = draw_point(&seed, origin, (vec3){1, 1, 0.5});
        draw_face(&d, "shard", 3, corners);
    }
    drawing_end(&d);
    load(*state, NULL, MODEL);
    const factor_table *t = find_factors(*state, LAMBERT_BY_FACE);
    for (size_t from = 0; from < t->count; from += 2)
        assert_like_embree(*state, t, LAMBERT_BY_FACE, from, 1e-4);
}

/* A two-sided screen halves the room. With so many faces, a row mixes rays and integrals. */
static void sums_over_many_faces_have_no_bias(void **state) {
    enum { TILES = 8, PER_WALL = TILES * TILES, WEST = 0, FLOOR = 4, CEILING = 5, SCREEN = 6 };
    drawing d = drawing_begin();
    d.divisions = TILES;
    draw_room(&d, (vec3){2, 1, 1}, 0, 0);
    draw_quad(&d, "screen", x, z, y);
    draw_quad(&d, "screen", x, y, z);
    drawing_end(&d);
    load(*state, NULL, MODEL DRAFT);
    const factor_table *t = find_factors(*state, LAMBERT_BY_FACE);
    double sums[SCREEN + 2][SCREEN + 2] = {{0}};
    for (size_t from = 0; from < t->count; from++) {
        assert_near(loss_of(t, from, LAMBERT_TO_SKY) + loss_of(t, from, LAMBERT_TO_BACK), 0, 0);
        for (size_t to = 0; to < t->count; to++)
            sums[from / PER_WALL][to / PER_WALL] += factor_of(t, from, to) / PER_WALL;
    }
    assert_near(sums[FLOOR][CEILING], opposite_factor(1, 1), 3e-4);
    assert_near(sums[WEST][SCREEN], opposite_factor(1, 1), 3e-4);
    assert_near(sums[WEST][FLOOR], adjacent_factor(1, 1), 3e-4);
    assert_near(factor_of(t, WEST, 2 * PER_WALL), adjacent_factor(1, 2), 1e-6);
    assert_true(t->closure.worst > 1e-4 && t->closure.mean < t->closure.worst);

    size_t bytes = t->count * (t->count + LAMBERT_LOSSES) * sizeof *t->factors;
    double *first = memcpy(test_malloc(bytes), t->factors, bytes);
    assert_memory_equal(find_factors(*state, LAMBERT_BY_FACE)->factors, first, bytes);
    test_free(first);

    t = find_factors(*state, LAMBERT_BY_MATERIAL);
    assert_near(factor_of(t, FLOOR, CEILING), opposite_factor(1, 1), 3e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapiros_squares),
        cmocka_unit_test(shapiros_squares_anywhere),
        cmocka_unit_test(rays_from_a_sliver_find_its_neighbour),
        cmocka_unit_test(a_sliver_in_the_floor_loses_nothing),
        cmocka_unit_test(unlike_tiles_across_a_narrow_gap),
        cmocka_unit_test(triangles_that_cut_each_other),
        cmocka_unit_test(sums_over_many_faces_have_no_bias),
    };
    return RUN_WITH_FIXTURE(tests);
}
