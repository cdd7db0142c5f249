/* View3D's format, VTK files and pictures. */
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/heat/fixture.h"

/* The factor between opposite faces of a cube. */
#define OPPOSITE 0.199824896

#define CUBE_VERTICES                                                                              \
    "V 1 0 0 0\nV 2 2 0 0\nV 3 2 2 0\nV 4 0 2 0\nV 5 0 0 2\nV 6 2 0 2\nV 7 2 2 2\nV 8 0 2 2\n"     \
    "V 9 1 0 0\nV 10 1 2 0\nS 1 1 2 3 4 0 0 0.5 floor\n"
#define WALLS_OF_2                                                                                 \
    "S 2 5 6 2 1 0 0 0.2 rest\nS 3 6 7 3 2 0 2 0.2 east\nS 4 7 8 4 3 0 2 0.2 north\n"              \
    "S 5 8 5 1 4 0 2 0.2 west\n"

enum { TEXT_BYTES = 1 << 14 };

typedef struct file_text {
    char bytes[TEXT_BYTES];
} file_text;

static file_text read_back(const char *path) {
    lambert_error error;
    arena memory = {0};
    buffer file;
    file_text text = {""};
    assert_ok(file_read(&memory, path, TEXT_BYTES - 1, &file, &error));
    memcpy(text.bytes, file.bytes, file.size);
    arena_release(&memory);
    return text;
}

static file_text view3d_output(fixture *f, const char *model) {
    lambert_error error;
    lambert_factors *factors;
    save_text("model.vs3", "%s", model);
    load_file(f, "model.vs3", SETTINGS("solver.quality=draft"));
    lambert_factor_options options = lambert_factor_defaults();
    options.by = LAMBERT_BY_FACE;
    assert_ok(lambert_view_factors(f->device, f->scene, &options, &factors, &error));
    assert_ok(lambert_factors_save_view3d(factors, "model.out", &error));
    lambert_factors_destroy(&factors);
    return read_back("model.out");
}

static void too_many_surfaces_for_view3d_are_refused_before_the_rays(void **state) {
    fixture *f = *state;
    FILE *model = fopen("strip.obj", "w");
    assert_non_null(model);
    fputs("v 0 0 0\nv 0 1 0\n", model);
    for (int i = 1; i <= 16385; i++)
        fprintf(model, "v %d 0 0\nv %d 1 0\nf -4 -2 -1 -3\n", i, i);
    assert_int_equal(fclose(model), 0);
    load_file(f, "strip.obj", SETTINGS("solver.quality=draft"));
    lambert_factor_options options = lambert_factor_defaults();
    options.by = LAMBERT_BY_FACE;
    options.for_view3d = true;
    lambert_factors *factors;
    lambert_error error;
    assert_int_equal(lambert_view_factors(f->device, f->scene, &options, &factors, &error),
                     LAMBERT_BAD_INPUT);
    assert_says(error.message, "up to 16384 surfaces, not 16385");
}

/* Asserts the numbers that follow `start` in a text. */
static void assert_numbers(const char *text, const char *start, const double *expected,
                           size_t count, double tolerance) {
    assert_says(text, start);
    char *next = strstr(text, start) + strlen(start);
    for (size_t i = 0; i < count; i++)
        assert_near(strtod(next, &next), expected[i], tolerance);
}

static void subsurfaces_and_combined_surfaces_in_view3ds_layout(void **state) {
    file_text text = view3d_output(*state, "C encl=1\n" CUBE_VERTICES WALLS_OF_2
                                           "S 6 8 7 6 5 0 0 0.9 lid\nS 7 1 9 10 4 1 0 1 rug\n");
    assert_string_equal(text.bytes, "View3D 4.0.0 0 1 0 4          \n"
                                    "2 16 4 2\n"
                                    "0.000000 0.800175 0.199825 0.000000\n"
                                    "0.100022 0.599912 0.200044 0.100022\n"
                                    "0.099912 0.800175 0.000000 0.099912\n"
                                    "0.000000 0.800175 0.199825 0.000000\n"
                                    "0.500 0.200 0.900 1.000\n");
}

/* Script F has a closed form for two surfaces, one of them flat. Its rows sum to the emissivity. */
static void emit_gives_script_f(void **state) {
    file_text text = view3d_output(*state, "C encl=1 emit=1\n" CUBE_VERTICES WALLS_OF_2
                                           "S 6 8 7 6 5 0 2 0.2 lid\n");
    double f = 1 / (1 / 0.5 + (1 / 0.2 - 1) / 5);
    assert_numbers(text.bytes, "0 1 1 2          \n4 20\n",
                   (double[]){0.5 - f, f, f / 5, 0.2 - f / 5, 0.5, 0.2}, 6, 1e-6);
}

