/* Any number of threads on the host gives the same bytes, in jobs large enough to run in
 * parallel. */
#include "base/threads.h"
#include "image/formats.h"
#include "sim/transport/patches.h"
#include "tests/kernels/fixture.h"

/* OpenMP's own, declared here since the linter runs without its header. */
void omp_set_num_threads(int count);

#define BALL(name, position)                                                                       \
    "[model " name "]\nfile = " SOURCE_DIR "/tests/cases/sphere-emitters/model.obj\n"              \
    "scale = 0.1\nposition = " position "\n"

static const char SCENE[] =
    "[solver]\npatch_size = 0.03\n[room hall]\nmin = 0 0 0\nmax = 4 3 2\n"
    "[camera]\nposition = 0.2 0.3 0.5\ntarget = 3 2 1\n" /* and the first ball twice: */
    BALL("a", "2 1 1") BALL("b", "2 1 1") BALL("c", "3 2 0.1") BALL("d", "1 2 1.5");

/* Returns a digest of everything that the links depend on. */
static digest build_patches(fixture *f, int threads) {
    lambert_error error;
    omp_set_num_threads(threads);
    simulation_release(&f->simulation);
    f->simulation = (simulation){0};
    geometry *g = &f->simulation.geometry;
    transport *t = &f->simulation.transport;
    assert_stage(f, geometry_build(&f->job, f->scene, g));
    assert_stage(
        f, patches_build(&f->job, f->scene, &(mesh_request){LAMBERT_FOCUS_ALL, .scale = 1}, g, t));
    assert_true(3 * g->mesh.count > PARALLEL_ITEMS && t->patch_count > PARALLEL_ITEMS);
    device_launch launch = ray_launch(g, "cast_links", 0, 0);
    launch_patch_lookup(&launch, t);
    LAUNCH_ARGS(&launch, t->patches, t->points, t->first_members, t->members);
    digest sum;
    assert_ok(launch_fingerprint(f->device, &launch, &f->memory.host, &sum, &error));
    digest_add(&sum, t->pilots, t->pilot_count * sizeof *t->pilots);
    return sum;
}

static void patches_and_clusters_are_the_same(void **state) {
    fixture *f = *state;
    lambert_error error;
    assert_ok(lambert_write_file("scene.ini", SCENE, sizeof SCENE - 1, &error));
    assert_ok(lambert_scene_load("scene.ini", NULL, &f->scene, &error));
    digest alone = build_patches(f, 1), together = build_patches(f, 5);
    assert_memory_equal(&alone, &together, sizeof alone);
}

static void picture_files_are_the_same(void **state) {
    fixture *f = *state;
    lambert_image image = {.width = 500, .height = 400};
    image.pixels = ARRAY(f, float, 3 * image.width * image.height);
    rng d = 1;
    for (size_t i = 0; i < 3 * image.width * image.height; i++)
        image.pixels[i] = (float)random_uniform(&d, 0, (double)i);
    image_encoder *const encoders[] = {encode_png, encode_exr};
    for (size_t i = 0; i < COUNT_OF(encoders); i++) {
        lambert_error error;
        byte_span alone, together;
        omp_set_num_threads(1);
        assert_ok(encoders[i](&image, &f->memory.host, &alone, &error));
        omp_set_num_threads(5);
        assert_ok(encoders[i](&image, &f->memory.host, &together, &error));
        assert_int_equal(alone.size, together.size);
        assert_memory_equal(alone.bytes, together.bytes, alone.size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        kernel_test(patches_and_clusters_are_the_same),
        kernel_test(picture_files_are_the_same),
    };
    return RUN_KERNEL_TESTS(tests);
}
