/* lambert check and lambert init, with no OpenCL driver in sight. */
#include "program.h"

#include <stdio.h>

#include "tests/luminaires.h"

#define ROOM "[room]\nmin = 0 0 0\nmax = 6 3 4\n"
#define LAMP(position) "[light lamp]\nintensity = 100\nposition = " position "\n"
#define LIT_ROOM ROOM LAMP("3 2.5 2")
#define CAMERA(position) "[camera eye]\ntarget = 0 0 0\nposition = " position "\n"
#define BOX(name, min, max) "[box " name "]\nmin = " min "\nmax = " max "\n"
#define FLOOR_QUAD(name, corner, size)                                                             \
    "[quad " name "]\ncorner = " corner "\nedge1 = 0 0 " size "\nedge2 = " size " 0 0\n"
#define MODEL "[sky]\n[model]\nfile = model.obj\n"

static cJSON *check(const char *ini) {
    write_text("scene.ini", ini);
    outcome result = RUN("check", "scene.ini", "--json", "--quality", "draft");
    assert_status(&result, 0);
    cJSON *report = cJSON_Parse(result.out);
    assert_non_null(report);
    return report;
}

/* Looks for `part` in the findings, written as "kind count: where. advice". */
static void assert_findings(const char *ini, int count, const char *part) {
    cJSON *report = check(ini), *findings = cJSON_GetObjectItem(report, "findings"), *finding;
    char text[TEXT_BYTES] = "";
    cJSON_ArrayForEach(finding, findings) {
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %g: %s. %s\n",
                 cJSON_GetObjectItem(finding, "kind")->valuestring, number_in(finding, "count"),
                 cJSON_GetObjectItem(finding, "where")->valuestring,
                 cJSON_GetObjectItem(finding, "advice")->valuestring);
    }
    int found = cJSON_GetArraySize(findings);
    cJSON_Delete(report);
    if (found != count)
        fail_msg("%d findings instead of %d in\n%s\n%s", found, count, ini, text);
    assert_contains(text, part);
}

static void assert_clean(const char *ini) {
    assert_findings(ini, 0, "");
}

static void describes_a_scene(void **state) {
    (void)state;
    write_text("scene.ini", LIT_ROOM);
    outcome result = RUN("check", "scene.ini", "--set", "light.dim=2", "--quality", "draft");
    assert_status(&result, 0);
    assert_string_equal(result.err, "");
    assert_contains(result.out, "size: 6 x 3 x 4 m");
    assert_contains(result.out, "room: 108 m2, reflects 0.5");
    assert_contains(result.out, "lamp: 200 cd at 3 2.5 2");
    assert_contains(result.out, "findings: 0");
    result = RUN("check", "scene.ini", "--set", "material room.transmittance=0.7");
    assert_contains(result.out, ", transmits 0.7\n");
    result = RUN("check", "scene.ini", "--set", "light.position=512345.678 0.0125 -5412345.6789");
    assert_contains(result.out, " at 512345.678 0.0125 -5412345.679\n");
    assert_failure(RUN("check", "absent.ini"), 2, "absent.ini");
}

static void counts_the_patches_of_a_set_size(void **state) {
    (void)state;
    cJSON *report = check(LIT_ROOM CAMERA("3 1 2") "[solver]\npatch_size = 0.1\n");
    assert_in_range(number_in(report, "patches"), 10800, 1.1 * 10800); /* and a coarse outside */
    assert_true(number_in(report, "device_bytes") > 10800 * 128 * 4);
    cJSON_Delete(report);
    report = check(LIT_ROOM "[solver]\npatch_size = 1e-6\n");
    assert_true(number_in(report, "patches") > 1e12);
    cJSON_Delete(report);
}

/* From indoors nothing sees the ground, so a run leaves its cells coarse. */
static void a_set_size_is_not_counted_over_unseen_ground(void **state) {
    (void)state;
    cJSON *report = check(LIT_ROOM CAMERA("3 1 2") "[solver]\npatch_size = 0.1\n" FLOOR_QUAD(
        "ground", "-100 -0.1 -100", "200"));
    assert_in_range(number_in(report, "patches"), 10800, 1.5 * 10800);
    cJSON_Delete(report);
}

