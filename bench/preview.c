/* A preview through the first camera while a light moves: frame rate, error and time to settle. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/sort.h"
#include "bench/bench.h"
#include "bench/edits.h"
#include "bench/report.h"
#include "bench/timing.h"
#include "tests/preview/reader.h"

enum { JUMPS = 5 };

/* Patches have settled when their mean error is this small. */
#define SETTLED_PERCENT 2

/* The light's place on its circle, in turns, after some jumps. JUMPS of them bring it back. */
static double jump_turn(int jumps) {
    return 2.0 * jumps / JUMPS;
}

typedef struct moving_light {
    const lambert_scene *original;
    lambert_scene *scene; /* as last edited */
    lambert_preview *preview;
    arena memory;
} moving_light;

typedef lambert_status preview_benchmark(moving_light *m, report *r, lambert_error *error);

/* Edits the scene. The preview sees the edit in its next step. */
static lambert_status move_light(moving_light *m, double turn, lambert_error *error) {
    light_edit edit = edit_light(m->original, position_on_circle(m->original, turn), -1);
    lambert_scene_destroy(&m->scene);
    return lambert_scene_edit(m->original, (const char *[]){edit.text}, 1, &m->scene, error);
}

/* Makes a frame as for a moving scene. 0 seconds stands for the default. */
static lambert_status step_preview(const moving_light *m, double frame_seconds, bool *idle,
                                   lambert_error *error) {
    lambert_preview_options options = lambert_preview_defaults();
    options.moving = true;
    options.frame_seconds = frame_seconds;
    lambert_frame *made = NULL;
    TRY(lambert_preview_step(m->preview, m->scene, &options, &made, idle, error));
    lambert_frame_destroy(&made);
    return LAMBERT_OK;
}

static lambert_status settle_preview(const moving_light *m, lambert_error *error) {
    for (bool idle = false; !idle;)
        TRY(step_preview(m, 0, &idle, error));
    return LAMBERT_OK;
}

/* Compares the last frame with a fresh render. */
static lambert_status compare_with_render(const moving_light *m, lambert_difference *difference,
                                          lambert_error *error) {
    timed_job fresh = {.task = TASK_RENDER, .runs = 1};
    lambert_image *shown = NULL;
    lambert_status status = timed_job_run(&fresh, m->preview->device, m->scene, error);
    if (status == LAMBERT_OK)
        status = read_framebuffer(m->preview, &shown, error);
    if (status == LAMBERT_OK)
        status = lambert_image_compare(shown, fresh.image, difference, NULL, error);
    lambert_image_destroy(&shown);
    timed_job_release(&fresh);
    return status;
}

static lambert_status start_preview(moving_light *m, lambert_device *device, lambert_error *error) {
    if (!has_movable_light(m->original))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s has no lamp or sun to move", m->original->path);
    TRY(lambert_preview_create(device, NULL, &m->preview, error));
    TRY(move_light(m, 0, error));
    return settle_preview(m, error);
}

/* Runs a benchmark on a settled preview, with the light at the start of its circle. */
static lambert_status run_with_preview(lambert_device *device, const lambert_scene *scene,
                                       preview_benchmark *benchmark, report *r,
                                       lambert_error *error) {
    moving_light m = {.original = scene};
    lambert_status status = start_preview(&m, device, error);
    if (status == LAMBERT_OK)
        status = benchmark(&m, r, error);
    arena_release(&m.memory);
    lambert_preview_destroy(&m.preview);
    lambert_scene_destroy(&m.scene);
    return status;
}

/* ---- What the viewer gets, without its window ---- */

enum { WARM_FRAMES = 15, TIMED_FRAMES = 60, MAX_STEPS = 32 };

/* The patches' error is reported for this long after a jump. */
#define ERROR_AFTER_S 0.15

/* One turn takes all the timed frames, which is faster than a hand would drag. */
static lambert_status time_frames(moving_light *m, report *r, lambert_error *error) {
    double seconds[TIMED_FRAMES], total = 0, pixels = 0;
    for (int i = -WARM_FRAMES; i < TIMED_FRAMES; i++) {
        bool idle;
        double started_s = now_s();
        TRY(move_light(m, (double)i / TIMED_FRAMES, error));
        TRY(step_preview(m, 0, &idle, error));
        if (i < 0)
            continue;
        total += seconds[i] = now_s() - started_s;
        pixels += (double)framebuffer_size(&m->preview->framebuffer) / TIMED_FRAMES;
    }
    sort_doubles(seconds, TIMED_FRAMES);
    const scene_camera *camera = m->scene->cameras;
    report_add(r, "patches", (double)lambert_preview_stats(m->preview).patches, "");
    report_add(r, "frames_per_second", TIMED_FRAMES / total, "while the light moves");
    report_add(r, "quick_frame_ms", 1e3 * quantile(seconds, TIMED_FRAMES, 0.5), "the median");
    report_add(r, "quick_frame_ms_p95", 1e3 * quantile(seconds, TIMED_FRAMES, 0.95), "");
    report_add(r, "frame_share_of_pixels", pixels / camera->width / camera->height, "");
    return LAMBERT_OK;
}

