/* Grids of sensors, their zones and their summaries. */
#include "tests/scene/fixture.h"

#include <stdio.h>

#define SQUARE "corner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n"

static lambert_grid grid_of(const lambert_scene *scene, size_t index) {
    lambert_grid grid;
    assert_true(lambert_scene_grid(scene, index, &grid));
    return grid;
}

static void sensors_stand_in_the_middle_of_equal_cells(void **state) {
    write_text("points.pts", "9 9 9 0 0 1\n");
    const lambert_scene *scene =
        load(*state, "[sensors list]\nfile = points.pts\n[sensors wall]\ncorner = 1 2 3\n"
                     "edge1 = 2.1 0 0\nedge2 = 0 0 1\nspacing = 0.7\n");
    lambert_grid wall = grid_of(scene, 1);
    assert_true(wall.first == 1 && wall.count == 6 && wall.columns == 3 && wall.rows == 2);
    assert_true(grid_of(scene, 0).count == 1 && grid_of(scene, 0).columns == 0);
    assert_vec(scene->sensors[1].position, 1.35, 2, 3.25, 1e-12);
    assert_vec(scene->sensors[2].position, 2.05, 2, 3.25, 1e-12);
    assert_vec(scene->sensors[6].position, 2.75, 2, 3.75, 1e-12);
    assert_vec(scene->sensors[6].normal, 0, -1, 0, 0);
    assert_string_equal(scene->sensors[6].name, "wall");
    assert_near(scene->sensors[6].area_m2, 0.7 * 0.5, 1e-12);
    assert_true(scene->sensors[0].area_m2 == 0);
}

/* 0.2 m at a side of 1 m, 1 m at 10 m, 5 m at 100 m, and never more than 10 m. */
static void the_default_spacing_is_that_of_the_standard(void **state) {
    static const struct {
        double length, width;
        size_t columns, rows;
    } areas[] = {{1, 0.6, 5, 3}, {6, 10, 6, 10},   {100, 80, 20, 16},
                 {10, 1, 50, 5}, {20, 10, 20, 10}, {1000, 1000, 100, 100}};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        char text[128];
        snprintf(text, sizeof text, "[sensors]\ncorner = 0 0 0\nedge1 = %g 0 0\nedge2 = 0 %g 0\n",
                 areas[i].length, areas[i].width);
        lambert_grid grid = grid_of(load(*state, text), 0);
        assert_int_equal(grid.columns, areas[i].columns);
        assert_int_equal(grid.rows, areas[i].rows);
    }
}

static void zones_go_by_area_and_leave_out_the_buried(void **state) {
    const lambert_scene *scene =
        load(*state, "[sensors top/office/a]\n" SQUARE "spacing = 0.5\n"
                     "[sensors top/Office/b]\ncorner = 0 0 0\nedge1 = 3 0 0\nedge2 = 0 1 0\n"
                     "spacing = 3\n");
    const lambert_reading readings[] = {{.lux = 100, .error_percent = 4},
                                        {.lux = 200, .error_percent = 1},
                                        {.lux = 300, .error_percent = 2},
                                        {.lux = 1, .buried = true, .error_percent = 50},
                                        {.lux = 500}};
    lambert_summary sum = lambert_summarize(scene, 0, readings);
    assert_true(sum.points == 3 && sum.min_lux == 100 && sum.max_lux == 300);
    assert_near(sum.mean_lux, 200, 1e-9);
    assert_near(sum.uniformity, 0.5, 1e-9);
    assert_near(lambert_grid_error_percent(scene, 0, readings), 100 * (4 + 2 + 6) / 600.0, 1e-9);

    assert_int_equal(scene->grid_count, 4);
    assert_string_equal(grid_of(scene, 2).name, "top");
    assert_string_equal(grid_of(scene, 3).name, "top/office");
    sum = lambert_summarize(scene, 3, readings);
    assert_true(sum.points == 4 && sum.min_lux == 100 && sum.max_lux == 500);
    assert_near(sum.mean_lux, (0.75 * 200 + 3 * 500) / 3.75, 1e-9);
}

static void a_zone_never_repeats_a_name(void **state) {
    const fixture *f = *state;
    assert_int_equal(load(*state, "[sensors a/b]\n" SQUARE "[sensors a]\n" SQUARE)->grid_count, 2);
    assert_contains(f->warnings, "\"a/b\" is not summed up as \"a\"");
}

static void bad_grids_are_refused(void **state) {
    static const char *const faults[][2] = {
        {"[sensors]\nspacing = 1\n", "needs file or corner"},
        {"[sensors a]\ncorner = 0 0 0\nedge1 = 1 0 0\n", "scene.ini:1: the grid \"a\" needs edge2"},
        {"[sensors]\nfile = points.pts\nspacing = 1\n", "scene.ini:3: spacing belongs to a grid"},
        {"[sensors]\ncorner = 0 0 0\nedge1 = 1 1 0\nedge2 = -2 -2 0\n", "scene.ini:4: edge1 and"},
        {"[sensors]\n" SQUARE "spacing = 1e-9\n", "limit of 10000000 sensors"},
        {"[sensors a]\n" SQUARE "spacing = 0.0004\n[sensors b]\n" SQUARE "spacing = 0.0005\n",
         "scene.ini:10: a grid of 2000 x 2000 goes past the limit"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        refuse(*state, faults[i][0], faults[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sensors_stand_in_the_middle_of_equal_cells),
        cmocka_unit_test(the_default_spacing_is_that_of_the_standard),
        cmocka_unit_test(zones_go_by_area_and_leave_out_the_buried),
        cmocka_unit_test(a_zone_never_repeats_a_name),
        cmocka_unit_test(bad_grids_are_refused),
    };
    return RUN_WITH_FIXTURE(tests);
}
