/* OBJ and MTL as people type them, their names and their faults. */
#include <stdio.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "tests/scene/fixture.h"

#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static const lambert_scene *load_obj(fixture *f, const char *text) {
    write_text("model.obj", text);
    return load_file(f, "model.obj", NULL);
}

static void reads_files_as_people_type_them(void **state) {
    fixture *f = *state;
    write_text("my lib.mtl", "\xEF\xBB\xBF  NewMtl grey\r\n\tkd .25 # one for all\r\n");
    write_text("none.mtl", "");
    static const char *const forms[] = {
        "mtllib my lib.mtl\nv 0 0 0\nv 0.5 0 0\nv 0 4 0\nusemtl grey\nf 1 2 3\n",
        "\xEF\xBB\xBFv 0 0 0\r\n  v .5 0 0 # b\r\n\tV 0 4 0\r\nusemtl grey # c\r\n"
        "f -3 -2 -1 # d\r\nmtllib \".\\my lib.mtl\"",
        "mtllib none.mtl my lib.mtl\rv 0 0 0\rv 0,5 0 0\rv 0, 4, 0\rusemtl GREY\rf 1 \\\r 2 3\r",
        "mtllib my lib.mtl\n# C:\\\nv 0 0 0 1 1 1\nv 5e-1 0 0 1 1 1\nv 0 4 0 1 1 1\nvn 0 0 1\n"
        "usemtl grey\nf 1 2\nf 1/1/1 2/2/1 3/3/1\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const lambert_scene *scene = load_obj(f, forms[i]);
        assert_int_equal(scene->triangle_count, 1);
        assert_vec(area_vector(scene, 0), 0, 0, 1, 1e-6);
        assert_vec(material_of(scene, 0)->reflectance, 0.25, 0.25, 0.25, 0);
        assert_int_equal(f->warning_count, 0);
    }
}

