/* A closed solid of glass, or of a partly opaque material, counts as one pane. */
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"
#include "tests/images.h"
#include "tests/reference/reference.h"

#include <stdio.h>
#include <string.h>

#define DIRECT "[solver]\nquality = draft\nbounces = 0\n" NOON
#define UNDER "0.1 0.2 0 0 0 1\n"
#define MODEL "[model]\nfile = pane.obj\n"
#define GLASS "[material a]\ntransmittance = 0.8\n"
#define BOX(min, max) "[box]\nmin = " min "\nmax = " max "\nmaterial = a\n"

/* The corners of a pane 6 mm thick, then two points on its edges, and its faces, wound outward. */
#define CORNERS                                                                                    \
    "v -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nv -1 -1 1.006\nv 1 -1 1.006\nv 1 1 1.006\n"           \
    "v -1 1 1.006\nv 0.3 -1 1.006\nv 0.3 1 1.006\n"
#define BOTTOM "f 4 3 2 1\n"
#define TOP "f 5 6 7 8\n"
#define RIM "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
#define FLIPPED_BOTTOM "f 1 2 3 4\n"
#define FLIPPED_TOP "f 8 7 6 5\n"
#define FLIPPED_RIM "f 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n"

/* The materials "a" and "b" pass 0.8, and "c" and "frame" nothing. */
static void write_pane(const char *faces) {
    FILE *library = fopen("pane.mtl", "w"), *model = fopen("pane.obj", "w");
    assert_true(library && model);
    fputs("newmtl a\nKd 0.7\nd 0.2\nnewmtl b\nKd 0.7\nd 0.2\nnewmtl c\nKd 0.7\nnewmtl frame\nKd "
          "0.5\n",
          library);
    fprintf(model, "mtllib pane.mtl\n" CORNERS "usemtl a\n%s", faces);
    assert_true(fclose(library) == 0 && fclose(model) == 0);
}

static void a_solid_counts_once_however_it_is_built(void **state) {
    const char *const solids[] = {
        BOTTOM TOP RIM,
        BOTTOM FLIPPED_TOP RIM,
        BOTTOM "f 5 9 10 8\nf 9 6 7 10\n" RIM,
        FLIPPED_BOTTOM "f 5 9 10 8\nf 10 7 6 9\n" FLIPPED_RIM,
        BOTTOM TOP RIM BOTTOM TOP RIM,
        BOTTOM TOP RIM FLIPPED_BOTTOM FLIPPED_TOP FLIPPED_RIM,
        BOTTOM "o second\nusemtl b\n" TOP "o third\n" RIM,
        BOTTOM TOP "usemtl frame\n" RIM,
        TOP FLIPPED_TOP,
    };
    for (size_t i = 0; i < sizeof solids / sizeof *solids; i++) {
        write_pane(solids[i]);
        for (int is_glass = 0; is_glass < 2; is_glass++)
            assert_close(
                MEASURE(*state, UNDER, DIRECT MODEL "rotation = 0 0 31\n%s", is_glass ? GLASS : "")
                    ->lux,
                800, EXACT);
    }
}

static void two_sheets_count_twice(void **state) {
    const char *const sheets[] = {
        BOTTOM TOP, BOTTOM TOP FLIPPED_BOTTOM FLIPPED_TOP,
        BOTTOM TOP "f 1 2 6 5\nf 3 4 8 7\n",     /* a flat tube */
        BOTTOM TOP "usemtl frame\n" FLIPPED_RIM, /* in the reveal of an opening */
    };
    for (size_t i = 0; i < sizeof sheets / sizeof *sheets; i++) {
        write_pane(sheets[i]);
        for (int is_glass = 0; is_glass < 2; is_glass++)
            assert_close(MEASURE(*state, UNDER, DIRECT MODEL "%s", is_glass ? GLASS : "")->lux, 640,
                         EXACT);
    }
}

