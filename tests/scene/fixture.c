/* Helpers that load, edit, compare and measure scenes in tests. */
#include "tests/scene/fixture.h"

#include <stdio.h>
#include <stdlib.h>

int fixture_create(void **state) {
    *state = calloc(1, sizeof(fixture));
    return *state ? 0 : -1;
}

int fixture_destroy(void **state) {
    fixture *f = *state;
    lambert_scene_destroy(&f->scene);
    free(f);
    return 0;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    lambert_error error;
    assert_ok(lambert_write_file(path, bytes, size, &error));
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void write_json(const char *path, char *json) {
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    write_text(path, json);
}

static void keep_warning(void *user, const char *message) {
    fixture *f = user;
    size_t length = strlen(f->warnings);
    snprintf(f->warnings + length, sizeof f->warnings - length, "%s\n", message);
    f->warning_count++;
}

size_t count_settings(const char *const *settings) {
    size_t count = 0;
    while (settings && settings[count])
        count++;
    return count;
}

static lambert_status try_load(fixture *f, const char *path, const char *const *settings) {
    lambert_scene_destroy(&f->scene);
    *f = (fixture){0};
    lambert_scene_options options = lambert_scene_defaults();
    options.listener = (lambert_listener){.warning = keep_warning, .user = f};
    options.settings = settings;
    options.setting_count = count_settings(settings);
    return lambert_scene_load(path, &options, &f->scene, &f->error);
}

const lambert_scene *load_file(fixture *f, const char *path, const char *const *settings) {
    if (try_load(f, path, settings) != LAMBERT_OK)
        fail_msg("%s", f->error.message);
    return f->scene;
}

void refuse_file(fixture *f, const char *path, const char *const *settings, const char *message) {
    if (try_load(f, path, settings) != LAMBERT_BAD_INPUT)
        fail_msg("%s was not refused with \"%s\"", path, message);
    assert_null(f->scene);
    assert_contains(f->error.message, message);
}

void refuse_every_cut(fixture *f, const char *path, const void *data, size_t size, size_t spare) {
    for (size_t cut = 0; cut < size - spare; cut++) {
        write_bytes(path, data, cut);
        refuse_file(f, path, NULL, path);
    }
}

const lambert_scene *load(fixture *f, const char *ini) {
    write_text("scene.ini", ini);
    return load_file(f, "scene.ini", NULL);
}

void refuse(fixture *f, const char *ini, const char *message) {
    write_text("scene.ini", ini);
    refuse_file(f, "scene.ini", NULL, message);
}

lambert_scene *take_scene(fixture *f) {
    lambert_scene *scene = f->scene;
    f->scene = NULL;
    return scene;
}

const lambert_scene *edit(fixture *f, const char *const *edits) {
    lambert_scene *before = take_scene(f);
    lambert_error error;
    assert_ok(lambert_scene_edit(before, edits, count_settings(edits), &f->scene, &error));
    lambert_scene_destroy(&before);
    return f->scene;
}

/* Of two arrays whose elements hold a name, and otherwise numbers without padding. */
#define assert_same_named(a, b, array, count)                                                      \
    do {                                                                                           \
        assert_int_equal((a)->count, (b)->count);                                                  \
        for (size_t i = 0; i < (a)->count; i++)                                                    \
            assert_same_element(&(a)->array[i], &(b)->array[i], sizeof *(a)->array,                \
                                &(a)->array[i].name, &(b)->array[i].name);                         \
    } while (0)

static void assert_same_element(const void *a, const void *b, size_t size,
                                const char *const *a_name, const char *const *b_name) {
    size_t before = (size_t)((const char *)a_name - (const char *)a);
    assert_string_equal(*a_name, *b_name);
    assert_memory_equal(a, b, before);
    assert_memory_equal(a_name + 1, b_name + 1, size - before - sizeof *a_name);
}

void assert_same_scene(const lambert_scene *a, const lambert_scene *b) {
    assert_int_equal(a->vertex_count, b->vertex_count);
    assert_int_equal(a->triangle_count, b->triangle_count);
    assert_int_equal(!a->normals, !b->normals);
    assert_memory_equal(a->positions, b->positions, a->vertex_count * sizeof(vec3));
    assert_memory_equal(a->normals, b->normals, a->normals ? a->vertex_count * sizeof(vec3) : 0);
    assert_memory_equal(a->triangles, b->triangles, a->triangle_count * sizeof *a->triangles);
    assert_same_named(a, b, materials, material_count);
    assert_same_named(a, b, lights, light_count);
    assert_same_named(a, b, cameras, camera_count);
    assert_int_equal(a->sensor_count, b->sensor_count);
    for (size_t i = 0; i < a->sensor_count; i++) { /* only some variants have labels */
        assert_string_equal(a->sensors[i].name, b->sensors[i].name);
        assert_memory_equal(&a->sensors[i], &b->sensors[i], offsetof(scene_sensor, name));
    }
    assert_memory_equal(&a->up, &b->up, sizeof a->up);
    assert_memory_equal(&a->sun, &b->sun, sizeof a->sun);
    assert_memory_equal(&a->sky, &b->sky, sizeof a->sky);
    const scene_solver *one = &a->solver, *other = &b->solver;
    assert_true(one->quality == other->quality && one->patch_size_m == other->patch_size_m &&
                one->tolerance == other->tolerance && one->bounces == other->bounces &&
                one->seed == other->seed);
}

void write_odd_model(const char *path) {
    static const char *const names[ODD_NAME_COUNT] = {
        "wall",         "Wall",       "WALL",         "'wall'",   "Material.001",  "a=b",
        "a.emission=1", "two  words", "material",     "Material", "[x]",           "x];y",
        "x\"] ;y",      "it's",       "Material #25", "-1",       "no\u00A0break", "a\\b"};
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("v 0 0 0\nv 1 0 0\nv 0 1 0\n", file);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fprintf(file, "usemtl %s\nf 1 2 3\n", names[i]);
    assert_false(fclose(file));
}

vec3 area_vector(const lambert_scene *scene, size_t triangle) {
    const uint32_t *vertex = scene->triangles[triangle].vertex;
    const vec3 *at = scene->positions;
    return vec_scale(
        vec_cross(vec_sub(at[vertex[1]], at[vertex[0]]), vec_sub(at[vertex[2]], at[vertex[0]])),
        0.5);
}

double enclosed_volume(const lambert_scene *scene) {
    double volume = 0;
    for (size_t i = 0; i < scene->triangle_count; i++)
        volume +=
            vec_dot(area_vector(scene, i), scene->positions[scene->triangles[i].vertex[0]]) / 3;
    return volume;
}

double total_area(const lambert_scene *scene) {
    double area = 0;
    for (size_t i = 0; i < scene->triangle_count; i++)
        area += vec_length(area_vector(scene, i));
    return area;
}

box3 bounds_of(const lambert_scene *scene) {
    box3 bounds = box_empty();
    for (size_t i = 0; i < scene->vertex_count; i++)
        bounds = box_include(bounds, scene->positions[i]);
    return bounds;
}

const scene_material *material_of(const lambert_scene *scene, size_t triangle) {
    return &scene->materials[scene->triangles[triangle].material];
}
