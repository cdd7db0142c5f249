/* Photometric files, and the keys of lights that go with them. */
#include "tests/luminaires.h"
#include "tests/scene/fixture.h"

#define LIGHT "[scene]\nup = z\n[light]\nposition = 0 0 0\n"
#define IES_LIGHT LIGHT "file = l.ies\n"
#define LDT_LIGHT LIGHT "file = l.ldt\n"

/* 100 cd all over the lower half. */
#define HALF_TABLE "0 90\n0\n100 100\n"
#define HALF_IES IES("2 1 1 2 0 0 0", HALF_TABLE)
#define HALF_LDT LDT("1", "1", LAMP_SET, "0\n", "100\n100\n")

static const scene_light *load_ies(fixture *f, const char *text) {
    write_text("l.ies", text);
    return load(f, IES_LIGHT)->lights;
}

static const scene_light *load_ldt(fixture *f, const char *text) {
    write_text("l.ldt", text);
    return load(f, LDT_LIGHT)->lights;
}

static double peak_of(const scene_light *light) {
    return luminance(light->intensity);
}

static double flux_of(const scene_light *light) {
    return peak_of(light) * light_steradians(light);
}

static void flux_is_the_integral_of_the_table(void **state) {
    assert_near(flux_of(load_ies(*state, HALF_IES)), 200 * PI, 1e-9);
    assert_near(flux_of(load_ldt(*state, HALF_LDT)), 200 * PI, 1e-9);
    assert_near(flux_of(load_ies(*state, IES("2 1 1 2 0 0 0", "0 90 0 100 0"))),
                200 * PI * (1 - 2 / PI), 1e-9);
    assert_near(flux_of(load_ies(*state, IES("2 3 1 2 0 0 0", "90 180 0 30 90 4 4 1 1 1 1"))),
                2 * PI * (2.5 / 3 + 2.0 / 3), 1e-9);
    /* A field of 60 by 90 degrees, whose horizontal angle is a latitude. */
    double field = PI / 3 * sqrt(2);
    assert_near(flux_of(load_ies(*state, IES("2 2 2 2 0 0 0", "-30 30 -45 45 1 1 1 1"))), field,
                0.002 * field);
}

static void factors_follow_the_edition(void **state) {
#define FACTORS "TILT=NONE\n2 5000 3 2 1 1 2 0 0 0\n0.5 1.1 40\n" HALF_TABLE
    assert_near(peak_of(load_ies(*state, "A label of 1986\n" FACTORS "END\n\x1A")), 165, 1e-9);
    assert_near(peak_of(load_ies(*state, "IESNA91\n" FACTORS)), 165, 1e-9);
    assert_near(peak_of(load_ies(*state, "IESNA:LM-63-1995\n" FACTORS)), 150, 1e-9);
    const scene_light *light = load_ies(*state, "IES:LM-63-2019\r\n" FACTORS);
    assert_near(peak_of(light), 150, 1e-9);
    assert_near(light->watts, 40, 0);
    assert_near(peak_of(load_ies(*state, IES("2,1,1,2,0,0,0", "0,90\n0\n70,50"))), 70, 1e-9);
}

static void the_first_lamp_set_is_fitted(void **state) {
    const scene_light *light =
        load_ldt(*state, LDT("1", "4", "2\n2\nT5\n3000\n840\n1B\n56,5\n1\nT5\n9000\n840\n1B\n99\n",
                             FOUR_PLANES, "100,125\n50\n"));
    assert_near(peak_of(light), 300.375, 1e-9);
    assert_near(light->watts, 56.5, 0);
    assert_string_equal(light->luminaire->product, "Product");
}

static void tilt_factors_follow_the_aim(void **state) {
    write_text("l.ies",
               "TILT=INCLUDE\n1\n3\n0 60 90\n1 .8 .9\n1 -1 1 2 1 1 2 0 0 0 1 1 0\n" HALF_TABLE);
    assert_near(peak_of(load(*state, IES_LIGHT)->lights), 100, 1e-9);
    assert_near(peak_of(load(*state, IES_LIGHT "direction = 0 1 -1\n")->lights), 85, 1e-9);
    assert_near(peak_of(load(*state, IES_LIGHT "target = 1 0 1\n")->lights), 85, 1e-9);
    assert_near(flux_of(load(*state, IES_LIGHT "direction = 0 1 0\nflux = 7\n")->lights), 7, 1e-9);
}

#define AFTER_TILT "1 -1 1 2 1 1 2 0 0 0 1 1 0\n" HALF_TABLE

