#include "tests/kernels/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#include "scene/shape/outline.h"

extern const device_source test_kernels;

int fixture_open(void **state) {
    lambert_error error;
    lambert_device *device = NULL;
    assert_ok(lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), &device, &error));
    print_message("on %s\n", lambert_device_describe(device)->name);
    fixture *f = test_malloc(sizeof *f);
    *f = (fixture){.device = device, .memory = {.device = {.device = device}}};
    f->job = job_on(device, (lambert_listener){0}, &f->stats, &f->error);
    *state = f;
    return 0;
}

static void drop_simulation(fixture *f) {
    simulation_release(&f->simulation);
    f->simulation = (simulation){0};
    lambert_scene_destroy(&f->scene);
}

int fixture_clear(void **state) {
    fixture *f = *state;
    drop_simulation(f);
    workspace_release(&f->memory);
    return 0;
}

int fixture_close(void **state) {
    fixture *f = *state;
    if (f) {
        lambert_device_destroy(&f->device);
        test_free(f);
    }
    return 0;
}

void fixture_check(const fixture *f, lambert_status status) {
    if (status != LAMBERT_OK)
        fail_msg("%s", f->error.message);
}

simulation *solve_text(fixture *f, const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    int size = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    assert_in_range(size, 0, sizeof text - 1);

    lambert_error error;
    drop_simulation(f);
    assert_ok(lambert_write_file("scene.ini", text, (size_t)size, &error));
    assert_ok(lambert_scene_load("scene.ini", NULL, &f->scene, &error));
    lambert_solve_options options = lambert_solve_defaults();
    fixture_check(f, simulation_begin(&f->job, f->scene, &f->simulation));
    fixture_check(f, solve_scene(&f->job, &options, &f->simulation));
    return &f->simulation;
}

static simulation *upload_scene(fixture *f, const lambert_scene *scene) {
    simulation *s = &f->simulation;
    s->transport.scale = s->transport.space_count = 1;
    assert_stage(f, geometry_build(&f->job, scene, &s->geometry));
    assert_stage(f, lights_upload(&f->job, scene, &s->geometry, &s->transport, lighting_of(scene),
                                  &s->lights));
    return s;
}

simulation *upload_file(fixture *f, const char *path) {
    lambert_error error;
    drop_simulation(f);
    assert_ok(lambert_scene_load(path, NULL, &f->scene, &error));
    return upload_scene(f, f->scene);
}

simulation *upload_triangles(fixture *f, const vec3 *corners, size_t triangle_count) {
    drop_simulation(f);
    lambert_scene *scene = ARRAY(f, lambert_scene, 1);
    *scene = (lambert_scene){.references = ARRAY(f, atomic_size_t, 1),
                             .vertex_count = 3 * triangle_count,
                             .positions = ARRAY(f, vec3, 3 * triangle_count),
                             .triangle_count = triangle_count,
                             .triangles = ARRAY(f, scene_triangle, triangle_count),
                             .material_count = 1,
                             .materials = ARRAY(f, scene_material, 1),
                             .outline = ARRAY(f, scene_outline, 1)};
    scene->outline->bounds = box_empty();
    *scene->references = 1;
    scene->materials[0] = (scene_material){.name = "glow", .emission = {1, 1, 1}};
    for (uint i = 0; i < 3 * triangle_count; i++) {
        scene->positions[i] = corners[i];
        scene->outline->bounds = box_include(scene->outline->bounds, corners[i]);
        scene->triangles[i / 3].vertex[i % 3] = i;
        scene->triangles[i / 3].face = i / 3;
    }
    return upload_scene(f, scene);
}

vec3 *random_triangles(fixture *f, rng *d, size_t triangle_count, double size) {
    vec3 *corners = ARRAY(f, vec3, 3 * triangle_count);
    for (size_t i = 0; i < 3 * triangle_count; i++)
        corners[i] =
            i % 3 ? vec_add(corners[i - i % 3], random_point(d, size)) : random_point(d, 1);
    return corners;
}

void *fixture_array(fixture *f, size_t count, size_t size) {
    lambert_error error;
    void *array = arena_allocate(&f->memory.host, count, size, &error);
    assert_non_null(array);
    return array;
}

device_buffer *fixture_upload(fixture *f, const char *type, size_t size, size_t count,
                              const void *data) {
    lambert_error error;
    device_buffer *buffer = NULL;
    assert_ok(buffer_create(&f->memory.device, &buffer, type, size, count, data, &error));
    return buffer;
}

void *fixture_download(fixture *f, const device_buffer *buffer, size_t count, size_t size) {
    lambert_error error;
    void *data = fixture_array(f, count, size);
    assert_ok(buffer_read(buffer, 0, count, data, &error));
    return data;
}

void run_exposed(fixture *f, device_launch *launch) {
    lambert_error error;
    assert_ok(device_build(f->device, &test_kernels, launch->features, &error));
    LAUNCH_ARGS(launch, VALUE(uint, (uint)launch->items));
    assert_ok(device_run(f->device, launch, &error));
}
