/* Textures, alpha masks and emission maps in the light and in the picture. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/images.h"
#include "tests/reference/reference.h"

#include <string.h>

#define WHITE 0xffffffffU
#define SOOT 0x000000ffU
#define HOLE 0xff00ff00U

#define NORMAL "[solver]\npatch_size = 0.4\n"
#define TEXTURED "material = a\n[material a]\ntexture = a.png\n"

#define OVERVIEW "[camera]\nposition = 0 -0.3 0.5\ntarget = 0 0 0\nwidth = 32\nheight = 24\n"

static void write_file(const char *path, const char *text) {
    lambert_error error;
    assert_ok(lambert_write_file(path, text, strlen(text), &error));
}

/* The roof of scene_text.h as the model "roof.obj". */
static void write_roof(const char *material) {
    write_file("roof.mtl", material);
    write_file("roof.obj", "mtllib roof.mtl\nv -1 -1 1\nv -1 1 1\nv 1 1 1\nv 1 -1 1\n"
                           "vt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nusemtl a\nf 1/1 2/2 3/3 4/4\n");
}

static void assert_every_pixel(fixture *f, double cd_m2, double percent) {
    snapshot taken = take_snapshot(f, LAMBERT_SHOW_LIT);
    for (size_t i = 0; i < taken.count; i++)
        assert_near(luminance(taken.pixels[i]), cd_m2, cd_m2 * percent / 100);
}

/* E = pi L / (1 - mean reflectance). An odd size makes levels that do not halve evenly. */
static void a_checker_in_a_furnace_counts_as_its_mean(void **state) {
    write_checker("a.png", 201, WHITE, SOOT);
    const lambert_reading *r =
        MEASURE(*state, "0.5 0.4 0.3 0 0 1\n0.9 0.1 0 0 0 1\n",
                NORMAL "[room]\nmin = 0 0 0\nmax = 1 1 1\n[material room]\n"
                       "texture = a.png\nreflectance = 0.9\nemission = 100\n");
    for (int i = 0; i < 2; i++)
        assert_close(r[i].lux, 100 * PI / (1 - 0.45), SAMPLED);
}

static void a_distant_checker_shows_no_moire(void **state) {
    write_checker("a.png", 1024, WHITE, SOOT);
    load(*state, "0 0 1 0 0 1\n", NORMAL NOON OVERVIEW "[quad]\n" RUG TEXTURED);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    assert_every_pixel(*state, 250 / PI, 6);
}

static void a_half_open_alpha_mask_passes_half_of_every_light(void **state) {
    write_checker("a.png", 1, 0x00000080, 0);
    const double open = 127.0 / 255;
    static const char *const sources[] = {NOON, "[light]\nposition = 0 0 2\nintensity = 4000\n",
                                          "[sky]\nmodel = uniform\nilluminance = 1000\n"};
    const double expected[] = {1000 * open, 1000 * open,
                               1000 * (1 - square_view_factor() * (1 - open))};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_close(
            MEASURE(*state, "0 0 0 0 0 1\n", SOLVER "%s[quad]\n" ROOF TEXTURED, sources[i])->lux,
            expected[i], SAMPLED);
}

/* The roof casts its shadow on the floor, and the camera sees it from below the roof. */
static void partial_alpha_casts_an_even_shadow(void **state) {
    write_checker("a.png", 1, 0x00000080, 0);
    load(*state, "0 0 1 0 0 1\n",
         NORMAL NOON OVERVIEW "[quad a]\n" FLOOR PALE "[quad b]\n" ROOF TEXTURED);
    solve(*state, LAMBERT_FOCUS_CAMERAS);
    assert_every_pixel(*state, 800 / PI * 127 / 255, 0.5);
}

static void a_decal_shows_the_floor_through_its_holes(void **state) {
    write_checker("a.png", 1, 0xffffff66, 0);
    const lambert_reading *r =
        MEASURE(*state, "0 0 0.01 0 0 -1\n",
                SOLVER NOON LOOK_DOWN "[quad a]\n" FLOOR DARK "[quad b]\n" RUG TEXTURED);
    const double reflected = 1000 * (0.4 * 0.5 + 0.6 * 0.2);
    assert_close(r->lux, reflected, SAMPLED);
    assert_close(mean_luminance(*state, LAMBERT_SHOW_LIT), reflected / PI, SAMPLED);
}

static void assert_as_traced(fixture *f, size_t sensors, double percent) {
    reference_reading expected[MAX_SENSORS];
    lambert_error error;
    assert_ok(reference_measure(f->scene, 1 << 16, expected, &error));
    for (size_t i = 0; i < sensors; i++)
        assert_close(f->readings[i].lux, expected[i].lux,
                     percent + 300 * expected[i].standard_error_lux / expected[i].lux);
}

static void a_speck_of_an_emission_map_is_found(void **state) {
    enum { SIZE = 256 };
    static uint32_t texels[SIZE * SIZE];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = SOOT;
    texels[SIZE / 4 * SIZE + SIZE / 8] = WHITE;
    write_image("a.png", SIZE, SIZE, texels);
    write_roof("newmtl a\nKd 0\nKe 1000000\nmap_Ke a.png\n");
    const double side = 2.0 / SIZE; /* and the speck lies 1 m above the sensor */
    assert_close(
        MEASURE(*state, "-0.746 0.496 0 0 0 1\n", SOLVER "[model]\nfile = roof.obj\n")->lux,
        1e6 * side * side, SAMPLED);
}

/* The roof is a glowing, coloured lattice between a lamp and a floor of four colours. */
static void a_room_with_every_kind_of_map_is_as_traced(void **state) {
    write_image("a.png", 2, 2, (const uint32_t[]){0xff4020ff, 0x30e040ff, 0x2040ffff, WHITE});
    write_checker("lattice.png", 12, 0xe0ffc0ff, HOLE);
    write_roof("newmtl a\nmap_Kd lattice.png\nKe 20\nmap_Ke -s 2 1 a.png\n");
    MEASURE(*state, "0 0 0.3 0 0 1\n0.5 -0.5 0.3 0 0 -1\n-0.5 0.4 1.4 0 0 -1\n1.1 0 0.5 -1 0 0\n",
            "[solver]\nquality = final\npatch_size = 0.2\n[model]\nfile = "
            "roof.obj\n[light]\nposition = 0.2 0.1 1.6\nintensity = 100\n"
            "[room]\nmin = -1.2 -1.2 0\nmax = 1.2 1.2 2\nfloor = a2\n[material room]\n"
            "reflectance = 0.7\n[material a2]\nreflectance = 0.9\ntexture = a.png\n");
    assert_as_traced(*state, 4, SAMPLED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checker_in_a_furnace_counts_as_its_mean),
        cmocka_unit_test(a_distant_checker_shows_no_moire),
        cmocka_unit_test(a_half_open_alpha_mask_passes_half_of_every_light),
        cmocka_unit_test(partial_alpha_casts_an_even_shadow),
        cmocka_unit_test(a_decal_shows_the_floor_through_its_holes),
        cmocka_unit_test(a_speck_of_an_emission_map_is_found),
        cmocka_unit_test(a_room_with_every_kind_of_map_is_as_traced),
    };
    return RUN_WITH_FIXTURE(tests);
}
