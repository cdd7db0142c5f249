/* A light jumps: how soon the patches have settled, and what a frame with every pixel adds. */
#include "base/clock.h"
#include "bench/bench.h"
#include "bench/median.h"
#include "bench/rehearsal.h"
#include "tests/preview/reader.h"

/* The light advances in steps, and is judged between them. Short steps waste work and long ones
 * overshoot, so each of these lengths has a lap of jumps, and the best lap counts. */
static const double GPU_STEPS_S[] = {0.002, 0.004, 0.008, 0}, CPU_STEPS_S[] = {0.02, 0.08, 0};

/* So long that nothing is left out to keep the pace. */
#define UNHURRIED_S 1e3

typedef struct lap {
    double seconds[JUMPS];
    double first_percent[JUMPS], last_percent[JUMPS]; /* the patches' error */
} lap;

static lambert_status begin_jump(rehearsal *h, int jump, lambert_error *error) {
    bool changed;
    TRY(rehearsal_move(h, jump_turn(jump + 1), error));
    job j = job_on(h->preview->device, (lambert_listener){0}, &h->preview->stats, error);
    return progressive_follow(&j, h->scene, h->scene->solver.bounces, &h->preview->current->light,
                              &changed);
}

static lambert_status advance(const rehearsal *h, double seconds, lambert_error *error) {
    bool improved;
    job j = job_on(h->preview->device, (lambert_listener){0}, &h->preview->stats, error);
    TRY(progressive_advance(&j, seconds, &h->preview->current->light, &improved));
    return device_finish(h->preview->device, error);
}

static lambert_status settle(const rehearsal *h, lambert_error *error) {
    while (!progressive_has_converged(&h->preview->current->light))
        TRY(advance(h, UNHURRIED_S, error));
    return LAMBERT_OK;
}

/* The light has moved behind the preview's back, so it is told that its frame is out of date. */
static lambert_status time_frame(const rehearsal *h, double *seconds, lambert_error *error) {
    bool idle;
    h->preview->grade = GRADE_STALE;
    h->preview->is_blended = false;
    double started_s = now_s();
    TRY(rehearsal_step(h, UNHURRIED_S, &idle, error));
    *seconds = now_s() - started_s;
    if (h->preview->grade != GRADE_SHARP)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "the timed frame lacks some of its pixels");
    return LAMBERT_OK;
}

static lambert_status judge(const rehearsal *h, const double *settled, double *percent,
                            lambert_error *error) {
    arena scratch = {0};
    double *lux;
    lambert_status status = read_patch_lux(h->preview, &lux, &scratch, error);
    if (status == LAMBERT_OK)
        *percent = patch_error(h->preview, lux, settled);
    arena_release(&scratch);
    return status;
}

/* The clock stands still while the patches are judged. */
static lambert_status time_jump(rehearsal *h, int jump, double step_s, const double *settled,
                                lap *found, lambert_error *error) {
    TRY(judge(h, settled, &found->first_percent[jump], error));
    double started_s = now_s();
    TRY(begin_jump(h, jump, error));
    do {
        TRY(advance(h, step_s, error));
        found->seconds[jump] += now_s() - started_s;
        TRY(judge(h, settled, &found->last_percent[jump], error));
        started_s = now_s();
    } while (found->last_percent[jump] > SETTLED_PERCENT &&
             !progressive_has_converged(&h->preview->current->light));
    return settle(h, error);
}

/* The first lap finds what the patches settle to in each place, and times the frames. */
static lambert_status survey(rehearsal *h, double *settled[JUMPS], double frame_s[JUMPS],
                             lambert_error *error) {
    for (int jump = 0; jump < JUMPS; jump++) {
        TRY(begin_jump(h, jump, error));
        TRY(settle(h, error));
        TRY(read_patch_lux(h->preview, &settled[jump], &h->memory, error));
        TRY(time_frame(h, &frame_s[jump], error));
    }
    return LAMBERT_OK;
}

static lambert_status time_laps(rehearsal *h, double *settled[JUMPS], report *r, double *relight_s,
                                lambert_error *error) {
    lap best = {0};
    double best_step_s = 0;
    *relight_s = HUGE_VAL;
    const double *step_s = device_is_gpu(h->preview->device) ? GPU_STEPS_S : CPU_STEPS_S;
    for (; *step_s > 0; step_s++) {
        lap found = {0};
        for (int jump = 0; jump < JUMPS; jump++)
            TRY(time_jump(h, jump, *step_s, settled[jump], &found, error));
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

static lambert_status rehearse(rehearsal *h, report *r, lambert_error *error) {
    double *settled[JUMPS], frames_s[JUMPS], relight_s;
    lambert_difference difference;
    TRY(survey(h, settled, frames_s, error));
    TRY(rehearsal_judge(h, &difference, error));
    TRY(time_laps(h, settled, r, &relight_s, error));
    double frame_s = median_of(frames_s, JUMPS);
    report_add(r, "frame_pixels", (double)framebuffer_size(&h->preview->framebuffer), "");
    report_add(r, "frame_ms", 1e3 * frame_s, "after a jump, with every pixel, onto the host");
    report_add(r, "frame_error_percent", difference.mean_percent, "against render");
    report_add(r, "relight_with_frame_ms", 1e3 * (relight_s + frame_s), "");
    return LAMBERT_OK;
}

lambert_status bench_relight(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error) {
    return rehearsal_hold(device, scene, rehearse, r, error);
}
