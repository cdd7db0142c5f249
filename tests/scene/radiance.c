/* Radiance scenes: surfaces, materials, files of materials, and !xform. */
#include "tests/scene/fixture.h"

#include "base/file.h"
#include "scene/material/surface.h"

#include <stdio.h>
#include <sys/stat.h>

#define GREY "void plastic grey\n0\n0\n5 0.4 0.4 0.4 0 0\n"
#define TRIANGLE " polygon t 0 0 9  0 0 0  1 0 0  0 2 0\n"

static const lambert_scene *load_rad(fixture *f, const char *text) {
    write_text("a.rad", text);
    return load_file(f, "a.rad", NULL);
}

static const char *object_of(const lambert_scene *scene, size_t triangle) {
    return scene->nodes[scene_part_of(scene, triangle)->node].name;
}

/* ---- Surfaces ---- */

static void z_is_up_and_y_is_north(void **state) {
    const lambert_scene *scene = load_rad(*state, GREY "grey" TRIANGLE);
    assert_vec(scene->up, 0, 0, 1, 0);
    assert_vec(scene->north, 0, 1, 0, 0);
    assert_vec(scene->positions[2], 0, 2, 0, 0);
    scene = load(*state, "[model]\nfile = a.rad\nunits = ft\n");
    assert_vec(scene->positions[2], 0, 0, -0.6096, 1e-12);
}

/* Radiance counts crossings, so a hole may run the same way as its outline. */
static void a_seam_leads_to_a_hole(void **state) {
    static const char *const holes[] = {"1 1 0  1 2 0  3 2 0  3 1 0", "1 1 0  3 1 0  3 2 0  1 2 0"};
    for (size_t i = 0; i < COUNT_OF(holes); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 GREY "grey polygon w 0 0 30  0 0 0  4 0 0  4 3 0  0 3 0  0 0 0  %s  1 1 0",
                 holes[i]);
        const lambert_scene *scene = load_rad(*state, text);
        assert_near(total_area(scene), 12 - 2, 1e-12);
        assert_true(scene->triangle_count == 8 && area_vector(scene, 0).z > 0);
    }
}

static void round_surfaces_have_their_areas_and_sides(void **state) {
    static const struct {
        const char *text;
        double area, volume;
    } shapes[] = {
        {"grey sphere s 0 0 4 1 2 3 2", 16 * PI, 32 * PI / 3},
        {"grey bubble s 0 0 4 1 2 3 2", 16 * PI, -32 * PI / 3},
        {"grey sphere s 0 0 4 1 2 3 -2", 16 * PI, -32 * PI / 3},
        {"grey cone c 0 0 8 0 0 0 4 0 0 3 0", 15 * PI, 12 * PI},
        {"grey cup c 0 0 8 0 4 0 0 0 0 0 3", 15 * PI, -12 * PI},
        {"grey cylinder c 0 0 7 0 0 0 0 0 2 1 grey ring r 0 0 8 0 0 2 0 0 5 0 1", 5 * PI, 2 * PI},
        {"grey tube c 0 0 7 0 0 2 0 0 0 1 grey ring r 0 0 8 0 0 2 0 0 -1 0 1", 5 * PI, -2 * PI},
        {"grey ring r 0 0 8 0 0 0 1 1 1 1 2", 3 * PI, 0},
    };
    write_text("a.mat", GREY);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const lambert_scene *scene = load_rad(*state, shapes[i].text);
        assert_near(total_area(scene), shapes[i].area, 0.01 * shapes[i].area);
        assert_near(enclosed_volume(scene), shapes[i].volume, 0.02 * fabs(shapes[i].volume) + 1e-9);
        vec3 normal = scene->normals[scene->triangles[0].vertex[1]];
        assert_true(vec_dot(normal, vec_unit(area_vector(scene, 0))) > 0.98);
    }
    remove("a.mat");
}

/* ---- Materials ---- */

static const scene_material *material_from(fixture *f, const char *definition) {
    char text[256];
    snprintf(text, sizeof text, "%s\nm" TRIANGLE, definition);
    return material_of(load_rad(f, text), 0);
}

