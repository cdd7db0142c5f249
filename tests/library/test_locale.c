/* All that the library reads and writes is the same to the byte in a locale with a decimal comma.
 */
#include "tests/test.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* What a run of the library gave, end to end. */
typedef struct transcript {
    char *bytes;
    size_t size;
} transcript;

static lambert_error error;

static void note(FILE *out, const void *bytes, size_t size) {
    assert_int_equal(fwrite(bytes, 1, size, out), size);
}

static void note_text(void *out, const char *text) {
    note(out, text, strlen(text));
}

static void note_file(FILE *out, const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        note(out, block, size);
    assert_int_equal(fclose(file), 0);
}

static lambert_status load(FILE *out, const char *path, const char *const *settings, size_t count,
                           lambert_scene **scene) {
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = settings;
    options.setting_count = count;
    options.listener = (lambert_listener){.warning = note_text, .user = out};
    return lambert_scene_load(path, &options, scene, &error);
}

static void write_text(const char *path, const char *text) {
    assert_ok(lambert_write_file(path, text, strlen(text), &error));
}

/* ---- Reading ---- */

static void note_scene(FILE *out, const char *path) {
    lambert_scene *scene;
    lambert_checkup *checkup;
    assert_ok(load(out, path, (const char *[]){"solver.quality=draft"}, 1, &scene));
    lambert_light light;
    for (size_t i = 0; lambert_scene_light(scene, i, &light); i++)
        note(out, light.intensity, sizeof light.intensity);
    assert_ok(lambert_check(scene, &checkup, &error));
    note(out, checkup->max, sizeof checkup->max);
    for (size_t i = 0; i < checkup->material_count; i++)
        note(out, checkup->materials[i].reflectance, sizeof checkup->materials[i].reflectance);
    for (size_t i = 0; i < checkup->finding_count; i++) {
        note_text(out, checkup->findings[i].where);
        note_text(out, checkup->findings[i].advice);
    }
    assert_ok(lambert_scene_save(scene, 0, "saved.ini", &error));
    note_file(out, "saved.ini");
    lambert_free(checkup);
    lambert_scene_destroy(&scene);
}

static void read_scenes(FILE *out) {
    write_text("huge.OBJ", "v 0 0 0\nv 4321.5 0 0\nv 0 2750.5 0\nv 0 0 3100.5\nf 1 2 3\nf 1 2 4\n");
    write_text("squares.VS3",
               "T\nF 3\nV 1 0 0 0.5\nV 2 1.5 0 0.5\nV 3 0 1.5 0.5\nS 1 1 2 3 0 0 0 0.85 a\nE\n");
    write_text("tiny.STL", "SOLID a\nFACET NORMAL 0 0 1\nOUTER LOOP\nVERTEX 0 0 0\nVERTEX 1.5 0 0\n"
                           "VERTEX 0 2.5 0\nENDLOOP\nENDFACET\nENDSOLID a\n");
    note_scene(out, SOURCE_DIR "/configs/office.ini");
    note_scene(out, SOURCE_DIR "/tests/cases/office-sun/scene.ini");
    note_scene(out, "huge.OBJ");
    note_scene(out, "squares.VS3");
    note_scene(out, "tiny.STL");

    char *template;
    assert_ok(lambert_model_template("huge.OBJ", NULL, &template, &error));
    note_text(out, template);
    lambert_free(template);
    lambert_key key;
    for (size_t i = 0; lambert_scene_key(i, &key); i++)
        note_text(out, key.accepts);
    lambert_scene *scene;
    assert_int_not_equal(load(out, "tiny.STL", (const char *[]){"LIGHT.INTENSITY=-1.5"}, 1, &scene),
                         LAMBERT_OK);
    note_text(out, error.message);
}

/* ---- Writing ---- */

static void note_pixels(FILE *out, const char *path) {
    lambert_image *image;
    size_t width, height;
    assert_ok(lambert_image_load(path, &image, &error));
    const float *pixels = lambert_image_pixels(image, &width, &height);
    note(out, pixels, 3 * width * height * sizeof *pixels);
    lambert_image_destroy(&image);
}