static void faces_without_a_material_are_named_after_their_object(void **state) {
    write_text("lib.mtl", "newmtl red\nKd 0.5 0 0\n");
    const lambert_scene *scene =
        load_obj(*state, "mtllib lib.mtl\n" CORNERS "f 1 2 3\no left wall\ng part\nf 1 2 3\n"
                         "o left door\nf 1 2 3\no left wall\nf 1 2 3\nusemtl red\nf 1 2 3\n");
    static const char *const names[] = {"model", "left wall", "left door", "left wall", "red"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(material_of(scene, i)->name, names[i]);
    assert_vec(material_of(scene, 0)->reflectance, 0.5, 0.5, 0.5, 0);
    assert_string_equal(load_obj(*state, CORNERS "g top\nf 1 2 3\n")->materials[0].name, "top");
}

static void what_a_library_lacks_is_grey(void **state) {
    fixture *f = *state;
    const lambert_scene *scene = load_obj(f, "mtllib gone.mtl\n" CORNERS "usemtl a\nf 1 2 3\n");
    assert_vec(material_of(scene, 0)->reflectance, 0.5, 0.5, 0.5, 0);
    assert_int_equal(f->warning_count, 1);
    assert_contains(f->warnings, "model.obj:1: \"gone.mtl\" is missing");

    write_text("lib.mtl", "newmtl lamp\nKe 2\nnewmtl screen\nKe 1 1 1\nmap_Ke screen.png\n");
    scene = load_obj(f, "mtllib lib.mtl\n" CORNERS "usemtl lamp\nf 1 2 3\nusemtl screen\nf 1 2 3\n"
                        "usemtl a\nf 1 2 3\n");
    assert_vec(material_of(scene, 0)->reflectance, 0.5, 0.5, 0.5, 0);
    assert_vec(material_of(scene, 0)->emission, 2, 2, 2, 0);
    assert_vec(material_of(scene, 1)->emission, 0, 0, 0, 0);
    assert_contains(f->warnings, "model.obj:9: no .mtl file defines material \"a\"");
}

static void no_normals_are_invented(void **state) {
    assert_null(load_obj(*state, CORNERS "s 1\nf 1 2 3\n")->normals);
    const lambert_scene *scene =
        load_obj(*state, CORNERS "vn 0 0 2\nvn nan nan nan\nf 1//1 2//1 3//2\nf 1 2 3\n");
    assert_vec(scene->normals[scene->triangles[0].vertex[0]], 0, 0, 1, 0);
    assert_vec(scene->normals[scene->triangles[0].vertex[2]], 0, 0, 0, 0);
    assert_vec(scene->normals[scene->triangles[1].vertex[0]], 0, 0, 0, 0);
}

static void faults_name_their_line(void **state) {
    write_text("bad.mtl", "newmtl a\nKd 0.5 nan 0.5\n");
    static const char *const faults[][2] = {
        {CORNERS "v 0 nan 0\nf 1 2 3\n", "model.obj:4: \"nan\" is not a finite number"},
        {CORNERS "v 0 1e39 0\nf 1 2 3\n", "model.obj:4: \"1e39\" is not a finite number"},
        {"v 0 0\n" CORNERS "f 1 2 3\n", "model.obj:1: expected 3 numbers, but found 2"},
        {CORNERS "f 1 2 4\n", "model.obj:4: a face uses vertex 4, but the file has only 3"},
        {CORNERS "f 1 2 -4\n", "model.obj:4: \"-4\" is not the number of a vertex"},
        {CORNERS "f 1 2 3\nf 1 2", "model.obj:5: a face needs 3 corners"},
        {CORNERS, "model.obj: it has no faces"},
        {"P 0.3 0.3 0.4 10 1 3\n 0 0 0\n 1 0 0\n 0 1 0\n", "model.obj: it is not Wavefront OBJ"},
        {"mtllib bad.mtl\n", "bad.mtl:2: \"nan\" is not a finite number"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("model.obj", faults[i][0]);
        refuse_file(*state, "model.obj", NULL, faults[i][1]);
    }
}

static void decimals_of_any_length_read_as_in_the_c_library(void **state) {
    (void)state;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", i % 19, sin(i) * pow(10, i % 17 - 4));
        double expected = strtod(text, NULL);
        number_field field;
        assert_int_equal(numbers_split(text, &field, 1), 1);
        assert_int_equal(field.kind, FIELD_NUMBER);
        assert_memory_equal(&field.value, &expected, sizeof expected);
    }
}

static void a_maps_coordinates_keep_their_digits(void **state) {
    write_text("model.stl",
               "solid\nvertex 412345.678 -5712345.001 3\nvertex 412344.178 -5712345.001 3\n"
               "vertex 412345.678 -5712347.001 3\nendloop\nendsolid\n");
    write_text("model.obj", "v 412345.678 -5712345.001 3\nv 412344.178 -5712345.001 3\n"
                            "v 412345.678 -5712347.001 3\nf 1 2 3\n");
    for (int i = 0; i < 2; i++) {
        const lambert_scene *scene = load_file(*state, i ? "model.stl" : "model.obj", NULL);
        assert_vec(bounds_of(scene).min, 412344.178, -5712347.001, 3, 1e-6);
        assert_vec(area_vector(scene, 0), 0, 0, 1.5, 1e-6);
        assert_true(scene->triangles[0].rounding_m < 1e-6);
    }

    /* These were floats once, and a far corner of the ground says nothing of the rest. */
    const lambert_scene *scene =
        load_obj(*state, "v 1000.099976 0 0\nv 1001 0 0\nv 1001 1 0\nf 1 2 3\n");
    assert_true(scene->triangles[0].rounding_m > 3e-5);
    scene = load_obj(*state, "v 9000 0 0\nv 0.001 0 0\nv 0.001 1 0\nf 1 2 3\n");
    assert_near(bounds_of(scene).min.x, 0.001, 1e-9);
}

static void a_face_may_come_before_its_vertices(void **state) {
    const lambert_scene *scene = load_obj(
        *state, "f 1/1/1 2/1/1 3/9/9\nv 0 0 0 1\nv 1 0 0 255 0 0 255\nv 0 1 0\nvt 1 1\nvn 0 0 1\n");
    assert_vec(area_vector(scene, 0), 0, 0, 0.5, 0);
    assert_true(scene->uvs[0][0].u == 1 && isnan(scene->uvs[0][2].u));
    assert_true(scene->colors[0].g == 1 && scene->colors[1].g == 0 && scene->colors[2].g == 1);
}

/* A mesh this large gives up its memory as it is placed, but only for the last time. */
static void a_large_model_may_be_placed_twice(void **state) {
    enum { FACES = 70000 };
    FILE *file = fopen("model.obj", "w");
    assert_non_null(file);
    for (int i = 0; i < FACES; i++)
        fprintf(file, "v %d 0 0\nv %d 0 1\nv %d 2 0\nf -3 -2 -1\n", i, i, i);
    assert_false(fclose(file));
    const lambert_scene *scene =
        load(*state, "[model a]\nfile = model.obj\n[model b]\nfile = model.obj\n");
    assert_near(total_area(scene), 2 * FACES, 0);
}

/* A strip in the plane z = 0, whose vertices all have one normal. */
static const lambert_scene *load_strip(fixture *f, const char *normal) {
    FILE *file = fopen("model.obj", "w");
    assert_non_null(file);
    fprintf(file, "vn %s\nv 0 1 0\nv 0 0 0\n", normal);
    for (int x = 1; x <= 40; x++)
        fprintf(file, "v %d 1 0\nv %d 0 0\nf -4//1 -3//1 -1//1 -2//1\n", x, x);
    assert_int_equal(fclose(file), 0);
    return load_file(f, "model.obj", NULL);
}

static void normals_that_do_not_fit_their_faces_are_replaced(void **state) {
    fixture *f = *state;
    assert_vec(load_strip(f, "0.8 0 -0.6")->normals[5], 0.8, 0, -0.6, 1e-9);
    assert_int_equal(f->warning_count, 0);
    assert_vec(load_strip(f, "0.96 0 0.28")->normals[5], 0, 0, 1, 1e-9);
    assert_contains(f->warnings, "left out: vertex normals that do not fit their faces");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_people_type_them),
        cmocka_unit_test(faces_without_a_material_are_named_after_their_object),
        cmocka_unit_test(what_a_library_lacks_is_grey),
        cmocka_unit_test(no_normals_are_invented),
        cmocka_unit_test(normals_that_do_not_fit_their_faces_are_replaced),
        cmocka_unit_test(a_maps_coordinates_keep_their_digits),
        cmocka_unit_test(a_face_may_come_before_its_vertices),
        cmocka_unit_test(a_large_model_may_be_placed_twice),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(decimals_of_any_length_read_as_in_the_c_library),
    };
    return RUN_WITH_FIXTURE(tests);
}
