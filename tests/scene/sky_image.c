/* Loading a photographed sky: its orientation, its scale, its sun, and bad files. */
#include "scene/changes.h"
#include "tests/scene/fixture.h"
#include "tests/skies.h"

#define SKY "[scene]\nup = z\n[sky]\nimage = sky.exr\n"

static const vec3 grey = {100, 100, 100};

static double luminance_towards(const lambert_scene *scene, vec3 direction) {
    vec3 factor = sky_map_at(&scene->sky.map, vec_unit(direction), scene->up);
    return luminance(vec_mul(scene->sky.zenith, factor));
}

static void pixels_are_luminances_unless_the_illuminance_is_given(void **state) {
    write_sky("sky.exr", &(test_sky){1, .base = grey});
    double value[3];
    assert_true(lambert_scene_value(load(*state, SKY), "sky.illuminance", value));
    assert_near(value[0], 100 * PI, 1e-4);
    const lambert_scene *scene = edit(*state, SETTINGS("sky.illuminance=5000", "sky.color=1 2 9"));
    assert_near(luminance_towards(scene, scene->up), 5000 / PI, 1e-3);
    assert_near(scene->sky.zenith.z / scene->sky.zenith.x, 9, 1e-9);
    assert_near(scene_sky_lux(scene), 5000, 0);
    assert_string_equal(lambert_scene_file(scene, 0), "sky.exr");
}

/* 1100 rows do not divide into the table's cells. */
static void a_large_picture_keeps_its_light_everywhere(void **state) {
    write_sky("sky.hdr", &(test_sky){1100, .base = {128.5, 128.5, 128.5}});
    const lambert_scene *scene = load(*state, "[sky]\nimage = sky.hdr\n");
    assert_near(scene->sky.level_lux, 128.5 * PI, 1e-3);
    for (int i = 0; i < 50; i++)
        assert_near(luminance_towards(scene, (vec3){cos(i), i / 25.0 - 1, sin(i)}), 128.5, 1e-3);
}

static void a_small_source_becomes_the_sun(void **state) {
    write_sky("sky.exr",
              &(test_sky){1024, .base = grey, .spots = {{{0, -1, 1}, {1e7, 1e7, 0}, 0.8}}});
    scene_sun sun = load(*state, SKY)->sun;
    assert_vec(sun.direction, 0, -sqrt(0.5), sqrt(0.5), 1e-3);
    assert_near(degrees(sun.photographed_radius), 0.8, 0.02);
    assert_near(luminance(sun.illuminance) * sun.direction.z + 100 * PI,
                ((fixture *)*state)->scene->sky.level_lux, 0.05);
    assert_near(sun.illuminance.z, 0, 0.1);
    assert_near(luminance_towards(((fixture *)*state)->scene, sun.direction), 100, 0.01);

    /* From south to east; then beside a [sun], and without any image. */
    assert_vec(edit(*state, SETTINGS("sky.rotation=90"))->sun.direction, sqrt(0.5), 0, sqrt(0.5),
               1e-3);
    const lambert_scene *scene = edit(*state, SETTINGS("sun.direction=0 0 1"));
    assert_true(scene->sun.direction.z == 1 && luminance_towards(scene, (vec3){1, 0, 1}) > 1e6);
    assert_null(edit(*state, SETTINGS("sky.model=uniform"))->sky.map.image);
    assert_non_null(edit(*state, SETTINGS("sky.image=sky.exr"))->sky.map.image);

    scene = load(*state, "[sky]\nimage = sky.exr\n[sun]\ndirection = 0 1 0\n");
    assert_contains(((fixture *)*state)->warnings, "scene.ini:3: sky.exr has a sun of its own");
    assert_true(luminance_towards(scene, (vec3){0, 1, 1}) > 1e6); /* with y up, south is +z */
}

