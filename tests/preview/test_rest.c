/* A preview at rest, against a fresh render of its scene. */
#include "tests/preview/fixture.h"

#define FURNISHED                                                                                  \
    "[solver]\nquality = draft\n" ROOM "[box]\nmin = 1.5 .5 0\nmax = 2.2 1.2 .9\n"                 \
    "[light]\nposition = 1 2 2\nintensity = 100\n"

static void assert_like_render(session *s) {
    lambert_error error;
    lambert_difference difference;
    assert_non_null(s->frame->image);
    solve(s->engine, LAMBERT_FOCUS_CAMERAS);
    const lambert_image *fresh = take_picture(s->engine, s->options.show);
    assert_ok(lambert_image_compare(s->frame->image, fresh, &difference, NULL, &error));
    assert_near(difference.mean_percent, 0, 2);
}

static void after_edits_it_gives_what_render_gives(void **state) {
    session *s = *state;
    load(s->engine, NULL, FURNISHED CAMERA);
    settle(s);
    uint64_t links = rays_of(s, "links");
    EDIT(s, "light.position=3 1 1.8", "material box.emission=20 5 0", "material w.reflectance=.7",
         "camera.position=3.7 2.6 1.5");
    rest(s);
    assert_like_render(s);
    assert_int_equal(rays_of(s, "links"), links);

    uint64_t records = rays_of(s, "probes");
    EDIT(s, "camera.exposure=1");
    rest(s);
    assert_non_null(s->frame->image);
    assert_int_equal(rays_of(s, "probes"), records);
}

static void it_goes_on_after_being_cancelled(void **state) {
    session *s = *state;
    load(s->engine, NULL, FURNISHED CAMERA);
    lambert_error error;
    int cancelled = 0;
    for (bool idle = false; !idle;) {
        s->cancel_in = 1 + 3 * cancelled * cancelled;
        lambert_status status = try_step(s, &idle, &error);
        assert_true(status == LAMBERT_OK || status == LAMBERT_CANCELLED);
        cancelled += status == LAMBERT_CANCELLED;
    }
    assert_true(cancelled > 2);
    assert_like_render(s);
}

static void a_new_place_gets_new_patches(void **state) {
    session *s = *state;
    load(s->engine, NULL, FURNISHED "[sky]\n[camera]\nwidth = 64\nheight = 48\n");
    settle(s);
    uint64_t links = rays_of(s, "links");
    EDIT(s, "camera.position=3.8 2.8 1.6", "camera.target=1 1 0");
    rest(s);
    assert_true(rays_of(s, "links") > links);
    assert_like_render(s);
}

/* The camera sees nothing, so the sensors alone decide where the patches are fine. */
static void moved_sensors_get_new_patches(void **state) {
    static const char two_rooms[] =
        "[solver]\nquality = draft\n[sky]\n"
        "[room a]\nmin = 0 0 0\nmax = 4 3 2.5\n[room b]\nmin = 10 0 0\nmax = 14 3 2.5\n"
        "[camera]\nposition = 0 0 9\ntarget = 0 1 20\nwidth = 8\nheight = 8\n";
    session *s = *state;
    s->options.sensors = true;
    load(s->engine, "2 1 1 0 0 1\n", "%s", two_rooms);
    rest(s);
    uint64_t links = rays_of(s, "links");
    load(s->engine, "12 1 1 0 0 1\n", "%s", two_rooms);
    rest(s);
    assert_true(rays_of(s, "links") > links);
}

static void a_clear_sky_follows_the_sun(void **state) {
    session *s = *state;
    load(s->engine, NULL,
         DRAFT ROOM CAMERA "[opening]\nmin = -1 -1 1\nmax = 0 9 2\n[sky]\nmodel = cie12\n"
                           "[sun]\ndirection = 1 0 1\nilluminance = 0\n");
    settle(s);
    EDIT(s, "sun.direction=-2 0 1");
    rest(s);
    assert_like_render(s);
}

static void another_transmittance_gets_new_links(void **state) {
    session *s = *state;
    load(s->engine, NULL, FURNISHED CAMERA);
    settle(s);
    EDIT(s, "material w.transmittance=0.5");
    rest(s);
    assert_like_render(s);
}

static void a_reloaded_scene_keeps_what_it_can(void **state) {
    session *s = *state;
    load(s->engine, NULL, DRAFT ROOM CAMERA "[light]\nposition = 1 2 2\nintensity = 1\n");
    settle(s);
    uint64_t links = rays_of(s, "links");
    load(s->engine, NULL, DRAFT ROOM CAMERA "[light]\nposition = 2 2 2\nintensity = 5\n");
    settle(s);
    assert_int_equal(rays_of(s, "links"), links);
    load(s->engine, NULL, FURNISHED CAMERA);
    rest(s);
    assert_like_render(s);
}

/* The luminaire of the lamps without a basis must outlive the scene that it was first read for. */
static void luminaires_follow_turns_and_reloads(void **state) {
    session *s = *state;
    for (int loads = 0; loads < 2; loads++) {
        load(s->engine, NULL,
             DRAFT ROOM CAMERA "[light a]\nposition = 2 1.5 2\nfile = " SOURCE_DIR
                               "/assets/wallwasher.ldt\n[light crowd]\nposition = .5 .5 2.2\n"
                               "count = 6 3 1\nspacing = .6 1 0\nflux = 20\nfile = " SOURCE_DIR
                               "/assets/downlight.ies\n");
        step(s);
    }
    EDIT(s, "light a.c0=0 1 0");
    settle(s);
    EDIT(s, "light a.c0=-1 0 0");
    rest(s);
    assert_like_render(s);
}

/* Straight below a lamp, on a floor that nothing else lights. */
static void a_spot_is_measured_as_by_a_sensor(void **state) {
    session *s = *state;
    load(s->engine, NULL,
         DRAFT CAMERA "[quad]\ncorner = -4 -4 0\nedge1 = 9 0 0\nedge2 = 0 9 0\n"
                      "[light]\nposition = 1 1 2\nintensity = 100\n");
    s->options.show = LAMBERT_SHOW_ILLUMINANCE;
    rest(s);
    lambert_error error;
    lambert_spot spot = middle_spot(s);
    spot.lux = 0;
    double lux;
    size_t width, height;
    assert_ok(lambert_preview_measure(s->preview, &spot, &lux, &error));
    assert_close(lux, 25, 0.5);
    const float *pixels = lambert_image_pixels(s->frame->image, &width, &height);
    assert_close(pixels[3 * (height / 2 * width + width / 2)], 25, 0.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(after_edits_it_gives_what_render_gives),
        SESSION_TEST(it_goes_on_after_being_cancelled),
        SESSION_TEST(a_new_place_gets_new_patches),
        SESSION_TEST(moved_sensors_get_new_patches),
        SESSION_TEST(a_clear_sky_follows_the_sun),
        SESSION_TEST(another_transmittance_gets_new_links),
        SESSION_TEST(a_reloaded_scene_keeps_what_it_can),
        SESSION_TEST(luminaires_follow_turns_and_reloads),
        SESSION_TEST(a_spot_is_measured_as_by_a_sensor),
    };
    return RUN_WITH_FIXTURE(tests);
}
