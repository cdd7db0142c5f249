/* The BVH search for overlapping faces, against a test of every pair. */
#include "tests/test.h"

#include "bake/atlas/atlas.h"
#include "base/sampling.h"

enum { FACES = 1500 };

static point2 on_circle(double radius, double turns) {
    return (point2){radius * cos(2 * PI * turns), radius * sin(2 * PI * turns)};
}

static size_t count_overlaps(const face *faces, size_t count) {
    static uint32_t under[FACES];
    lambert_error error;
    assert_ok(overlaps_find(faces, count, under, &error));
    box3 bounds = box_empty();
    for (size_t i = 0; i < 3 * count; i++)
        bounds = box_include(bounds, (vec3){faces[i / 3].uv[i % 3].x, faces[i / 3].uv[i % 3].y, 0});
    double tolerance = 1e-5 * vec_largest(box_size(bounds));
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        bool overlaps = false;
        for (size_t k = 0; k < i; k++)
            overlaps |= under[k] == k && triangles_overlap(faces[i].uv, faces[k].uv, tolerance);
        assert_int_equal(under[i] != i, overlaps);
        if (overlaps)
            assert_true(under[i] < i && under[under[i]] == under[i] &&
                        triangles_overlap(faces[i].uv, faces[under[i]].uv, tolerance));
        found += overlaps;
    }
    return found;
}

/* A fan with `per_turn` triangles in each full turn. */
static void make_fan(face *faces, size_t per_turn) {
    for (size_t i = 0; i < FACES; i++)
        faces[i] = (face){.uv = {{0, 0},
                                 on_circle(1, (double)i / (double)per_turn),
                                 on_circle(1, (double)(i + 1) / (double)per_turn)}};
}

static void a_fan_overlaps_from_its_second_turn_on(void **state) {
    (void)state;
    static face faces[FACES];
    make_fan(faces, FACES);
    assert_int_equal(count_overlaps(faces, FACES), 0);
    make_fan(faces, 1000);
    assert_int_equal(count_overlaps(faces, FACES), FACES - 1000);
}

/* The tiny face lies on the first triangle, near the hub, where all triangles meet. */
static void a_tiny_face_at_the_hub_is_found(void **state) {
    (void)state;
    static face faces[FACES];
    make_fan(faces, FACES - 1);
    faces[FACES - 1] = (face){.uv = {{0.001, 0}, {0.015, 0}, on_circle(0.015, 1.0 / FACES)}};
    assert_int_equal(count_overlaps(faces, FACES), 1);
}

static void scattered_and_stacked_faces_are_found(void **state) {
    (void)state;
    static face faces[FACES];
    uint64_t random = 0;
    for (size_t i = 0; i < FACES; i++) {
        point2 at = {next_random(&random), next_random(&random)};
        for (int k = 0; k < 3; k++) {
            point2 step = on_circle(0.2 * pow(next_random(&random), 4), next_random(&random));
            faces[i].uv[k] = (point2){at.x + step.x, at.y + step.y};
        }
    }
    assert_in_range(count_overlaps(faces, FACES), 100, FACES - 100);
    assert_int_equal(count_overlaps(faces, 1), 0);
    for (size_t i = 0; i < FACES; i++)
        faces[i] = (face){.uv = {{0, 0}, {1, 0}, {0, 1}}};
    assert_int_equal(count_overlaps(faces, FACES), FACES - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fan_overlaps_from_its_second_turn_on),
        cmocka_unit_test(a_tiny_face_at_the_hub_is_found),
        cmocka_unit_test(scattered_and_stacked_faces_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
