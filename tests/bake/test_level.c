/* A modular level's lightmap: its formats, where its texels go, and its seams. The reader turns the
 * level so that z is up, and y is the file's -z. */
#include <sys/stat.h>

#include "tests/bake/reader.h"

#define LEVEL SOURCE_DIR "/tests/bake/level.ini"
#define DRAFT "[solver]\nquality = draft\n"

static const vec3 UP = {0, 0, 1}, DOWN = {0, 0, -1}, EAST = {1, 0, 0}, WEST = {-1, 0, 0},
                  SOUTH = {0, -1, 0};

static double area_of(const vec3 *t) {
    return vec_length(vec_cross(vec_sub(t[1], t[0]), vec_sub(t[2], t[0]))) / 2;
}

/* The texels a metre of the triangle at a point. */
static double density_at(const baked *b, vec3 point, vec3 normal) {
    const baked_triangle *t = baked_at(b, point, normal).triangle;
    return (double)b->size * sqrt(area_of(t->uv[b->set]) / area_of(t->corner));
}

static double file_size(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return (double)about.st_size;
}

static double mean_difference(const baked *a, const baked *b, double *worst) {
    double sum = 0, count = 0;
    *worst = 0;
    for (size_t i = 0; i < 4 * a->size * a->size; i++)
        if (a->texels[i] > 1) {
            double off = fabsf(b->texels[i] / a->texels[i] - 1);
            *worst = greater(*worst, off);
            sum += off;
            count++;
        }
    return sum / count;
}

static void half_floats_and_eight_bits_hold_the_light(void **state) {
    for (int is_day = 0; is_day < 2; is_day++) {
        double worst;
        load_file(*state, LEVEL,
                  SETTINGS("solver.quality=draft",
                           is_day ? "sun.illuminance=120000" : "sun.illuminance=0"));
        baked full = bake_and_read(*state, LIGHTMAP(.size = 128));
        double full_bytes = file_size("baked.exr");
        assert_near(number_at(full.json, "extras/lightmapScale"), 1, 0);

        baked half = bake_scaled_and_read(*state, LIGHTMAP(.size = 128));
        double scale = number_at(half.json, "extras/lightmapScale"), peak = 0;
        for (size_t i = 0; i < 4 * full.size * full.size; i++)
            peak = greater(peak, full.texels[i]);
        assert_true(is_day ? peak > 65504 && peak <= 32768 * scale : scale == 1);
        mean_difference(&full, &half, &worst);
        assert_true(worst <= 0x1p-11 && file_size("baked.exr") < 0.5 * full_bytes);

        baked png = bake_scaled_and_read(
            *state, (lambert_bake_options){.lightmap = "baked.png", .size = 128});
        double off = mean_difference(&full, &png, &worst);
        print_message("8 bits differ by %.2f %% on average\n", 100 * off);
        assert_true(off < (is_day ? 0.15 : 0.015));
        baked_release(&full);
        baked_release(&half);
        baked_release(&png);
    }
}

/* The largest relative distance of the light along a line from the straight line between its ends.
 */
static double unevenness(const baked *b, vec3 middle, vec3 along, vec3 normal, double reach_m) {
    double first = baked_lux(b, vec_madd(middle, along, -reach_m), normal);
    double last = baked_lux(b, vec_madd(middle, along, reach_m), normal), worst = 0;
    for (int i = -50; i <= 50; i++) {
        double lux = baked_lux(b, vec_madd(middle, along, reach_m * (i + 0.01) / 50), normal);
        worst = greater(worst, fabs(lux / (first + (last - first) * (i + 50) / 100) - 1));
    }
    return worst;
}