typedef struct jump_result {
    double error_percent; /* the patches' error after ERROR_AFTER_S */
    double settled_s;
} jump_result;

/* Only the steps are timed, with their frames, and a step's result counts from its end. */
static lambert_status follow_jump(moving_light *m, double turn, jump_result *found,
                                  lambert_error *error) {
    double *lux[MAX_STEPS + 1], ended_s[MAX_STEPS + 1] = {0}, *converged;
    size_t count = 1;
    TRY(read_patch_lux(m->preview, &lux[0], &m->memory, error));
    TRY(move_light(m, turn, error));
    for (bool idle = false; !idle && count <= MAX_STEPS; count++) {
        double started_s = now_s();
        TRY(step_preview(m, 0, &idle, error));
        ended_s[count] = ended_s[count - 1] + now_s() - started_s;
        TRY(read_patch_lux(m->preview, &lux[count], &m->memory, error));
    }
    TRY(settle_preview(m, error));
    TRY(read_patch_lux(m->preview, &converged, &m->memory, error));
    found->settled_s = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        double percent = patch_error(m->preview, lux[i], converged);
        if (ended_s[i] <= ERROR_AFTER_S)
            found->error_percent = percent;
        if (percent <= SETTLED_PERCENT)
            found->settled_s = lesser(found->settled_s, ended_s[i]);
    }
    return LAMBERT_OK;
}

static lambert_status time_jumps(moving_light *m, report *r, lambert_error *error) {
    double seconds[JUMPS], worst = 0;
    TRY(settle_preview(m, error));
    for (int i = 0; i < JUMPS; i++) {
        jump_result found = {0};
        TRY(follow_jump(m, jump_turn(i + 1), &found, error));
        arena_release(&m->memory);
        seconds[i] = found.settled_s;
        worst = greater(worst, found.error_percent);
    }
    sort_doubles(seconds, JUMPS);
    report_add(r, "shown_relight_ms", 1e3 * quantile(seconds, JUMPS, 0.5),
               "from a jump of the light to a frame of patches within 2 %");
    report_add(r, "patch_error_at_150_ms_percent", worst, "the mean over patches; the worst jump");
    return LAMBERT_OK;
}

static lambert_status measure_preview(moving_light *m, report *r, lambert_error *error) {
    lambert_difference difference;
    TRY(time_frames(m, r, error));
    TRY(compare_with_render(m, &difference, error));
    report_add(r, "moving_error_percent", difference.mean_percent, "the last frame against render");
    report_add(r, "moving_error_p95_percent", difference.p95_percent, "");
    return time_jumps(m, r, error);
}

lambert_status bench_preview(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error) {
    return run_with_preview(device, scene, measure_preview, r, error);
}

/* ---- Relighting alone, and with a frame of every pixel ---- */

/* The solver advances in steps, and its error is found between them. Short steps waste work and
 * long ones overshoot, so the jumps are timed with each of these lengths, and the best counts. */
static const double GPU_STEPS_S[] = {0.002, 0.004, 0.008, 0}, CPU_STEPS_S[] = {0.02, 0.08, 0};

/* A time budget so long that no work is left out. */
#define UNLIMITED_S 1e3

typedef struct jump_series {
    double seconds[JUMPS];
    double first_percent[JUMPS], last_percent[JUMPS]; /* the patches' error */
} jump_series;

static lambert_status begin_jump(moving_light *m, int jump, lambert_error *error) {
    bool changed;
    TRY(move_light(m, jump_turn(jump + 1), error));
    job j = job_on(m->preview->device, (lambert_listener){0}, &m->preview->stats, error);
    return progressive_update(&j, m->scene, m->scene->solver.bounces, &m->preview->current->light,
                              &changed);
}

static lambert_status advance(const moving_light *m, double seconds, lambert_error *error) {
    bool improved;
    job j = job_on(m->preview->device, (lambert_listener){0}, &m->preview->stats, error);
    TRY(progressive_advance(&j, seconds, &m->preview->current->light, &improved));
    return device_finish(m->preview->device, error);
}

