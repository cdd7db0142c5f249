/* `oclgrind_tour cpu|gpu STOP` takes a tiny scene through some kernels, in that device's shape. All
 * stops together reach every kernel. So few rays say little: the verdict is Oclgrind's. */
#include <string.h>

#include "render/kernels/types.h"
#include "sim/device/internal.h"

#include "sim/columns/joint.h"
#include "sim/receivers/patch_light.h"
#include "solution/solution.h"
#include "tests/images.h"
#include "tests/preview/fixture.h"
#include "tests/skies.h"

static void bake(fixture *f, const char *lightmap, size_t size) {
    lambert_error error;
    lambert_bake_options options = lambert_bake_defaults();
    options.output = "baked.glb";
    options.lightmap = lightmap;
    options.size = size;
    assert_ok(lambert_bake(f->solution, &options, &error));
}

static void visit_still(void **state) {
    fixture *f = *state;
    load_file(f, "plain.ini", NULL);
    solve(f, LAMBERT_FOCUS_ALL);
    const lambert_reading *readings = read_sensors(f);
    assert_true(readings[0].lux > 0 && !readings[0].buried);
    assert_true(readings[1].buried);
    assert_true(mean_luminance(f, LAMBERT_SHOW_LIT) > 0);
}

/* So few walks never find a bias, so the links are declared to leak. */
static void visit_gaps(void **state) {
    fixture *f = *state;
    lambert_error error;
    load_file(f, "plain.ini", NULL);
    solve(f, LAMBERT_FOCUS_ALL);
    job j = solution_job(f->solution, &error);
    world w = simulation_world(&f->solution->simulation);
    assert_ok(STAGE(&j, "direct", direct_light(&j, &w)));
    assert_ok(solve_bounces(&j, &w, LINKS_LEAK, false));
    f->solution->simulation.transport.space_count = 2; /* so few patches never form a space */
    assert_true(read_sensors(f)[0].lux > 0);
}

/* Measuring as many lights as are swept together would take too long. */
static void visit_joint(void **state) {
    fixture *f = *state;
    lambert_error error;
    joint_solver joint = {0};
    load_file(f, "plain.ini", NULL);
    solve(f, LAMBERT_FOCUS_ALL);
    job j = solution_job(f->solution, &error);
    world w = simulation_world(&f->solution->simulation);
    assert_ok(STAGE(&j, "links", joint_create(&j, &w, true, &joint)));
    assert_ok(joint_store(&j, &joint, joint.columns - 1, w.radiosity));
    assert_ok(block_solve(&j, &joint.block));
    assert_ok(joint_load(&j, &joint, joint.columns - 1, w.transport, w.radiosity));
    assert_true(read_sensors(f)[0].lux > 0);
    joint_release(&joint);
}

static void visit_lobes(void **state) {
    fixture *f = *state;
    load_file(f, "lobes.ini", NULL);
    solve(f, LAMBERT_FOCUS_ALL);
    assert_true(read_sensors(f)[0].lux > 0);
    assert_true(mean_luminance(f, LAMBERT_SHOW_LIT) > 0);
}

static void visit_slats(void **state) {
    fixture *f = *state;
    load_file(f, "slats.ini", NULL);
    solve(f, LAMBERT_FOCUS_SENSORS);
    assert_true(read_sensors(f)[0].lux > 0);
}

/* The lamps move away from the one probe, which would not be valid beside them. */
static void visit_probes(void **state) {
    fixture *f = *state;
    lambert_error error;
    lambert_probe_options options = lambert_probe_defaults();
    options.output = "probes.json";
    options.spacing = 2;
    load_file(f, "lobes.ini",
              SETTINGS("light.position=1.7 1 1.5", "light spot.position=0.3 1 0.5"));
    assert_ok(lambert_bake_probes(f->device, f->scene, &options, NULL, &error));
}

static void visit_year(void **state) {
    fixture *f = *state;
    lambert_error error;
    lambert_year *year;
    const char *hour = "place Here\nlatitude 48\nlongitude 0\ntime_zone 0\nsite_elevation 0\n"
                       "weather_data_file_units 1\n3 21 11.5 500 100\n3 21 12.5 500 100\n";
    assert_ok(lambert_write_file("noon.wea", hour, strlen(hour), &error));
    load_file(f, "plain.ini", SETTINGS("weather.file=noon.wea"));
    assert_ok(lambert_solve_year(f->device, f->scene, NULL, &year, &error));
    assert_true(lambert_year_readings(year)[0].metrics.mean_lux > 0);
    lambert_year_destroy(&year);
}