static void finds_faults_of_faces(void **state) {
    (void)state;
#define CORNERS "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.5 0 0\n"
    write_text("model.obj", CORNERS "f 1 2 3 4\nf 1 2 3 4\nf 3 4 1 2\n");
    assert_findings(MODEL, 1, "repeated_faces 2: face 2 ");
    write_text("model.obj", CORNERS "f 1 5 2 3 4\nf 1 5 2\nf 1 5 2\n");
    assert_findings(MODEL, 1, "zero_area_faces 2: face 2 ");
    write_text("model.obj", CORNERS "f 1 2 3 4\nf 2 3 4 1\n");
    assert_findings(MODEL, 1, "coincident_faces 2: face 1 ");
    assert_findings("[sky]\n" FLOOR_QUAD("a", "0 0 0", "1") FLOOR_QUAD("b", "0.9 0 0.9", "1"), 1,
                    "face 1 (material \"a\") and face 2 (material \"b\")");
    assert_findings("[sky]\n" FLOOR_QUAD("rug", "0 0 0", "2") FLOOR_QUAD("a", "0 0 0", "1")
                        FLOOR_QUAD("b", "1 0 0", "1") FLOOR_QUAD("c", "0 0 1", "1")
                            FLOOR_QUAD("d", "1 0 1", "1"),
                    1, "coincident_faces");
}

static void accepts_faces_that_touch_by_design(void **state) {
    (void)state;
    write_text("model.obj", CORNERS "f 1 2 3 4\nf 4 3 2 1\n");
    assert_clean(MODEL);
    const char *furnished = LIT_ROOM BOX("chest", "0 0 0", "1 1 1") BOX("next", "1 0 0", "2 1 1")
        FLOOR_QUAD("rug", "3 0 1", "2");
    assert_clean(furnished);
    cJSON *report = check(furnished);
    assert_int_equal(number_in(report, "overlays"), 1);
    cJSON_Delete(report);
}

static void names_the_likely_units(void **state) {
    (void)state;
    write_text("model.obj", "v 0 0 0\nv 6000 0 0\nv 0 2800 4000\nf 1 2 3\n");
    assert_findings(MODEL FLOOR_QUAD("ground", "0 0 0", "1e5"), 1,
                    "units = mm it would be 6 x 2.8");
    assert_contains(RUN("init", "model.obj").out, "\n; units = mm\n");
    assert_clean(MODEL "units = mm\n");
    assert_clean(MODEL "scale = 1\n");
    write_text("model.obj", "v 0 0 0\nv 600 0 0\nv 0 280 400\nf 1 2 3\n");
    assert_findings(MODEL, 1, "units = cm");
    write_text("model.obj", "v 0 0 0\nv 6 0 0\nv 0 2.8 4\nf 1 2 3\n");
    assert_findings(MODEL "units = mm\n", 1, "units = m ");
    assert_clean(MODEL FLOOR_QUAD("ground", "0 0 0", "1e4"));
    assert_findings("[sky]\n[room]\nmin = 0 0 0\nmax = 600 300 400\n", 1, "in metres");
}

static void finds_what_is_inside_solids(void **state) {
    (void)state;
#define THICK_WALLS ROOM BOX("outside", "-0.3 -0.3 -0.3", "6.3 3.3 4.3")
#define GROUND FLOOR_QUAD("ground", "-50 0 -50", "100")
    assert_findings(ROOM BOX("chest", "1 0 1", "2 1 2") LAMP(
                        "1.2 0.5 1.5") "count = 3 1 1\nspacing = 0.6 0 0\n" CAMERA("1.5 0.5 1.5"),
                    2, "lights_inside_solids 2: light \"lamp\"");
    assert_findings(THICK_WALLS LAMP("3 3.1 2"), 1, "lights_inside_solids 1");
    assert_findings(THICK_WALLS LAMP("3 2 2") CAMERA("6.1 1 2"), 1, "solids 1: camera \"eye\"");
    assert_findings(ROOM BOX("block", "1 0 0.5", "5 2.5 3.5") LAMP("3 1 2"), 1, "lights_inside");
    assert_findings("[sky]\n" GROUND BOX("hill", "0 0 0", "9 9 9") CAMERA("4 4 4"), 1,
                    "cameras_inside");
}

