/* The camera and the lights that a bare model gets. */
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <sys/stat.h>

static const vec3 ROOM_MIN = {-3, 0, -2}, ROOM_MAX = {3, 2.6, 2};

static void begin_model(void) {
    write_text("m.mtl",
               "newmtl grey\nKd 0.5\nnewmtl glow\nKd 0\nKe 1\nnewmtl faint\nKd 0.8\nKe 0.05\n"
               "newmtl faded\nKd 0.5\nd 0.02\n");
    write_text("m.obj", "mtllib m.mtl\n");
}

/* Appends a box as an object of its own, without the sides in the mask `open`: -x, +x, -y and so
 * on.
 */
static void put_box(const char *material, vec3 min, vec3 max, bool is_inward, unsigned open) {
    static const int sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    FILE *file = fopen("m.obj", "a");
    assert_non_null(file);
    fprintf(file, "o object%ld\nusemtl %s\n", ftell(file), material);
    for (int i = 0; i < 8; i++)
        fprintf(file, "v %g %g %g\n", (i & 1 ? max : min).x, (i & 2 ? max : min).y,
                (i & 4 ? max : min).z);
    for (int i = 0; i < 6; i++)
        if (!(open >> i & 1))
            fprintf(file, "f %d %d %d %d\n", sides[i][0] - 8, sides[i][is_inward ? 3 : 1] - 8,
                    sides[i][2] - 8, sides[i][is_inward ? 1 : 3] - 8);
    assert_int_equal(fclose(file), 0);
}

enum { CLOSED = 0, ONLY_BOTTOM = 63 ^ 4, ONLY_TOP = 63 ^ 8, NO_FRONT = 32 };

static void put_furniture(const char *material) {
    put_box(material, (vec3){-1, 0, -0.5}, (vec3){0, 1, 0.5}, false, CLOSED);
    put_box(material, (vec3){0.2, 0, -0.3}, (vec3){0.8, 0.6, 0.3}, false, CLOSED);
}

static bool has_daylight(const lambert_scene *scene) {
    return fabs(luminance(scene->sun.illuminance) - 50000) < 1e-6;
}

static void a_ground_or_a_dome_does_not_move_the_camera(void **state) {
    begin_model();
    put_furniture("grey");
    vec3 alone = load_file(*state, "m.obj", NULL)->cameras->position;
    for (int backdrop = 0; backdrop < 4; backdrop++) {
        begin_model();
        if (backdrop < 2)
            put_box("grey", (vec3){-90, -0.5, -90}, (vec3){90, 0, 90}, false,
                    backdrop ? CLOSED : ONLY_TOP);
        else
            put_box("grey", (vec3){-90, 0, -90}, (vec3){90, 90, 90}, backdrop == 2, CLOSED);
        put_furniture("grey");
        const lambert_scene *scene = load_file(*state, "m.obj", NULL);
        assert_vec(scene->cameras->position, alone.x, alone.y, alone.z, 1e-9);
        assert_int_equal(scene->light_count, backdrop >= 2);
    }
}

static void a_closed_room_is_entered_and_lit_in_any_units(void **state) {
    const char *const scales[] = {"model.scale=1", "model.scale=1000", "model.scale=0.0001"};
    const double factors[] = {1, 1000, 0.0001};
    for (size_t i = 0; i < 2 * COUNT_OF(scales); i++) {
        begin_model();
        put_box("grey", ROOM_MIN, ROOM_MAX, i % 2, CLOSED);
        put_furniture("grey");
        const lambert_scene *scene = load_file(*state, "m.obj", SETTINGS(scales[i / 2]));
        box3 room = {vec_scale(ROOM_MIN, factors[i / 2]), vec_scale(ROOM_MAX, factors[i / 2])};
        assert_true(box_holds(room, scene->cameras->position));
        assert_int_equal(scene->light_count, 1);
        assert_true(box_holds(room, scene->lights->position));
        double metres =
            sqrt(scene->lights->full_cd / 3000) / factors[i / 2]; /* where it gives 3000 lx */
        assert_true(metres > 1 && metres < 6);
    }
}

static void a_solid_is_seen_from_outside(void **state) {
    begin_model();
    put_box("grey", ROOM_MIN, ROOM_MAX, false, CLOSED);
    const lambert_scene *scene = load_file(*state, "m.obj", NULL);
    assert_false(box_holds((box3){ROOM_MIN, ROOM_MAX}, scene->cameras->position));
    assert_true(has_daylight(scene) && scene->light_count == 0);
}

