/* The light in a lightmap, under bilinear filtering. */
#include <stdio.h>

#include "tests/bake/reader.h"
#include "tests/engine/shadow_scenes.h"

#define CASES SOURCE_DIR "/tests/cases/"

static const vec3 UP = {0, 0, 1}, DOWN = {0, 0, -1};

/* Sensors at random places on all of a bake's triangles, by area. */
static void write_sensors(const baked *b, size_t count, bool is_y_up, uint64_t seed) {
    FILE *file = fopen("places.pts", "w");
    assert_non_null(file);
    while (count > 0) {
        const vec3 *t = b->triangles[(size_t)draw(&seed, 0, (double)b->count)].corner;
        vec3 first = vec_sub(t[1], t[0]), second = vec_sub(t[2], t[0]),
             n = vec_cross(first, second);
        double u = draw(&seed, 0.01, 1), v = draw(&seed, 0.01, 1);
        if (u + v > 0.99 || draw(&seed, 0, 48) > vec_length(n))
            continue;
        vec3 p = vec_madd(vec_madd(t[0], first, u), second, v);
        if (is_y_up) {
            p = y_up(p);
            n = y_up(n);
        }
        fprintf(file, "%.9g %.9g %.9g %.9g %.9g %.9g\n", p.x, p.y, p.z, n.x, n.y, n.z);
        count--;
    }
    assert_int_equal(fclose(file), 0);
}

static void office_agrees_with_sensors(void **state) {
    fixture *f = *state;
    load_file(f, CASES "office-lamps/scene.ini", NULL);
    baked b = bake_and_read(f, LIGHTMAP(.size = 256));
    assert_true(baked_fill(&b) >= 0.6);
    write_sensors(&b, 200, false, 1);
    load_file(f, CASES "office-lamps/scene.ini", SETTINGS("sensors.file=places.pts"));
    solve(f, LAMBERT_FOCUS_SENSORS);
    double sum = 0, count = 0;
    for (const lambert_reading *r = read_sensors(f); r < f->readings + 200; r++) {
        if (r->buried)
            continue;
        sum += fabs(baked_lux(&b, vec_load(r->position), vec_load(r->normal)) / r->lux - 1);
        count++;
    }
    print_message("%.0f places differ by %.2f %% on average\n", count, 100 * sum / count);
    assert_true(count > 150 && sum / count < 0.02);
    baked_release(&b);
}

/* The level's outside has narrow sunlit ledges, whose patches are poor, and faces that are almost
 * black, whose light is noisy. Neither is worth a finer mesh or a warning. */
static void a_sunlit_level_keeps_its_promise_on_the_first_mesh(void **state) {
    fixture *f = *state;
    load_file(f, SOURCE_DIR "/tests/bake/level.ini", NULL);
    baked b = bake_and_read(f, LIGHTMAP(.size = 512));
    assert_true(lambert_solution_stats(f->solution).patches < 35000);
    assert_true(0.41 * lambert_solution_error_percent(f->solution) < 2);
    double sum = 0, count = 0;
    for (uint64_t seed = 1; seed <= 4; seed++) {
        write_sensors(&b, 250, true, seed);
        load_file(f, SOURCE_DIR "/tests/bake/level.ini", SETTINGS("sensors.file=places.pts"));
        solve(f, LAMBERT_FOCUS_SENSORS);
        for (const lambert_reading *r = read_sensors(f); r < f->readings + 250; r++) {
            vec3 point = z_up(vec_load(r->position)), normal = z_up(vec_load(r->normal));
            if (r->buried || r->lux < 10)
                continue;
            /* Within a texel of a sun shadow's edge, filtering gives many times the shade's light.
             */
            double lux = baked_lux(&b, point, normal);
            sum += fabs(lux - r->lux) / greater(lux, r->lux);
            count++;
        }
    }
    print_message("%.0f places differ by %.2f %% on average\n", count, 100 * sum / count);
    assert_true(count > 400 && sum / count < 0.02);
    baked_release(&b);
}

/* Where the slanted wall of the sealed case stands. Its dark room lies at greater x. */
static double sealed_wall_x(double y) {
    return 2.37 + (y + 0.1) * 0.74 / 4.2;
}