/* The formulas are those of Radiance's reference manual. */
static void materials_keep_their_shares(void **state) {
    const scene_material *m = material_from(*state, "void plastic m 0 0 5 .2 .4 .6 .1 .04");
    assert_vec(m->reflectance, 0.18, 0.36, 0.54, 1e-12);
    assert_vec(m->specular, 0.1, 0.1, 0.1, 1e-12);
    assert_near(m->roughness, 0.2, 1e-12);
    m = material_from(*state, "void metal2 m 4 0 0 1 . 0 6 .2 .4 .6 .75 .02 .06");
    assert_vec(m->reflectance, 0.05, 0.1, 0.15, 1e-12);
    assert_vec(m->specular, 0.15, 0.3, 0.45, 1e-12);
    assert_near(m->roughness, 0.2, 1e-12);
    m = material_from(*state, "void plastic m 0 0 5 .5 .5 .5 .05 0");
    assert_true(m->is_layered && m->grazing == 1 && m->specular.x == 0.05);
    assert_near(m->reflectance.x, 0.5, 1e-12);
    m = material_from(*state, "void mirror m 0 0 3 .9 .8 1");
    assert_vec(m->specular, 0.9, 0.8, 0.99, 1e-12);
    assert_true(material_is_mirror(m) && vec_largest(m->reflectance) == 0);
    assert_vec(material_from(*state, "void light m 0 0 3 1 2 3")->emission, 179, 358, 537, 1e-9);

    m = material_from(*state, "void trans m 0 0 7 .8 .8 .8 .1 0 .5 .25");
    assert_near(m->transparency, 0.8 * 0.9 * 0.5 * 0.25, 1e-12);
    double opacity = 1 - m->transparency;
    assert_near(opacity * m->diffuse_transmittance.y, 0.8 * 0.9 * 0.5 * 0.75, 1e-12);
    assert_near(opacity * m->reflectance.y, 0.8 * 0.9 * 0.5, 1e-12);
    assert_near(opacity * m->specular.y, 0.1, 1e-12);
    assert_near(material_from(*state, "void trans m 0 0 7 1 1 1 0 0 1 1")->transparency, 1, 1e-9);

    /* The manual's standard glass: a transmissivity of 0.96 transmits 88 %. */
    m = material_from(*state, "void glass m 0 0 3 .96 .96 .96");
    assert_near(m->glass.transmittance.y, 0.88, 0.002);
    assert_near(m->glass.internal_transmittance.y, 0.96, 1e-9);
    assert_string_equal(object_of(((fixture *)*state)->scene, 0), "t");
    assert_near(material_from(*state, "void glass m 0 0 4 .5 .5 .5 1")->glass.transmittance.y, 0.5,
                1e-9);
}

