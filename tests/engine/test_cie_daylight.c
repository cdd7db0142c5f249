/* The cases of CIE 171:2006 for daylight and reflection. docs/validation.md describes them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "solution/solution.h"
#include "tests/engine/fixture.h"
#include "tests/engine/scene_text.h"

#define LIMIT 0.5 /* percent */
#define FINAL "[solver]\nquality = final\n"
#define BLACK_ROOM                                                                                 \
    "[room]\nmin = 0 0 0\nmax = 4 4 3\nfloor = black\nceiling = black\nwalls = black\n"            \
    "[material black]\nreflectance = 0\n"

enum { SKIES = 16 };

/* Sensors half a metre apart, in the plane x = 2. */
typedef struct row {
    int count;
    double y, z, step_y, step_z;
    const char *normal;
} row;

static const row DOWN_THE_WALL = {6, 0, 2.75, 0, -0.5, "0 1 0"};
static const row ALONG_THE_FLOOR = {8, 0.25, 0, 0.5, 0, "0 0 1"};

typedef struct points {
    char text[1024];
} points;

static points points_of(const row *rows, size_t count) {
    points list = {""};
    for (const row *r = rows; r < rows + count; r++)
        for (int i = 0; i < r->count; i++) {
            size_t used = strlen(list.text);
            snprintf(list.text + used, sizeof list.text - used, "2 %g %g %s\n",
                     r->y + i * r->step_y, r->z + i * r->step_z, r->normal);
        }
    return list;
}

#define POINTS(...) points_of((row[]){__VA_ARGS__}, COUNT_OF(((row[]){__VA_ARGS__})))

/* Compares readings with a line of cie171.txt. Returns the largest error, in percent. */
static double compare(const char *name, const lambert_reading *readings, double full_lux) {
    FILE *file = fopen(SOURCE_DIR "/tests/engine/cie171.txt", "r");
    assert_non_null(file);
    char line[256];
    size_t length = strlen(name);
    do
        assert_non_null(fgets(line, sizeof line, file));
    while (strncmp(line, name, length) != 0 || line[length] != ':');
    fclose(file);

    double worst = 0;
    for (char *rest = line + length + 1; *rest != '\n'; readings++) {
        double expected = strtod(rest, &rest) / 100 * full_lux;
        worst = greater(worst, 100 * fabs(readings->lux - expected) / greater(expected, 1e-9));
    }
    return worst;
}

static void report_worst(const char *name, double worst) {
    print_message("%s: largest error %.2f %%\n", name, worst);
    assert_true(worst <= LIMIT);
}

static double mean_lux(const lambert_reading *readings, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += readings[i].lux;
    return sum / (double)count;
}

/* ---- Reflection ---- */

#define ONE_BOUNCE FINAL "bounces = 1\npatch_size = %g\n"

static void a_floor_reflects_the_sun_5_6(void **state) {
    const row wall = {6, 0, 0.25, 0, 0.5, "0 1 0"}, upper_wall = {5, 0, 0.75, 0, 0.5, "0 1 0"};
    const row ceiling = {8, 0.25, 3, 0.5, 0, "0 0 -1"};
    const struct {
        const char *name, *corner;
        double size_m, reflectance;
        points sensors;
    } scenarios[] = {{"5.6 s1", "1.75 1.75", 0.5, 0.8, POINTS(wall, ceiling)},
                     {"5.6 s2", "0 0", 4, 0.3, POINTS(upper_wall, ceiling)},
                     {"5.6 s3", "-248 4", 500, 0.3, POINTS(wall, ceiling)}};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        double size = scenarios[i].size_m, rho = scenarios[i].reflectance;
        const lambert_reading *r = MEASURE(
            *state, scenarios[i].sensors.text,
            ONE_BOUNCE NOON "[quad]\ncorner = %s 0\nedge1 = %g 0 0\nedge2 = 0 %g 0\n"
                            "[material quad]\nreflectance = %g\n"
                            "[quad wall]\ncorner = 0 -0.1 0\nedge1 = 0 0 3\nedge2 = 4 0 0\n" BLACK,
            size / 8, scenarios[i].corner, size, size, rho);
        report_worst(scenarios[i].name, compare(scenarios[i].name, r, 1000 * rho));
    }
}

/* The sun is steep enough to light the whole wall, and a roof keeps it off the sensors. */
/* The point at 1.75 m is just where the block hides the whole wall, and its ray offset would let it
 * see a sliver. So it stands a millimetre further in. */
