/* Finding and decoding the images of textures, and what becomes of bad ones. */
#include "tests/images.h"
#include "scene/material/surface.h"
#include "tests/scene/fixture.h"

#include "base/file.h"
#include "base/text.h"

#include <stdio.h>
#include <sys/stat.h>

#define QUAD "[sky]\n[quad]\ncorner = 0 0 0\nedge1 = 1 0 0\nedge2 = 0 1 0\n"
#define TEXTURED QUAD "[material quad]\ntexture = "

#define GREY_128 0.2158605 /* by the sRGB standard's formula */

static const char *const formats[] = {"a.png", "a.jpg", "a.bmp", "a.tga"};

static const lambert_scene *load_with_map(fixture *f, const char *map) {
    char library[256];
    snprintf(library, sizeof library, "newmtl a\nmap_Kd %s\nnewmtl unused\nmap_Kd broken.png\n",
             map);
    write_text("lib.mtl", library);
    write_text("broken.png", "");
    write_text("model.obj", "mtllib C:\\old\\LIB.MTL\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
                            "usemtl a\nf 1/1 2/1 3/1\n");
    return load_file(f, "model.obj", NULL);
}

static void every_format_is_decoded_from_srgb(void **state) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        write_checker(formats[i], 3, 0x808080ff, 0x808080ff);
        surface_sample look = surface_at(load_with_map(*state, formats[i]), 0, 0.3, 0.3);
        assert_vec(look.reflectance, GREY_128, GREY_128, GREY_128, 1e-6);
        assert_near(look.opacity, 1, 0);
    }
}

static void images_are_found_by_the_names_of_other_machines(void **state) {
    static const char *const names[] = {
        "Maps/old wall.png",
        ".\\maps\\OLD WALL.PNG",
        "D:\\work\\level\\Maps\\old wall.png",
        "/home/nobody/level/maps/old wall.png",
        "file:///C:/level/Maps/old%20wall.png",
        "\"Maps/old wall.png\"",
        "-bm 0.5 -s 1 1 -blendu off -mm 0 1 -imfchan r -o 0 Maps/old wall.png # a comment",
        "elsewhere\\100%25.png",
    };
    fixture *f = *state;
    mkdir("Maps", 0777);
    mkdir("Textures", 0777);
    write_checker("Maps/old wall.png", 1, 0x808080ff, 0);
    write_checker("Textures/100%.png", 1, 0x808080ff, 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_non_null(load_with_map(f, names[i])->materials->maps[MAP_COLOR].image);
        assert_int_equal(f->warning_count, 0);
    }
    assert_string_equal(lambert_scene_file(f->scene, 1), "lib.mtl");
    assert_string_equal(lambert_scene_file(f->scene, 2), "Textures/100%.png");
    assert_null(lambert_scene_file(f->scene, 3));
}

static void an_image_may_lie_in_a_folder_beside_the_models(void **state) {
    fixture *f = *state;
    mkdir("models", 0777);
    mkdir("images", 0777);
    write_checker("images/wall.png", 1, 0x808080ff, 0);
    write_checker("other.png", 1, 0x808080ff, 0);
    write_text("models/m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    write_text("models/m.mtl", "newmtl a\nmap_Kd /home/nobody/images/wall.png\n");
    assert_non_null(load_file(f, "models/m.obj", NULL)->materials->maps[MAP_COLOR].image);
    mkdir("materials", 0777);
    mkdir("materials/textures", 0777);
    write_checker("materials/textures/can.png", 1, 0x808080ff, 0);
    write_text("models/m.mtl", "newmtl a\nmap_Kd can.png\nmap_Ke wall.png\n");
    load_file(f, "models/m.obj", NULL);
    assert_null(strstr(f->warnings, "missing"));
    write_text("models/m.mtl", "newmtl a\nmap_Kd other.png\n");
    assert_null(load_file(f, "models/m.obj", NULL)->materials->maps[MAP_COLOR].image);
}

/* The list is what keeps outputs from overwriting them. */
static void replaced_images_are_listed_but_not_read(void **state) {
    const char *const replacing[] = {
        "[model]\nfile = model.obj\nmaterial = clay\n[material clay]\n",
        "[model]\nfile = model.obj\n[material a]\ntexture = gone.png\n"};
    write_checker("own.png", 1, 0x808080ff, 0);
    load_with_map(*state, "own.png");
    write_text("own.png", "damaged");
    for (size_t i = 0; i < COUNT_OF(replacing); i++) {
        const lambert_scene *scene = load(*state, replacing[i]);
        size_t found = 0;
        for (size_t k = 0; lambert_scene_file(scene, k); k++)
            found += strcmp(lambert_scene_file(scene, k), "own.png") == 0;
        assert_int_equal(found, 1);
    }
}

static void a_missing_or_foreign_image_is_a_warning(void **state) {
    fixture *f = *state;
    assert_vec(load_with_map(f, "gone.png")->materials->reflectance, 0.5, 0.5, 0.5, 0);
    assert_contains(f->warnings, "lib.mtl: texture \"gone.png\" is missing");
    load(f, TEXTURED "gone.png\n");
    assert_contains(f->warnings, "scene.ini: texture \"gone.png\" is missing");
    write_text("a.dds", "DDS |");
    load_with_map(f, "a.dds");
    assert_contains(f->warnings, "a.dds: DDS images are not read");
}

static void an_image_is_decoded_once(void **state) {
    write_checker("a.png", 2, 0x808080ff, 0xffffffff);
    const lambert_scene *scene =
        load(*state, TEXTURED "a.png\n[box]\nmin = 0 0 1\nmax = 1 1 2\n[material box]\n"
                              "texture = ./A.PNG\n");
    assert_non_null(scene->materials[0].maps[MAP_COLOR].image);
    assert_ptr_equal(scene->materials[0].maps[MAP_COLOR].image,
                     scene->materials[1].maps[MAP_COLOR].image);
}

static buffer write_sample(arena *memory, const char *path) {
    lambert_error error;
    buffer whole;
    write_checker(path, 16, 0x204060ff, 0xe0c0a0ff);
    assert_ok(file_read(memory, path, SIZE_MAX, &whole, &error));
    return whole;
}

static void refuse_image(fixture *f, const char *path, buffer bytes, const char *cause) {
    char ini[256];
    snprintf(ini, sizeof ini, TEXTURED "%s\n", path);
    write_bytes(path, bytes.bytes, bytes.size);
    refuse(f, ini, cause);
    assert_contains(f->error.message, path);
}

static void an_image_that_is_cut_anywhere_is_refused(void **state) {
    arena memory = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        buffer whole = write_sample(&memory, formats[i]);
        for (size_t size = 0; size < whole.size; size += 1 + size / 16)
            refuse_image(*state, formats[i], (buffer){whole.bytes, size},
                         size > 200 ? "cut short" : "");
        refuse_image(*state, formats[i], (buffer){whole.bytes, whole.size - 1}, "cut short");
    }
    arena_release(&memory);
}