static void a_name_means_its_latest_definition(void **state) {
    const lambert_scene *scene = load_rad(
        *state, GREY "grey" TRIANGLE "void alias old grey\nvoid plastic grey 0 0 5 .7 .7 .7 0 0\n"
                     "grey" TRIANGLE "old" TRIANGLE "void" TRIANGLE
                     "void illum window 1 grey 0 3 9 9 9\nwindow" TRIANGLE);
    const double expected[] = {0.4, 0.7, 0.4, 0.7};
    assert_int_equal(scene->triangle_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(material_of(scene, i)->reflectance.x, expected[i], 0);
    assert_string_equal(material_of(scene, 2)->name, "old");
    assert_string_equal(((fixture *)*state)->warnings, "");
}

static void a_project_keeps_its_materials_apart(void **state) {
    mkdir("project", 0777);
    mkdir("project/objects", 0777);
    write_text("project/materials.rad",
               "void plastic a 0 0 5 .9 .9 .9 0 0\nvoid plastic a 0 0 5 .1 .1 .1 0 0\n"
               "void plastic b 0 0 5 .9 .9 .9 0 0\nvoid plastic c 0 0 5 .9 .9 .9 0 0\na" TRIANGLE);
    write_text("project/objects/room.mat", "void plastic b 0 0 5 .2 .2 .2 0 0\n");
    write_text("project/objects/room.rad",
               "void plastic c 0 0 5 .3 .3 .3 0 0\na" TRIANGLE "b" TRIANGLE "c" TRIANGLE);
    const lambert_scene *scene = load_file(*state, "project/objects/room.rad", NULL);
    assert_int_equal(scene->triangle_count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_near(material_of(scene, i)->reflectance.x, 0.1 * (double)(i + 1), 1e-12);
    assert_int_equal(scene->file_count, 3);
}

static void what_is_not_read_is_named(void **state) {
    const fixture *f = *state;
    write_text("b.rad", "grey" TRIANGLE);
    const lambert_scene *scene =
        load_rad(*state, GREY "!touch ran\n!xform b.rad > ran\n!xform \"$(touch ran)\"\n"
                              "void BSDF blinds 6 0 b.xml 0 0 1 . 0 0\nblinds" TRIANGLE
                              "void instance tree 1 tree.oct 0 0\nmissing" TRIANGLE
                              "void brightfunc dirt 2 dirt dirt.cal 0 1 .5\n"
                              "dirt plastic worn 0 0 5 .3 .3 .3 0 0\nworn" TRIANGLE
                              "dirt light lamp 0 0 3 1 1 1\nlamp" TRIANGLE
                              "void mist smoke 0 0 0\nsmoke" TRIANGLE);
    assert_false(file_exists("ran"));
    assert_int_equal(scene->triangle_count, 4);
    static const char *const parts[] = {
        "left out: !touch at a.rad:5, !xform with a shell at a.rad:6",
        "BSDF \"blinds\" (grey unless set)",
        "instance \"tree\"",
        "undefined modifier \"missing\"",
        "pattern \"dirt\"",
        "patterned light \"lamp\"",
        "mist \"smoke\""};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(f->warnings, parts[i]);
    scene = load_file(*state, "a.rad", SETTINGS("material blinds.transmittance=0.3"));
    assert_near(material_of(scene, 0)->glass.transmittance.x, 0.3, 1e-12);
}

#define LONG_NAME "Basic_Wall_Interior_Partition_Gypsum_Board_"

static void many_parts_of_one_kind_hide_no_other(void **state) {
    const fixture *f = *state;
    FILE *file = fopen("a.rad", "w");
    assert_non_null(file);
    for (int i = 0; i < 100; i++)
        fprintf(file, "void instance tree%d 1 tree.oct 0 0\n!genbox grey box 1 1 %d\n", i, i);
    fputs("!gensky 3 21 12\nvoid BSDF blinds 6 0 b.xml 0 0 1 . 0 0\nblinds" TRIANGLE, file);
    fputs(LONG_NAME "1" TRIANGLE LONG_NAME "2" TRIANGLE, file);
    assert_int_equal(fclose(file), 0);
    load_file(*state, "a.rad", NULL);
    assert_contains(f->warnings, "instance \"tree4\" and any more of its kind");
    assert_contains(f->warnings, "!gensky at a.rad:201");
    assert_contains(f->warnings, "BSDF \"blinds\" (grey unless set)");
    assert_contains(f->warnings, LONG_NAME "2\" (grey unless set)");
}

/* ---- !xform ---- */

static void xform_applies_its_options_in_order(void **state) {
    static const struct {
        const char *options;
        size_t copies;
        vec3 centre; /* of the last copy */
        double front_z;
    } cases[] = {
        {"-t 1 0 0 -rz 90", 1, {-1, 2, 0}, 1},
        {"-e -rz 90 \\\n -t 1 0 0", 1, {0, 1, 0}, 1},
        {"-s 2 -rx 180", 1, {2, -2, 0}, -1},
        {"-ry 90 -rx 90 -rz 90 -ry 90", 1, {1, 0, 1}, 0},
        {"-mx", 1, {-1, 1, 0}, 1},
        {"-mz", 1, {1, 1, 0}, -1},
        {"-I", 1, {1, 1, 0}, -1},
        {"-i 5 -t 1 0 0 -i 1 -s 2", 1, {12, 2, 0}, 1},
        {"-t 1 0 0 -a 3 -t 0 4 0 -a 2 -rz 90 -i 1 -t 0 0 7", 6, {-9, 2, 7}, 1},
    };
    write_text("b.rad", GREY "grey polygon t 0 0 9  0 0 0  3 0 0  0 3 0\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[128];
        snprintf(text, sizeof text, "!xform %s b.rad # a note\n", cases[i].options);
        const lambert_scene *scene = load_rad(*state, text);
        size_t last = cases[i].copies - 1;
        vec3 centre = cases[i].centre;
        assert_true(scene->triangle_count == last + 1 && scene->material_count == 1);
        assert_vec(scene_point_on(scene, last, 1.0 / 3, 1.0 / 3), centre.x, centre.y, centre.z,
                   1e-9);
        assert_near(vec_unit(area_vector(scene, last)).z, cases[i].front_z, 1e-9);
    }
}

static void xform_includes_files_from_their_own_folders(void **state) {
    mkdir("my parts", 0777);
    write_text("my parts/desk2.rad", "!xform -m other -t 1 0 0 top.txt\n");
    write_text("my parts/desk1.rad", "other" TRIANGLE);
    write_text("my parts/top.txt", "void" TRIANGLE);
    const lambert_scene *scene =
        load_rad(*state, GREY "!xform -n office -m grey -s 2 'my parts'/desk*.rad\n");
    assert_true(scene->triangle_count == 2 && scene->material_count == 1);
    assert_vec(scene_corner(scene, 1, 0), 2, 0, 0, 0);
    assert_string_equal(object_of(scene, 0), "desk1");
    assert_string_equal(scene->nodes[scene->nodes[scene->parts->node].parent].name, "office");
    assert_string_equal(((fixture *)*state)->warnings, "");

    write_text("my parts/all.rad", GREY "!xform -m grey *.rad\n");
    assert_int_equal(load_file(*state, "my parts/all.rad", NULL)->triangle_count, 2);
}

/* ---- Forms and faults ---- */

static void a_file_is_read_as_people_save_it(void **state) {
    static const char *const forms[] = {
        "\uFEFF# title\r\nvoid plastic grey\r\n0\r\n0\r\n5 .4 .4 .4 0 0\r\n\r\ngrey" TRIANGLE
        "\x1A",
        "void PLASTIC grey\r0\r0\r5\t0,4\t0,4\t4e-1\t0\t0 # a note\rgrey Polygon \"the top\" 0 0 "
        "9\r"
        "0 0 0 # first\r+1.\u00A00 0\r0 2 0",
        GREY "grey polygon Bob's 0 0 12 0 0 0 1 0 0 0 2 0 0 0 0"};
    load_rad(*state, GREY "grey" TRIANGLE);
    lambert_scene *clean = take_scene(*state);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_same_scene(load_rad(*state, forms[i]), clean);
    lambert_scene_destroy(&clean);
}

static void faults_are_refused_with_their_lines(void **state) {
    static const char *const faults[][2] = {
        {GREY "grey polygon t 0 0 9\n0 0 0\n", "a.rad:5: the file ends within this primitive"},
        {GREY "grey polygon t 0 0 10 0 0 0 1 0 0 0 1 0 0",
         "a.rad:5: polygon \"t\" needs 3 numbers"},
        {GREY "grey polygon t 0 0 9 0 0 0 1 0 0 0 1 0\n1 1 0", "a.rad:6: the primitive before has"},
        {GREY "grey polygon t 0 0 12 0 0 0 1 0 0 0 1 0\ngrey" TRIANGLE, "here, but has \"grey\""},
        {GREY "grey sphere s 0 0 4 0 0 nan 1", "a.rad:5: sphere \"s\" needs a number"},
        {"void plastic m 0 0 3 1 1 1", "plastic \"m\" needs 5 numbers, but has 3"},
        {"void plastic m 0 0 5 1 -1 1 0 0", "has the negative number -1"},
        {"void plastik m 0 0 5 1 1 1 0 0", "but found \"void plastik\""},
        {GREY "!genbox grey b 1 1 1 | xform -t 1 0 0", "it has no faces; left out: !genbox"},
        {"\n!xform nothing.rad", "a.rad:2: !xform: cannot find \"nothing.rad\""},
        {"!xform -t 1 2 b.rad", "-t needs three numbers"},
        {"!xform -f list.xf b.rad", "the option -f is not read"},
        {"!xform -a 0 b.rad", "-a needs a whole number from 1"},
        {"!xform -s 2", "it names no file"},
        {"!xform ./a.rad", "would include itself"},
        {"!xform -a 1001 -a 1000 b.rad", "past the limit of 1000000 copies"},
    };
    write_text("b.rad", GREY);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("a.rad", faults[i][0]);
        refuse_file(*state, "a.rad", NULL, faults[i][1]);
    }
    for (int i = 0; i < 40; i++) {
        char path[16], text[32];
        snprintf(path, sizeof path, "%d.rad", i);
        snprintf(text, sizeof text, "!xform %d.rad\n", i + 1);
        write_text(path, text);
    }
    refuse_file(*state, "0.rad", NULL, "past the limit of 32 files within each other");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(z_is_up_and_y_is_north),
        cmocka_unit_test(a_seam_leads_to_a_hole),
        cmocka_unit_test(round_surfaces_have_their_areas_and_sides),
        cmocka_unit_test(materials_keep_their_shares),
        cmocka_unit_test(a_name_means_its_latest_definition),
        cmocka_unit_test(a_project_keeps_its_materials_apart),
        cmocka_unit_test(what_is_not_read_is_named),
        cmocka_unit_test(many_parts_of_one_kind_hide_no_other),
        cmocka_unit_test(xform_applies_its_options_in_order),
        cmocka_unit_test(xform_includes_files_from_their_own_folders),
        cmocka_unit_test(a_file_is_read_as_people_save_it),
        cmocka_unit_test(faults_are_refused_with_their_lines),
    };
    return RUN_WITH_FIXTURE(tests);
}