static void tilt_factors_follow_the_lamps_slope(void **state) {
    static const struct {
        const char *aim;
        double cd[3]; /* by lamp geometry */
    } cases[] = {
        {"", {100, 100, 100}},
        {"direction = 1 0 -1\n", {85, 100, 85}},
        {"direction = 0 1 -1\n", {85, 85, 100}},
        {"direction = 0 1 -1\nc0 = 0 0 1\n", {85, 100, 85}},
        {"direction = 1 0 1\n", {70, 50, 70}},
    };
    write_text("l.ies", "IESNA:LM-63-2002\nTILT=C:\\Data\\My Lamp.TLT\n" AFTER_TILT);
    for (int axis = 0; axis < 3; axis++) {
        char text[] = "0\r\n4\r\n0 60 90 180\r\n1 .8 .9 .5\r\n", ini[200];
        text[0] = (char)('1' + axis);
        write_text("my lamp.tlt", text);
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            stpcpy(stpcpy(ini, IES_LIGHT), cases[i].aim);
            assert_near(peak_of(load(*state, ini)->lights), cases[i].cd[axis], 1e-6);
        }
    }
    const char *tilt_file = lambert_scene_file(load(*state, IES_LIGHT), 1);
    assert_contains(tilt_file, "my lamp.tlt");
    write_text("my lamp.tlt", "1\n2\n0 90\n1\n");
    refuse(*state, IES_LIGHT, "my lamp.tlt:4: the file ends after 1 of 2 tilt factors");
}

