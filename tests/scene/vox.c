/* MagicaVoxel files. Scenes have z up and voxels of a metre, unless a test is about that. */
#include "base/file.h"
#include "tests/scene/fixture.h"
#include "tests/scene/vox_writer.h"

#include "base/sampling.h"

#include <stdio.h>

static const lambert_scene *load_vox(fixture *f, vox_writer *w) {
    vox_save(w, "model.vox", 200);
    return load_file(f, "model.vox", SETTINGS("scene.up=z", "model.scale=10"));
}

static void refuse_vox(fixture *f, vox_writer *w, const char *message) {
    vox_save(w, "model.vox", 150);
    refuse_file(f, "model.vox", NULL, message);
    assert_contains(f->error.message, "model.vox: ");
}

static void assert_bounds(const lambert_scene *scene, vec3 min, vec3 max) {
    box3 bounds = bounds_of(scene);
    assert_vec(bounds.min, min.x, min.y, min.z, 1e-9);
    assert_vec(bounds.max, max.x, max.y, max.z, 1e-9);
}

static const scene_material *entry(const lambert_scene *scene, int number) {
    char name[32];
    snprintf(name, sizeof name, "palette%d", number);
    size_t i = 0;
    while (strcmp(scene->materials[i].name, name) != 0)
        assert_true(++i < scene->material_count);
    return &scene->materials[i];
}

static int plain(int x, int y, int z) {
    return x + y + z >= 0 ? 8 : 0;
}

static int by_place(int x, int y, int z) {
    return 1 + x + y + z;
}

static int speckled(int x, int y, int z) {
    static const int colors[] = {0, 0, 8, 8, 8, 8, 9};
    bool inside = x >= 0 && x < 9 && y >= 0 && y < 8 && z >= 0 && z < 7;
    return inside ? colors[hash_bits((unsigned)(x + 16 * y + 256 * z)) % COUNT_OF(colors)] : 0;
}

/* ---- Faces ---- */

static void a_solid_block_has_six_faces_and_z_up(void **state) {
    vox_writer w = {0};
    vox_model(&w, 256, 3, 5, plain);
    vox_save(&w, "model.vox", 150);
    const lambert_scene *scene = load_file(*state, "model.vox", NULL);
    assert_int_equal(scene->triangle_count, 12);
    assert_bounds(scene, (vec3){0, 0, -0.3}, (vec3){25.6, 0.5, 0});
    assert_true(luminance(scene->sun.illuminance) > 0);
    assert_near(enclosed_volume(scene), 25.6 * 0.5 * 0.3, 1e-9);
}

static void merged_faces_cover_just_what_shows(void **state) {
    vox_writer w = {0};
    vox_model(&w, 9, 8, 7, speckled);
    const lambert_scene *scene = load_vox(*state, &w);
    double volume = 0, shown[10] = {0}, found[2] = {0};
    for (int i = 0; i < 9 * 8 * 7; i++) {
        int x = i % 9, y = i / 9 % 8, z = i / 72, color = speckled(x, y, z);
        volume += color != 0;
        for (int d = -1; d <= 1; d += 2)
            shown[color] +=
                !speckled(x + d, y, z) + !speckled(x, y + d, z) + !speckled(x, y, z + d);
    }
    for (size_t i = 0; i < scene->triangle_count; i++)
        found[material_of(scene, i) == entry(scene, 9)] += vec_length(area_vector(scene, i));
    assert_near(found[0], shown[8], 1e-9);
    assert_near(found[1], shown[9], 1e-9);
    assert_near(enclosed_volume(scene), volume, 1e-9);
    assert_true((double)scene->triangle_count < 1.8 * (shown[8] + shown[9]));
}

static void a_later_voxel_replaces_an_earlier_one(void **state) {
    fixture *f = *state;
    vox_writer w = {0};
    vox_chunk(&w, "SIZE", "iii", 2, 1, 1);
    vox_chunk(&w, "XYZI", "iiii", 3, 8 << 24, 9 << 24, 1);
    assert_int_equal(load_vox(f, &w)->triangle_count, 12);
    assert_string_equal(material_of(f->scene, 0)->name, "palette9");
    assert_contains(f->warnings, "1 voxels have colour 0");
}

/* ---- Colours ---- */