static void boxes_within_a_box_are_no_furniture(void **state) {
    static const box3 contents[] = {{{-1, 0.8, -1}, {1, 1.8, 1}},
                                    {{-0.02, -0.02, -0.02}, {0.02, 0.02, 0.02}}};
    for (size_t i = 0; i < COUNT_OF(contents); i++) {
        begin_model();
        put_box("grey", ROOM_MIN, ROOM_MAX, false, CLOSED);
        for (int k = 0; k < 3; k++) {
            box3 box = box_grow(contents[i], -0.001 * k);
            put_box("grey", box.min, box.max, false, CLOSED);
        }
        assert_false(box_holds((box3){ROOM_MIN, ROOM_MAX},
                               load_file(*state, "m.obj", NULL)->cameras->position));
    }
}

static void an_object_that_is_inside_out_is_not_entered(void **state) {
    begin_model();
    put_box("grey", (vec3){-0.04, 0, -0.04}, (vec3){0.04, 0.11, 0.04}, true, CLOSED);
    assert_true(load_file(*state, "m.obj", NULL)->cameras->position.y > 0.11);
    write_text("m.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv 0 1 0\n"
                        "f 1 2 3 4\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n");
    assert_true(load_file(*state, "m.obj", NULL)->cameras->position.y > 1);
}

static void a_drawer_is_not_entered(void **state) {
    begin_model();
    put_box("grey", (vec3){-0.3, 0, -0.3}, (vec3){0.3, 0.58, 0.3}, true, 63 ^ ONLY_TOP);
    assert_true(load_file(*state, "m.obj", NULL)->cameras->position.y > 0.58);
}

static void the_cavity_of_an_stl_is_not_entered(void **state) {
    begin_model();
    put_box("grey", ROOM_MIN, ROOM_MAX, true, CLOSED);
    const lambert_scene *scene = load_file(*state, "m.obj", NULL);
    FILE *file = fopen("m.stl", "w");
    assert_non_null(file);
    fputs("solid\n", file);
    for (size_t i = 0; i < 3 * scene->triangle_count; i++) {
        vec3 at = scene_corner(scene, i / 3, (int)(i % 3));
        fprintf(file, "%svertex %g %g %g\n", i % 3 ? "" : "outer loop\n", at.x, at.y, at.z);
    }
    assert_true(fputs("endsolid\n", file) >= 0 && fclose(file) == 0);
    scene = load_file(*state, "m.stl", NULL);
    assert_false(box_holds((box3){ROOM_MIN, ROOM_MAX}, scene->cameras->position));
}

static void what_has_faded_out_is_not_framed(void **state) {
    begin_model();
    put_furniture("grey");
    vec3 alone = load_file(*state, "m.obj", NULL)->cameras->position;
    put_box("faded", (vec3){5, 3, 0}, (vec3){6, 4, 1}, false, CLOSED);
    assert_vec(load_file(*state, "m.obj", NULL)->cameras->position, alone.x, alone.y, alone.z, 0.1);
}