static void a_size_that_the_data_belie_is_refused(void **state) {
    arena memory = {0};
    buffer tga = write_sample(&memory, "a.tga");
    tga.bytes[13] = tga.bytes[15] = 0x3f; /* the high bytes of width and height */
    refuse_image(*state, "a.tga", tga, "cannot hold 16144 x 16144 pixels");
    tga.bytes[13] = 0x40;
    refuse_image(*state, "a.tga", tga, "16400 x 16144 pixels are past the limit of 16384");

    buffer jpeg = write_sample(&memory, "a.jpg");
    char *frame = jpeg.bytes;
    while (memcmp(frame, "\xFF\xC0", 2) != 0)
        frame++;
    frame[6] = 64; /* the low byte of the height */
    refuse_image(*state, "a.jpg", jpeg, "premature end of data");

    buffer png = write_sample(&memory, "a.png");
    png.bytes[png.size - 14] ^= 1;
    refuse_image(*state, "a.png", png, "CRC error");
    arena_release(&memory);
}

static void a_texture_holds_through_edits_and_saving(void **state) {
    fixture *f = *state;
    lambert_error error;
    write_checker("a.png", 1, 0x808080ff, 0);
    load(f, TEXTURED "a.png\n");
    assert_near(surface_at(f->scene, 0, 0, 0).reflectance.x, 0.5 * GREY_128, 1e-6);
    edit(f, SETTINGS("material quad.reflectance=0.8"));
    mkdir("saved", 0777);
    assert_ok(lambert_scene_save(f->scene, 0, "saved/copy.ini", &error));

    lambert_scene *refused;
    assert_int_equal(
        lambert_scene_edit(f->scene, SETTINGS("material quad.texture=b.png"), 1, &refused, &error),
        LAMBERT_BAD_INPUT);
    assert_contains(error.message, "cannot change a material's texture");
    assert_near(surface_at(f->scene, 0, 0, 0).reflectance.x, 0.8 * GREY_128, 1e-6);
    load_file(f, "saved/copy.ini", NULL);
    assert_near(surface_at(f->scene, 0, 0, 0).reflectance.x, 0.8 * GREY_128, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_decoded_from_srgb),
        cmocka_unit_test(images_are_found_by_the_names_of_other_machines),
        cmocka_unit_test(an_image_may_lie_in_a_folder_beside_the_models),
        cmocka_unit_test(replaced_images_are_listed_but_not_read),
        cmocka_unit_test(a_missing_or_foreign_image_is_a_warning),
        cmocka_unit_test(an_image_is_decoded_once),
        cmocka_unit_test(an_image_that_is_cut_anywhere_is_refused),
        cmocka_unit_test(a_size_that_the_data_belie_is_refused),
        cmocka_unit_test(a_texture_holds_through_edits_and_saving),
    };
    return RUN_WITH_FIXTURE(tests);
}