static void assert_dark_room(const baked *b) {
    uint64_t seed = 2;
    for (int i = 0; i < 4000; i++) {
        double y = draw(&seed, 0, 4), z = draw(&seed, 0, 2.7), beyond = exp(draw(&seed, -7, 1));
        assert_true(baked_lux(b, (vec3){sealed_wall_x(y) + beyond, y, 0}, UP) == 0);
        assert_true(baked_lux(b, (vec3){sealed_wall_x(y) + beyond, y, 2.7}, DOWN) == 0);
        assert_true(baked_lux(b, (vec3){sealed_wall_x(0) + beyond, 0, z}, (vec3){0, 1, 0}) == 0);
        assert_true(baked_lux(b, (vec3){sealed_wall_x(4) + beyond, 4, z}, (vec3){0, -1, 0}) == 0);
        assert_true(baked_lux(b, (vec3){6, y, z}, (vec3){-1, 0, 0}) == 0);
    }
}

static void a_thin_wall_lets_neither_light_nor_darkness_through(void **state) {
    fixture *f = *state;
    FILE *file = fopen("beside.pts", "w");
    assert_non_null(file);
    for (int i = 1; i <= 39; i++)
        fprintf(file, "%f %f 0 0 0 1\n", sealed_wall_x(0.1 * i) - 0.002, 0.1 * i);
    assert_int_equal(fclose(file), 0);
    load_file(f, CASES "sealed/scene.ini",
              SETTINGS("solver.quality=draft", "sensors.file=beside.pts"));
    for (size_t size = 97; size < 200; size += 64) {
        baked b = bake_and_read(f, LIGHTMAP(.size = size));
        assert_dark_room(&b);
        for (const lambert_reading *r = read_sensors(f); r < f->readings + 39; r++)
            assert_close(baked_lux(&b, vec_load(r->position), UP), r->lux, 6);
        baked_release(&b);
    }
}

/* The atlas is made while the wall is out of the way, so it has no seam there. */
static void the_dark_side_wins_with_existing_uvs(void **state) {
    fixture *f = *state;
    load(f, NULL,
         "[solver]\nquality = draft\n[room]\nmin = 0 0 0\nmax = 6 4 2.7\n"
         "[quad]\ncorner = 0 0 9\nedge1 = 0.74 4.2 0\nedge2 = 0 0 2.9\n[sky]\n");
    baked b = bake_and_read(f, LIGHTMAP(.size = 96));
    cJSON *quad = cJSON_GetArrayItem(json_at(b.json, "nodes"), 1);
    cJSON *matrix = cJSON_GetObjectItem(quad, "matrix");
    const double shift[] = {2.37, -9.1, 0.1};
    for (int i = 0; i < 3; i++)
        cJSON_SetNumberHelper(cJSON_GetArrayItem(matrix, 12 + i), shift[i]);
    baked_save(&b, "moved.gltf");
    baked_release(&b);

    load(f, NULL,
         "[solver]\nquality = draft\n[model]\nfile = moved.gltf\n"
         "[light]\nposition = 1.6 2 1\nintensity = 100\n");
    b = bake_and_read(f, LIGHTMAP(.size = 96, .keep_uvs = true));
    assert_int_equal(b.count, 14);
    assert_dark_room(&b);
    assert_true(baked_lux(&b, (vec3){1.6, 2, 0}, UP) > 100);
    baked_release(&b);
}

/* Where everything emits L and reflects a half, every open place gets 2 pi L. */
static void buried_and_tiny_parts_have_the_light_around_them(void **state) {
    fixture *f = *state;
    load(f, NULL,
         "[solver]\nquality = draft\n[material glow]\nreflectance = 0.5\nemission = 100\n"
         "[room]\nmin = 0 0 0\nmax = 4 4 3\nfloor = glow\nwalls = glow\nceiling = glow\n"
         "[box wall]\nmin = 1.03 1.07 -1\nmax = 2.41 2.93 1\nmaterial = glow\n"
         "[box post]\nmin = 3.2 3.2 0\nmax = 3.33 3.31 1\nmaterial = glow\n"
         "[box crumb]\nmin = 3 1 2\nmax = 3.002 1.002 2.002\nmaterial = glow\n");
    baked b = bake_and_read(f, LIGHTMAP(.size = 96));
    for (int i = 0; i <= 50; i++) {
        double along = i / 50.0;
        const vec3 feet[] = {{1.029, 1.07 + 1.86 * along, 0},
                             {2.411, 1.07 + 1.86 * along, 0},
                             {1.03 + 1.38 * along, 1.069, 0},
                             {3.2 + 0.13 * along, 3.311, 0}};
        for (size_t k = 0; k < 4; k++)
            assert_close(baked_lux(&b, feet[k], UP), 200 * PI, 6);
        assert_close(baked_lux(&b, (vec3){2.41, 1.1 + along, 0.001}, (vec3){1, 0, 0}), 200 * PI, 6);
    }
    assert_close(baked_lux(&b, (vec3){3.001, 1.001, 2.002}, UP), 200 * PI, 6);
    baked_release(&b);

    b = bake_and_read(f, LIGHTMAP(.size = 96, .show = LAMBERT_SHOW_INDIRECT));
    assert_close(baked_lux(&b, (vec3){2, 2, 3}, DOWN), 100 * PI, 3);
    baked_release(&b);
}

