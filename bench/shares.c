/* The lamps' shares of an office's sensors, against a fresh solve for each lamp alone. */
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/sampling.h"
#include "bench/bench.h"
#include "bench/edits.h"

enum { MAX_ALONE = 8, EDITS = 100 };

typedef struct shares_bench {
    lambert_device *device;
    size_t lamps;
    arena memory;
    lambert_scene *dark, *scene;
    lambert_solution *solution;
    lambert_reading *readings;
    lambert_shares *shares;
    double matrix_processor_s;
} shares_bench;

static double processor_s(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Hangs some of the lamps under the ceiling of the dark office, which is 8 by 6 m. */
static lambert_status hang_lamps(shares_bench *b, size_t first, size_t end, lambert_error *error) {
    lambert_scene_destroy(&b->scene);
    TRY(lambert_scene_edit(b->dark, NULL, 0, &b->scene, error));
    for (size_t i = first; i < end; i++) {
        double x = ((double)i + 0.5) / (double)b->lamps, y = fmod(0.3 + 0.618034 * (double)i, 1);
        light_edit place, brightness;
        (void)snprintf(place.text, sizeof place.text, "light %zu.position=%g %g 2.6", i,
                       0.4 + 7.2 * x, 0.4 + 5.2 * y);
        (void)snprintf(brightness.text, sizeof brightness.text, "light %zu.intensity=100", i);
        lambert_scene *more;
        TRY(lambert_scene_edit(b->scene, (const char *[]){place.text, brightness.text}, 2, &more,
                               error));
        lambert_scene_destroy(&b->scene);
        b->scene = more;
    }
    return LAMBERT_OK;
}

static lambert_status solve(shares_bench *b, bool lit_once, lambert_error *error) {
    lambert_solve_options options = lambert_solve_defaults();
    options.focus = LAMBERT_FOCUS_SENSORS;
    options.lit_once = lit_once;
    lambert_solution_destroy(&b->solution);
    return lambert_solve(b->device, b->scene, &options, &b->solution, error);
}

static lambert_status time_matrix(shares_bench *b, double *seconds, lambert_error *error) {
    TRY(hang_lamps(b, 0, b->lamps, error));
    TRY(solve(b, true, error)); /* warm-up: compiles the kernels */
    TRY(lambert_measure(b->solution, b->readings, error));
    double started_s = now_s(), used_s = processor_s();
    TRY(solve(b, false, error));
    TRY(lambert_measure_by_light(b->solution, b->readings, &b->shares, error));
    *seconds = now_s() - started_s;
    b->matrix_processor_s = processor_s() - used_s;
    return LAMBERT_OK;
}

static lambert_status time_edits(shares_bench *b, report *r, lambert_error *error) {
    double started_s = now_s();
    for (size_t i = 0; i < EDITS; i++) {
        TRY(edit_scene(&b->scene, error, "light %zu.dim=%g", i % b->lamps, (double)i / EDITS));
        TRY(lambert_relight(&b->solution, b->scene, error));
        TRY(lambert_measure(b->solution, b->readings, error));
    }
    report_add(r, "dimmed_ms", 1000 * (now_s() - started_s) / EDITS, "edit, relight and measure");
    return LAMBERT_OK;
}

static lambert_status compare(shares_bench *b, const bench_options *given, report *r,
                              lambert_error *error) {
    r->scene = SOURCE_DIR "/tests/cases/office-lamps/scene.ini";
    TRY(lambert_scene_load(r->scene, &given->scene_options, &b->scene, error));
    TRY(lambert_scene_edit(b->scene, (const char *[]){"-light lamp1", "-light lamp2"}, 2, &b->dark,
                           error));
    size_t sensors = b->dark->sensor_count, alone = min_size(b->lamps, MAX_ALONE);
    double matrix_s, alone_s = 0, alone_processor_s = 0, difference = 0;
    TRY(ALLOCATE(&b->memory, b->readings, sensors, error));
    TRY(time_matrix(b, &matrix_s, error));
    report_add(r, "matrix_s", matrix_s, "solve, and measure by light");
    TRY(time_edits(b, r, error));
    for (size_t k = 0; k < alone; k++) {
        size_t own = stratified_index(k, alone, b->lamps);
        TRY(hang_lamps(b, own, own + 1, error));
        double started_s = now_s(), used_s = processor_s();
        TRY(solve(b, true, error));
        TRY(lambert_measure(b->solution, b->readings, error));
        alone_s += (now_s() - started_s) / (double)alone;
        alone_processor_s += (processor_s() - used_s) / (double)alone;
        double dark_lux = dark_lux_of(b->readings, sensors);
        for (size_t i = 0; i < sensors; i++)
            difference += fabs(b->shares->shares[i * b->lamps + own].lux - b->readings[i].lux) /
                          greater(b->readings[i].lux, dark_lux) / (double)(alone * sensors);
    }
    report_add(r, "alone_s", alone_s, "solve and measure one lamp; the mean of up to 8");
    report_add(r, "matrix_processor_s", b->matrix_processor_s, "on the host");
    report_add(r, "alone_processor_s", alone_processor_s, "");
    report_add(r, "share_vs_alone_percent", 100 * difference, "mean difference");
    return LAMBERT_OK;
}

lambert_status bench_shares(lambert_device *device, const bench_options *given, report *r,
                            lambert_error *error) {
    shares_bench b = {device, .lamps = given->lamps};
    lambert_status status = compare(&b, given, r, error);
    lambert_free(b.shares);
    lambert_solution_destroy(&b.solution);
    lambert_scene_destroy(&b.scene);
    lambert_scene_destroy(&b.dark);
    arena_release(&b.memory);
    return status;
}
