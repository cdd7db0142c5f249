/* Triangles must cover a polygon exactly: none turned over, and the right area in all. */
#include "tests/scene/fixture.h"

#include "scene/model/builder.h"

enum { MAX_CORNERS = 64 };

static void check_one_way(const vec3 *corners, const uint32_t *order, size_t count, vec3 area) {
    arena memory = {0};
    model_triangle triangles[MAX_CORNERS];
    lambert_error error;
    assert_ok(polygon_triangulate(&(triangulator){.memory = &memory}, corners, order, count,
                                  triangles, &error));
    arena_release(&memory);
    double sum = 0;
    for (size_t i = 0; i < count - 2; i++) {
        const uint32_t *vertex = triangles[i].vertex;
        vec3 normal = vec_cross(vec_sub(corners[vertex[1]], corners[vertex[0]]),
                                vec_sub(corners[vertex[2]], corners[vertex[0]]));
        assert_true(vec_dot(normal, area) >= 0);
        sum += vec_length(normal) / 2;
    }
    assert_near(sum, vec_length(area), 1e-9);
}

/* From every first corner, in both directions. */
static void check(const vec3 *corners, size_t count, vec3 area) {
    for (size_t first = 0; first < count; first++) {
        uint32_t forward[MAX_CORNERS], backward[MAX_CORNERS];
        for (size_t i = 0; i < count; i++)
            forward[i] = backward[count - 1 - i] = (uint32_t)((first + i) % count);
        check_one_way(corners, forward, count, area);
        check_one_way(corners, backward, count, vec_scale(area, -1));
    }
}

static void a_symmetric_l(void **state) {
    (void)state;
    const vec3 corners[] = {{0, 0, 0}, {2, 0, 0}, {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}};
    check(corners, COUNT_OF(corners), (vec3){0, 0, 3});
}

static void a_wall_with_a_window_joined_by_a_bridge(void **state) {
    (void)state;
    const vec3 corners[] = {{5, 0, 0}, {5, 4, 0}, {5, 4, 3}, {5, 0, 3}, {5, 0, 0},
                            {5, 1, 1}, {5, 1, 2}, {5, 3, 2}, {5, 3, 1}, {5, 1, 1}};
    check(corners, COUNT_OF(corners), (vec3){10, 0, 0});
}

static void repeated_and_straight_corners(void **state) {
    (void)state;
    const vec3 corners[] = {{0, 0, 0}, {0, 0, 1}, {0, 0, 2}, {2, 0, 2}, {1, 0, 1},
                            {1, 0, 1}, {2, 0, 0}, {1, 0, 0}, {0, 0, 0}};
    check(corners, COUNT_OF(corners), (vec3){0, 3, 0});
    const vec3 line[] = {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}, {3, 3, 3}};
    check(line, COUNT_OF(line), (vec3){0});
}

/* Columns of whole heights, so that many corners fall on one line or on one another. */
static void seeded_skylines(void **state) {
    (void)state;
    uint32_t random = 1;
    for (int round = 0; round < 200; round++) {
        vec3 corners[MAX_CORNERS] = {{12, 0, 0}, {0, 0, 0}};
        size_t count = 2;
        double area = 0;
        for (int column = 0; column < 12; column++) {
            random = random * 1664525 + 1013904223;
            double height = 1 + (random >> 30);
            corners[count++] = (vec3){column, height, 0};
            corners[count++] = (vec3){column + 1, height, 0};
            area += height;
        }
        check(corners, count, (vec3){0, 0, -area});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_symmetric_l),
        cmocka_unit_test(a_wall_with_a_window_joined_by_a_bridge),
        cmocka_unit_test(repeated_and_straight_corners),
        cmocka_unit_test(seeded_skylines),
    };
    return RUN_WITH_FIXTURE(tests);
}