static void a_wide_source_stays_in_the_sky(void **state) {
    write_sky("sky.exr",
              &(test_sky){128, .base = grey, .spots = {{{0, -1, 1}, {1e7, 1e7, 1e7}, 6}}});
    assert_true(luminance(load(*state, SKY)->sun.illuminance) == 0);
}

static void another_picture_is_another_structure(void **state) {
    write_sky("sky.exr", &(test_sky){4, .base = grey});
    load(*state, SKY);
    lambert_scene *first = take_scene(*state), *edited;
    assert_true(same_structure(first, load(*state, SKY)));
    write_sky("sky.exr", &(test_sky){4, .base = grey, .slope = {1, 0, 0}});
    assert_false(same_structure(first, load(*state, SKY)));

    lambert_error error;
    assert_int_equal(lambert_scene_edit(first, SETTINGS("sky.image=b.exr"), 1, &edited, &error),
                     LAMBERT_BAD_INPUT);
    assert_contains(error.message, "was loaded with");
    assert_ok(lambert_scene_save(first, 0, "saved.ini", &error));
    assert_non_null(load_file(*state, "saved.ini", NULL)->sky.map.image);
    lambert_scene_destroy(&first);
}

static void bad_pictures_get_file_line_and_cause(void **state) {
    write_sky("sky.exr", &(test_sky){2, .base = {1, INFINITY, 1}});
    refuse(*state, SKY, "scene.ini:4: sky.exr: the pixel in column 1, row 1 is not a finite");
    write_sky("sky.exr", &(test_sky){2, .base = {1e13, 0, 0}});
    refuse(*state, SKY, "scene.ini:4: sky.exr: the pixel in column 1, row 1 is above 1e+12");
    write_sky("sky.exr", &(test_sky){2, .base = {-1, 0, 0}});
    refuse(*state, SKY, "scene.ini:4: sky.exr: the picture is black");
    write_sky("sky.exr", &(test_sky){2, .slope = {0, 0, -1}});
    refuse(*state, SKY "illuminance = 5\n", "scene.ini:5: sky.exr is too dark above the horizon");
    refuse(*state, SKY "model = uniform\n", "scene.ini:5: ");
    refuse(*state, "[sky]\nimage = sky.jpg\n",
           "scene.ini:2: sky.jpg: a sky needs a picture of high");
    write_text("sky.hdr", "#?RADIANCE\n\n-Y 2 +X 4\n12341234123412341234");
    refuse(*state, "[sky]\nimage = sky.hdr\n",
           "scene.ini:2: sky.hdr: not a whole HDR picture: row 2");
    write_text("sky.hdr", "#?RADIANCE\n\n-Y 10000 +X 20000\n");
    refuse(*state, "[sky]\nimage = sky.hdr\n", "scene.ini:2: sky.hdr: a picture has 1 to 16384");

    write_text("sky.hdr", "#?RADIANCE\n\n-Y 2 +X 2\n123~123~123~123~");
    load(*state, "[sky]\nimage = sky.hdr\n");
    assert_contains(((fixture *)*state)->warnings, "twice as wide as high");
}

static void a_rotation_without_an_image_gets_a_warning(void **state) {
    fixture *f = *state;
    write_sky("sky.exr", &(test_sky){1, .base = grey});
    load(f, SKY "rotation = 30\n");
    assert_null(strstr(f->warnings, "rotation"));
    load(f, "[sky]\nrotation = 30\n");
    assert_contains(f->warnings, "scene.ini:2: rotation has no effect without an image");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rotation_without_an_image_gets_a_warning),
        cmocka_unit_test(pixels_are_luminances_unless_the_illuminance_is_given),
        cmocka_unit_test(a_large_picture_keeps_its_light_everywhere),
        cmocka_unit_test(a_small_source_becomes_the_sun),
        cmocka_unit_test(a_wide_source_stays_in_the_sky),
        cmocka_unit_test(another_picture_is_another_structure),
        cmocka_unit_test(bad_pictures_get_file_line_and_cause),
    };
    return RUN_WITH_FIXTURE(tests);
}
