/* The contour integral against closed forms, and the sum over a closed solid. */
#include "tests/engine/fixture.h"
#include "tests/factors/forms.h"
#include "thermal/viewfactors/matrix.h"

static const double sizes[] = {1e-5, 1e-3, 0.05, 1, 7, 1000};

/* A rectangle, rotated off the axes so that no term vanishes by luck. */
static convex rectangle(vec3 corner, vec3 edge1, vec3 edge2) {
    convex c = {4,
                {corner, vec_add(corner, edge1), vec_add(corner, vec_add(edge1, edge2)),
                 vec_add(corner, edge2)}};
    for (vec3 *p = c.corner; p < c.corner + 4; p++)
        *p = vec_scale((vec3){vec_dot(*p, (vec3){2, 3, 6}), vec_dot(*p, (vec3){3, -6, 2}),
                              vec_dot(*p, (vec3){6, 2, -3})},
                       1.0 / 7);
    return c;
}

static void rectangles_that_face_each_other(void **state) {
    (void)state;
    for (size_t i = 1; i < COUNT_OF(sizes); i++)
        for (size_t k = 1; k < COUNT_OF(sizes); k++) {
            vec3 x = {sizes[i], 0, 0}, y = {0, sizes[k], 0};
            convex low = rectangle((vec3){0}, x, y), high = rectangle((vec3){0, 0, 1}, y, x);
            assert_near(contour_exchange_m2(&low, &high) / (x.x * y.y), opposite_factor(x.x, y.y),
                        1e-7);
        }
}

static void rectangles_on_a_common_edge(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (size_t k = i; k < COUNT_OF(sizes); k++) {
            vec3 edge = {1, 0, 0};
            convex floor = rectangle((vec3){0}, edge, (vec3){0, sizes[i], 0});
            convex wall = rectangle((vec3){0}, (vec3){0, 0, sizes[k]}, edge);
            assert_near(contour_exchange_m2(&floor, &wall) / sizes[i],
                        adjacent_factor(sizes[i], sizes[k]), 1e-7);
        }
}

static void a_face_of_any_tetrahedron_sees_only_the_others(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        vec3 size = {1, sizes[1 + trial % 3], sizes[1 + trial / 3 % 3]}, p[4];
        for (int i = 0; i < 4; i++)
            p[i] = draw_point(&seed, (vec3){0}, size);
        convex base = {3, {p[0], p[1], p[2]}};
        double sum_m2 = 0;
        for (int i = 0; i < 3; i++)
            sum_m2 += contour_exchange_m2(&base, &(convex){3, {p[(i + 1) % 3], p[i], p[3]}});
        assert_near(sum_m2 / vec_length(convex_area_vector(&base)), 1, 3e-7);
    }
}

static void faces_that_cross_see_only_what_is_in_front(void **state) {
    (void)state;
    shaft_end ends[2] = {{.shape = rectangle((vec3){0, -2, 0}, (vec3){1, 0, 0}, (vec3){0, 5, 0})},
                         {.shape = rectangle((vec3){0, 0, -1}, (vec3){0, 0, 3}, (vec3){1, 0, 0})}};
    for (int i = 0; i < 2; i++)
        ends[i].plane = convex_plane(&ends[i].shape);
    assert_true(shaft_trim(ends));
    assert_near(contour_exchange_m2(&ends[0].shape, &ends[1].shape), 3 * adjacent_factor(3, 2),
                1e-7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rectangles_that_face_each_other),
        cmocka_unit_test(rectangles_on_a_common_edge),
        cmocka_unit_test(a_face_of_any_tetrahedron_sees_only_the_others),
        cmocka_unit_test(faces_that_cross_see_only_what_is_in_front),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