/* Most of the wardrobe's backs are hidden by the walls, and the cupboard has no bottom. */
static void finds_lamps_in_furniture_that_touches_the_room(void **state) {
    (void)state;
    assert_findings(ROOM BOX("wardrobe", "0 0 0", "2 3 0.6") LAMP("1 1 0.3"), 1, "lights_inside");
    write_text("model.obj", "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nv 0 2 0\nv 0 2 1\nv 1 2 1\n"
                            "v 1 2 0\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nf 5 6 7 8\n");
#define CUPBOARD(height) MODEL "rotation = 0 30 0\nposition = 2 " height " 2\n"
    assert_findings(ROOM CUPBOARD("0") LAMP("2.7 0.05 2.2"), 1, "lights_inside");
    assert_clean(ROOM CUPBOARD("0.1") LAMP("2.7 0.05 2.2"));
}

static void rooms_are_not_solids(void **state) {
    (void)state;
    assert_clean(THICK_WALLS LAMP("3 2 2") CAMERA("5 1 3"));
    assert_clean(THICK_WALLS LAMP("3 3 2") CAMERA("6.1 1 2") "near = 0.5\n");
    assert_clean(THICK_WALLS LAMP("0 3 0") "count = 2 2 2\nspacing = 6 -3 4\n");
    assert_clean(THICK_WALLS LAMP("0 3 0"));
#define HOUSE GROUND BOX("house", "0 0 0", "3 2.4 3")
    assert_findings(HOUSE LAMP("1 2.4 1") CAMERA("2 1 2"), 1, "rooms_facing_outward");
    assert_findings(HOUSE LAMP("1 2.3 1") CAMERA("2 1 2"), 1, "rooms_facing_outward");
    assert_findings(BOX("furnace", "0 0 0", "0.5 0.5 0.5") LAMP("0.2 0.2 0.2")
                        CAMERA("0.4 0.4 0.4"),
                    1, "rooms_facing_outward 1: the room with material \"furnace\"");
}

/* A room of 6 x 3 x 4 m in millimetres, with a gap below the ceiling in one wall. */
static void finds_rooms_that_face_outward(void **state) {
    (void)state;
    write_text("model.obj", "v 0 0 0\nv 0 0 4e3\nv 6e3 0 4e3\nv 6e3 0 0\nv 0 3e3 0\nv 0 3e3 4e3\n"
                            "v 6e3 3e3 4e3\nv 6e3 3e3 0\nv 0 1e3 0\nv 6e3 1e3 0\nf 1 2 6 5\n"
                            "f 2 3 7 6\nf 3 4 8 7\nf 4 1 9 10\nf 5 6 7 8\nf 4 3 2 1\n");
#define FAR_ROOM MODEL "units = mm\nrotation = 0 20 0\nposition = 500000 0 5400000\n"
#define INSIDE "[sensors]\ncorner = 500003 1 5400001\nedge1 = 0 0 0.5\nedge2 = 0.5 0 0\n"
    assert_findings(FAR_ROOM INSIDE, 1, "rooms_facing_outward");
    assert_findings(FAR_ROOM CAMERA("500003 1 5400001"), 1, "rooms_facing_outward");
    assert_clean(FAR_ROOM "flip = true\n" INSIDE);
    assert_clean(FAR_ROOM CAMERA("500030 9 5400001"));
    assert_findings(
        HOUSE FLOOR_QUAD("lamp", "1 1 1", "0.2") "[material lamp]\nemission = 9\n" CAMERA("9 2 9"),
        1, "rooms_facing_outward");
    assert_clean("[sky]\n" HOUSE CAMERA(
        "9 2 9") "[sensors]\ncorner = -1 1 -1\nedge1 = 0 0 5\nedge2 = 5 0 0\n");
}

static void finds_a_model_that_is_wholly_transparent(void **state) {
    (void)state;
    write_text("model.obj", "mtllib clear.mtl\n" CORNERS "usemtl a\nf 1 2 3\nusemtl b\nf 1 3 4\n");
    write_text("clear.mtl", "newmtl a\nKd 0.5 0.5 0.5\nd 0\nnewmtl b\nKd 0.5 0.5 0.5\nd 0\n");
    assert_findings(GROUND MODEL, 1, "transparent_models 1: model \"model\"");
    assert_clean(MODEL "[material a]\ntransmittance = 0\n");
    write_text("clear.mtl", "newmtl a\nKd 0.5 0.5 0.5\nd 0.2\nnewmtl b\nKd 0.5 0.5 0.5\nd 0\n");
    assert_clean(MODEL);
}