static void write_pictures(FILE *out, lambert_solution *solution) {
    static const char *const paths[] = {"a.png", "a.exr", "a.pfm", "a.hdr"};
    lambert_render_options options = lambert_render_defaults();
    options.show = LAMBERT_SHOW_ILLUMINANCE;
    lambert_image *image;
    assert_ok(lambert_render(solution, &options, &image, &error));
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_ok(lambert_image_save(image, paths[i], &error));
        note_file(out, paths[i]);
        note_pixels(out, paths[i]);
    }
    lambert_image_destroy(&image);
    write_text("exposed.hdr",
               "#?RADIANCE\nEXPOSURE=2.5\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\nabc\x81");
    note_pixels(out, "exposed.hdr");
}

static void write_light(FILE *out, lambert_device *device, const lambert_scene *scene) {
    lambert_solution *solution;
    assert_ok(lambert_solve(device, scene, NULL, &solution, &error));
    write_pictures(out, solution);
    assert_ok(lambert_write_report(solution, NULL, "a.html", &error));
    note_file(out, "a.html");
    lambert_bake_options bake = lambert_bake_defaults();
    bake.output = "a.glb";
    bake.size = 64;
    assert_ok(lambert_bake(solution, &bake, &error));
    note_file(out, "a.glb");
    note_scene(out, "a.glb");
    lambert_probe_options probes = lambert_probe_defaults();
    probes.output = "a.json";
    probes.spacing = 2.5;
    assert_ok(lambert_bake_probes(device, scene, &probes, NULL, &error));
    note_file(out, "a.json");
    lambert_solution_destroy(&solution);
}

static void write_heat(FILE *out, lambert_device *device, const lambert_scene *scene) {
    lambert_factors *factors;
    lambert_heat *heat;
    lambert_factor_options options = lambert_factor_defaults();
    options.listener = (lambert_listener){.warning = note_text, .user = out};
    assert_ok(lambert_view_factors(device, scene, &options, &factors, &error));
    assert_ok(lambert_factors_save_view3d(factors, "a.out", &error));
    note_file(out, "a.out");
    assert_ok(lambert_solve_heat(device, scene, NULL, &heat, &error));
    assert_ok(lambert_heat_save_vtk(heat, "a.vtk", &error));
    note_file(out, "a.vtk");
    lambert_heat_destroy(&heat);
    lambert_factors_destroy(&factors);
}

static void write_results(FILE *out) {
    static const char *const settings[] = {"solver.quality=draft",       "solver.patch_size=0.25",
                                           "camera.width=160",           "camera.height=120",
                                           "light.position=0.5 0.4 0.3", "light.intensity=0.05"};
    lambert_scene *scene;
    lambert_device *device;
    assert_ok(load(out, SOURCE_DIR "/configs/kiln.ini", settings, COUNT_OF(settings), &scene));
    assert_ok(lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), &device, &error));
    write_light(out, device, scene);
    write_heat(out, device, scene);
    lambert_device_destroy(&device);
    lambert_scene_destroy(&scene);
}

/* ---- Comparing ---- */

static transcript run_in(const char *locale, const char *decimal_mark, void (*work)(FILE *out)) {
    transcript t = {0};
    assert_non_null(setlocale(LC_ALL, locale));
    FILE *out = open_memstream(&t.bytes, &t.size);
    assert_non_null(out);
    work(out);
    assert_int_equal(fclose(out), 0);
    assert_string_equal(localeconv()->decimal_point, decimal_mark);
    return t;
}

static void compare_locales(void (*work)(FILE *out)) {
    transcript turkish = run_in("with-comma", ",", work), plain = run_in("C", ".", work);
    size_t same = 0;
    while (same < plain.size && plain.bytes[same] == turkish.bytes[same])
        same++;
    if (same < plain.size || same < turkish.size)
        fail_msg("at byte %zu, \"%.60s\" became \"%.60s\"", same, plain.bytes + same,
                 turkish.bytes + same);
    free(plain.bytes);
    free(turkish.bytes);
}

static void scenes_and_messages_are_the_same(void **state) {
    (void)state;
    compare_locales(read_scenes);
}

static void results_are_the_same(void **state) {
    (void)state;
    compare_locales(write_results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_and_messages_are_the_same),
        cmocka_unit_test(results_are_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
