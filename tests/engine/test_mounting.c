/* Lamps that lie in surfaces or just behind them. */
#include <string.h>

#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/luminaires.h"

#define DRAFT "[solver]\nquality = draft\npatch_size = 0.5\n"
#define BLACK_ROOMS "[material room]\nreflectance = 0\n"
#define SIDES "floor = room\nwalls = room\nceiling = room\n"
#define ROOM "[room]\nmin = 0 0 0\nmax = 4 4 2\n" SIDES
#define ABOVE "[room above]\nmin = 0 0 2\nmax = 4 4 4\n" SIDES
#define BESIDE "[room beside]\nmin = 4 0 0\nmax = 8 4 2\n" SIDES
#define SLAB "[box]\nmin = -1 -1 2\nmax = 5 5 2.3\n" BLACK
#define GLOBE "file = globe.ies\n"
#define POINT "intensity = 400\n"

/* 2 m below the middle of the ceiling, and in the room above, facing down and sideways. */
#define BELOW_AND_ABOVE "2 2 0 0 0 1\n2 2 3 0 0 -1\n0.5 2 2.05 1 0 0\n3.5 2 2.05 -1 0 0\n"

/* 400 cd all round. */
static void write_globe(void) {
    const char *text = IES("2 1 1 2 0 0 0", "0 180\n0\n400 400\n");
    lambert_error error;
    assert_ok(lambert_write_file("globe.ies", text, strlen(text), &error));
}

static void the_room_above_stays_dark(void **state) {
    static const char *const lamps[] = {GLOBE,
                                        POINT,
                                        GLOBE "direction = 0.5 0 -1\n",
                                        GLOBE "direction = 1 0 0\n",
                                        GLOBE "radius = 0.1\n",
                                        POINT
                                        "direction = 1 0 -1\ncone_angle = 170\nsoftness = 0\n"};
    write_globe();
    for (size_t i = 0; i < sizeof lamps / sizeof *lamps; i++) {
        const lambert_reading *r =
            MEASURE(*state, BELOW_AND_ABOVE,
                    DRAFT ROOM ABOVE BLACK_ROOMS "[light]\nposition = 2 2 2\n%s", lamps[i]);
        assert_close(r[0].lux, 100, 0.1);
        assert_true(r[1].lux == 0 && r[2].lux == 0 && r[3].lux == 0);
    }
}

/* Half of the flux reaches the room's 64 m2, and with reflectance 0.5 as much again by bounces. */
static void a_recessed_luminaire_loses_its_uplight(void **state) {
    fixture *f = *state;
    write_globe();
    load(f, NULL,
         SOLVER ROOM "[material room]\nreflectance = 0.5\n[light]\nposition = 2 2 2\n" GLOBE);
    solve(f, LAMBERT_FOCUS_SURFACES);
    lambert_error error;
    lambert_surface *room;
    size_t count;
    assert_ok(lambert_measure_surfaces(f->solution, LAMBERT_BY_MATERIAL, &room, &count, &error));
    assert_close(room->mean_lux, 2 * 2 * PI * 400 / 64, SAMPLED);
    lambert_free(room);
    lambert_light light;
    assert_true(lambert_scene_light(f->scene, 0, &light));
    assert_near(light.cone_degrees, 360, 1e-9);
}

static void a_luminaire_just_inside_a_slab_is_recessed(void **state) {
    write_globe();
#define UNDER_SLAB DRAFT SLAB "[light]\nposition = 2 2 %g\n%s"
    assert_close(MEASURE(*state, "2 2 0 0 0 1\n", UNDER_SLAB, 2.005, GLOBE)->lux, 100, EXACT);
    assert_close(
        MEASURE(*state, "2 2 0 0 0 1\n", UNDER_SLAB, 2.005, POINT "cone_angle = 60\n")->lux, 100,
        EXACT);
    assert_near(MEASURE(*state, "2 2 0 0 0 1\n", UNDER_SLAB, 2.02, GLOBE)->lux, 0, 0);
    assert_near(MEASURE(*state, "2 2 0 0 0 1\n", UNDER_SLAB, 2.005, POINT)->lux, 0, 0);
}

#define FLOOR_BELOW "[quad floor]\ncorner = 0 0 0\nedge1 = 4 0 0\nedge2 = 0 4 0\nmaterial = room\n"
#define SHEET(edges) "[quad sheet]\ncorner = 0 0 2\n" edges "material = room\n"
#define FACING_DOWN "edge1 = 0 4 0\nedge2 = 4 0 0\n"
#define FACING_UP "edge1 = 4 0 0\nedge2 = 0 4 0\n"
#define TILE "[box tile]\nmin = 0 0 2\nmax = 4 4 2.003\nmaterial = room\n"
#define HALL "[room]\nmin = -1 -1 0\nmax = 5 5 7\n" SIDES

