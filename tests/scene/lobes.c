/* Specular and translucent lobes, from scene files, glTF and MTL. */
#include "scene/changes.h"
#include "scene/material/surface.h"
#include "tests/images.h"
#include "tests/material_model.h"
#include "tests/scene/fixture.h"

#include <stdio.h>

#define GREY_128 0.2158605 /* by the sRGB standard's formula */

/* Its keys start on line 7. */
#define SHEET(keys)                                                                                \
    "[quad]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\nmaterial = a\n[material a]\n" keys

static surface_sample middle_of(const lambert_scene *scene) {
    return surface_at(scene, 0, 0.3, 0.3);
}

static bool is_diffuse(const lambert_scene *scene) {
    return !material_is_specular(scene->materials) && !material_is_translucent(scene->materials);
}

/* ---- Scene files ---- */

static void shares_that_reach_one_are_refused(void **state) {
    refuse(*state, SHEET("specular = 0.9\n"),
           "scene.ini:7: the shares of material \"a\" must add up to less than 1, but reflectance "
           "0.5 (the default) + specular 0.9 = 1.4; give a reflectance below 0.1");
    refuse(*state, SHEET("diffuse_transmittance = 0.1\nspecular = 0.2\nreflectance = 0.7\n"),
           "scene.ini:9: the shares");
    refuse(*state, SHEET("reflectance = 0.2\nspecular = 0.1 0.8 0.1\n"),
           "specular 0.8 = 1 in green");
    refuse(*state, SHEET("reflectance = 0.3\ndiffuse_transmittance = 0.4\ntransmittance = 0.3\n"),
           "+ transmittance 0.3 = 1");
    refuse(*state, SHEET("specular = 0.6\ndiffuse_transmittance = 0.6\n"), "but specular 0.6 + d");
    surface_sample s = middle_of(load(*state, SHEET("reflectance = 0.009\nspecular = 0.99\n")));
    assert_near(s.reflectance.x, 0.009, 0);
    assert_near(s.specular.x, 0.99, 0);
}

static void roughness_without_a_specular_share_gets_a_warning(void **state) {
    fixture *f = *state;
    load(f, SHEET("roughness = 0.3\nspecular = 0.1\n[sky]\n"));
    assert_int_equal(f->warning_count, 0);
    load(f, SHEET("roughness = 0.3\n"));
    assert_contains(f->warnings, "material \"a\" would need a specular share for roughness");
}

static void glass_takes_no_lobe(void **state) {
    refuse(*state, SHEET("specular = 0.1\ntransmittance = 0.7\n"),
           "scene.ini:7: \"a\" is clear glass");
    refuse(*state, SHEET("transmittance = 0.7\nroughness = 0.5\n"), "add a diffuse_transmittance");
    assert_true(material_is_glass(
        load(*state, SHEET("transmittance = 0.7\nspecular = 0\ndiffuse_transmittance = 0\n"))
            ->materials));
}

static void a_sheet_keeps_each_share_beside_a_clear_one(void **state) {
    const lambert_scene *scene =
        load(*state, SHEET("reflectance = 0.4\nspecular = 0.1\ndiffuse_transmittance = 0.2\n"
                           "transmittance = 0.25\nemission = 3\n"));
    surface_sample s = middle_of(scene);
    assert_false(material_is_glass(scene->materials));
    assert_near(s.opacity, 0.75, 1e-9);
    assert_near(s.opacity * s.reflectance.x, 0.4, 1e-9);
    assert_near(s.opacity * s.specular.y, 0.1, 1e-9);
    assert_near(s.opacity * s.diffuse_transmittance.z, 0.2, 1e-9);
    assert_near(s.opacity * s.emission.x, 3, 1e-9);
    double value[3];
    assert_true(lambert_scene_value(scene, "material a.diffuse_transmittance", value));
    assert_near(value[0], 0.2, 0);
}

static void an_edit_of_a_lobe_changes_the_structure(void **state) {
    static const char *const edits[] = {"material a.specular=0.2", "material a.roughness=0.1",
                                        "material a.diffuse_transmittance=0.1"};
    fixture *f = *state;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        load(f, SHEET("specular = 0.1\n"));
        lambert_scene *before = take_scene(f);
        load(f, SHEET("specular = 0.1\n"));
        assert_true(same_structure(before, edit(f, SETTINGS("material a.reflectance=0.3"))));
        assert_false(same_structure(before, edit(f, SETTINGS(edits[i]))));
        lambert_scene_destroy(&before);
    }
}

/* ---- glTF ---- */

static surface_sample load_gltf(fixture *f, const char *members, uint32_t first) {
    write_material_model(members, first, 0x808080ff);
    return middle_of(load_file(f, "model.gltf", NULL));
}