static void a_block_hides_part_of_a_lit_wall_5_7(void **state) {
    points sensors =
        POINTS(DOWN_THE_WALL, {3, 0.25, 0, 0.5, 0, "0 0 1"}, {2, 1.751, 0, 0.5, 0, "0 0 1"});
    const lambert_reading *r = MEASURE(
        *state, sensors.text,
        ONE_BOUNCE "[sun]\ndirection = 0 -3 4\nilluminance = 1000\n"
                   "[quad roof]\ncorner = 0 -3 3\nedge1 = 4 0 0\nedge2 = 0 4 0\nmaterial = black\n"
                   "[quad]\ncorner = 0 4 0\nedge1 = 4 0 0\nedge2 = 0 0 3\n"
                   "[material quad]\nreflectance = 0.6\n"
                   "[box]\nmin = 0 2.5 0\nmax = 4 2.7 1\n" BLACK,
        0.4);
    report_worst("5.7", compare("5.7", r, 600 * 0.6));
}

/* By symmetry, a quarter of the floor has the mean of all faces. */
static void a_cube_holds_its_light_5_8(void **state) {
    enum { ACROSS = 8, COUNT = ACROSS * ACROSS };
    char sensors[COUNT * 48] = "";
    for (int i = 0; i < COUNT; i++)
        snprintf(sensors + strlen(sensors), 48, "%g %g -2 0 0 1\n", (i % ACROSS + 0.5) * 2 / ACROSS,
                 (floor((double)i / ACROSS) + 0.5) * 2 / ACROSS);
    const double reflectances[] = {0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95};
    double direct = 0, worst = 0;
    for (size_t i = 0; i < COUNT_OF(reflectances); i++) {
        double rho = reflectances[i];
        double lux =
            mean_lux(MEASURE(*state, sensors,
                             "[solver]\npatch_size = 0.4\n[room]\nmin = -2 -2 -2\nmax = 2 2 2\n"
                             "[material room]\nreflectance = %g\n"
                             "[light]\nposition = 0 0 0\nflux = 10000\n",
                             rho),
                     COUNT);
        direct = rho == 0 ? lux : direct;
        double fraction = rho == 0 ? lux : (lux - direct) * (1 - rho) / rho;
        worst = greater(worst, 100 * fabs(fraction / (10000.0 / 96) - 1));
    }
    report_worst("5.8", worst);
}

/* ---- Skies ---- */

/* The sun stands 60 degrees high, towards +y or -y. */
static void solve_room(fixture *f, points sensors, int sun_y, const char *opening) {
    load(f, sensors.text,
         FINAL "bounces = 0\npatch_size = 1\n" BLACK_ROOM "[opening]\n%s\n"
               "[sun]\ndirection = 0 %d 1.7320508\nilluminance = 0\n"
               "[sky]\nilluminance = 100\nground_reflectance = 0.3\n",
         opening, sun_y);
    solve(f, LAMBERT_FOCUS_SENSORS);
}

/* Direct light at sensors owes nothing to the patches, so one solution serves every sky. */
static const lambert_reading *under_sky(fixture *f, int sky) {
    char setting[32] = "sky.model=overcast";
    if (sky < SKIES)
        snprintf(setting, sizeof setting, "sky.model=cie%d", sky);
    lambert_error error;
    lambert_scene *edited;
    assert_ok(lambert_scene_edit(f->scene, SETTINGS(setting), 1, &edited, &error));
    job j = solution_job(f->solution, &error);
    simulation *s = &f->solution->simulation;
    assert_ok(STAGE(
        &j, "direct",
        lights_upload(&j, edited, &s->geometry, &s->transport, lighting_of(edited), &s->lights)));
    lambert_scene_destroy(&edited);
    return read_sensors(f);
}

static void try_skies(fixture *f, const char *name, points sensors, int sun_y,
                      const char *opening) {
    solve_room(f, sensors, sun_y, opening);
    double worst = 0;
    for (int sky = 1; sky <= SKIES; sky++) {
        char line[32];
        snprintf(line, sizeof line, "%s sky%d", name, sky);
        worst = greater(worst, compare(line, under_sky(f, sky), 100));
    }
    report_worst(name, worst);
}

static void skies_shine_through_a_roof_5_9(void **state) {
    points sensors = POINTS(DOWN_THE_WALL, ALONG_THE_FLOOR);
    try_skies(*state, "5.9 1x1", sensors, 1, "min = 1.5 1.5 3\nmax = 2.5 2.5 3");
    try_skies(*state, "5.9 4x4", sensors, 1, "min = 0 0 3\nmax = 4 4 3");
}