static void a_solid_may_be_tilted_and_far_away(void **state) {
    write_pane(BOTTOM "f 5 9 10 8\nf 9 6 7 10\n" RIM);
    assert_close(MEASURE(*state, "500000 4000000 0 0 0 1\n",
                         DIRECT MODEL "rotation = 17 -11 31\nposition = 500000 4000000 0\n")
                     ->lux,
                 800, EXACT);
}

static void a_box_that_holds_something_is_no_solid(void **state) {
#define CASE DIRECT GLASS BOX("-1 -1 1", "1 1 2")
    assert_close(MEASURE(*state, UNDER, CASE)->lux, 800, EXACT);
    assert_close(
        MEASURE(*state, UNDER, CASE "[box ring]\nmin = -0.9 -0.9 1.2\nmax = -0.8 -0.8 1.3\n")->lux,
        640, EXACT);
    const lambert_reading *r = MEASURE(*state, UNDER "0 0 1.5 0 0 1\n", CASE);
    assert_close(r[0].lux, 640, EXACT);
    assert_close(r[1].lux, 800, EXACT);
    assert_close(MEASURE(*state, UNDER, DIRECT GLASS BOX("-50 -50 0", "50 50 4"))->lux, 800, EXACT);
}

static void a_pane_may_reach_into_its_frame_or_lie_on_a_table(void **state) {
    assert_close(MEASURE(*state, UNDER,
                         DIRECT GLASS BOX(
                             "-1 -1 1",
                             "1 1 1.02") "[box bar]\nmin = -0.9 -0.9 1.005\nmax = -0.8 0.9 1.015\n")
                     ->lux,
                 800, EXACT);
    assert_close(
        MEASURE(*state, UNDER, DIRECT GLASS BOX("-1 -1 0", "1 1 0.01") "[quad]\n" FLOOR)->lux, 800,
        EXACT);
}

static double mean_of(fixture *f, const char *material) {
    lambert_error error;
    lambert_surface *all;
    size_t count;
    double lux = NAN;
    solve(f, LAMBERT_FOCUS_SURFACES);
    assert_ok(lambert_measure_surfaces(f->solution, LAMBERT_BY_MATERIAL, &all, &count, &error));
    for (size_t i = 0; i < count; i++)
        lux = strcmp(all[i].name, material) == 0 ? all[i].mean_lux : lux;
    lambert_free(all);
    return lux;
}

/* The block stands on a sixteenth of the rug, or is sunk into it. */
static void a_block_shades_the_face_that_it_stands_on(void **state) {
#define BLOCK_ON_RUG DIRECT BOX("0.2 0.2 %g", "0.7 0.7 0.5") "[quad]\n" RUG BLACK "[material a]\n%s"
    for (int sunk = 0; sunk < 2; sunk++) {
        load(*state, NULL, BLOCK_ON_RUG, -0.01 * sunk, "transmittance = 0.2\n");
        assert_close(mean_of(*state, "black"), 1000 * (15 + 0.2) / 16, 0.3);
        load(*state, NULL, BLOCK_ON_RUG, -0.01 * sunk,
             "reflectance = 0\ndiffuse_transmittance = 0.2\n");
        assert_close(mean_of(*state, "black"), 1000.0 * 15 / 16, 0.3);
    }
}

/* Under an even sky, a mat that a block of opacity 0.2 covers gets 0.8 of the light. */
static void a_block_shades_that_face_from_the_sky(void **state) {
    write_pane(BOTTOM TOP RIM);
    load(*state, NULL,
         SOLVER "[sky]\nmodel = uniform\nilluminance = 1000\nground_reflectance = 0\n" MODEL
                "scale = 0.25 0.25 80\nposition = 0 0 -80\n"
                "[material a]\nreflectance = 0\n"
                "[quad]\ncorner = -0.25 -0.25 0\nedge1 = 0.5 0 0\nedge2 = 0 0.5 0\n" BLACK);
    assert_close(mean_of(*state, "black"), 800, SAMPLED);
}