static void gltf_is_a_rough_metal_by_default(void **state) {
    fixture *f = *state;
    surface_sample s = load_gltf(f, PBR("'baseColorFactor':[0.8,0.8,0.8,1]"), 0);
    assert_true(s.is_layered && s.metallic == 1 && s.roughness == 1 && s.grazing == 1);
    assert_vec(s.specular, 0.04, 0.04, 0.04, 1e-12);
    assert_near(material_mean_reflectance(f->scene->materials).x +
                    material_mean_specular(f->scene->materials).x,
                0.8, 0.005);
    load_gltf(f, PBR("'roughnessFactor':0"), 0);
    assert_true(material_is_mirror(f->scene->materials));
    load_gltf(f, PBR("'roughnessFactor':0") "," MAP("normal", 0), 0x8080ffff);
    assert_false(material_is_mirror(f->scene->materials));
    load_gltf(f, PBR("'roughnessFactor':0") EXTENSIONS(KHR("unlit", "")), 0);
    assert_true(is_diffuse(f->scene));
    load_gltf(f, PBR("'metallicFactor':0") EXTENSIONS(KHR("specular", "'specularFactor':0")), 0);
    assert_true(is_diffuse(f->scene));
}

static void maps_of_numbers_are_linear(void **state) {
    surface_sample s =
        load_gltf(*state, PBR("'roughnessFactor':0.5," MAP("metallicRoughness", 0)), 0x003399ff);
    assert_near(s.roughness, 0.1, 1e-6);
    assert_near(s.metallic, 0.6, 1e-6);
    s = load_gltf(*state,
                  PBR("") EXTENSIONS(KHR("ior", "'ior':2") "," KHR(
                      "specular", "'specularFactor':0.5,'specularColorFactor':[1,2,4]," MAP(
                                      "specular", 0) "," MAP("specularColor", 1))),
                  0xffffff66);
    assert_near(s.grazing, 0.2, 1e-6);
    assert_vec(vec_scale(s.specular, 9 / (0.2 * GREY_128)), 1, 2, 4, 1e-5);
    s = load_gltf(
        *state,
        PBR("") EXTENSIONS(
            KHR("diffuse_transmission",
                "'diffuseTransmissionFactor':0.5,'diffuseTransmissionColorFactor':[1,0.5,0]," MAP(
                    "diffuseTransmission", 0) "," MAP("diffuseTransmissionColor", 1))),
        0x00000066);
    assert_near(s.translucency, 0.2, 1e-6);
    assert_vec(vec_scale(s.diffuse_transmittance, 1 / GREY_128), 0.2, 0.1, 0, 1e-6);
    s = load_gltf(*state,
                  PBR("") EXTENSIONS(KHR("pbrSpecularGlossiness",
                                         "'glossinessFactor':0.5," MAP("specularGlossiness", 0))),
                  0x80ff0066);
    assert_near(s.roughness, 0.8, 1e-6);
    assert_vec(s.specular, GREY_128, 0.9, 0, 1e-6);
    assert_near(s.metallic, 0, 0);
    assert_near(load_gltf(*state, PBR(MAP("metallicRoughness", 2)), 0).metallic, 0, 0);
}

