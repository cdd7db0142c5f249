/* How the materials of models and of the config are joined. */
#include "tests/scene/fixture.h"

#define MODEL "[sky]\n[model]\nfile = three.obj\n"
#define QUAD "[quad]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n"

/* Three triangles, of the materials "Lamp", "wall" and "Wall". */
static void write_model(const char *library) {
    write_text("three.mtl", library);
    write_text("three.obj", "mtllib three.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Lamp\nf 1 2 3\n"
                            "usemtl wall\nf 1 2 3\nusemtl Wall\nf 1 2 3\n");
}

static void write_usual_model(void) {
    write_model("newmtl Lamp\nKd 0.25\nKe 4 2 1\nnewmtl wall\nKd 0.75\nnewmtl Wall\nKd 0.125\n");
}

static void a_section_overrides_only_its_keys(void **state) {
    write_usual_model();
    const lambert_scene *scene = load(*state, MODEL "emission_scale = 10\n"
                                                    "[material lamp]\nreflectance = 0.1\n"
                                                    "[material wall]\nemission = 3\n");
    assert_vec(material_of(scene, 0)->reflectance, 0.1, 0.1, 0.1, 0);
    assert_vec(material_of(scene, 0)->emission, 40, 20, 10, 0);
    assert_vec(material_of(scene, 1)->reflectance, 0.75, 0.75, 0.75, 0);
    assert_vec(material_of(scene, 1)->emission, 3, 3, 3, 0);
    assert_vec(material_of(scene, 2)->emission, 0, 0, 0, 0);
    refuse(*state, MODEL "[material WALL]\n", ":4: \"WALL\" fits several materials");
}

static void a_shape_may_use_the_material_of_a_later_model(void **state) {
    write_usual_model();
    const lambert_scene *scene = load(*state, QUAD "material = LAMP\n" MODEL);
    assert_int_equal(scene->material_count, 3);
    assert_ptr_equal(material_of(scene, 0), material_of(scene, 2));
    refuse(*state, QUAD "material = lanp\n" MODEL,
           ":5: undefined material \"lanp\"; the nearest known name is \"Lamp\"");
}

static void one_material_replaces_all_of_a_model(void **state) {
    fixture *f = *state;
    write_usual_model();
    const lambert_scene *scene =
        load(f, MODEL "material = Material #25 # from 3ds Max\n[material Material #25]\n"
                      "[material Lamp]\n");
    assert_int_equal(scene->material_count, 1);
    assert_string_equal(scene->materials[0].name, "Material #25");
    assert_vec(scene->materials[0].reflectance, 0.5, 0.5, 0.5, 0);
    assert_vec(scene->materials[0].emission, 0, 0, 0, 0);
    assert_int_equal(f->warning_count, 1);
    assert_contains(f->warnings, "scene.ini:6: nothing uses material \"Lamp\"");
}

static void two_models_keep_their_own_colours(void **state) {
    write_usual_model();
    write_text("other.mtl", "newmtl Lamp\nKd 0.5 0 0\n");
    write_text("other.obj", "mtllib other.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Lamp\nf 1 2 3\n");
    const lambert_scene *scene =
        load(*state, MODEL "[model other]\nfile = other.obj\n[material Lamp]\nemission = 9\n");
    assert_vec(material_of(scene, 0)->reflectance, 0.25, 0.25, 0.25, 0);
    assert_vec(material_of(scene, 3)->reflectance, 0.5, 0, 0, 0);
    assert_true(material_of(scene, 0)->emission.x == 9 && material_of(scene, 3)->emission.x == 9);
}

static void a_reflectance_that_reaches_one_is_limited(void **state) {
    fixture *f = *state;
    write_model("newmtl Lamp\nKd 1 0.5 0\nnewmtl wall\nKd 2\nnewmtl Wall\nKd 0.96875\n");
    const lambert_scene *scene = load(f, MODEL);
    assert_vec(material_of(scene, 0)->reflectance, 0.9, 0.45, 0, 1e-12);
    assert_vec(material_of(scene, 1)->reflectance, 0.9, 0.9, 0.9, 1e-12);
    assert_near(material_of(scene, 2)->reflectance.x, 0.96875, 0);
    assert_int_equal(f->warning_count, 1);
    assert_contains(f->warnings, "\"Lamp\" and 1 more would reflect all light; limited to 0.9");

    load(f, MODEL "[material Lamp]\nreflectance = 0.5\n[material wall]\nreflectance = 0.5\n");
    assert_int_equal(f->warning_count, 0);

    write_model("newmtl Lamp\nKd 0.9999987\n");
    assert_vec(material_of(load(f, MODEL), 0)->reflectance, 0.9, 0.9, 0.9, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_section_overrides_only_its_keys),
        cmocka_unit_test(a_shape_may_use_the_material_of_a_later_model),
        cmocka_unit_test(one_material_replaces_all_of_a_model),
        cmocka_unit_test(two_models_keep_their_own_colours),
        cmocka_unit_test(a_reflectance_that_reaches_one_is_limited),
    };
    return RUN_WITH_FIXTURE(tests);
}