static lambert_status converge(const moving_light *m, lambert_error *error) {
    while (!progressive_has_converged(&m->preview->current->light))
        TRY(advance(m, UNLIMITED_S, error));
    return LAMBERT_OK;
}

/* The light has moved without the preview's knowledge, so its frame is marked as out of date. */
static lambert_status time_frame(const moving_light *m, double *seconds, lambert_error *error) {
    bool idle;
    m->preview->refinement = REFINEMENT_STALE;
    m->preview->is_blended = false;
    double started_s = now_s();
    TRY(step_preview(m, UNLIMITED_S, &idle, error));
    *seconds = now_s() - started_s;
    if (m->preview->refinement != REFINEMENT_FULL_RESOLUTION)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "the timed frame lacks some of its pixels");
    return LAMBERT_OK;
}

static lambert_status find_patch_error(const moving_light *m, const double *settled,
                                       double *percent, lambert_error *error) {
    arena scratch = {0};
    double *lux;
    lambert_status status = read_patch_lux(m->preview, &lux, &scratch, error);
    if (status == LAMBERT_OK)
        *percent = patch_error(m->preview, lux, settled);
    arena_release(&scratch);
    return status;
}

/* Finding the patches' error is not timed. */
static lambert_status time_jump(moving_light *m, int jump, double step_s, const double *settled,
                                jump_series *found, lambert_error *error) {
    TRY(find_patch_error(m, settled, &found->first_percent[jump], error));
    double started_s = now_s();
    TRY(begin_jump(m, jump, error));
    do {
        TRY(advance(m, step_s, error));
        found->seconds[jump] += now_s() - started_s;
        TRY(find_patch_error(m, settled, &found->last_percent[jump], error));
        started_s = now_s();
    } while (found->last_percent[jump] > SETTLED_PERCENT &&
             !progressive_has_converged(&m->preview->current->light));
    return converge(m, error);
}

/* Finds the patches' converged illuminance after each jump, and times the frames. */
static lambert_status find_converged(moving_light *m, double *settled[JUMPS], double frame_s[JUMPS],
                                     lambert_error *error) {
    for (int jump = 0; jump < JUMPS; jump++) {
        TRY(begin_jump(m, jump, error));
        TRY(converge(m, error));
        TRY(read_patch_lux(m->preview, &settled[jump], &m->memory, error));
        TRY(time_frame(m, &frame_s[jump], error));
    }
    return LAMBERT_OK;
}

static lambert_status time_step_lengths(moving_light *m, double *settled[JUMPS], report *r,
                                        double *relight_s, lambert_error *error) {
    jump_series best = {0};
    double best_step_s = 0;
    *relight_s = HUGE_VAL;
    const double *step_s = device_is_gpu(m->preview->device) ? GPU_STEPS_S : CPU_STEPS_S;
    for (; *step_s > 0; step_s++) {
        jump_series found = {0};
        for (int jump = 0; jump < JUMPS; jump++)
            TRY(time_jump(m, jump, *step_s, settled[jump], &found, error));
        if (median_of(found.seconds, JUMPS) < *relight_s) {
            best = found;
            best_step_s = *step_s;
            *relight_s = median_of(found.seconds, JUMPS);
        }
    }
    report_add(r, "relight_ms", 1e3 * *relight_s, "from a jump of the light to patches within 2 %");
    report_add(r, "relight_step_ms", 1e3 * best_step_s, "the length of step that did best");
    report_add(r, "relight_jump_percent", median_of(best.first_percent, JUMPS),
               "the patches' mean error before");
    report_add(r, "relight_error_percent", median_of(best.last_percent, JUMPS), "and after");
    return LAMBERT_OK;
}

static lambert_status measure_relight(moving_light *m, report *r, lambert_error *error) {
    double *settled[JUMPS], frames_s[JUMPS], relight_s;
    lambert_difference difference;
    TRY(find_converged(m, settled, frames_s, error));
    TRY(compare_with_render(m, &difference, error));
    TRY(time_step_lengths(m, settled, r, &relight_s, error));
    double frame_s = median_of(frames_s, JUMPS);
    report_add(r, "frame_pixels", (double)framebuffer_size(&m->preview->framebuffer), "");
    report_add(r, "frame_ms", 1e3 * frame_s, "after a jump, with every pixel, onto the host");
    report_add(r, "frame_error_percent", difference.mean_percent, "against render");
    report_add(r, "relight_with_frame_ms", 1e3 * (relight_s + frame_s), "");
    return LAMBERT_OK;
}

lambert_status bench_relight(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error) {
    return run_with_preview(device, scene, measure_relight, r, error);
}