/* Each side of a pane 2 m square gives off its opacity times its emission, as a sheet does. */
static void a_glowing_solid_counts_once_and_emits_outward(void **state) {
    const char *const solids[] = {BOTTOM TOP RIM, FLIPPED_BOTTOM FLIPPED_TOP FLIPPED_RIM,
                                  BOTTOM TOP RIM FLIPPED_BOTTOM FLIPPED_TOP FLIPPED_RIM};
    for (size_t i = 0; i < sizeof solids / sizeof *solids; i++) {
        write_pane(solids[i]);
        const lambert_reading *r =
            MEASURE(*state, "0 0 0 0 0 1\n0 0 2.006 0 0 -1\n",
                    SOLVER NOON MODEL "[material a]\nreflectance = 0\nemission = 1000\n");
        double glow_lux = 0.2 * 1000 * PI * square_view_factor();
        assert_close(r[0].lux, 800 + glow_lux, SAMPLED);
        assert_close(r[1].lux, glow_lux, SAMPLED);
    }
}

#define MASK "[material a]\ntexture = mask.png\n"

static void a_masked_pane_counts_once_and_a_cage_twice(void **state) {
    write_checker("mask.png", 2, 0x80808033, 0x80808033);
    assert_close(MEASURE(*state, UNDER, DIRECT MASK BOX("-1 -1 1", "1 1 1.006"))->lux, 800,
                 SAMPLED);
    assert_close(MEASURE(*state, UNDER, DIRECT MASK BOX("-1 -1 1", "1 1 2"))->lux, 640, SAMPLED);

    /* The faces of a box mirror each other's texture, so no two holes are in line. */
    write_checker("mask.png", 16, 0x80808000, 0x808080FF);
    const lambert_reading *r = MEASURE(*state, "0.0625 0.0625 0 0 0 1\n0.1875 0.0625 0 0 0 1\n",
                                       DIRECT MASK BOX("-1 -1 1", "1 1 1.006"));
    assert_close(r[0].lux + r[1].lux, 1000, SAMPLED);
}

/* The top has an opacity of 0.2 and the rest 0.8, from the two texels of one mask. */
static void a_masked_case_with_unlike_faces_is_no_pane(void **state) {
    write_image("mask.png", 2, 1, (uint32_t[]){0x80808033, 0x808080CC});
    write_pane("usemtl c\nvt 0.25 0.5\nvt 0.75 0.5\nf 5/1 6/1 7/1 8/1\nf 4/2 3/2 2/2 1/2\nusemtl "
               "frame\n" RIM);
    assert_close(MEASURE(*state, UNDER, DIRECT MODEL "[material c]\ntexture = mask.png\n")->lux,
                 160, SAMPLED);
}

static void a_hollow_solid_counts_once_for_each_wall(void **state) {
#define INNER(min, max) "[box inner]\nmin = " min "\nmax = " max "\nmaterial = a\n"
#define HOLLOW DIRECT GLASS BOX("-1 -1 1", "1 1 2") INNER("-0.99 -0.99 1.01", "0.99 0.99 1.99")
    assert_close(MEASURE(*state, UNDER, HOLLOW)->lux, 640, EXACT);
    const lambert_reading *r = MEASURE(*state, UNDER "0 0 1.5 0 0 1\n", HOLLOW);
    assert_close(r[0].lux, 640, EXACT);
    assert_close(r[1].lux, 800, EXACT);

    /* Behind thick walls, a cavity differs from a block by facing inward. */
#define CAVITY "[room]\nmin = -0.5 -0.5 1.3\nmax = 0.5 0.5 1.7\nfloor = a\nwalls = a\nceiling = a\n"
    r = MEASURE(*state, UNDER "0 0 1.5 0 0 1\n", DIRECT GLASS BOX("-1 -1 1", "1 1 2") CAVITY);
    assert_close(r[0].lux, 640, EXACT);
    assert_close(r[1].lux, 800, EXACT);

    /* Double glazing, and then a block in a showcase. */
    assert_close(MEASURE(*state, UNDER,
                         DIRECT GLASS BOX("-1 -1 1", "1 1 1.024")
                             INNER("-0.99 -0.99 1.004", "0.99 0.99 1.02"))
                     ->lux,
                 640, EXACT);
    assert_close(MEASURE(*state, UNDER,
                         DIRECT GLASS BOX("-1 -1 1", "1 1 2")
                             INNER("-0.5 -0.5 1.01", "0.5 0.5 1.5"))
                     ->lux,
                 512, EXACT);
}