#define GLASS(roughness)                                                                           \
    PBR("'metallicFactor':0,'baseColorFactor':[0.8,0.8,0.8,1],'roughnessFactor':" #roughness)      \
    EXTENSIONS(KHR("transmission", "'transmissionFactor':1"))

static void rough_glass_diffuses(void **state) {
    fixture *f = *state;
    load_gltf(f, GLASS(0.2), 0);
    assert_true(material_is_glass(f->scene->materials) && is_diffuse(f->scene));
    surface_sample s = load_gltf(f, GLASS(0.5), 0);
    assert_near(1 - s.opacity, 0.4, 1e-9);
    assert_near(s.opacity * s.diffuse_transmittance.x, 0.4, 1e-9);
    s = load_gltf(f, GLASS(1), 0);
    assert_true(s.opacity == 1 && s.translucency == 1);
    assert_near(s.diffuse_transmittance.x, 0.8, 1e-9);
    assert_true(material_is_glass(edit(f, SETTINGS("material a.roughness=0"))->materials));
}

#define PANE(surface, transmission)                                                                \
    PBR("'metallicFactor':0," surface)                                                             \
    EXTENSIONS(KHR("transmission", "'transmissionFactor':1" transmission))

static void the_clear_share_of_rough_glass_has_its_colour(void **state) {
    fixture *f = *state;
    load_gltf(f, PANE("'baseColorFactor':[0.8,0.2,0,1],'roughnessFactor':0.5", ""), 0);
    assert_vec(material_transmittance(f->scene->materials), 0.4, 0.1, 0, 1e-9);
    assert_vec(material_total_transmittance(f->scene->materials), 0.8, 0.2, 0, 0.04);
    assert_int_equal(f->warning_count, 0);
}

/* The image has `left` where x is below 0.5, and `right` beyond. */
static void load_halves(fixture *f, const char *members, uint32_t left, uint32_t right) {
    write_material_model(members, 0, 0);
    write_image("0.png", 8, 1, (uint32_t[]){left, left, left, left, right, right, right, right});
    load_file(f, "model.gltf", NULL);
}

static void a_transmission_map_tells_a_pane_from_its_frame(void **state) {
    fixture *f = *state;
#define FRAMED(roughness)                                                                          \
    PANE("'baseColorFactor':[0.8,0.8,0.8,1],'roughnessFactor':" #roughness,                        \
         "," MAP("transmission", 0))
    for (int is_rough = 0; is_rough < 2; is_rough++) {
        load_halves(f, is_rough ? FRAMED(0.5) : FRAMED(0), 0xff0000ff, 0x00ffffff);
        surface_sample pane = surface_at(f->scene, 0, 0.25, 0.1);
        surface_sample frame = surface_at(f->scene, 0, 0.75, 0.1);
        assert_near(1 - pane.opacity, is_rough ? 0.4 : 0.8, 1e-6);
        assert_near(pane.opacity * pane.diffuse_transmittance.x, is_rough ? 0.4 : 0, 1e-6);
        assert_true(frame.opacity == 1 && frame.diffuse_transmittance.x == 0);
        assert_near(frame.reflectance.x, 0.8, 1e-9);
        assert_int_equal(f->warning_count, 0);
    }
    load_halves(f, FRAMED(0), 0xff0000ff, 0xf00000ff);
    assert_true(material_is_glass(f->scene->materials) && f->warning_count == 0);
}

static void maps_that_take_their_mean_get_a_warning(void **state) {
    fixture *f = *state;
    load_halves(f, PANE(MAP("baseColor", 0) ",'roughnessFactor':0", ""), 0xff0000ff, 0x0000ffff);
    assert_contains(f->warnings, "material \"a\" will pass light without some of the pattern");
#define SHIFTED(name, u)                                                                           \
    "'" name "Texture':{'index':1,'extensions':{'KHR_texture_transform':{'offset':[" #u ",0]}}}"
#define THREE_LAYOUTS                                                                              \
    PBR(SHIFTED("baseColor", 0.1) "," SHIFTED("metallicRoughness", 0.2)) "," SHIFTED("normal", 0.3)
    load_gltf(f, THREE_LAYOUTS, 0);
    assert_int_equal(f->warning_count, 0);
    load_gltf(f, THREE_LAYOUTS ",'emissiveFactor':[1,1,1]," SHIFTED("emissive", 0.4), 0);
    assert_contains(f->warnings, "material \"a\" would need a fourth layout");
}

static void a_section_replaces_the_lobes_of_a_model(void **state) {
    fixture *f = *state;
    load_gltf(
        f, PBR("'baseColorFactor':[0.8,0.4,0,1]," MAP("metallicRoughness", 0)) "," MAP("normal", 1),
        0x003399ff);
    surface_sample s = middle_of(edit(f, SETTINGS("material a.roughness=0.7")));
    assert_near(s.roughness, 0.7, 0);
    assert_near(s.metallic, 0.6, 1e-6);
    s = middle_of(edit(f, SETTINGS("material a.specular=0.5")));
    assert_false(s.is_layered);
    assert_vec(s.specular, 0.5, 0.5, 0.5, 0);
    assert_vec(s.reflectance, 0.45, 0.225, 0, 1e-9);
    assert_near(middle_of(edit(f, SETTINGS("material a.specular=0"))).reflectance.x, 0.8, 0);
    assert_true(is_diffuse(f->scene));

    load_file(f, "model.gltf", SETTINGS("material a.reflectance=0.3"));
    assert_true(is_diffuse(f->scene) && !material_is_textured(f->scene->materials));
    assert_near(middle_of(edit(f, SETTINGS("-material a"))).roughness, 0.2, 1e-6);
}

/* ---- MTL ---- */

static surface_sample load_mtl(fixture *f, const char *statements) {
    char text[256];
    snprintf(text, sizeof text, "newmtl a\n%s", statements);
    write_text("model.mtl", text);
    write_text("model.obj",
               "mtllib model.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    write_checker("grey.png", 1, 0x333333ff, 0);
    write_checker("normals.png", 1, 0x9070f0ff, 0);
    return middle_of(load_file(f, "model.obj", NULL));
}

static void mtl_has_a_highlight_from_illum_2_on(void **state) {
    fixture *f = *state;
    surface_sample s = load_mtl(f, "Kd 0.5\nKs 0.1 0.2 0.3\nNs 198\nillum 2\n");
    assert_false(s.is_layered);
    assert_vec(s.reflectance, 0.5, 0.5, 0.5, 0);
    assert_vec(s.specular, 0.1, 0.2, 0.3, 1e-12);
    assert_near(s.roughness * s.roughness, 0.1, 1e-12);
    load_mtl(f, "Kd 0.5\nKs 0.3\nmap_Ks grey.png\nillum 1\n");
    assert_true(is_diffuse(f->scene) && !material_is_textured(f->scene->materials));
    s = load_mtl(f, "Kd 0.5\nKs 0.3\nillum 5\n");
    assert_true(s.is_layered && s.grazing == 1 && s.specular.x == 0.3);
    s = load_mtl(f, "Kd 0.5\nKs 0.3\nNs 990\nmap_Ns grey.png\n");
    assert_near(s.roughness * s.roughness, 0.1, 1e-6);
}

static void mtl_is_scaled_to_fit_only_where_it_must(void **state) {
    surface_sample s = load_mtl(*state, "Kd 0.8\nKs 0.4\n");
    assert_near(s.reflectance.x, 0.6, 1e-12);
    assert_near(s.specular.x, 0.3, 1e-12);
    s = load_mtl(*state, "Kd 1\nKs 0.4\nmap_Kd grey.png\n");
    assert_near(s.specular.x, 0.4, 1e-12);
    assert_near(load_mtl(*state, "Kd 0\nKs 1\n").specular.x, 0.9, 1e-12);
    assert_near(load_mtl(*state, "Kd 0.5\nKs 1\nmap_Ks missing.png\n").specular.x, 0.04, 1e-12);
}

static void mtl_has_physical_keys_and_normal_maps(void **state) {
    fixture *f = *state;
    surface_sample s = load_mtl(f, "Kd 0.8\nKs 0.5\nNs 250\nPr 0.3\nPm 0.7\n");
    assert_true(s.is_layered && s.roughness == 0.3 && s.metallic == 0.7 && s.reflectance.x == 0.8);
    assert_near(s.specular.x, 0.04, 1e-12);
    s = load_mtl(f, "map_Pr grey.png\nmap_Ns normals.png\nmap_Pm -imfchan b normals.png\n");
    assert_near(s.roughness, 0.2, 1e-6);
    assert_near(s.metallic, 0xf0 / 255.0, 1e-6);
    write_text("model.mtl", "# Blender 4.2.0 MTL File\nnewmtl a\nNs 250\nKa 1 1 1\nKd 0.8 0.8 "
                            "0.8\nKs 0.5 0.5 0.5\nillum 2\n");
    s = middle_of(load_file(f, "model.obj", NULL));
    assert_true(s.is_layered && s.roughness == 0.5 && s.metallic == 0 && s.reflectance.x == 0.8);
    load_mtl(f, "map_Bump -bm 0.5 normals.png\n");
    assert_non_null(f->scene->materials->maps[MAP_NORMAL].image);
    assert_near(f->scene->materials->maps[MAP_NORMAL].scale, 0.5, 0);
    load_mtl(f, "bump grey.png\n");
    assert_null(f->scene->materials->maps[MAP_NORMAL].image);
    load_mtl(f, "norm normals.png\nbump grey.png\n");
    assert_non_null(f->scene->materials->maps[MAP_NORMAL].image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_that_reach_one_are_refused),
        cmocka_unit_test(roughness_without_a_specular_share_gets_a_warning),
        cmocka_unit_test(glass_takes_no_lobe),
        cmocka_unit_test(a_sheet_keeps_each_share_beside_a_clear_one),
        cmocka_unit_test(an_edit_of_a_lobe_changes_the_structure),
        cmocka_unit_test(gltf_is_a_rough_metal_by_default),
        cmocka_unit_test(maps_of_numbers_are_linear),
        cmocka_unit_test(rough_glass_diffuses),
        cmocka_unit_test(the_clear_share_of_rough_glass_has_its_colour),
        cmocka_unit_test(a_transmission_map_tells_a_pane_from_its_frame),
        cmocka_unit_test(maps_that_take_their_mean_get_a_warning),
        cmocka_unit_test(a_section_replaces_the_lobes_of_a_model),
        cmocka_unit_test(mtl_has_a_highlight_from_illum_2_on),
        cmocka_unit_test(mtl_is_scaled_to_fit_only_where_it_must),
        cmocka_unit_test(mtl_has_physical_keys_and_normal_maps),
    };
    return RUN_WITH_FIXTURE(tests);
}
