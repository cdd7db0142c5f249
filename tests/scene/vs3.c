/* View3D's files as models, and the thermal keys. */
#include "tests/scene/fixture.h"

#include <stdio.h>

/* A floor of 4 x 3, with the corners of two rugs in it and of a small one in the first. */
#define VERTICES                                                                                   \
    "V 1 0 0 0\nV 2 4 0 0\nV 3 4 3 0\nV 4 0 3 0\n"                                                 \
    "V 5 1 1 0\nV 6 2 1 0\nV 7 2 2 0\nV 8 1 2 0\n"                                                 \
    "V 9 3 0 0\nV 10 4 1 0\nV 11 1.5 1.5 0\nV 12 4 3 0.2\n"
#define FLOOR VERTICES "S 1 1 2 3 4 0 0 0.8 floor\n"

static const lambert_scene *load_vs3(fixture *f, const char *text) {
    write_text("model.vs3", text);
    return load_file(f, "model.vs3", NULL);
}

static vec3 area_of_face(const lambert_scene *scene, uint32_t face) {
    vec3 sum = {0};
    for (size_t i = 0; i < scene->triangle_count; i++)
        if (scene->triangles[i].face == face)
            sum = vec_add(sum, area_vector(scene, i));
    return sum;
}

static void surfaces_have_names_emissivities_and_the_files_axes(void **state) {
    const lambert_scene *scene = load_vs3(
        *state, "T A floor\nC encl=1 eps=1.e-5 EMIT = 1\nF 3\n" FLOOR
                "s 2 1 12 4 0 0 0 .25 in/out / a comment\nEnd of data\nS 3 is never read\n");
    assert_true(scene->is_enclosure && scene->wants_script_f);
    assert_vec(scene->up, 0, 0, 1, 0);
    assert_vec(area_of_face(scene, 0), 0, 0, 12, 0);
    assert_vec(area_of_face(scene, 1), -0.3, 0, 6, 1e-12);
    assert_string_equal(scene_face_of(scene, 1).name, "in/out");
    assert_string_equal(material_of(scene, 0)->name, "floor");
    assert_near(material_of(scene, 0)->thermal.emissivity, 0.8, 0);
    assert_near(material_of(scene, 2)->thermal.emissivity, 0.25, 0);
}

static void planes_of_form_3a_face_their_azimuth_and_tilt(void **state) {
    const lambert_scene *scene =
        load_vs3(*state, "F 3a\nS 1 R 0 0 0.9 east\n 5 1 2  90 90  3 2\n"
                         "S 2 t 0 0 0.9 roof\n0 0 0 180 60\n! its corners\n0 0  2 0\n0 1\n"
                         "O 3 Q\n0 0 9 0 180 0 0 1 0 1 1 0 1\n");
    assert_vec(area_of_face(scene, 0), 6, 0, 0, 1e-12);
    assert_vec(scene->positions[0], 5, 1, 2, 1e-12);
    assert_vec(scene->positions[2], 5, 4, 4, 1e-12);
    assert_vec(area_of_face(scene, 1), 0, -sqrt(0.75), 0.5, 1e-12);
    assert_vec(area_of_face(scene, 2), 0, 0, -1, 1e-12);
    assert_int_equal(scene_face_of(scene, 2).role, FACE_OBSTRUCTS);
}

/* View3D's manual has no-break hyphens, older controls, and planes under "F 3". */
static void examples_pasted_from_the_manual_load(void **state) {
    fixture *f = *state;
    const lambert_scene *scene =
        load_vs3(f, "C epsu=1.e\u20114 epso=1e\u20134\nF 3\nS 1 R 0 0 0.9 srf\u20111\n"
                    "\u20135 \u2010.5 2e\u20111  90 90  3 2\n");
    assert_null(strstr(f->warnings, "control"));
    assert_vec(scene->positions[0], -5, -0.5, 0.2, 1e-12);
    assert_string_equal(scene_face_of(scene, 0).name, "srf\u20111");
}

static void subsurfaces_masks_and_nulls_are_cut_from_their_base(void **state) {
    const lambert_scene *scene = load_vs3(*state, FLOOR "S 2 5 6 7 8 1 0 0.9 rug\n"
                                                        "M 3 5 11 6 0 2 0 0.9 book\n"
                                                        "N 4 9 10 2 0 1 0 0.9 gap\n");
    assert_vec(area_of_face(scene, 0), 0, 0, 10.5, 1e-12);
    assert_vec(area_of_face(scene, 1), 0, 0, 0.75, 1e-12);
    assert_vec(area_of_face(scene, 2), 0, 0, -0.25, 1e-12);
    assert_int_equal(scene_face_of(scene, 2).role, FACE_MASKS);
    assert_int_equal(scene_face_of(scene, 2).partner, 4);
    assert_vec(area_of_face(scene, 4), 0, 0, 0.25, 1e-12);
    assert_int_equal(scene_face_of(scene, 4).joins, 1);
    assert_int_equal(scene_face_of(scene, 3).role, FACE_OBSTRUCTS);
}