static void finds_lamps_that_light_both_sides_of_a_wall(void **state) {
    (void)state;
#define LUMINAIRES(height)                                                                         \
    "[light row]\nfile = l.ies\ncount = 2 1 1\nspacing = 2 0 0\nposition = 2 " height " 2\n"
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 180\n0\n100 100\n"));
#define NEIGHBOUR "[room next]\nmin = 0 0 4\nmax = 6 3 8\n"
    assert_findings(ROOM NEIGHBOUR
                    "[light row]\nfile = l.ies\ncount = 2 1 1\nspacing = 2 0 0\nposition = 2 2 4\n",
                    1, "lights_in_surfaces 2: light \"row\"");
    assert_findings(ROOM NEIGHBOUR LAMP("2 2 4"), 1, "lights_in_surfaces 1");
    assert_clean(ROOM NEIGHBOUR LAMP("2 2 4") "direction = 0 -1 1\n");
    assert_clean(ROOM LUMINAIRES("3"));
    assert_clean(ROOM LUMINAIRES("2.99"));
    assert_clean(LUMINAIRES("3"));
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90\n0\n100 100\n"));
    assert_clean(ROOM LUMINAIRES("3"));
    write_text("l.ies", IES("2 1 1 2 0 0 0", "90 180\n0\n0 100\n"));
    assert_clean(ROOM LUMINAIRES("0"));
}

static void finds_a_luminaire_that_points_into_its_pole(void **state) {
    (void)state;
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90\n0\n100 100\n"));
#define POLE GROUND BOX("pole", "0 0 0", "0.12 8 0.12") "[light head]\nfile = l.ies\n"
    assert_findings(POLE "position = 0.06 8 0.06\n", 1,
                    "lights_inside_solids 1: light \"head\" in \"pole\"");
    assert_clean(POLE "position = 0.5 8 0.06\n");
    assert_clean(POLE "position = 0.06 8 0.06\ndirection = 0 1 0\n");
}

static void finds_a_beam_that_ends_at_once(void **state) {
    (void)state;
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90\n0\n100 100\n"));
    assert_findings(ROOM LUMINAIRES("3.03"), 1,
                    "lights_facing_surfaces 2: light \"row\" at \"room\"");
    assert_findings(POLE "position = 0.06 8.008 0.06\n", 1, "light \"head\" at \"pole\"");
    write_text("model.obj", "v 0 0 0\nv 0 0 .1\nv .1 0 0\nv 0 8 0\nv 0 8 .1\nv .1 8 0\n"
                            "f 1 2 5 4\nf 2 3 6 5\nf 3 1 4 6\n");
#define IN_TUBE GROUND MODEL "[light head]\nposition = 0.03 7.9 0.03\n"
    assert_findings(IN_TUBE "file = l.ies\n", 1, "lights_facing_surfaces");
    assert_clean(IN_TUBE "intensity = 9\ncone_angle = 20\ndirection = 0 1 0\n");
    assert_findings(GROUND "[room inside out]\nmin = 0 1 0\nmax = 0.1 8 0.1\n" LAMP("0.05 7 0.05"),
                    1, "lights_inside_solids");
    assert_clean(ROOM LUMINAIRES("3.005"));
    assert_clean(ROOM LUMINAIRES("0.05"));
    assert_clean(ROOM LAMP("3 0.005 2"));
    assert_findings(ROOM LAMP("3 3.005 2"), 1, "lights_facing_surfaces");
#define ABOVE_FLOOR ROOM "[light]\nfile = l.ies\nposition = 3 0.005 2\n"
    assert_findings(ABOVE_FLOOR "direction = 3 -1 0\n", 1, "lights_facing_surfaces");
    assert_clean(ABOVE_FLOOR "direction = 1 0 0\n");
}

