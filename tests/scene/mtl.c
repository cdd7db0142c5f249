/* MTL's opacity, glass and maps, and the encodings of OBJ and MTL, as exporters write them. */
#include "scene/material/surface.h"
#include "tests/images.h"
#include "tests/scene/fixture.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"

/* The material "a" of a library. */
static const scene_material *load_mtl(fixture *f, const char *library) {
    write_text("model.mtl", library);
    write_text("model.obj", "mtllib model.mtl\nusemtl a\n" TRIANGLE);
    return material_of(load_file(f, "model.obj", NULL), 0);
}

static void each_exporter_has_its_way_to_give_opacity(void **state) {
    static const struct {
        const char *library;
        double transparency;
    } habits[] = {
        {"newmtl a\nTr 0.7\n", 0.7},
        {"newmtl a\nd 0.3\nTr 0.7\nTf 0.3 0.3 0.3\nillum 2\n", 0.7}, /* 3ds Max */
        {"newmtl a\nd 1\nTr 0\nTf 1 1 1\nillum 2\n", 0},
        {"newmtl a\nTr 0.3\nd 0.3\n", 0.7},              /* IfcOpenShell */
        {"newmtl a\nTr 1.000000\nillum 2\n", 0},         /* MeshLab */
        {"newmtl a\nTr 0.3\nnewmtl b\nTr 1\n", 0.7},     /* MeshLab */
        {"newmtl a\nTr 1\nnewmtl b\nTr 0\n", 1},         /* the usual sense */
        {"newmtl a\nTr 1\nnewmtl b\n", 1},               /* the usual sense */
        {"newmtl a\nillum 4\nTf 1.00 1.00 1.00\n", 0},   /* Maya */
        {"newmtl a\nillum 4\nTf 0.20 0.20 0.20\n", 0.8}, /* Maya */
        {"newmtl a\nTf 0 0 0\nd 1\n", 0},                /* Rhino */
        {"newmtl a\nKd 0.5 0.5 0.5\nillum 7\n", 0},      /* no filter, so no glass */
        {"newmtl a\nd 0.25\nTf 1 1 1\nillum 9\n", 0.75},
        {"newmtl a\nd -halo 0,25\nTr\nTf spectral a.rfl\n", 0.75},
    };
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        const scene_material *material = load_mtl(*state, habits[i].library);
        assert_near(material->transparency, habits[i].transparency, 1e-12);
        assert_false(material_is_glass(material));
    }
}

static void a_filter_makes_glass_under_the_models_of_glass(void **state) {
    const scene_material *glass = load_mtl(*state, "newmtl a\nKd 0 0 0\nTf 0.8 0.6 0.4\nillum 7\n");
    assert_vec(glass->glass.transmittance, 0.8, 0.6, 0.4, 1e-12);
    assert_true(material_is_glass(load_mtl(*state, "newmtl a\nillum 6\nd 1\nTf 0.5\n")));
}

static void an_ambient_map_stands_in_for_a_missing_diffuse_colour(void **state) {
    fixture *f = *state;
    write_checker("map.png", 2, 0x808080FF, 0x808080FF);
    assert_non_null(load_mtl(f, "newmtl a\nKa 1\nmap_Ka map.png\n")->maps[MAP_COLOR].image);
    assert_null(load_mtl(f, "newmtl a\nmap_Ka map.png\nKd 0.5\n")->maps[MAP_COLOR].image);
    assert_non_null(
        load_mtl(f, "newmtl a\nmap_Ka none.png\nmap_Kd map.png\n")->maps[MAP_COLOR].image);
    assert_int_equal(f->warning_count, 0);
}

static void colours_may_be_xyz_or_spectra(void **state) {
    fixture *f = *state;
    const scene_material *grey = load_mtl(f, "newmtl a\nKd xyz 0.2376 0.25 0.2722\n"); /* D65 */
    assert_vec(grey->reflectance, 0.25, 0.25, 0.25, 1e-3);
    assert_vec(load_mtl(f, "newmtl a\nKd spectral oak.rfl 1\n")->reflectance, 0.5, 0.5, 0.5, 0);
    assert_contains(f->warnings, "model.mtl:2: a spectrum is not read");
}