static void a_downlight_is_recessed_in_any_ceiling(void **state) {
    static const char *const ceilings[] = {
        ROOM,
        ROOM ABOVE,
        ROOM SHEET(FACING_UP),
        FLOOR_BELOW SHEET(FACING_UP),
        HALL SHEET(FACING_DOWN),
        FLOOR_BELOW TILE,
        SHEET(FACING_DOWN),
        SHEET(FACING_UP),
        TILE,
        "[box]\nmin = 0 0 0\nmax = 4 4 2\nmaterial = room\n",
    };
    const char *text = IES("2 1 1 2 0 0 0", "0 90\n0\n400 400\n");
    lambert_error error;
    assert_ok(lambert_write_file("down.ies", text, strlen(text), &error));
#define SUNK                                                                                       \
    DRAFT "%s" BLACK_ROOMS "[light]\nposition = 2 2 2.005\nfile = down.ies\ndirection = %s\n"
    for (size_t i = 0; i < sizeof ceilings / sizeof *ceilings; i++) {
        assert_close(MEASURE(*state, "2 2 0 0 0 1\n", SUNK, ceilings[i], "0 0 -1")->lux, 100, 0.1);
        assert_close(MEASURE(*state, "2 2 0 0 0 1\n", SUNK, ceilings[i], "1 1 -2")->lux, 100, 0.1);
        assert_close(MEASURE(*state, "2 2 0 0 0 1\n", SUNK, ceilings[i], "3 0 -1")->lux, 100, 0.1);
    }
}

static void a_luminaire_just_inside_a_wall_is_recessed(void **state) {
    write_globe();
#define IN_THICK_WALL                                                                              \
    DRAFT "[box]\nmin = 4 0 0\nmax = 4.2 4 2\n" BLACK "[light]\nposition = 4.005 2 1\n" GLOBE "%s"
    assert_close(MEASURE(*state, "2 2 1 1 0 0\n", IN_THICK_WALL, "direction = -1 0 0\n")->lux, 100,
                 0.1);
    assert_close(MEASURE(*state, "2 2 1 1 0 0\n", IN_THICK_WALL, "")->lux, 100, 0.1);
}

/* The lamp is 5 mm from the back of a cove's lip, and aims up along it. */
static void a_lamp_behind_a_sheet_stays_there(void **state) {
    write_globe();
    assert_near(
        MEASURE(*state, "2 2 1.5 1 0 0\n",
                DRAFT ROOM BLACK_ROOMS
                "[quad lip]\ncorner = 3.9 0 1.4\nedge1 = 0 0 0.2\nedge2 = 0 4 0\n"
                "material = room\n[light]\nposition = 3.905 2 1.5\ndirection = 0 0 1\n" GLOBE)
            ->lux,
        0, 0);
}

static void a_lamp_just_before_a_surface_does_not_pass_it(void **state) {
    write_globe();
#define NEAR_FLOOR "[light]\nposition = 2 2 2.005\n" GLOBE
    assert_near(MEASURE(*state, "2 2 0 0 0 1\n", DRAFT ROOM ABOVE BLACK_ROOMS NEAR_FLOOR)->lux, 0,
                0);
    const lambert_reading *r = /* the floor of this room faces down */
        MEASURE(*state, "2 2 0 0 0 1\n", DRAFT "[box]\nmin = 0 0 2\nmax = 4 4 5\n" NEAR_FLOOR);
    assert_near(r->lux, 0, 0);
}

static void a_lamp_in_a_wall_lights_its_front(void **state) {
    const char *sensors = "2 2 1 1 0 0\n6 2 1 -1 0 0\n";
    write_globe();
#define IN_WALL "[light]\nposition = 4 2 1\n%s"
    for (int i = 0; i < 2; i++) {
        const lambert_reading *r =
            MEASURE(*state, sensors, DRAFT ROOM BLACK_ROOMS IN_WALL, i ? GLOBE : POINT);
        assert_close(r[0].lux, 100, 0.1);
        assert_near(r[1].lux, 0, 0);
    }
    const lambert_reading *r =
        MEASURE(*state, sensors, DRAFT ROOM BESIDE BLACK_ROOMS IN_WALL, POINT);
    assert_close(r[0].lux, 100, EXACT);
    assert_close(r[1].lux, 100, EXACT);
    r = MEASURE(*state, sensors, DRAFT ROOM BESIDE BLACK_ROOMS IN_WALL,
                GLOBE "direction = 1 0 0\n");
    assert_near(r[0].lux, 0, 0);
    assert_close(r[1].lux, 100, EXACT);
}