static void skies_and_ground_shine_through_a_wall_5_11(void **state) {
    points sensors = POINTS({6, 4, 2.75, 0, -0.5, "0 -1 0"}, {8, 3.75, 0, -0.5, 0, "0 0 1"});
    points ceiling = POINTS({8, 3.75, 3, -0.5, 0, "0 0 -1"});
    const char *const openings[][3] = {
        {"5.11 2x1", "5.11 2x1 ceiling", "min = 1 0 1\nmax = 3 0 2"},
        {"5.11 4x3", "5.11 4x3 ceiling", "min = 0 0 0\nmax = 4 0 3"}};
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        const char *const *o = openings[i];
        try_skies(*state, o[0], sensors, -1, o[2]);
        solve_room(*state, ceiling, -1, o[2]);
        report_worst(o[1], compare(o[1], read_sensors(*state), 100));
    }
}

/* ---- Flux ---- */

enum { PER_METRE = 6, ROOM_POINTS = 80 * PER_METRE * PER_METRE };

/* Writes a sensor for each cell of the room's faces, but for those in the opening. */
static size_t cover_room(box3 opening) {
    const int size[3] = {4, 4, 3};
    FILE *file = fopen("cover.pts", "w");
    assert_non_null(file);
    size_t count = 0;
    for (int side = 0; side < 6; side++) {
        int axis = side / 2, u = (axis + 1) % 3, v = (axis + 2) % 3, across = PER_METRE * size[u];
        for (int i = 0; i < across * PER_METRE * size[v]; i++) {
            double at[3], normal[3] = {0};
            at[axis] = side % 2 * size[axis];
            at[u] = (i % across + 0.5) / PER_METRE;
            at[v] = (floor((double)i / across) + 0.5) / PER_METRE;
            normal[axis] = side % 2 ? -1 : 1;
            box3 grown = box_include(opening, (vec3){at[0], at[1], at[2]});
            if (vec_length(vec_sub(box_size(grown), box_size(opening))) == 0)
                continue;
            fprintf(file, "%g %g %g %g %g %g\n", at[0], at[1], at[2], normal[0], normal[1],
                    normal[2]);
            count++;
        }
    }
    assert_int_equal(fclose(file), 0);
    return count;
}

/* Under the overcast sky a wall receives 1/6 + 4/(9 pi) of pi times the zenith's luminance, and
 * level ground 7/9. */
static void what_enters_a_black_room_lands_in_it_5_4(void **state) {
    fixture *f = *state;
    const box3 openings[] = {{{1.5, 1.5, 3}, {2.5, 2.5, 3}}, {{1, 1, 3}, {3, 3, 3}},
                             {{0.5, 0.5, 3}, {3.5, 3.5, 3}}, {{0, 0, 3}, {4, 4, 3}},
                             {{1, 0, 1}, {3, 0, 2}},         {{0.5, 0, 0.5}, {3.5, 0, 2.5}},
                             {{0, 0, 0}, {4, 0, 3}}};
    const double on_wall = (1.0 / 6 + 4 / (9 * PI)) * 9 / 7 + 0.2 / 2;
    static lambert_reading readings[ROOM_POINTS];
    double worst = 0;
    for (const box3 *o = openings; o < openings + COUNT_OF(openings); o++) {
        lambert_error error;
        size_t count = cover_room(*o);
        load(f, NULL,
             "[solver]\nquality = draft\nbounces = 0\npatch_size = 1\n[sky]\n" BLACK_ROOM
             "[sensors]\nfile = cover.pts\n[opening]\nmin = %g %g %g\nmax = %g %g %g\n",
             o->min.x, o->min.y, o->min.z, o->max.x, o->max.y, o->max.z);
        solve(f, LAMBERT_FOCUS_SENSORS);
        assert_ok(lambert_measure(f->solution, readings, &error));
        vec3 size = box_size(*o);
        double entering = 10000 * size.x * (size.y + size.z * on_wall);
        double caught = mean_lux(readings, count) * (double)count / (PER_METRE * PER_METRE);
        worst = greater(worst, 100 * fabs(caught / entering - 1));
    }
    report_worst("5.4", worst);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_enters_a_black_room_lands_in_it_5_4),
        cmocka_unit_test(a_floor_reflects_the_sun_5_6),
        cmocka_unit_test(a_block_hides_part_of_a_lit_wall_5_7),
        cmocka_unit_test(a_cube_holds_its_light_5_8),
        cmocka_unit_test(skies_shine_through_a_roof_5_9),
        cmocka_unit_test(skies_and_ground_shine_through_a_wall_5_11),
    };
    return RUN_WITH_FIXTURE(tests);
}