/* The floor passes through the points of the box's texels at the sizes that give it an odd number
 * of rows. Below the floor it is dark. */
static void a_floor_through_a_row_of_texels_keeps_its_sides_apart(void **state) {
    load(
        *state, NULL,
        "[solver]\nquality = draft\nbounces = 0\n[material glow]\nreflectance = 0\nemission = 100\n"
        "[room]\nmin = 0 0 0\nmax = 4 4 3\nfloor = glow\nwalls = glow\nceiling = glow\n"
        "[box]\nmin = 1 1 -1\nmax = 3 3 1\nmaterial = glow\n");
    for (size_t size = 80; size < 100; size += 4) {
        baked b = bake_and_read(*state, LIGHTMAP(.size = size));
        assert_close(baked_lux(&b, (vec3){3, 2, 0.001}, (vec3){1, 0, 0}), 100 * PI, 10);
        baked_release(&b);
    }
}

/* The lamp moves, and is baked where it starts: 2 m above the point that is read. */
static void a_wide_ground_is_fine_near_the_rest(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\nbounces = 0\n[light]\nintensity = 400\nposition@0 = 2 2 2\n"
         "position@9 = 9 9 9\n[quad]\ncorner = -500 -500 0\nedge1 = 1000 0 0\nedge2 = 0 1000 0\n"
         "[box a]\nmin = 0 0 0\nmax = 1 1 1\n[box b]\nmin = 3 0 0\nmax = 4 1 1\n"
         "[box c]\nmin = 0 3 0\nmax = 1 4 1\n[box d]\nmin = 3 3 0\nmax = 4 4 1\n");
    baked b = bake_and_read(*state, LIGHTMAP(.size = 128));
    assert_close(baked_lux(&b, (vec3){2, 2, 0}, UP), 100, 1);
    assert_true(baked_lux(&b, (vec3){-0.3, -0.3, 0}, UP) == 0);
    assert_true(baked_lux(&b, (vec3){300, 2, 0}, UP) < 1e-3);
    baked_release(&b);
}

/* The sun stands straight above a pane that covers half of a floor. */
static void glass_passes_light_and_stays_clear(void **state) {
    load(*state, NULL,
         "[solver]\nquality = draft\nbounces = 0\n[sun]\ndirection = 0 0 1\nilluminance = 1000\n"
         "[quad floor]\ncorner = 0 0 0\nedge1 = 4 0 0\nedge2 = 0 2 0\n[quad pane]\n"
         "corner = 0 0 1\nedge1 = 2 0 0\nedge2 = 0 2 0\n[material pane]\ntransmittance = 0.6\n");
    const vec3 on_pane = {1, 1, 1}, under = {1, 1, 0}, beside = {3, 1, 0};
    baked b = bake_and_read(*state, LIGHTMAP(.size = 64));
    assert_close(baked_lux(&b, under, UP), 600, 1);
    assert_close(baked_lux(&b, beside, UP), 1000, 1);
    const cJSON *material = baked_at(&b, on_pane, UP).triangle->material;
    assert_string_equal(json_at(material, "alphaMode")->valuestring, "BLEND");
    assert_close(json_at(material, "pbrMetallicRoughness/baseColorFactor/3")->valuedouble, 0.4, 1);
    baked_release(&b);

    b = bake_and_read(*state, (lambert_bake_options){.size = 64});
    baked_sample pane = baked_at(&b, on_pane, UP), floor = baked_at(&b, under, UP);
    assert_string_equal(json_at(pane.triangle->material, "alphaMode")->valuestring, "BLEND");
    assert_close(pane.alpha, 0.4, 1);
    assert_true(floor.alpha > 0.999 && floor.triangle->material != pane.triangle->material);
    assert_true(luminance(floor.value) > 0 && luminance(floor.value) < baked_lux(&b, beside, UP));
    baked_release(&b);
}