static void a_wall_of_many_windows_is_cut_into_few_pieces(void **state) {
    enum { SIDE = 40 };
    FILE *file = fopen("model.vs3", "w");
    assert_non_null(file);
    fprintf(file, "F 3a\nS 1 R 0 0 0.9 wall\n0 0 0 180 90 %d %d\n", SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        fprintf(file, "S %d R 1 0 0.9 pane\n%d.25 0 %d.25 180 90 0.5 0.5\n", i + 2, i % SIDE,
                i / SIDE);
    assert_false(fclose(file));
    const lambert_scene *scene = load_file(*state, "model.vs3", NULL);
    assert_vec(area_of_face(scene, 0), 0, -0.75 * SIDE * SIDE, 0, 1e-9);
    assert_true(scene->triangle_count < (size_t)10 * SIDE * SIDE);
    assert_string_equal(scene_face_of(scene, 1).name, "pane");
    assert_string_equal(scene_face_of(scene, 2).name, "pane#3");
}

static void faces_keep_their_numbers_in_a_larger_scene(void **state) {
    write_text("model.vs3", FLOOR "S 2 1 2 3 0 1 0 0.5 half\nS 3 1 3 4 0 1 2 0.7 other\n");
    const lambert_scene *scene =
        load(*state, "[box]\nmin = 0 0 0\nmax = 1 1 1\n"
                     "[model]\nfile = model.vs3\n"
                     "[quad]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0");
    assert_null(scene_face_of(scene, 5).name);
    assert_vec(area_of_face(scene, 6), 0, 0, 0, 0);
    assert_vec(area_of_face(scene, 8), 0, 6, 0, 1e-12);
    assert_vec(area_of_face(scene, 9), 0, 0, 1, 1e-12);
    assert_int_equal(scene_face_of(scene, 8).joins, 7);
    assert_ptr_equal(material_of(scene, 13), material_of(scene, 12));
}

static void files_are_read_as_people_save_them(void **state) {
    static const char *const texts[] = {
        "\xEF\xBB\xBFv 1 0 0 0\r\nv 2 1.5 0 0\r\nv 3 0 2 0\r\ns 1 1 2 3 0 0 0 0.5 a\r\n",
        "V,1,0,0,0,,\nV,2,1.5,0,0,,\n,,,\nV,3,0,2,0\nS,1,1,2,3,0,0,0,0.5,a\n",
        "V;1;0;0;0\nV;2;1,5;0;0\nV;3;0;2;0\n\"S\";1;1;2;3;0;0;0;0,5;\"a\"\n",
        "# notes\n  V1\t0 0 0!x\nV2 1.5, 0, 0\nV3 0 2E0 0\nS 1 1 2 3 3 0 0 .5 a ! b\n* the end",
    };
    fixture *f = *state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const lambert_scene *scene = load_vs3(f, texts[i]);
        assert_vec(area_of_face(scene, 0), 0, 0, 1.5, 0);
        assert_string_equal(scene->materials[0].name, "a");
        assert_near(scene->materials[0].thermal.emissivity, 0.5, 0);
        assert_int_equal(f->warning_count, 0);
    }
    load_vs3(f, "C encl=1 emitt=1\n" FLOOR);
    assert_contains(f->warnings, ":1: unknown control \"emitt\" is ignored; the nearest known");
}