static void modules_meet_without_lines(void **state) {
    static const struct {
        const char *kind;
        vec3 middle, along, normal;
    } seams[] = {{"abutting", {2, -0.1, 2}, {1, 0, 0}, {0, -1, 0}},
                 {"T-junction", {4, -0.1, 1.19}, {1, 0, 0}, {0, -1, 0}},
                 {"stacked", {5, -0.1, 1.2}, {0, 0, 1}, {0, -1, 0}},
                 {"overlap's start", {5.7, -0.1, 1.6}, {1, 0, 0}, {0, -1, 0}},
                 {"overlap's end", {6, -0.1, 1.6}, {1, 0, 0}, {0, -1, 0}},
                 {"east room", {10, -0.1, 1.6}, {1, 0, 0}, {0, -1, 0}},
                 {"lintel", {8.1, -2.5, 2.6}, {0, 1, 0}, {1, 0, 0}},
                 {"sill", {0.1, -2, 0.5}, {0, 1, 0}, {1, 0, 0}},
                 {"floor", {12, -2, 0}, {1, 0, 0}, {0, 0, 1}}};
    load_file(*state, LEVEL, SETTINGS("solver.quality=draft", "sun.illuminance=5000"));
    baked b = bake_and_read(*state, LIGHTMAP(.size = 512));
    double corner_lux[3];
    const vec3 corners[][2] = {
        {{8.101, -0.1, 1.5}, SOUTH}, {{12, -0.101, 0}, UP}, {{15.899, -3, 3}, DOWN}};
    double beside_pillar = baked_lux(&b, (vec3){0.301, -0.1, 1.5}, SOUTH);
    assert_close(beside_pillar, baked_lux(&b, (vec3){0.4, -0.1, 1.5}, SOUTH), 20);
    for (int level = 0; level < 2; level++, baked_halve(&b)) {
        for (size_t i = 0; i < COUNT_OF(seams); i++) {
            double off = unevenness(&b, seams[i].middle, seams[i].along, seams[i].normal, 0.15);
            if (off > 0.04)
                fail_msg("mipmap %d, %s: %.2f %%", level, seams[i].kind, 100 * off);
        }
        for (size_t i = 0; i < COUNT_OF(corners); i++) { /* where a face goes on under a wall */
            double lux = baked_lux(&b, corners[i][0], corners[i][1]);
            corner_lux[i] = level == 0 ? lux : corner_lux[i];
            assert_close(lux, corner_lux[i], 3);
        }
    }
    baked_release(&b);
}

/* The area of the faces in the plane x = `x`. */
static double area_across(const baked *b, double x) {
    double area = 0;
    for (const baked_triangle *t = b->triangles; t < b->triangles + b->count; t++)
        if (fabs(t->corner[0].x - x) + fabs(t->corner[1].x - x) + fabs(t->corner[2].x - x) < 1e-3)
            area += area_of(t->corner);
    return area;
}

static void buried_faces_are_removed(void **state) {
    load_file(*state, LEVEL, SETTINGS("solver.quality=draft"));
    for (int is_unlit = 0; is_unlit < 2; is_unlit++) {
        baked b = bake_and_read(
            *state, (lambert_bake_options){.lightmap = is_unlit ? NULL : "baked.exr", .size = 256});
        assert_near(area_across(&b, 2), 0, 0);   /* pressed together */
        assert_near(area_across(&b, 4), 0, 0);   /* in a T-junction */
        assert_near(area_across(&b, 5.7), 0, 0); /* within two other modules */
        assert_near(area_across(&b, 16), 2 * 6 * 0.2 + 2 * 3 * 0.1, 1e-3); /* rims, and half ends */
        double full = density_at(&b, (vec3){12, -3.1, 0}, UP);
        assert_close(density_at(&b, (vec3){5, -3, -0.2}, DOWN), is_unlit ? full : full / 8, 20);
        assert_close(density_at(&b, (vec3){-0.1, -5, 1}, WEST), full, 10);    /* past the window */
        assert_close(density_at(&b, (vec3){8.01, -2.5, 1}, SOUTH), full, 30); /* the door's jamb */
        baked_release(&b);
    }
}

static bool lies_within_edge(vec3 point, vec3 start, vec3 end) {
    vec3 along = vec_unit(vec_sub(end, start)), offset = vec_sub(point, start);
    return vec_dot(offset, along) > 1e-3 && vec_dot(vec_sub(end, point), along) > 1e-3 &&
           vec_length(perpendicular_part(offset, along)) < 1e-5;
}

/* An engine draws a dotted line where a corner lies within a coplanar face's edge. */
static void the_walls_have_no_t_junctions(void **state) {
    load_file(*state, LEVEL, SETTINGS("solver.quality=draft"));
    baked b = bake_and_read(*state, LIGHTMAP(.size = 256));
    const vec3 corners[] = {{4, -0.1, 1.2}, {0.1, -2, 1}, {0.1, -3, 2}, {8.1, -2.5, 2.1}};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        for (const baked_triangle *t = b.triangles; t < b.triangles + b.count; t++)
            for (int k = 0; k < 3; k++)
                assert_false(lies_within_edge(corners[i], t->corner[k], t->corner[(k + 1) % 3]));
    baked_release(&b);
}

/* The crate's sides pass through texels' centres at some of these sizes. */
static void the_floor_is_even_up_to_a_crate(void **state) {
    load(*state, NULL,
         DRAFT
         "[material glow]\nreflectance = 0\nemission = 100\n[room]\nmin = 0 0 0\nmax = 6 6 6\n"
         "floor = glow\nwalls = glow\nceiling = glow\n[box]\nmin = 3 3 -1\nmax = 5 5 2\nmaterial = "
         "glow\n");
    for (size_t size = 40; size < 50; size += 3) {
        baked b = bake_and_read(*state, LIGHTMAP(.size = size));
        assert_close(baked_lux(&b, (vec3){2.999, 4, 0}, UP), 100 * PI, 10);
        assert_close(baked_lux(&b, (vec3){4, 2.999, 0}, UP), 100 * PI, 10);
        baked_release(&b);
    }
}