/* Two turns of a ramp lie on each other from above; a ball has no flat part. */
static void winding_and_round_models_fill_the_atlas(void **state) {
    FILE *file = fopen("ramp.obj", "w");
    assert_non_null(file);
    for (int i = 0; i <= 48; i++) {
        double c = cos(i * PI / 12), s = sin(i * PI / 12);
        fprintf(file, "v %f %f %f\nv %f %f %f\n%s", 2 * c, 2 * s, i / 24.0, 3 * c, 3 * s, i / 24.0,
                i ? "f -4 -3 -1 -2\n" : "");
    }
    assert_int_equal(fclose(file), 0);
    const char *const models[] = {"ramp.obj", SOURCE_DIR "/tests/regression/scenes/ball.obj"};
    for (size_t i = 0; i < 2; i++) {
        load(*state, NULL,
             "[solver]\nquality = draft\npatch_size = 1\n[model]\nfile = %s\n[sun]\n"
             "direction = 0 0 1\n",
             models[i]);
        baked b = bake_and_read(*state, LIGHTMAP(.size = 256));
        double fill = baked_fill(&b);
        print_message("%.0f %% full\n", 100 * fill);
        assert_true(fill >= 0.6);
        baked_release(&b);
    }
}

/* The strip is narrower than a texel. Each section is a tenth of a metre of its shadow. */
static void a_thin_shadow_or_line_of_light_is_even(void **state) {
    static const char *const scenes[] = {NOON STRIP("4"), HIGH_LAMP STRIP("1"), NOON SLIT("1")};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        load(*state, NULL, DIRECT_ON_RUG "%s", scenes[i]);
        baked b = bake_and_read(*state, LIGHTMAP(.size = 512));
        double mean = 0;
        for (int section = -5; section < 5; section++) {
            double width = 0;
            for (int column = 0; column < 50; column++) {
                double x = 0.1 * section + 0.002 * column;
                double beside = baked_lux(&b, (vec3){x, 0.3 * x + 0.05, 0}, UP);
                for (int row = -50; row < 50; row++)
                    width += (baked_lux(&b, (vec3){x, 0.3 * x + 0.001 * row, 0}, UP) - beside) /
                             1000 * 0.001 / 50;
            }
            assert_close(fabs(width), STRIP_WIDTH, 20);
            mean += fabs(width) / 10;
        }
        assert_close(mean, STRIP_WIDTH, 3);
        baked_release(&b);
    }
}

static void a_wide_penumbra_has_no_spots(void **state) {
    for (int is_slot = 0; is_slot < 2; is_slot++) {
        load(*state, NULL, DIRECT_ON_RUG WIDE_LAMP "%s", is_slot ? SLOT : BAR);
        baked b = bake_and_read(*state, LIGHTMAP(.size = 256));
        for (int i = -60; i <= 60; i++)
            assert_near(baked_lux(&b, (vec3){0.01 * i, 0, 0}, UP), wide_lamp_lux(0.01 * i, is_slot),
                        50);
        baked_release(&b);
    }
}

/* Two bakes of normal noise differ by 2 / sqrt(pi) standard errors on average. */
static void a_bake_knows_its_noise(void **state) {
    fixture *f = *state;
    load_file(f, CASES "office-sun/scene.ini", SETTINGS("solver.seed=1"));
    baked a = bake_and_read(f, LIGHTMAP(.size = 256));
    load_file(f, CASES "office-sun/scene.ini", SETTINGS("solver.seed=2"));
    baked b = bake_and_read(f, LIGHTMAP(.size = 256));
    double sum_lux = 0, sum = 0, count = 0;
    for (size_t i = 1; i < 4 * a.size * a.size; i += 4) {
        sum_lux += (a.texels[i] + b.texels[i]) / 2;
        count += a.texels[i] + b.texels[i] > 0;
    }
    for (size_t i = 1; i < 4 * a.size * a.size; i += 4)
        sum += fabsf(a.texels[i] - b.texels[i]) /
               greater((a.texels[i] + b.texels[i]) / 2, sum_lux / count / 300);
    assert_close(lambert_solution_error_percent(f->solution),
                 100 * 1.96 * sqrt(PI) / 2 * sum / count, 35);
    baked_release(&a);
    baked_release(&b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(office_agrees_with_sensors),
        cmocka_unit_test(a_sunlit_level_keeps_its_promise_on_the_first_mesh),
        cmocka_unit_test(a_thin_wall_lets_neither_light_nor_darkness_through),
        cmocka_unit_test(the_dark_side_wins_with_existing_uvs),
        cmocka_unit_test(buried_and_tiny_parts_have_the_light_around_them),
        cmocka_unit_test(a_floor_through_a_row_of_texels_keeps_its_sides_apart),
        cmocka_unit_test(a_wide_ground_is_fine_near_the_rest),
        cmocka_unit_test(glass_passes_light_and_stays_clear),
        cmocka_unit_test(winding_and_round_models_fill_the_atlas),
        cmocka_unit_test(a_thin_shadow_or_line_of_light_is_even),
        cmocka_unit_test(a_wide_penumbra_has_no_spots),
        cmocka_unit_test(a_bake_knows_its_noise),
    };
    return RUN_WITH_FIXTURE(tests);
}