static void faults_name_line_surface_and_cause(void **state) {
    static const char *const cases[][2] = {
        {FLOOR "S 2 1 2 13 0 0 0 0.9 b", ":14: surface 2 (\"b\"): there is no vertex 13"},
        {FLOOR "S 2 1 0 3 4 0 0 0.9 b", "surface 2 (\"b\"): there is no vertex 0"},
        {FLOOR "S 2 1 2 -3 0 0 0 0.9 b", "surface 2: the number of a vertex must be a whole"},
        {FLOOR "S 2 1 2 12 4 0 0 0.9 b", ":14: surface 2 (\"b\"): the quad is warped"},
        {FLOOR "S 2 1 2 5 4 0 0 0.9 b", "(\"b\"): the quad is not convex"},
        {FLOOR "S 2 1 2 4 3 0 0 0.9 b", "(\"b\"): it has no area"},
        {FLOOR "S 3 1 2 3 0 0 0 0.9 b", ":14: surface 3 is out of order: number 2 comes next"},
        {FLOOR "S 2 1 2 3 0 0 0 b", "surface 2: its emissivity, \"b\", is not a number"},
        {FLOOR "S 2 1 2 3 0 0 0 90 b", "its emissivity must be from 0 to 1, not 90"},
        {FLOOR "S 2 1 2 3 0 7 0 0.9 b", "its base is surface 7, but the last one is 2"},
        {FLOOR "S 2 1 2 3 0 2 0 0.9 b", "its base, surface 2, must be an earlier S"},
        {FLOOR "S 2 1 2 3 0 0 2 0.9 b", "combined with surface 2, which is not an earlier"},
        {FLOOR "S 2 1 2 12 0 1 0 0.9 b", "a corner lies 0.2 off the plane of its base"},
        {FLOOR "S 2 3 2 1 0 1 0 0.9 b", "it must face the same way as its base"},
        {FLOOR "M 2 1 2 3 0 1 0 0.9 b", "it must face towards its base"},
        {FLOOR "N 2 1 2 3 0 0 0 0.9 b", "needs a base"},
        {FLOOR "S 2 5 6 7 8 1 0 .9 b\nS 3 5 10 7 0 2 0 .9 c", "lies 2 outside its base, surface 2"},
        {FLOOR "S 2 5 6 7 8 1 0 .9 b\nS 3 1 2 3 0 1 0 .9 c", "(\"c\"): it overlaps surface 2"},
        {"V 1 0 0\n", ":1: the vertex's z is missing"},
        {"V 1 0 nan 0\n", ":1: the vertex's y, \"nan\", is not a finite number"},
        {"F 2\n", ":1: the form must be 3 or 3a"},
        {"F 3a\nS 1 R 0 0 0.9 a\n0 0 0 0 0 1\n", "(\"a\"): the file ends before its height"},
        {"F 3a\nS 1 T 0 0 0.9 a\n0 0 0 0 0\n0 0 1 0 1 1 0 1", ":4: surface 1 (\"a\"): it has more"},
        {VERTICES "End\n", ":13: the data end here, and there is no surface"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("model.vs3", cases[i][0]);
        refuse_file(*state, "model.vs3", NULL, cases[i][1]);
    }
}

static void thermal_keys_hold_through_edits(void **state) {
    write_text("model.vs3", FLOOR);
    const lambert_scene *scene = load(*state, "[model]\nfile = model.vs3\n[sky]\ntemperature = 3\n"
                                              "[material floor]\ntemperature = 300\n");
    scene_thermal own = scene->materials[0].thermal;
    assert_true(own.emissivity == 0.8 && own.temperature_k == 300 && scene->surroundings_k == 3);

    scene = edit(*state, SETTINGS("material floor.heat_flux=-5", "material.emissivity=1", "-sky"));
    own = scene->materials[0].thermal;
    assert_true(own.emissivity == 1 && own.heat_flux == -5);
    assert_true(own.temperature_k < 0 && scene->surroundings_k < 0);
    double value[3];
    assert_false(lambert_scene_value(scene, "material floor.temperature", value));
    assert_true(lambert_scene_value(scene, "material floor.heat_flux", value) && value[0] == -5);

    refuse(*state, "[material lid]\ntemperature = 300\nheat_flux = 5\n",
           ":3: give heat_flux or temperature (line 2), not both, for material \"lid\"");
}

static void named_solids_and_separate_files_take_their_own_materials(void **state) {
#define FACET "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n"
    write_text("pair.stl", "solid hot plate\n" FACET "endsolid\nsolid cold\n" FACET "endsolid\n");
    write_text("one.stl", "solid\n" FACET "endsolid\n");
    const lambert_scene *scene =
        load(*state, "[model pair]\nfile = pair.stl\n[model lid]\nfile = one.stl\n"
                     "[material hot plate]\ntemperature = 900\n[material cold]\ntemperature = 80\n"
                     "[material lid]\nheat_flux = 7\n");
    assert_near(material_of(scene, 0)->thermal.temperature_k, 900, 0);
    assert_near(material_of(scene, 1)->thermal.temperature_k, 80, 0);
    assert_near(material_of(scene, 2)->thermal.heat_flux, 7, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_have_names_emissivities_and_the_files_axes),
        cmocka_unit_test(planes_of_form_3a_face_their_azimuth_and_tilt),
        cmocka_unit_test(examples_pasted_from_the_manual_load),
        cmocka_unit_test(subsurfaces_masks_and_nulls_are_cut_from_their_base),
        cmocka_unit_test(a_wall_of_many_windows_is_cut_into_few_pieces),
        cmocka_unit_test(faces_keep_their_numbers_in_a_larger_scene),
        cmocka_unit_test(files_are_read_as_people_save_them),
        cmocka_unit_test(faults_name_line_surface_and_cause),
        cmocka_unit_test(thermal_keys_hold_through_edits),
        cmocka_unit_test(named_solids_and_separate_files_take_their_own_materials),
    };
    return RUN_WITH_FIXTURE(tests);
}