static void odd_spellings_and_wrong_counts_give_the_same_flux(void **state) {
    static const char *const files[] = {
        "tilt = \"none\"\n" AFTER_TILT,
        "TILT=<NONE>\n" AFTER_TILT,
        "TILT: None\n" AFTER_TILT,
        "TILT NONE\n" AFTER_TILT,
        "TILT=\n" AFTER_TILT,
        "TILT=NONE " AFTER_TILT,
        "TILT=INCLUDE 1 1 0 1\n" AFTER_TILT,
        "TILT=NONE\n1 \u20131 1 2 1 1 2 0 0 0\n0 0 0\n" HALF_TABLE,
        IES("3 1 1 2 0 0 0", HALF_TABLE),
        IES("3 5 1 2 0 0 0", "0 45 90\n0\n100 100 100\n"),
        IES("2 1 1 2 0 0 0", "0 90\n0 90\n100 100\n100 100\n"),
        IES("2 3 1 2 0 0 0", "0 45 90\n0 180\n100 100 100\n100 100 100\n"),
        IES("2 2 1 2 0 0 0", "0 90\n180 360\n100 100\n100 100\n"),
        IES("4 1 1 2 0 0 0", "0 90 90.0002 180\n0\n100 100 0 -0.3\n"),
        IES("2 1 2 2 0 0 0", HALF_TABLE),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_near(flux_of(load_ies(*state, files[i])), 200 * PI, 0.002);
    const char *all_planes = LDT("1", "4", LAMP_SET, FOUR_PLANES, "9\n9\n9\n9\n9\n9\n9\n9\n");
    assert_near(flux_of(load_ldt(*state, all_planes)), 18 * PI, 1e-9);
}

/* In type A the vertical angle is a latitude, so a field of 2 a by 2 b has 4 a sin b steradians. */
static void type_a_has_its_poles_above_and_below(void **state) {
    assert_near(flux_of(load_ies(*state, IES("2 2 3 2 0 0 0", "-30 30 -45 45 1 1 1 1"))), PI / 2,
                0.002 * PI / 2);
    assert_near(flux_of(load_ies(*state, IES("2 2 3 2 0 0 0", "-30 30 0 360 1 1 1 1"))), 2 * PI,
                0.004 * PI);
    const char *of_1986 = "TILT=NONE\n1 -1 1 2 2 1 2 0 0 0 1 1 0\n-30 30 0 45 1 1 1 1";
    assert_near(flux_of(load_ies(*state, of_1986)), PI / 2, 0.002 * PI / 2);
}

static void floodlights_hang_level(void **state) {
    static const char *const files[] = {IES("2 2 2 2 0 0 0", "-30 30 -45 45 1 1 1 1"),
                                        IES("2 2 3 2 0 0 0", "-30 30 -45 45 1 1 1 1")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_vec(load_ies(*state, files[i])->c0, 1, 0, 0, 0);
        vec3 c0 = load(*state, IES_LIGHT "target = -9 12 -20\n")->lights->c0;
        assert_vec(c0, -0.48, 0.64, 0.6, 1e-12);
        c0 = load(*state, "[light]\nposition = 0 0 0\nfile = l.ies\ntarget = 0 -4 3\n")->lights->c0;
        assert_vec(c0, 0, 0.6, 0.8, 1e-12);
        c0 = load(*state, IES_LIGHT "target = 0 3 -4\nc0 = 1 0 0\n")->lights->c0;
        assert_vec(c0, 1, 0, 0, 1e-12);
    }
}

static void check_opening(const scene_light *light, double length, double width, bool is_round) {
    assert_near(light->opening.length_m, length, 1e-12);
    assert_near(light->opening.width_m, width, 1e-12);
    assert_int_equal(light->luminaire->is_round, is_round);
}

static void openings_have_their_shape_and_unit(void **state) {
    check_opening(load_ies(*state, IES("2 1 1 1 1 4 0.5", HALF_TABLE)), 1.2192, 0.3048, false);
    check_opening(load_ies(*state, IES("2 1 1 2 -0.2 0 0", HALF_TABLE)), 0.2, 0.2, true);
    check_opening(load_ies(*state, IES("2 1 1 2 -0.2 -0.3 1", HALF_TABLE)), 0.3, 0.2, true);
    check_opening(load_ies(*state, IES("2 1 1 2 -0.1 2 -0.1", HALF_TABLE)), 2, 0.1, false);
    check_opening(load_ldt(*state, HALF_LDT), 0.1, 0.4, false);
    check_opening(load(*state, LDT_LIGHT "radius = 0\n")->lights, 0, 0, false);
}

static void any_bytes_in_a_name_become_safe_text(void **state) {
    static const char text[] =
        "[MANUFAC] M\xFCller\x1B[2J\0\x1A\xC2\x9B\xE2\x82\xAC \xED\xA0\x80\n"
        "[LUMINAIRE] <b>\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0\n" HALF_TABLE;
    write_bytes("l.ies", text, sizeof text);
    const luminaire *l = load(*state, IES_LIGHT)->lights->luminaire;
    assert_string_equal(l->maker, "M\u00FCller [2J   \u20AC \u00ED\u00A0");
    assert_string_equal(l->product, "<b>");
}

static void a_label_may_look_like_the_tilt_line(void **state) {
    assert_near(flux_of(load_ies(*state, "Tilt = 30 degrees\n" HALF_IES)), 200 * PI, 1e-9);
}

static void lines_may_end_in_two_returns(void **state) {
    char text[3 * sizeof HALF_LDT] = "", *end = text;
    for (const char *c = HALF_LDT; *c; *end++ = *c++)
        if (*c == '\n')
            end = stpcpy(end, "\r\r");
    assert_near(flux_of(load_ldt(*state, text)), 200 * PI, 1e-9);
}

static void faults_get_file_line_and_cause(void **state) {
    static const char *const ies[][2] = {
        {IES("2 1 4 2 0 0 0", HALF_TABLE), "l.ies:4: the photometric type must be"},
        {IES("2 1 1 2 0 0 0", "0 90\n0\n100\n"), "l.ies:8: the file ends after 1 of 2 intensities"},
        {IES("2 1 1 2 0 0 0", "90 0\n0\n1 1\n"), "l.ies:6: vertical angles must ascend"},
        {IES("3 1 1 2 0 0 0", HALF_TABLE "5\n"), "l.ies:7: vertical angles must ascend"},
        {IES("2 3 1 2 0 0 0", "0 90\n0 90 180\n1 1\n1\n"),
         "the file ends after 3 of 6 intensities"},
        {IES("2 1 1 2 0 0 0", HALF_TABLE "5\n"), "l.ies:9: numbers go on after the 1 x 2"},
        {IES("2 2 1 2 0 0 0", "0 90\n0 45\n1 1 1 1\n"), "l.ies:7: horizontal angles from 0 to 45"},
        {IES("2 1 1 2 0 0 0", "0 90\n0\n1 -1\n"), "l.ies:8: intensities cannot be negative"},
        {IES("2 1 1 2 0 0 0", "0 90\n0\n1 nan\n"), "l.ies:8: intensities: \"nan\" is not a finite"},
        {IES("2 1 1 2 0 0 0", "0 90\n0\n0 0\n"), "all intensities are 0"},
        {IES("2 1e9 1 2 0 0 0", HALF_TABLE), "l.ies:4: the number of horizontal angles must be"},
        {"TILT=lamp.tlt\n", "l.ies:1: the tilt file \"lamp.tlt\" is missing"},
        {"IESNA91\n1 -1 1\n", "the line TILT="},
        {HALF_LDT, "l.ies: it is an EULUMDAT file, so its name must end in .ldt"},
        {IES("2 1 1 2 0.5 0 0", "0 90\n0\n1,250.5 1\n"), "the comma on line 8 was taken to part"},
    };
    static const char *const ldt[][2] = {
        {HALF_IES, "l.ldt: it is an IES file, so its name must end in .ies"},
        {LDT("0", "4", LAMP_SET, FOUR_PLANES, "1\n1\n"), "l.ldt:50: the file ends after 2 of 8"},
        {LDT("0", "4", LAMP_SET, "0\n180\n90\n270\n", ""), "l.ldt:45: C angles must ascend"},
        {LDT("1", "1", LAMP_SET, "0\n", "1\n1\n1\n"), "l.ldt:48: numbers go on"},
        {LDT("4", "3", LAMP_SET, "0\n120\n240\n", ""), "l.ldt:45: symmetry 4 needs planes"},
        {LDT("5", "1", LAMP_SET, "0\n", "1\n1\n"), "l.ldt:3: the symmetry indicator must be"},
        {LDT("1", "1", LAMP_SET, "0\n", "1,250\n1\n"), "l.ldt:46: this number is ambiguous"},
        {LDT("1", "1", "1\n1\n\n4 600\n\n\n\n", "0\n", "1\n1\n"), "l.ldt:29: the lamps' flux"},
    };
    for (size_t i = 0; i < COUNT_OF(ies); i++) {
        write_text("l.ies", ies[i][0]);
        refuse(*state, IES_LIGHT, ies[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(ldt); i++) {
        write_text("l.ldt", ldt[i][0]);
        refuse(*state, LDT_LIGHT, ldt[i][1]);
    }
}

/* Within the last number, "100\n", a cut leaves another number. */
static void every_cut_is_refused(void **state) {
    for (size_t size = 0; size <= sizeof HALF_IES - 5; size++) {
        write_bytes("l.ies", HALF_IES, size);
        refuse(*state, IES_LIGHT, "l.ies:");
    }
    static const char planes[] =
        IES("2 5 1 2 0 0 0", "0 90\n0 90 180 270 360\n1 1 1 1 1 1 1 1 1 1");
    for (size_t size = 0; size <= sizeof planes - 2; size++) {
        write_bytes("l.ies", planes, size);
        refuse(*state, IES_LIGHT, "l.ies:");
    }
    for (size_t size = 0; size <= sizeof HALF_LDT - 5; size++) {
        write_bytes("l.ldt", HALF_LDT, size);
        refuse(*state, LDT_LIGHT, "l.ldt:");
    }
}

static void keys_rescale_and_turn_a_luminaire(void **state) {
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90 0 50 100"));
    const scene_light *light =
        load(*state, IES_LIGHT "intensity = 5\nwatts = 3\nc0 = 0 2 2\n")->lights;
    assert_near(peak_of(light), 10, 1e-9);
    assert_near(light->watts, 3, 0);
    assert_vec(light->c0, 0, 1, 0, 1e-12);
    light = load(*state, IES_LIGHT "direction = -1 0 0\n")->lights;
    assert_vec(light->c0, 0, 0, 1, 0);
    refuse(*state, IES_LIGHT "c0 = 0 0 1\n", ":6: c0 lies along the beam");
    refuse(*state, LIGHT "type = photometric\n", ":5: a photometric light needs a file");
    refuse(*state, LIGHT "file = l.txt\n", ":5: l.txt: a luminaire's name must end in");
    write_text("l.ies", IES("2 1 1 2 0 0 0", "0 90 0 0 100"));
    refuse(*state, IES_LIGHT "intensity = 5\n", ":6: this luminaire sends no light along its axis");
}

static void lights_share_tables_through_edits_and_saves(void **state) {
    fixture *f = *state;
    write_text("l.ies", HALF_IES);
    write_text("l.ldt", HALF_LDT);
    const lambert_scene *scene = load(f, IES_LIGHT "count = 2 1 1\nspacing = 1 0 0\n"
                                                   "[light b]\nposition = 0 0 1\nfile = l.ldt\n");
    const luminaire *shared = scene->lights[0].luminaire;
    assert_ptr_equal(scene->lights[1].luminaire, shared);
    assert_string_equal(lambert_scene_file(scene, 1), "l.ldt");
    scene = edit(f, SETTINGS("-light light", "light c.file=l.ies", "light c.position=1 1 1"));
    assert_ptr_equal(scene->lights[1].luminaire, shared);

    lambert_error error;
    lambert_scene *edited;
    assert_int_equal(
        lambert_scene_edit(scene, SETTINGS("light c.file=new.ies"), 1, &edited, &error),
        LAMBERT_BAD_INPUT);
    assert_ok(lambert_scene_save(scene, 0, "saved.ini", &error));
    scene = load_file(f, "saved.ini", NULL);
    assert_near(scene->lights[0].watts, 12, 0);
    assert_near(scene->lights[1].watts, 20, 0);
}

static void groups_dim_their_lights(void **state) {
    fixture *f = *state;
    const lambert_scene *scene =
        load(f, LIGHT "intensity = 100\ndim = 0.5\ngroup = Desks\n[group desks]\ndim@0 = 0\n"
                      "dim@10 = 1\n[light b]\nposition = 0 0 0\nintensity = 0\ngroup = hall\n");
    assert_int_equal(f->warning_count, 0);
    lambert_error error;
    lambert_scene *at_frame;
    assert_ok(scene_at_frame(scene, 4, &at_frame, &error));
    assert_near(peak_of(at_frame->lights), 20, 1e-9);
    lambert_scene_destroy(&at_frame);
    scene = edit(f, SETTINGS("light b.intensity=8", "group hall.dim=0.25"));
    assert_near(peak_of(&scene->lights[1]), 2, 1e-9);
    load(f, LIGHT "intensity = 1\ngroup = desks\n[group desk]\n");
    assert_contains(f->warnings, ":7: no light is in group \"desk\"; the nearest");
}

static void maintenance_spares_daylight(void **state) {
    const lambert_scene *scene =
        load(*state, "[scene]\nmaintenance_factor = 0.5\n[light]\nposition = 0 0 0\nintensity = 8\n"
                     "[box]\nmin = 1 1 1\nmax = 2 2 2\n[material box]\nemission = 6\n"
                     "[sun]\ndirection = 0 1 0\nilluminance = 10\n");
    for (int edits = 0; edits < 2; edits++, scene = edit(*state, SETTINGS("light.radius=1"))) {
        double emission[3];
        assert_near(peak_of(scene->lights), 4, 1e-9);
        assert_near(scene->materials[0].emission.y, 3, 0);
        assert_near(luminance(scene->sun.illuminance), 10, 1e-9);
        assert_true(lambert_scene_value(scene, "material box.emission", emission));
        assert_near(emission[1], 6, 0);
    }
}

/* CIE illuminant A is a black body of 2856 K, with X, Y and Z as 109.85, 100 and 35.58. */
static void a_colour_temperature_is_that_of_a_black_body(void **state) {
    vec3 rgb = load(*state, LIGHT "intensity = 100\ncolor_temperature = 2856\n")->lights->intensity;
    assert_near(vec_dot(rgb, (vec3){0.4124, 0.3576, 0.1805}), 109.85, 0.2);
    assert_near(luminance(rgb), 100, 1e-9);
    assert_near(vec_dot(rgb, (vec3){0.0193, 0.1192, 0.9505}), 35.58, 0.3);
    rgb = load(*state, LIGHT "intensity = 1\ncolor_temperature = 1000\n")->lights->intensity;
    assert_true(rgb.y > 0 && rgb.z == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flux_is_the_integral_of_the_table),
        cmocka_unit_test(factors_follow_the_edition),
        cmocka_unit_test(the_first_lamp_set_is_fitted),
        cmocka_unit_test(tilt_factors_follow_the_aim),
        cmocka_unit_test(tilt_factors_follow_the_lamps_slope),
        cmocka_unit_test(odd_spellings_and_wrong_counts_give_the_same_flux),
        cmocka_unit_test(type_a_has_its_poles_above_and_below),
        cmocka_unit_test(floodlights_hang_level),
        cmocka_unit_test(openings_have_their_shape_and_unit),
        cmocka_unit_test(any_bytes_in_a_name_become_safe_text),
        cmocka_unit_test(a_label_may_look_like_the_tilt_line),
        cmocka_unit_test(lines_may_end_in_two_returns),
        cmocka_unit_test(faults_get_file_line_and_cause),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(keys_rescale_and_turn_a_luminaire),
        cmocka_unit_test(lights_share_tables_through_edits_and_saves),
        cmocka_unit_test(groups_dim_their_lights),
        cmocka_unit_test(maintenance_spares_daylight),
        cmocka_unit_test(a_colour_temperature_is_that_of_a_black_body),
    };
    return RUN_WITH_FIXTURE(tests);
}