/* The entries are those of the format's specification; 0xCC is 0.6038 when linear. */
static void a_file_without_a_palette_gets_the_default(void **state) {
    vox_writer w = {0};
    vox_model(&w, 255, 1, 1, by_place);
    const lambert_scene *scene = load_vox(*state, &w);
    assert_int_equal(scene->material_count, 255);
    assert_vec(entry(scene, 2)->reflectance, 0.9, 0.9, 0.9 * 0.6038, 1e-4);   /* FFFFCC */
    assert_vec(entry(scene, 48)->reflectance, 0.6038, 0.6038, 0, 1e-4);       /* CCCC00 */
    assert_vec(entry(scene, 215)->reflectance, 0, 0, 0.0331, 1e-4);           /* 000033 */
    assert_vec(entry(scene, 216)->reflectance, 0.8550, 0, 0, 1e-4);           /* EE0000 */
    assert_vec(entry(scene, 230)->reflectance, 0, 0.2462, 0, 1e-4);           /* 008800 */
    assert_vec(entry(scene, 236)->reflectance, 0, 0, 0.8550, 1e-4);           /* 0000EE */
    assert_vec(entry(scene, 255)->reflectance, 0.0056, 0.0056, 0.0056, 1e-4); /* 111111 */
}

static void materials_give_colour_and_emission(void **state) {
    uint8_t rgba[256][4] = {{0xCC, 0x33, 0, 0xFF}};
    memset(rgba[1], 0xFF, 4 * sizeof *rgba);
    vox_writer w = {0};
    vox_model(&w, 5, 1, 1, by_place);
    vox_raw_chunk(&w, "RGBA", rgba, sizeof rgba);
    vox_chunk(&w, "MATL", "id", 1, "_type=_emit;_emit=0.5;_flux=2");
    vox_chunk(&w, "MATL", "id", 2, "_weight=0.25;_type=_emit");
    vox_chunk(&w, "MATL", "id", 3, "_type=_metal;_weight=1;_emit=1");
    vox_chunk(&w, "MATT", "iififf", 4, 3, 0.5, 2 | 32, 0.1, 0.75);
    vox_chunk(&w, "MATL", "id", 256, "_type=_emit;_emit=1");
    vox_save(&w, "model.vox", 150);
    const lambert_scene *scene =
        load(*state, "[model]\nfile = model.vox\nemission_scale = 2\n"
                     "[material Palette5]\nreflectance = 0.1\nemission = 7\n");
    assert_vec(entry(scene, 1)->reflectance, 0.6038, 0.0331, 0, 1e-4);
    assert_vec(entry(scene, 1)->emission, 60.38, 3.31, 0, 1e-2);
    assert_vec(entry(scene, 2)->emission, 0.5, 0.5, 0.5, 1e-9);
    assert_vec(entry(scene, 3)->emission, 0, 0, 0, 0);
    assert_vec(entry(scene, 4)->emission, 1000, 1000, 1000, 1e-9);
    assert_vec(entry(scene, 5)->emission, 7, 7, 7, 0);
}

static void glass_in_use_gets_a_warning(void **state) {
    fixture *f = *state;
    for (int unused = 0; unused < 2; unused++) {
        vox_writer w = {0};
        vox_model(&w, 1, 1, 1, plain);
        vox_chunk(&w, "MATL", "id", plain(0, 0, 0) + unused, "_type=_glass;_trans=0.5");
        load_vox(f, &w);
        assert_int_equal(strstr(f->warnings, "left out: the transparency of glass") == NULL,
                         unused);
    }
}

/* ---- The scene graph ---- */

/* Code 105 is the specification's example, which takes (x, y, z) to (y, -z, -x). Code 17 is a
 * quarter turn about z. The block reaches from (-1, -2, -3) to (2, 2, 4) about its pivot. */
static void transforms_nest(void **state) {
    vox_writer w = {0};
    vox_model(&w, 3, 4, 7, plain);
    vox_shape(&w, 70, 0);
    vox_transform(&w, 0, 5, "_r=17;_t=100 0 0");
    vox_chunk(&w, "nGRP", "idii", 5, "", 1, 9);
    vox_transform(&w, 9, 70, "_t=10 -20 30;_r=105");
    assert_bounds(load_vox(*state, &w), (vec3){117, 8, 28}, (vec3){124, 12, 31});
}

static void all_48_rotations_keep_the_fronts_outside(void **state) {
    for (int code = 0; code < 128; code++) {
        char pose[32];
        snprintf(pose, sizeof pose, "_r=%d", code);
        vox_writer w = {0};
        vox_model(&w, 1, 2, 3, plain);
        vox_transform(&w, 0, 1, pose);
        vox_shape(&w, 1, 0);
        if (code % 4 == 3 || code / 4 % 4 == 3 || code % 4 == code / 4 % 4)
            refuse_vox(*state, &w, "the rotation of node 0");
        else
            assert_near(enclosed_volume(load_vox(*state, &w)), 6, 1e-9);
    }
}