static void visit_heat(void **state) {
    fixture *f = *state;
    lambert_error error;
    lambert_heat *heat;
    load_file(f, "plates.ini", NULL);
    assert_ok(lambert_solve_heat(f->device, f->scene, NULL, &heat, &error));
    assert_true(lambert_heat_balance(heat).lost_w > 0);
    lambert_heat_destroy(&heat);
}

static void visit_unlit(void **state) {
    fixture *f = *state;
    load_file(f, "rug.ini", NULL);
    solve(f, LAMBERT_FOCUS_SURFACES);
    bake(f, NULL, 16);
}

static void visit_animation(void **state) {
    fixture *f = *state;
    load_file(f, "painted.ini", NULL);
    solve(f, LAMBERT_FOCUS_ALL);
    assert_true(mean_luminance(f, LAMBERT_SHOW_LIT) > 0);
    bake(f, "lightmap.exr", 32);
}

/* A preview does this only in a picture far too large for Oclgrind. The sides leave remainders. */
static void downsample_pixel_infos(lambert_device *device) {
    enum { WIDTH = 7, HEIGHT = 4, STRIDE = 3, KEPT = 3 * 2 };
    lambert_error error;
    device_pool pool = {.device = device};
    device_buffer *all, *kept;
    assert_ok(BUFFER_CREATE(&pool, &all, pixel_info, (size_t)WIDTH * HEIGHT, NULL, &error));
    assert_ok(BUFFER_CREATE(&pool, &kept, pixel_info, KEPT, NULL, &error));
    device_launch launch = {.kernel = "downsample_pixel_infos", .items = KEPT};
    LAUNCH_ARGS(&launch, all, VALUE(uint, WIDTH), VALUE(uint, HEIGHT), VALUE(uint, STRIDE), kept);
    assert_ok(device_run(device, &launch, &error));
    assert_ok(device_finish(device, &error));
    pool_release(&pool);
}

static void visit_preview(void **state) {
    session *s = *state;
    load_file(s->engine, "painted.ini", NULL);
    s->options.sensors = true;
    s->options.frame_seconds = 1e6; /* so that the clock decides nothing */
    settle(s);
    assert_true(s->frame->readings[0].lux > 0);

    EDIT(s, "light torch.dim=0.1");
    lambert_spot spot = middle_spot(s);
    s->options.traced = &spot;
    s->options.show = LAMBERT_SHOW_ILLUMINANCE;
    step(s);
    assert_true(s->frame->link_count > 0);
    downsample_pixel_infos(s->engine->device);
}

static const char *shape;

/* Oclgrind claims every type of device, and the type is all that chooses the kernels' shape. */
static int set_up(void **state) {
    write_sky("sky.hdr",
              &(test_sky){4, {10, 10, 10}, .spots = {{{-1, 0.4, 0.4}, {900, 900, 900}, 20}}});
    write_sky("sun.hdr", &(test_sky){64, .spots = {{{1, 0.2, 0.8}, {900, 900, 900}, 2}}});
    write_checker("tiles.tga", 8, 0xc08040ff, 0x204080ff);
    write_checker("screen.tga", 4, 0x80808000, 0x808080c0);
    if (fixture_create(state) != 0)
        return -1;
    ((fixture *)*state)->device->info.type = shape;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3 || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "gpu") != 0))
        return 2;
    shape = argv[1];
    cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest stops[] = {
        {.name = "still", visit_still},
        {.name = "animation", visit_animation},
        {.name = "preview", visit_preview, session_create, session_destroy},
        {.name = "gaps", visit_gaps},
        {.name = "joint", visit_joint},
        {.name = "lobes", visit_lobes},
        {.name = "slats", visit_slats},
        {.name = "probes", visit_probes},
        {.name = "unlit", visit_unlit},
        {.name = "year", visit_year},
        {.name = "heat", visit_heat},
    };
    return cmocka_run_group_tests(stops, set_up, fixture_destroy);
}
