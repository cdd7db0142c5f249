#include "tests/engine/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int fixture_create(void **state) {
    fixture *f = calloc(1, sizeof *f);
    if (!f)
        return -1;
    f->subject = *state;
    lambert_error error;
    if (lambert_device_open(getenv("LAMBERT_TEST_DEVICE"), &f->device, &error) != LAMBERT_OK) {
        print_error("%s\n", error.message);
        free(f);
        return -1;
    }
    *state = f;
    return 0;
}

static void forget_scene(fixture *f) {
    lambert_image_destroy(&f->image);
    lambert_solution_destroy(&f->solution);
    lambert_scene_destroy(&f->scene);
}

int fixture_destroy(void **state) {
    fixture *f = *state;
    if (f) {
        forget_scene(f);
        lambert_device_destroy(&f->device);
    }
    free(f);
    return 0;
}

void load_file(fixture *f, const char *path, const char *const *settings) {
    forget_scene(f);
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = settings;
    while (settings && settings[options.setting_count])
        options.setting_count++;
    lambert_error error;
    assert_ok(lambert_scene_load(path, &options, &f->scene, &error));
}

void load(fixture *f, const char *points, const char *format, ...) {
    lambert_error error;
    if (points)
        assert_ok(lambert_write_file("points.pts", points, strlen(points), &error));
    FILE *file = fopen("scene.ini", "w");
    assert_non_null(file);
    fprintf(file, "[scene]\nup = z\n%s", points ? "[sensors]\nfile = points.pts\n" : "");
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    assert_int_equal(fclose(file), 0);
    load_file(f, "scene.ini", NULL);
}

/* The scene before goes at once: a solution keeps what it needs. */
void edit_scene(fixture *f, const char *const *edits) {
    size_t count = 0;
    while (edits[count])
        count++;
    lambert_error error;
    lambert_scene *edited;
    assert_ok(lambert_scene_edit(f->scene, edits, count, &edited, &error));
    lambert_scene_destroy(&f->scene);
    f->scene = edited;
}

void relight(fixture *f, const char *const *edits) {
    lambert_error error;
    edit_scene(f, edits);
    assert_ok(lambert_relight(&f->solution, f->scene, &error));
}

void solve(fixture *f, lambert_focus focus) {
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = focus;
    lambert_error error;
    lambert_solution_destroy(&f->solution);
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
}

const lambert_reading *read_sensors(fixture *f) {
    assert_in_range(lambert_scene_sensor_count(f->scene), 1, MAX_SENSORS);
    lambert_error error;
    assert_ok(lambert_measure(f->solution, f->readings, &error));
    return f->readings;
}

const lambert_image *take_picture(fixture *f, lambert_show show) {
    lambert_render_options options = lambert_render_defaults();
    options.show = show;
    lambert_error error;
    lambert_image_destroy(&f->image);
    assert_ok(lambert_render(f->solution, &options, &f->image, &error));
    return f->image;
}

snapshot take_snapshot(fixture *f, lambert_show show) {
    size_t width, height;
    const float *pixel = lambert_image_pixels(take_picture(f, show), &width, &height);
    snapshot taken = {.count = width * height};
    assert_in_range(taken.count, 1, MAX_PIXELS);
    for (size_t i = 0; i < taken.count; i++, pixel += 3)
        taken.pixels[i] = (vec3){pixel[0], pixel[1], pixel[2]};
    return taken;
}

double mean_luminance(fixture *f, lambert_show show) {
    snapshot taken = take_snapshot(f, show);
    double sum = 0;
    for (size_t i = 0; i < taken.count; i++)
        sum += luminance(taken.pixels[i]);
    return sum / (double)taken.count;
}

void check_close(double value, double expected, double percent, const char *name, const char *file,
                 int line) {
    double miss = fabs(value - expected), limit = fabs(expected) * percent / 100;
    if (miss <= limit / 2)
        return;
    print_message("line %d: %s is %.7g for %.7g: %+.3g %% of at most %g %%\n", line, name, value,
                  expected, 100 * (value / expected - 1), percent);
    if (!(miss <= limit))
        _fail(file, line);
}

bool keeps_lux_limits(const test_case *expected, const lambert_reading *readings) {
    const case_limits *limits = &expected->limits;
    lux_errors errors = case_lux_errors(expected, readings);
    bool keeps =
        errors.mean_percent <= limits->lux_mean && errors.worst_percent <= limits->lux_worst;
    print_message("%s: mean %.2f %% of %g, worst %.2f %% of %g%s\n", expected->name,
                  errors.mean_percent, limits->lux_mean, errors.worst_percent, limits->lux_worst,
                  keeps ? "" : ": TOO MUCH");
    for (size_t i = 0; !keeps && i < expected->sensor_count; i++)
        if (!(fabs(readings[i].lux - expected->lux[i]) <=
              expected->lux[i] * limits->lux_mean / 100))
            print_message("  sensor %zu reads %g lx for %g\n", i + 1, readings[i].lux,
                          expected->lux[i]);
    return keeps;
}

/* A linear congruential generator with the constants of Knuth's MMIX. */
double draw(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

/* In statements, since C leaves the order of initialisers open. */
vec3 draw_point(uint64_t *seed, vec3 low, vec3 high) {
    double x = draw(seed, low.x, high.x);
    double y = draw(seed, low.y, high.y);
    return (vec3){x, y, draw(seed, low.z, high.z)};
}

static bool is_set(void *flag) {
    return *(bool *)flag;
}

// NOLINTNEXTLINE(readability-non-const-parameter): a listener's `user` is not constant
void solve_cancellably(fixture *f, bool *cancelled) {
    lambert_error error;
    lambert_solve_options options = lambert_solve_defaults();
    options.listener = (lambert_listener){.cancelled = is_set, .user = cancelled};
    lambert_solution_destroy(&f->solution);
    assert_ok(lambert_solve(f->device, f->scene, &options, &f->solution, &error));
}

uint64_t rays_in_stage(const lambert_stats *stats, const char *name) {
    for (size_t i = 0; i < stats->stage_count; i++)
        if (strcmp(stats->stages[i].name, name) == 0)
            return stats->stages[i].rays;
    return 0;
}