static void instances_show_unless_hidden(void **state) {
    vox_writer w = {0};
    vox_model(&w, 2, 2, 2, plain);
    vox_chunk(&w, "nGRP", "idiiiiii", 0, "", 5, 1, 2, 3, 4, 5);
    vox_transform(&w, 1, 9, "");
    vox_chunk(&w, "nTRN", "idiiiid", 2, "_hidden=0", 9, -1, 6, 1, "_t=5 0 0");
    vox_chunk(&w, "nTRN", "idiiiid", 3, "_name=a;_hidden=1", 9, -1, 0, 1, "_t=0 5 0");
    vox_chunk(&w, "nTRN", "idiiiid", 4, "", 6, -1, 7, 1, "_t=0 0 5");
    vox_chunk(&w, "nGRP", "idii", 5, "_hidden=1", 1, 1);
    vox_chunk(&w, "nGRP", "idii", 6, "", 1, 1);
    vox_shape(&w, 9, 0);
    vox_chunk(&w, "LAYR", "idi", 7, "_hidden=1", -1);
    vox_chunk(&w, "LAYR", "idi", 6, "_hidden=0", -1);
    const lambert_scene *scene = load_vox(*state, &w);
    assert_int_equal(scene->triangle_count, 24);
    assert_bounds(scene, (vec3){-1, -1, -1}, (vec3){6, 1, 1});
}

static void an_animation_shows_its_first_frame(void **state) {
    fixture *f = *state;
    for (int has_graph = 0; has_graph < 2; has_graph++) {
        vox_writer w = {0};
        vox_model(&w, 2, 2, 2, plain);
        vox_model(&w, 4, 4, 4, plain);
        if (has_graph) {
            vox_chunk(&w, "nTRN", "idiiiidd", 0, "", 1, -1, 0, 2, "_f=9", "_t=1 1 1;_f=2");
            vox_chunk(&w, "nSHP", "idiidid", 1, "", 2, 0, "_f=0", 1, "_f=1");
        }
        assert_bounds(load_vox(f, &w), (vec3){0}, (vec3){2, 2, 2});
        assert_int_equal(strstr(f->warnings, "only the first is shown") == NULL, has_graph);
    }
}

/* Groups that each hold the next one twice. */
static void put_doublings(vox_writer *w, int first, int count) {
    for (int id = first; id < first + count; id++)
        vox_chunk(w, "nGRP", "idiii", id, "", 2, id + 1, id + 1);
}

static void doublings_of_nothing_and_empty_space_cost_nothing(void **state) {
    vox_writer w = {0};
    enum { MODELS = 2000 };
    for (int i = 0; i < MODELS; i++) {
        vox_chunk(&w, "SIZE", "iii", 256, 256, 256);
        vox_chunk(&w, "XYZI", "iii", 2, 8 << 24, 8 << 24 | 0xFFFFFF);
        vox_shape(&w, 1000 + i, i);
    }
    uint32_t group[3 + MODELS + 1] = {0, 0, MODELS + 1, 1};
    for (uint32_t i = 0; i < MODELS; i++)
        group[4 + i] = 1000 + i;
    vox_raw_chunk(&w, "nGRP", group, sizeof group);
    put_doublings(&w, 1, 100);
    vox_chunk(&w, "nGRP", "idi", 101, "", 0);
    assert_int_equal(load_vox(*state, &w)->triangle_count, 24 * MODELS);
}

/* ---- Bad files ---- */

/* A valid model, and then one more chunk. */
#define REFUSE_CHUNK(message, ...)                                                                 \
    (vox_model(&w, 2, 2, 2, plain), vox_chunk(&w, __VA_ARGS__), refuse_vox(*state, &w, message))

static void inconsistent_chunks_are_refused(void **state) {
    vox_writer w = {0};
    refuse_vox(*state, &w, "it has no models");
    REFUSE_CHUNK("size of 257 in y", "SIZE", "iii", 1, 257, 1);
    REFUSE_CHUNK("size of -1 in z", "SIZE", "iii", 1, 1, -1);
    REFUSE_CHUNK("model 1 has a SIZE chunk but no XYZI", "SIZE", "iii", 1, 1, 1);
    REFUSE_CHUNK("no SIZE chunk before it", "XYZI", "i", 0);
    REFUSE_CHUNK("the RGBA chunk at byte 92 is too short", "RGBA", "ii", 0, 0);
    REFUSE_CHUNK("claims 2147483647 models", "PACK", "i", INT32_MAX);
    REFUSE_CHUNK("material 300 is outside the palette", "MATL", "id", 300, "");
    REFUSE_CHUNK("material 8 is not a number", "MATL", "id", 8, "_type=_emit;_emit=nan");
    REFUSE_CHUNK("negative, huge or NaN", "MATL", "id", 8, "_type=_emit;_emit=1;_flux=999");
    REFUSE_CHUNK("the MATL chunk", "MATL", "iiii", 8, INT32_MAX, 0, 0);
    REFUSE_CHUNK("the MATL chunk", "MATL", "iiii", 8, 1, -1, 0);
    vox_chunk(&w, "SIZE", "iii", 2, 2, 2);
    vox_chunk(&w, "XYZI", "ii", 1 << 30 | 1, 8 << 24);
    refuse_vox(*state, &w, "claims 1073741825 voxels, but its XYZI chunk holds 1");
    vox_chunk(&w, "SIZE", "iii", 2, 2, 2);
    vox_chunk(&w, "XYZI", "ii", 1, 8 << 24 | 2 << 8);
    refuse_vox(*state, &w, "a voxel at 0 2 0, outside its size 2 2 2");
    vox_save(&w, "model.vox", 300);
    refuse_file(*state, "model.vox", NULL, "version 300");
    write_text("model.vox", "solid cube\n");
    refuse_file(*state, "model.vox", NULL, "no MagicaVoxel file");
}

