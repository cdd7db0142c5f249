/* Solves scenes that are given as text, on the device that LAMBERT_TEST_DEVICE names. */
#ifndef TESTS_ENGINE_FIXTURE_H
#define TESTS_ENGINE_FIXTURE_H

#include "base/vec.h"
#include "tests/cases/cases.h"
#include "tests/test.h"

enum { MAX_SENSORS = 256, MAX_PIXELS = 32 * 24 };

/* The best quality, made quick by large patches. More keys of the section may follow it. */
#define SOLVER "[solver]\nquality = final\npatch_size = 0.4\n"

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* cmocka's state. Each load replaces all but the device. */
typedef struct fixture {
    lambert_device *device;
    lambert_scene *scene;
    lambert_solution *solution;
    lambert_image *image;
    lambert_reading readings[MAX_SENSORS];
    const void *subject; /* what TEST_WITH gave the test */
} fixture;

int fixture_create(void **state);
int fixture_destroy(void **state);

#define RUN_WITH_FIXTURE(tests) cmocka_run_group_tests(tests, fixture_create, fixture_destroy)

/* A test with a fixture of its own, for a group that has none. */
#define TEST_WITH(name, test, subject)                                                             \
    ((struct CMUnitTest){name, test, fixture_create, fixture_destroy, (void *)(subject)})

/* Loads a file. `settings` is NULL or comes from SETTINGS. */
void load_file(fixture *f, const char *path, const char *const *settings);

/* Loads sections in which z is up, with a sensor for each line of `points`, if any. */
void load(fixture *f, const char *points, const char *format, ...) PRINTF_LIKE(3, 4);

/* Replaces the scene by an edit of it. `relight` also updates the solution. */
void edit_scene(fixture *f, const char *const *edits);
void relight(fixture *f, const char *const *edits);

/* These work on the latest scene. What they return lasts until their next call. */
void solve(fixture *f, lambert_focus focus);
const lambert_reading *read_sensors(fixture *f);
const lambert_image *take_picture(fixture *f, lambert_show show);

/* Takes the arguments of `load`, solves, and yields the readings. */
#define MEASURE(f, ...) (load(f, __VA_ARGS__), solve(f, LAMBERT_FOCUS_ALL), read_sensors(f))

/* A small picture by value, in cd/m2. */
typedef struct snapshot {
    size_t count;
    vec3 pixels[MAX_PIXELS];
} snapshot;

snapshot take_snapshot(fixture *f, lambert_show show);
double mean_luminance(fixture *f, lambert_show show);

/* Solves with a listener that cancels while the flag is set. */
void solve_cancellably(fixture *f, bool *cancelled);

uint64_t rays_in_stage(const lambert_stats *stats, const char *name);

/* Also prints an error that passes but takes more than half of its limit. */
#define assert_close(value, expected, percent)                                                     \
    check_close(value, expected, percent, #value, __FILE__, __LINE__)
void check_close(double value, double expected, double percent, const char *name, const char *file,
                 int line);

/* Prints the errors beside their limits, and tells whether they keep them. */
bool keeps_lux_limits(const test_case *expected, const lambert_reading *readings);

/* The next of a seeded sequence of numbers between `low` and `high`. */
double draw(uint64_t *seed, double low, double high);
vec3 draw_point(uint64_t *seed, vec3 low, vec3 high);

#endif