/* Light reflects once too: over a black floor, a wide pane returns its opacity times its colour. */
static void a_solid_reflects_as_a_sheet_does(void **state) {
    fixture *f = *state;
    write_pane(BOTTOM TOP RIM);
    const lambert_reading *r =
        MEASURE(f, UNDER "0 0 1.1 0 0 -1\n", SOLVER NOON MODEL "scale = 20 20 1\n");
    reference_reading traced[2];
    lambert_error error;
    assert_ok(reference_measure(f->scene, 1 << 14, traced, &error));
    for (size_t i = 0; i < 2; i++) {
        assert_close(r[i].lux, i ? 140 : 800, SAMPLED);
        assert_close(traced[i].lux, i ? 140 : 800, 3);
    }
}

static void a_picture_shows_a_solid_as_one_pane(void **state) {
    write_pane(BOTTOM FLIPPED_TOP RIM);
    const char *const materials[] = {
        GLASS, "[material a]\nreflectance = 0\n",
        GLASS "[model veil]\nfile = pane.obj\nposition = 9 0 0\nmaterial = b\n"};
    for (size_t i = 0; i < 3; i++) {
        load(*state, UNDER,
             "[solver]\nquality = draft\n[camera]\nposition = 0 -0.01 2\ntarget = 0 0 -9\n"
             "fov = 0.2\nwidth = 24\nheight = 24\n"
             "[quad lamp]\ncorner = -0.1 -0.1 -9\nedge1 = 0.2 0 0\nedge2 = 0 0.2 0\n" GLOW MODEL
             "%s",
             materials[i]);
        solve(*state, LAMBERT_FOCUS_CAMERAS);
        assert_close(mean_luminance(*state, LAMBERT_SHOW_LIT), 80, SAMPLED);
    }
}

static void an_edit_may_turn_a_box_into_a_pane(void **state) {
    fixture *f = *state;
    load(f, UNDER, DIRECT BOX("-1 -1 1", "1 1 1.01") "[material a]\n");
    lambert_scene *edited;
    lambert_error error;
    assert_ok(
        lambert_scene_edit(f->scene, SETTINGS("material a.transmittance=0.7"), 1, &edited, &error));
    lambert_scene_destroy(&f->scene);
    f->scene = edited;
    solve(f, LAMBERT_FOCUS_ALL);
    assert_close(read_sensors(f)->lux, 700, EXACT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solid_counts_once_however_it_is_built),
        cmocka_unit_test(two_sheets_count_twice),
        cmocka_unit_test(a_solid_may_be_tilted_and_far_away),
        cmocka_unit_test(a_box_that_holds_something_is_no_solid),
        cmocka_unit_test(a_pane_may_reach_into_its_frame_or_lie_on_a_table),
        cmocka_unit_test(a_block_shades_the_face_that_it_stands_on),
        cmocka_unit_test(a_block_shades_that_face_from_the_sky),
        cmocka_unit_test(a_glowing_solid_counts_once_and_emits_outward),
        cmocka_unit_test(a_masked_pane_counts_once_and_a_cage_twice),
        cmocka_unit_test(a_masked_case_with_unlike_faces_is_no_pane),
        cmocka_unit_test(a_hollow_solid_counts_once_for_each_wall),
        cmocka_unit_test(a_solid_reflects_as_a_sheet_does),
        cmocka_unit_test(a_picture_shows_a_solid_as_one_pane),
        cmocka_unit_test(an_edit_may_turn_a_box_into_a_pane),
    };
    return RUN_WITH_FIXTURE(tests);
}