static void day_and_night_share_an_atlas(void **state) {
    load_file(*state, LEVEL, SETTINGS("solver.quality=draft"));
    baked day = bake_and_read(*state, LIGHTMAP(.size = 128));
    load_file(*state, LEVEL,
              SETTINGS("solver.quality=draft", "sun.illuminance=0", "light west.position=2 1 4",
                       "camera.position=9 1 1"));
    baked night = bake_and_read(*state, LIGHTMAP(.size = 128));
    assert_int_equal(day.count, night.count);
    assert_memory_equal(day.binary, night.binary,
                        (size_t)number_at(day.json, "buffers/0/byteLength"));
    baked_release(&day);
    baked_release(&night);
}

#define LIT_ROOM                                                                                   \
    DRAFT "[room]\nmin = 0 0 0\nmax = 6 4 3\n[light]\nposition = 5 3.5 2\nflux = 3000\n"

/* No light gets far into the gap or at all into the closet, but one can look there. */
static void faces_in_a_gap_or_a_closet_stay(void **state) {
    load(*state, NULL,
         LIT_ROOM "[box a]\nmin = 1 1 0\nmax = 2 3 2\n[box b]\nmin = 2.003 1 0\nmax = 3 3 2\n"
                  "[room closet]\nmin = 1.2 1.2 0.2\nmax = 1.8 2.8 1.8\n");
    baked b = bake_and_read(*state, LIGHTMAP(.size = 64));
    assert_near(area_across(&b, 2) + area_across(&b, 2.003), 8, 1e-3);
    assert_near(area_across(&b, 1.2), 1.6 * 1.6, 1e-3);
    baked_release(&b);
}

#define HOUSE                                                                                      \
    DRAFT "[sky]\n[box hull]\nmin = -0.2 -0.2 -0.2\nmax = 6.2 4.2 3.2\n[room]\nmin = 0 0 0\n"      \
          "max = 6 4 3\n[box chimney]\nmin = 6.2 1 0\nmax = 7 2 4\n[light]\nposition = 3 2 "       \
          "2\nflux = 3000\n"

static void the_outside_of_a_closed_level_has_texels_only_for_a_camera(void **state) {
    for (int is_inside = 0; is_inside < 2; is_inside++) {
        load(*state, NULL, HOUSE "[camera]\nposition = %d 1 1.5\n", is_inside ? 1 : -9);
        baked b = bake_and_read(*state, LIGHTMAP(.size = 128));
        assert_close(density_at(&b, (vec3){6.2, 3, 1}, EAST) /
                         density_at(&b, (vec3){3, 2.1, 0}, UP),
                     is_inside ? 0.125 : 1, 30);
        assert_true(baked_lux(&b, (vec3){6.2, 3.5, 2}, EAST) > 1000);
        baked_release(&b);
    }
}

/* The block's side is covered but for a strip of 2 mm, at its edge or between two blocks. */
static void a_face_that_shows_a_narrow_strip_keeps_its_texels(void **state) {
    static const char *const covers[] = {
        "[box]\nmin = 3 1 0\nmax = 4 2.998 2\n",
        "[box a]\nmin = 3 1 0\nmax = 3.01 1.7 2\n[box b]\nmin = 3 1.702 0\nmax = 3.01 3 2\n"};
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        load(*state, NULL, LIT_ROOM "[box block]\nmin = 2 1 0\nmax = 3 3 2\n%s", covers[i]);
        baked b = bake_and_read(*state, LIGHTMAP(.size = 128));
        for (int k = 1; k < 20; k++)
            assert_close(density_at(&b, (vec3){3, i ? 1.701 : 2.999, 0.1 * k + 0.01}, EAST),
                         density_at(&b, (vec3){5, 2.1, 0}, UP), 10);
        baked_release(&b);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(half_floats_and_eight_bits_hold_the_light),
        cmocka_unit_test(modules_meet_without_lines),
        cmocka_unit_test(buried_faces_are_removed),
        cmocka_unit_test(the_walls_have_no_t_junctions),
        cmocka_unit_test(the_floor_is_even_up_to_a_crate),
        cmocka_unit_test(day_and_night_share_an_atlas),
        cmocka_unit_test(faces_in_a_gap_or_a_closet_stay),
        cmocka_unit_test(the_outside_of_a_closed_level_has_texels_only_for_a_camera),
        cmocka_unit_test(a_face_that_shows_a_narrow_strip_keeps_its_texels),
    };
    return RUN_WITH_FIXTURE(tests);
}
