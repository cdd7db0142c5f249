/* lambert-bench: the engine's speed and error, beside the classic kernel, the memory and Embree. */
#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/csr.h"
#include "bench/edits.h"

extern const device_source bench_kernels;

enum { CPU_PATCHES = 100000, GPU_PATCHES = 1000000 };
enum { FRAME_WIDTH = 1920, FRAME_HEIGHT = 1080 };

typedef struct benchmark {
    bench_options given;
    report report;
    lambert_device *device;
    lambert_scene *scene;
    timed_job solved;
    workspace scratch;
} benchmark;

/* The modes that move a light keep the scene's own patches, unless --patches is given. */
static size_t patches_wanted(const benchmark *b) {
    if (b->given.patches > 0 || b->scene->solver.patch_size_m > 0 ||
        b->given.mode == MODE_PREVIEW || b->given.mode == MODE_FRAMES)
        return b->given.patches;
    return device_is_gpu(b->device) ? GPU_PATCHES : CPU_PATCHES;
}

static lambert_status load_scene(benchmark *b, lambert_error *error) {
    const bench_options *given = &b->given;
    b->report.scene = given->scene_path ? given->scene_path : SOURCE_DIR "/configs/gallery.ini";
    return lambert_scene_load(b->report.scene, &given->scene_options, &b->scene, error);
}

static lambert_status prepare_scene(benchmark *b, lambert_error *error) {
    double compile_s;
    TRY(load_scene(b, error));
    TRY(set_patch_count(b->device, &b->scene, patches_wanted(b), &compile_s, error));
    report_add(&b->report, "compile_s", compile_s, "building the solver, or finding it in a cache");
    return LAMBERT_OK;
}

static lambert_status solve_and_sweep(benchmark *b, lambert_error *error) {
    b->solved = (timed_job){.task = TASK_SOLVE, .runs = b->given.runs};
    TRY(timed_job_run(&b->solved, b->device, b->scene, error));
    report_solve(&b->report, &b->solved);
    TRY(device_build(b->device, &bench_kernels, 0, error));
    job j = solution_job(b->solved.solution, error);
    TRY(bench_sweeps(&j, &b->solved.solution->simulation, &b->scratch, &b->report));
    workspace_release(&b->scratch);
    return LAMBERT_OK;
}

static lambert_status relight(benchmark *b, lambert_error *error) {
    TRY(edit_scene(&b->scene, error, "camera %s.width=%d", b->scene->cameras->name, FRAME_WIDTH));
    TRY(edit_scene(&b->scene, error, "camera %s.height=%d", b->scene->cameras->name, FRAME_HEIGHT));
    return bench_relight(b->device, b->scene, &b->report, error);
}

static lambert_status add_case(benchmark *b, const char *name, const char *folder,
                               lambert_error *error) {
    const char *quality = "solver.quality=draft";
    lambert_scene_options options = lambert_scene_defaults();
    options.settings = &quality;
    options.setting_count = 1;
    b->report.prefix = name;
    return bench_case(b->device, folder, &options, b->given.runs, &b->report, error);
}

static lambert_status measure_all(benchmark *b, lambert_error *error) {
    TRY(solve_and_sweep(b, error));
    job j = solution_job(b->solved.solution, error);
    TRY(bench_rays(&j, &b->solved.solution->simulation, &b->scratch, &b->report));
    workspace_release(&b->scratch);
    timed_job_release(&b->solved);
    if (has_movable_light(b->scene))
        TRY(relight(b, error));
    if (b->given.scene_path)
        return LAMBERT_OK;
    TRY(add_case(b, "cornell", SOURCE_DIR "/tests/cases/cornell", error));
    return add_case(b, "hall", SOURCE_DIR "/bench/hall", error);
}

static lambert_status measure(benchmark *b, lambert_error *error) {
    const bench_options *given = &b->given;
    report *r = &b->report;
    if (given->mode == MODE_SCALING)
        return bench_scaling(given, r, error);
    if (given->mode == MODE_EXPORT) {
        TRY(load_scene(b, error));
        return export_scene(b->scene, given->subject, error);
    }
    TRY(lambert_device_open(given->device_choice, &b->device, error));
    r->device = *lambert_device_describe(b->device);
    b->scratch.device.device = b->device;
    if (given->mode == MODE_CASE) {
        r->scene = given->subject;
        return bench_case(b->device, given->subject, &given->scene_options, given->runs, r, error);
    }
    if (given->mode == MODE_SHARES)
        return bench_shares(b->device, given, r, error);
    if (given->mode == MODE_STREET || given->mode == MODE_OFFICE)
        return bench_factors(b->device, given, r, error);
    TRY(prepare_scene(b, error));
    switch (given->mode) {
    case MODE_MATRIX:
        TRY(solve_and_sweep(b, error));
        return csr_save(&b->solved.solution->simulation.transport, given->subject, &b->scratch.host,
                        error);
    case MODE_PREVIEW:
        return bench_preview(b->device, b->scene, r, error);
    case MODE_FRAMES:
        return bench_frames(b->device, b->scene, r, error);
    default:
        return measure_all(b, error);
    }
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], "--help") == 0)
        return fputs(USAGE, stdout) == EOF;
    benchmark b = {0};
    arena memory = {0};
    lambert_error error;
    lambert_status status = bench_options_read(count, words, &b.given, &memory, &error);
    if (status == LAMBERT_OK)
        status = measure(&b, &error);
    if (status == LAMBERT_OK && b.report.count > 0)
        status = report_print(&b.report, b.given.as_json, &error);
    workspace_release(&b.scratch);
    timed_job_release(&b.solved);
    lambert_scene_destroy(&b.scene);
    lambert_device_destroy(&b.device);
    arena_release(&memory);
    if (status == LAMBERT_OK)
        return 0;
    (void)fprintf(stderr, "lambert-bench: %s\n", error.message);
    return status == LAMBERT_BAD_INPUT ? 2 : 3;
}