static void broken_graphs_are_refused(void **state) {
    vox_writer w = {0};
    REFUSE_CHUNK("needs node 7", "nGRP", "idii", 0, "", 1, 7);
    REFUSE_CHUNK("needs node 0", "nGRP", "idi", 1, "", 0);
    REFUSE_CHUNK("the nGRP chunk", "nGRP", "idii", 0, "", INT32_MAX, 7);
    REFUSE_CHUNK("shows model 1, but the last model is 0", "nSHP", "idiid", 0, "", 1, 1, "");
    REFUSE_CHUNK("all of them are hidden", "nSHP", "idiid", 0, "_hidden=1", 1, 0, "");
    REFUSE_CHUNK("translation of node 0", "nTRN", "idiiiid", 0, "", 1, -1, 0, 1, "_t=1 2");
    vox_shape(&w, 0, 0);
    REFUSE_CHUNK("two nodes have the id 0", "nGRP", "idi", 0, "", 0);
    vox_transform(&w, 0, 1, "");
    REFUSE_CHUNK("cycle: node 0 contains itself", "nGRP", "idii", 1, "", 1, 0);
    put_doublings(&w, 0, 100);
    REFUSE_CHUNK("past the limit of 50000000 triangles", "nSHP", "idiid", 100, "", 1, 0, "");
    put_doublings(&w, 0, 10000);
    REFUSE_CHUNK("more than 256 nodes deep", "nGRP", "idi", 10000, "", 0);
}

static void every_cut_is_refused_and_no_changed_byte_crashes(void **state) {
    vox_writer w = {0};
    vox_model(&w, 2, 1, 1, by_place);
    vox_transform(&w, 0, 1, "_r=4;_t=1 2 3");
    vox_chunk(&w, "nGRP", "idii", 1, "", 1, 2);
    vox_shape(&w, 2, 0);
    vox_chunk(&w, "MATL", "id", 1, "_type=_emit;_emit=1");
    load_vox(*state, &w);
    lambert_error error;
    buffer file;
    assert_ok(file_read(&w.memory, "model.vox", SIZE_MAX, &file, &error));
    refuse_every_cut(*state, "model.vox", file.bytes, file.size, 0);
    for (size_t i = 0; i < file.size; i++) {
        lambert_scene *scene = NULL;
        file.bytes[i] = (char)~file.bytes[i];
        write_bytes("model.vox", file.bytes, file.size);
        file.bytes[i] = (char)~file.bytes[i];
        if (lambert_scene_load("model.vox", NULL, &scene, &error) != LAMBERT_OK)
            assert_contains(error.message, "model.vox: ");
        lambert_scene_destroy(&scene);
    }
    arena_release(&w.memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solid_block_has_six_faces_and_z_up),
        cmocka_unit_test(merged_faces_cover_just_what_shows),
        cmocka_unit_test(a_later_voxel_replaces_an_earlier_one),
        cmocka_unit_test(a_file_without_a_palette_gets_the_default),
        cmocka_unit_test(materials_give_colour_and_emission),
        cmocka_unit_test(glass_in_use_gets_a_warning),
        cmocka_unit_test(transforms_nest),
        cmocka_unit_test(all_48_rotations_keep_the_fronts_outside),
        cmocka_unit_test(instances_show_unless_hidden),
        cmocka_unit_test(an_animation_shows_its_first_frame),
        cmocka_unit_test(doublings_of_nothing_and_empty_space_cost_nothing),
        cmocka_unit_test(inconsistent_chunks_are_refused),
        cmocka_unit_test(broken_graphs_are_refused),
        cmocka_unit_test(every_cut_is_refused_and_no_changed_byte_crashes),
    };
    return RUN_WITH_FIXTURE(tests);
}
