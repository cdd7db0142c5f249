/* The warnings about enclosures, and the places that they name. */
#include <stdlib.h>
#include <string.h>

#include "tests/factors/fixture.h"

static const vec3 size = {4, 3, 2};

static const char *warnings_of(fixture *f, drawing *d, const char *sections) {
    drawing_end(d);
    load(f, NULL, DRAFT MODEL "%s", sections);
    return find_factors(f, LAMBERT_BY_MATERIAL)->warnings;
}

static void assert_says(const char *warnings, const char *part) {
    if (!strstr(warnings, part) || strchr(warnings, '\n')[1])
        fail_msg("expected one warning with \"%s\", not \"%s\"", part, warnings);
}

static vec3 point_named(const char *warnings) {
    assert_says(warnings, "near (");
    char *rest = strstr(warnings, "near (") + strlen("near ");
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = strtod(rest + 1, &rest);
    return vec_load(point);
}

static void a_missing_wall_is_found(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 1 << 1, 0);
    vec3 point = point_named(warnings_of(*state, &d, ""));
    assert_near(vec_length(vec_sub(point, (vec3){4, 1.5, 1})), 0, 0.5);
}

static void a_small_hole_is_found(void **state) {
    vec3 point = point_named((load(*state, NULL,
                                   DRAFT "[room]\nmin = 100 0 0\nmax = 104 3 2\n"
                                         "[opening]\nmin = 101 2 2\nmax = 101.1 2.1 2\n"),
                              find_factors(*state, LAMBERT_BY_MATERIAL)->warnings));
    assert_near(vec_length(vec_sub(point, (vec3){101.05, 2.05, 2})), 0, 0.05);
}

static void a_reversed_face_is_named(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 0, 1 << 5);
    assert_says(warnings_of(*state, &d, ""), "on it: face 6 (ceiling) at (2, 1.5, 2);");
}

static void a_room_that_is_inside_out_gets_advice(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 0, 077);
    assert_says(warnings_of(*state, &d, ""), "flip = true");
}

/* The part has a millionth of the area. */
static void a_part_in_a_vessel_that_faces_outward_gets_advice(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 0, 077);
    const char *warnings =
        warnings_of(*state, &d, "[box part]\nmin = 1 1 1\nmax = 1.003 1.003 1.003\n");
    assert_says(warnings, "\"part\" sees little but back sides, such as that of face ");
}

static void a_sheet_with_one_face_is_named(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 0, 0);
    draw_quad(&d, "shelf", (vec3){1, 1, 1}, (vec3){1, 0, 0}, (vec3){0, 1, 0});
    assert_says(warnings_of(*state, &d, ""), "that of face 7 (shelf) at (1.5, 1.5, 1)");
}

static void a_box_on_the_floor_is_no_fault(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 0, 0);
    assert_string_equal(warnings_of(*state, &d, "[box]\nmin = 1 1 0\nmax = 2 2 0.1\n"), "");
}

static void an_open_scene_is_no_fault(void **state) {
    drawing d = drawing_begin();
    draw_room(&d, size, 1 << 0 | 1 << 1 | 1 << 5, 0);
    assert_string_equal(warnings_of(*state, &d, ""), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_wall_is_found),
        cmocka_unit_test(a_small_hole_is_found),
        cmocka_unit_test(a_reversed_face_is_named),
        cmocka_unit_test(a_room_that_is_inside_out_gets_advice),
        cmocka_unit_test(a_part_in_a_vessel_that_faces_outward_gets_advice),
        cmocka_unit_test(a_sheet_with_one_face_is_named),
        cmocka_unit_test(a_box_on_the_floor_is_no_fault),
        cmocka_unit_test(an_open_scene_is_no_fault),
    };
    return RUN_WITH_FIXTURE(tests);
}