static void finds_grids_that_face_into_surfaces(void **state) {
    (void)state;
#define GRID(corner, edges) "[sensors wall]\ncorner = " corner "\n" edges
#define INTO_WALL "edge1 = 0 2 0\nedge2 = 2 0 0\n"
#define FROM_WALL "edge1 = 2 0 0\nedge2 = 0 2 0\n"
    assert_findings(LIT_ROOM GRID("1 0 0", INTO_WALL), 1, "grids_facing_surfaces 1: grid \"wall\"");
    assert_findings(LIT_ROOM GRID("1 0 0.01", INTO_WALL), 1, "grids_facing");
    assert_findings(THICK_WALLS "[sky]\n" LAMP("3 2 2") GRID("1 0 0", INTO_WALL), 1,
                    "grids_facing");
    assert_clean(LIT_ROOM GRID("1 0 0", FROM_WALL));
    assert_clean(LIT_ROOM GRID("1 0 1", INTO_WALL));
    assert_clean(LIT_ROOM "[sky]\n" GRID("1 0 0", INTO_WALL)); /* a facade */
    assert_findings(BOX("flipped", "0 0 0", "6 3 4") LAMP("3 2 2") GRID("1 0 0", FROM_WALL), 1,
                    "rooms_facing_outward");
    assert_clean(LIT_ROOM NEIGHBOUR GRID("1 0 4", FROM_WALL));
}

static void finds_no_light(void **state) {
    (void)state;
    assert_findings(LIT_ROOM "dim = 0\n", 1, "no_light");
    assert_findings("[scene]\n", 1, "no_light");
    assert_clean(LIT_ROOM "dim@0 = 0\ndim@9 = 1\n");
}

static void inspects_alpha_masks(void **state) {
    (void)state;
    /* An opacity map as a plain TGA of two grey pixels, black and white. */
    const unsigned char mask[] = {[2] = 3, [12] = 2, [14] = 1, [16] = 8, [19] = 255};
    FILE *file = fopen("mask.tga", "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(mask, sizeof mask, 1, file), 1);
    assert_int_equal(fclose(file), 0);
    write_text("leaf.mtl", "newmtl leaf\nKd 0.5 0.5 0.5\nmap_d mask.tga\n");
    write_text("model.obj", "mtllib leaf.mtl\n" CORNERS "vt 0 0\nvt 1 0\nvt 1 1\n"
                            "usemtl leaf\nf 1/1 2/2 3/3\nf 1/1 2/2 3/3\n");
    assert_findings(MODEL LIT_ROOM, 1, "repeated_faces 1");
}

static void names_stay_text(void **state) {
    (void)state;
    write_text("model.obj", CORNERS "usemtl \x1B[2J\xE9\"\xC2\x9B\xC3\xA9\nf 1 2 3\nf 1 2 3\n");
    assert_findings(MODEL, 1, "\"?[2J?\"??\xC3\xA9\"");
    assert_null(strpbrk(RUN("check", "model.obj", "--quality", "draft").out, "\x1B\x9B"));
    outcome result = RUN("init", "model.obj");
    assert_contains(result.out, "file = model.obj");
    assert_null(strpbrk(result.out, "\x1B\x9B"));
    assert_failure(RUN("init", "scene.ini"), 2, "a model's name must end in");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(describes_a_scene),
        cmocka_unit_test(counts_the_patches_of_a_set_size),
        cmocka_unit_test(a_set_size_is_not_counted_over_unseen_ground),
        cmocka_unit_test(finds_faults_of_faces),
        cmocka_unit_test(accepts_faces_that_touch_by_design),
        cmocka_unit_test(names_the_likely_units),
        cmocka_unit_test(finds_what_is_inside_solids),
        cmocka_unit_test(finds_lamps_in_furniture_that_touches_the_room),
        cmocka_unit_test(rooms_are_not_solids),
        cmocka_unit_test(finds_rooms_that_face_outward),
        cmocka_unit_test(finds_a_model_that_is_wholly_transparent),
        cmocka_unit_test(finds_lamps_that_light_both_sides_of_a_wall),
        cmocka_unit_test(finds_a_luminaire_that_points_into_its_pole),
        cmocka_unit_test(finds_a_beam_that_ends_at_once),
        cmocka_unit_test(finds_grids_that_face_into_surfaces),
        cmocka_unit_test(finds_no_light),
        cmocka_unit_test(inspects_alpha_masks),
        cmocka_unit_test(names_stay_text),
    };
    return cmocka_run_group_tests(tests, hide_drivers, NULL);
}