static void a_room_with_flipped_faces_keeps_its_light(void **state) {
    write_globe();
#define FLIPPED DRAFT "[box]\nmin = 0 0 0\nmax = 4 4 2\n" BLACK "[light]\nposition = %s\n%s"
    for (int i = 0; i < 2; i++) {
        const char *lamp = i ? GLOBE : POINT;
        assert_close(MEASURE(*state, "2 2 0 0 0 1\n", FLIPPED, "2 2 2", lamp)->lux, 100, EXACT);
        assert_close(MEASURE(*state, "2 2 1 1 0 0\n", FLIPPED, "4 2 1", lamp)->lux, 100, EXACT);
    }
}

static void a_globe_on_the_ground_shines_up(void **state) {
    write_globe();
    assert_close(MEASURE(*state, "0 0 2 0 0 -1\n",
                         DRAFT "[quad]\n" FLOOR BLACK "[light]\nposition = 0 0 0\n" GLOBE)
                     ->lux,
                 100, EXACT);
}

static void many_lamps_are_mounted_far_from_the_origin(void **state) {
    write_globe();
    const lambert_reading *r =
        MEASURE(*state, "500002 5400002 0 0 0 1\n500002 5400002 3 0 0 -1\n",
                DRAFT "[room]\nmin = 500000 5400000 0\nmax = 500004 5400004 2\n"
                      "[room above]\nmin = 500000 5400000 2\nmax = 500004 5400004 4\n"
                      "[light]\nposition = 500001 5400001 2\ncount = 5 5 1\nspacing = 0.5 0.5 0\n"
                      "target = 500002 5400002 0\n" GLOBE);
    assert_true(r[0].lux > 1000);
    assert_near(r[1].lux, 0, 0);
}

static void count_buried_lamps(void *user, const char *message) {
    *(int *)user += strstr(message, "lights_inside_solids") != NULL;
}

/* A lamp that goes on within the same solid gets no second warning. */
static void a_lamp_that_moves_into_a_solid_gets_a_warning(void **state) {
#define BEAM_IN_ROOM                                                                               \
    DRAFT ROOM BLACK_ROOMS "[box]\nmin = 2 1 0.9\nmax = 2.2 3 1.1\n" BLACK "[light lamp]\n"
    fixture *f = *state;
    lambert_error error;
    int warnings = 0;
    lambert_solve_options options = lambert_solve_defaults();
    options.listener = (lambert_listener){.warning = count_buried_lamps, .user = &warnings};
    load(f, NULL, BEAM_IN_ROOM POINT "position@0 = 1 2 1\nposition@40 = 3 2 1\n");
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    const long frames[] = {10, 22, 23, 40};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        assert_ok(lambert_solution_seek(f->solution, frames[i], &error));
        assert_int_equal(warnings, i > 0);
    }

    load(f, NULL, BEAM_IN_ROOM POINT "position = 1 2 1\n");
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
    lambert_scene *edited;
    assert_ok(
        lambert_scene_edit(f->scene, SETTINGS("light lamp.position=2.1 2 1"), 1, &edited, &error));
    assert_ok(lambert_relight(&f->solution, edited, &error));
    lambert_scene_destroy(&edited);
    assert_int_equal(warnings, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_room_above_stays_dark),
        cmocka_unit_test(a_recessed_luminaire_loses_its_uplight),
        cmocka_unit_test(a_luminaire_just_inside_a_slab_is_recessed),
        cmocka_unit_test(a_downlight_is_recessed_in_any_ceiling),
        cmocka_unit_test(a_luminaire_just_inside_a_wall_is_recessed),
        cmocka_unit_test(a_lamp_behind_a_sheet_stays_there),
        cmocka_unit_test(a_lamp_just_before_a_surface_does_not_pass_it),
        cmocka_unit_test(a_lamp_in_a_wall_lights_its_front),
        cmocka_unit_test(a_room_with_flipped_faces_keeps_its_light),
        cmocka_unit_test(a_globe_on_the_ground_shines_up),
        cmocka_unit_test(many_lamps_are_mounted_far_from_the_origin),
        cmocka_unit_test(a_lamp_that_moves_into_a_solid_gets_a_warning),
    };
    return RUN_WITH_FIXTURE(tests);
}