static void masks_nulls_and_obstructions_change_the_factors(void **state) {
#define LID "S 2 8 7 6 5 0 0 0.9 lid\n"
    file_text text = view3d_output(*state, CUBE_VERTICES LID "M 3 4 10 9 1 1 0 0.3 mask\n");
    assert_numbers(text.bytes, "0 0 0 3          \n4 4 2\n",
                   (double[]){0, OPPOSITE / 2, 0.5, OPPOSITE / 2, 0, 0, 1, 0, 0}, 9, 2e-6);

    text = view3d_output(*state, CUBE_VERTICES LID "N 3 4 10 9 1 1 0 0.3 null\nO 4 5 6 2 1\n");
    assert_numbers(text.bytes, "0 0 0 2          \n2 4\n",
                   (double[]){0, OPPOSITE, OPPOSITE / 2, 0, 0.5, 0.9}, 6, 2e-6);
}

/* A plate that faces up, and one that faces down beside it; the camera sees the first on its left.
 */
#define TWO_PLATES                                                                                 \
    ONE_PATCH_A_FACE QUAD("up", "-1 -1 0", "1 0 0", "0 2 0")                                       \
        QUAD("down", "0 -1 0", "0 2 0",                                                            \
             "1 0 0") "[camera]\nposition = 0 0 1\ntarget = 0 0 0\nwidth = 4\nheight = 2\n"

static void assert_picture(const lambert_heat *heat, lambert_thermal quantity, double left) {
    lambert_error error;
    lambert_image *image;
    size_t width, height;
    assert_ok(lambert_heat_render(heat, 0, quantity, &image, &error));
    const float *pixels = lambert_image_pixels(image, &width, &height);
    for (size_t i = 0; i < 3 * width * height; i++)
        assert_near(pixels[i], i / 3 % width < width / 2 ? left : 0, 1e-5 * fabs(left));
    assert_ok(lambert_image_save(image, "picture.png", &error));
    lambert_image_destroy(&image);
}

static void pictures_and_vtk_hold_the_quantities(void **state) {
    fixture *f = *state;
    lambert_error error;
    lambert_heat *heat;
    load(f, NULL, TWO_PLATES AT_TEMPERATURE("up", "0.5", "200") SURROUNDINGS("300"));
    assert_ok(lambert_solve_heat(f->device, f->scene, NULL, &heat, &error));
    double flux = 0.5 * SIGMA * (pow(200, 4) - pow(300, 4));
    assert_picture(heat, LAMBERT_TEMPERATURE, 200);
    assert_picture(heat, LAMBERT_HEAT_FLUX, flux);
    assert_ok(lambert_heat_save_vtk(heat, "heat.vtk", &error));
    lambert_heat_destroy(&heat);
    file_text text = read_back("heat.vtk");
    assert_says(text.bytes, "CELLS 2 10\n4 0 1 2 3\n4 4 5 6 7\nCELL_TYPES 2\n9\n9\nCELL_DATA 2\n");
    assert_numbers(text.bytes, "LOOKUP_TABLE default\n", (double[]){200, 300}, 2, 1e-6);
    assert_numbers(text.bytes, "heat_flux 1 2 double\n", (double[]){flux, 0}, 2, 1e-3);
    assert_numbers(text.bytes, "sky_view 1 2 double\n", (double[]){1, 0}, 2, 1e-6);
}

static void the_sky_view_needs_no_temperatures(void **state) {
    fixture *f = *state;
    lambert_error error;
    lambert_heat *heat;
    load(f, NULL, TWO_PLATES "view_height = 1\n");
    lambert_heat_options options = lambert_heat_defaults();
    options.only_sky_view = true;
    assert_ok(lambert_solve_heat(f->device, f->scene, &options, &heat, &error));
    assert_picture(heat, LAMBERT_SKY_VIEW, 1);
    assert_int_equal(lambert_heat_save_vtk(heat, "heat.vtk", &error), LAMBERT_BAD_INPUT);
    lambert_heat_destroy(&heat);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_surfaces_for_view3d_are_refused_before_the_rays),
        cmocka_unit_test(subsurfaces_and_combined_surfaces_in_view3ds_layout),
        cmocka_unit_test(emit_gives_script_f),
        cmocka_unit_test(masks_nulls_and_obstructions_change_the_factors),
        cmocka_unit_test(pictures_and_vtk_hold_the_quantities),
        cmocka_unit_test(the_sky_view_needs_no_temperatures),
    };
    return RUN_WITH_FIXTURE(tests);
}
