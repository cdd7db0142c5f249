/* A device for each program, and a simulation and memory for each test. The variable
 * LAMBERT_TEST_DEVICE chooses the device as --device does. These helpers fail the test on error. */
#ifndef TESTS_KERNELS_FIXTURE_H
#define TESTS_KERNELS_FIXTURE_H

#include "sim/solve.h"
#include "tests/kernels/random.h"
#include "tests/test.h"

typedef struct fixture {
    lambert_device *device;
    lambert_scene *scene;
    simulation simulation;
    job job;
    lambert_stats stats;
    lambert_error error; /* the job's */
    workspace memory;
} fixture;

int fixture_open(void **state);
int fixture_clear(void **state);
int fixture_close(void **state);

#define kernel_test(function) cmocka_unit_test_teardown(function, fixture_clear)
#define RUN_KERNEL_TESTS(tests) cmocka_run_group_tests(tests, fixture_open, fixture_close)

/* Asserts that work on the fixture's job succeeds, as a stage. */
#define assert_stage(f, work) fixture_check(f, STAGE(&(f)->job, "test", work))
void fixture_check(const fixture *f, lambert_status status);

/* Each of the following replaces the simulation before it. */

/* Loads a scene from its text, and solves it in the way that keeps its points. */
simulation *solve_text(fixture *f, const char *format, ...) PRINTF_LIKE(2, 3);

/* Only the mesh, the BVH and the lights of a file, or of glowing triangles with three corners each.
 */
simulation *upload_file(fixture *f, const char *path);
simulation *upload_triangles(fixture *f, const vec3 *corners, size_t triangle_count);

/* Three corners a triangle, scattered about the origin, each within `size` of its first corner. */
vec3 *random_triangles(fixture *f, rng *d, size_t triangle_count, double size);

/* A zeroed array on the host. */
#define ARRAY(f, type, count) ((type *)fixture_array(f, count, sizeof(type)))
/* A buffer on the device, copied from `data` or zeroed. */
#define UPLOAD(f, type, count, data) fixture_upload(f, #type, sizeof(type), count, data)
#define DOWNLOAD(f, type, count, buffer) ((type *)fixture_download(f, buffer, count, sizeof(type)))

void *fixture_array(fixture *f, size_t count, size_t size);
device_buffer *fixture_upload(fixture *f, const char *type, size_t size, size_t count,
                              const void *data);
void *fixture_download(fixture *f, const device_buffer *buffer, size_t count, size_t size);

/* Runs a kernel of exposed.cl, after appending the count of items as its last argument. */
void run_exposed(fixture *f, device_launch *launch);

#endif