static void the_up_axis_is_guessed(void **state) {
    static const struct {
        const char *header;
        vec3 min;
        bool is_z_up;
    } cases[] = {{"", {-1, 0, -1}, false},
                 {"", {-1, -1, -1}, false},
                 {"", {0, 0, 0}, false},
                 {"", {-1, -1, 0}, true},
                 {"", {-1, -1, -0.03}, true},
                 {"", {-1, -0.1, -0.03}, false},
                 {"", {500000, 540000, 300}, true},
                 {"", {500000, 300, -540000}, false},
                 {"# Blender v2.93 OBJ File: 'shelf.blend'\n", {-1, -1, 0}, false},
                 {"# File generated by IfcOpenShell 0.8.0\n", {0, 0, -0.3}, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin_model();
        char header[128];
        snprintf(header, sizeof header, "%smtllib m.mtl\n", cases[i].header);
        write_text("m.obj", header);
        put_box("grey", cases[i].min, vec_add(cases[i].min, (vec3){2, 2, 2}), false, CLOSED);
        const lambert_scene *scene = load_file(*state, "m.obj", NULL);
        assert_int_equal(scene->up.z, cases[i].is_z_up);
        assert_true(vec_dot(scene->cameras->up, scene->up) > 0.5);
        assert_vec(scene->positions[0], cases[i].min.x, cases[i].min.y, cases[i].min.z, 0);
        assert_int_equal(load_file(*state, "m.obj", SETTINGS("scene.up=y"))->up.y, 1);
        write_text("m.ini", "[model]\nfile = m.obj\n[sky]\n");
        assert_int_equal(load_file(*state, "m.ini", NULL)->up.y, 1);
    }
    write_text("m.obj", "# Blender\nv -1 -1 0\nv 1 1 0\nv 0 1 3\nf 1 2 3\n");
    assert_int_equal(load_file(*state, "m.obj", NULL)->up.z, 1);
    write_text("m.stl", "solid\nouter loop\nvertex 1 1 1\nvertex 2 1 1\nvertex 1 2 2\nendsolid\n");
    assert_int_equal(load_file(*state, "m.stl", NULL)->up.z, 1);
}

static void a_model_stands_on_its_base(void **state) {
#define SIDES "f 4 3 2 1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
    write_text("m.obj", "v -1 0 -1\nv 0 -1 -1\nv 1 0 -1\nv 0 1 -1\nv 0 0 1\n" SIDES);
    assert_int_equal(load_file(*state, "m.obj", NULL)->up.z, 1);
    write_text("m.obj", "v -1 0 1\nv 0 -1 1\nv 1 0 1\nv 0 1 1\nv 0 0 -1\n" SIDES);
    assert_int_equal(load_file(*state, "m.obj", NULL)->up.y, 1);
}

static void a_mesh_of_a_ros_package_has_z_up(void **state) {
    mkdir("meshes", 0777);
    write_text("meshes/m.obj", "# Blender\nv 0 0 0\nv 1 0 1\nv 0 1 1\nf 1 2 3\n");
    write_text("package.xml", "<package/>");
    assert_int_equal(load_file(*state, "meshes/m.obj", NULL)->up.z, 1);
    assert_int_equal(remove("package.xml"), 0);
    assert_int_equal(load_file(*state, "meshes/m.obj", NULL)->up.y, 1);
}

static void settings_take_precedence(void **state) {
    begin_model();
    put_box("grey", ROOM_MIN, ROOM_MAX, true, CLOSED);
    assert_vec(load_file(*state, "m.obj", SETTINGS("camera.position=9 9 9"))->cameras->position, 9,
               9, 9, 0);
    assert_near(load_file(*state, "m.obj", SETTINGS("camera.fov=30"))->cameras->fov_degrees, 30, 0);
    assert_int_equal(load_file(*state, "m.obj", SETTINGS("sun.direction=0 1 0"))->light_count, 0);
}

static void a_model_keeps_its_own_light_only_if_that_lights_it(void **state) {
    static const struct {
        unsigned open; /* of the room */
        double width_m;
        bool keeps;
    } cases[] = {{CLOSED, 0.6, true},   {NO_FRONT, 0.8, true},   {ONLY_BOTTOM, 2, true},
                 {CLOSED, 0.01, false}, {NO_FRONT, 0.01, false}, {ONLY_BOTTOM, 0.01, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin_model();
        double half = cases[i].width_m / 2;
        put_box("grey", ROOM_MIN, ROOM_MAX, true, cases[i].open);
        put_box("glow", (vec3){-half, 2.5, -half}, (vec3){half, 2.55, half}, false, ONLY_BOTTOM);
        put_furniture("grey");
        const lambert_scene *scene = load_file(*state, "m.obj", NULL);
        assert_int_equal(has_daylight(scene), !cases[i].keeps);
        assert_int_equal(scene_glow_gain(scene) == 1, cases[i].keeps);
    }
}

static void a_glowing_ground_does_not_switch_off_the_daylight(void **state) {
    begin_model();
    put_box("glow", (vec3){-90, -0.5, -90}, (vec3){90, 0, 90}, false, ONLY_TOP);
    put_furniture("grey");
    assert_true(has_daylight(load_file(*state, "m.obj", NULL)));
}

static void a_faint_glow_all_over_is_no_light(void **state) {
    begin_model();
    put_furniture("faint");
    assert_true(has_daylight(load_file(*state, "m.obj", NULL)));
    begin_model();
    put_furniture("glow");
    assert_false(has_daylight(load_file(*state, "m.obj", NULL)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ground_or_a_dome_does_not_move_the_camera),
        cmocka_unit_test(a_closed_room_is_entered_and_lit_in_any_units),
        cmocka_unit_test(a_solid_is_seen_from_outside),
        cmocka_unit_test(boxes_within_a_box_are_no_furniture),
        cmocka_unit_test(an_object_that_is_inside_out_is_not_entered),
        cmocka_unit_test(a_drawer_is_not_entered),
        cmocka_unit_test(the_cavity_of_an_stl_is_not_entered),
        cmocka_unit_test(what_has_faded_out_is_not_framed),
        cmocka_unit_test(the_up_axis_is_guessed),
        cmocka_unit_test(a_model_stands_on_its_base),
        cmocka_unit_test(a_mesh_of_a_ros_package_has_z_up),
        cmocka_unit_test(settings_take_precedence),
        cmocka_unit_test(a_model_keeps_its_own_light_only_if_that_lights_it),
        cmocka_unit_test(a_glowing_ground_does_not_switch_off_the_daylight),
        cmocka_unit_test(a_faint_glow_all_over_is_no_light),
    };
    return RUN_WITH_FIXTURE(tests);
}
