/* Loads scenes from text, through files in the test's own folder. */
#ifndef TESTS_SCENE_FIXTURE_H
#define TESTS_SCENE_FIXTURE_H

#include "scene/scene.h"
#include "tests/test.h"

#include <string.h>

#define SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define assert_vec(vector, ex, ey, ez, tolerance)                                                  \
    do {                                                                                           \
        assert_near((vector).x, ex, tolerance);                                                    \
        assert_near((vector).y, ey, tolerance);                                                    \
        assert_near((vector).z, ez, tolerance);                                                    \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" does not contain \"%s\"", text, part);                                \
    } while (0)

/* cmocka's state. Each load replaces the scene and the warnings of the last. */
typedef struct fixture {
    lambert_scene *scene;
    lambert_error error;
    char warnings[8192];
    int warning_count;
} fixture;

int fixture_create(void **state);
int fixture_destroy(void **state);

#define RUN_WITH_FIXTURE(tests) cmocka_run_group_tests(tests, fixture_create, fixture_destroy)

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* Writes JSON after turning its single quotes into double ones. */
void write_json(const char *path, char *json);

/* Load a file, expecting success or a message. `settings` is NULL or comes from SETTINGS. */
const lambert_scene *load_file(fixture *f, const char *path, const char *const *settings);
void refuse_file(fixture *f, const char *path, const char *const *settings, const char *message);

/* Write "scene.ini" and load it, expecting success or a message. */
const lambert_scene *load(fixture *f, const char *ini);
void refuse(fixture *f, const char *ini, const char *message);

/* Asserts that every truncation before the last `spare` bytes is an error that names the file. */
void refuse_every_cut(fixture *f, const char *path, const void *data, size_t size, size_t spare);

size_t count_settings(const char *const *settings);

/* Replaces the scene with an edited one. */
const lambert_scene *edit(fixture *f, const char *const *edits);

/* Hands the scene over to the caller. */
lambert_scene *take_scene(fixture *f);

/* Asserts that two scenes' arrays and numbers are bitwise equal. */
void assert_same_scene(const lambert_scene *a, const lambert_scene *b);

/* An OBJ file with a triangle for each of some awkward names of materials. */
enum { ODD_NAME_COUNT = 18 };
void write_odd_model(const char *path);

/* The normal of a triangle, as long as its area. */
vec3 area_vector(const lambert_scene *scene, size_t triangle);
double total_area(const lambert_scene *scene);
box3 bounds_of(const lambert_scene *scene);
const scene_material *material_of(const lambert_scene *scene, size_t triangle);

/* The signed volume of a surface that is closed, or open only in a plane through the origin. */
double enclosed_volume(const lambert_scene *scene);

#endif