static void a_maps_options_come_before_any_name(void **state) {
    fixture *f = *state;
    write_image("-1 old oak.png", 1, 1, (const uint32_t[]){0x808080ff});
    const scene_material *material = load_mtl(
        f,
        "newmtl a\nKd 0.5 0.5 0.5\nmap_Kd -blendu off -blendv on -boost 2 -cc on -bm 0.5 -t 0 0 "
        "-texres 512 -imfchan l -type sphere -mm 0 0.5 -clamp on -o 0.5 -s 2 4 1 -1 old oak.png\n");
    const scene_texture *map = &material->maps[MAP_COLOR];
    assert_string_equal(f->warnings, "");
    assert_non_null(map->image);
    assert_int_equal(map->wrap[0], WRAP_CLAMP);
    assert_true(map->origin.u == 0.5F && map->along_u.u == 2 && map->along_v.v == 4);
    assert_vec(material->reflectance, 0.25, 0.25, 0.25, 0);

    assert_null(load_mtl(f, "newmtl a\nKd 0.5\nmap_Kd .\nmap_d\n")->maps[MAP_COLOR].image);
    assert_string_equal(f->warnings, "");
}

static void maps_that_are_not_read_are_named(void **state) {
    fixture *f = *state;
    write_image("a.png", 1, 1, (const uint32_t[]){0x808080ff});
    load_mtl(f, "newmtl a\nmap_d -imfchan m a.png\nmap_Ks a.png\nbump a.png\n");
    assert_string_equal(f->warnings, "");
    load_mtl(f, "newmtl a\nmap_d -imfchan g a.png\nmap_tr a.png\nmap_Tr a.png\n");
    assert_contains(f->warnings, "model.obj: left out: -imfchan and -mm of map_d, map_Tr\n");
}

static void black_counts_as_white_under_vertex_colours(void **state) {
    write_text("model.mtl", "newmtl a\nKd 0 0 0\n");
    write_text("model.obj", "mtllib model.mtl\nusemtl a\n"
                            "v 0 0 0 128 0 0\nv 1 0 0 128 0 0\nv 0 1 0 128 0 0\nf 1 2 3\n");
    surface_sample sample = surface_at(load_file(*state, "model.obj", NULL), 0, 0.25, 0.25);
    assert_vec(sample.reflectance, 0.2158605, 0, 0, 1e-6); /* by the sRGB standard's formula */
}

static void write_utf16(const char *path, const uint_least16_t *text, bool is_big_endian) {
    unsigned char bytes[512];
    size_t size = 0;
    for (; *text; text++, size += 2) {
        bytes[size + is_big_endian] = (unsigned char)*text;
        bytes[size + !is_big_endian] = (unsigned char)(*text >> 8);
    }
    write_bytes(path, bytes, size);
}

static void names_survive_latin_1_and_utf_16(void **state) {
    fixture *f = *state;
    write_image("T\u00FCr.png", 1, 1, (const uint32_t[]){0x808080ff});
    assert_non_null(load_mtl(f, "newmtl a\nmap_Kd T\xFCr.png\n")->maps[MAP_COLOR].image);

    write_utf16("model.mtl", u"\uFEFFnewmtl \u00FC\u5899\U0001F332\r\nKd 0.25\r\n", true);
    write_utf16("model.obj", u"\uFEFFmtllib model.mtl\nusemtl \u00FC\u5899\U0001F332\n" TRIANGLE,
                false);
    const scene_material *material = material_of(load_file(f, "model.obj", NULL), 0);
    assert_string_equal(material->name, "\u00FC\u5899\U0001F332");
    assert_vec(material->reflectance, 0.25, 0.25, 0.25, 0);
}

static void a_block_editors_texels_stay_square(void **state) {
    write_image("a.png", 1, 1, (uint32_t[]){0x808080ff});
    assert_false(load_mtl(*state, "newmtl a\nmap_Kd a.png\n")->maps[MAP_COLOR].is_nearest);
    write_text("model.obj", "# Made in Blockbench 4.8.3\nmtllib model.mtl\nusemtl a\n" TRIANGLE);
    assert_true(material_of(load_file(*state, "model.obj", NULL), 0)->maps[MAP_COLOR].is_nearest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_exporter_has_its_way_to_give_opacity),
        cmocka_unit_test(a_filter_makes_glass_under_the_models_of_glass),
        cmocka_unit_test(an_ambient_map_stands_in_for_a_missing_diffuse_colour),
        cmocka_unit_test(colours_may_be_xyz_or_spectra),
        cmocka_unit_test(a_maps_options_come_before_any_name),
        cmocka_unit_test(maps_that_are_not_read_are_named),
        cmocka_unit_test(black_counts_as_white_under_vertex_colours),
        cmocka_unit_test(a_block_editors_texels_stay_square),
        cmocka_unit_test(names_survive_latin_1_and_utf_16),
    };
    return RUN_WITH_FIXTURE(tests);
}
