/* What the viewer gets from the library while a light moves, without the window. */
#include "base/clock.h"
#include "base/sort.h"
#include "bench/bench.h"
#include "bench/rehearsal.h"
#include "tests/preview/reader.h"

enum { WARM_FRAMES = 15, TIMED_FRAMES = 60, MOST_STEPS = 32 };

/* The patches are judged this long after a jump. */
#define JUDGED_AFTER_S 0.15

static lambert_status step(const rehearsal *h, bool *idle, lambert_error *error) {
    return rehearsal_step(h, 0, idle, error);
}

/* One turn takes all the timed frames, which is faster than a hand would drag. */
static lambert_status time_frames(rehearsal *h, report *r, lambert_error *error) {
    double seconds[TIMED_FRAMES], total = 0, pixels = 0;
    for (int i = -WARM_FRAMES; i < TIMED_FRAMES; i++) {
        bool idle;
        double started_s = now_s();
        TRY(rehearsal_move(h, (double)i / TIMED_FRAMES, error));
        TRY(step(h, &idle, error));
        if (i < 0)
            continue;
        total += seconds[i] = now_s() - started_s;
        pixels += (double)framebuffer_size(&h->preview->framebuffer) / TIMED_FRAMES;
    }
    sort_doubles(seconds, TIMED_FRAMES);
    const scene_camera *camera = h->scene->cameras;
    report_add(r, "patches", (double)lambert_preview_stats(h->preview).patches, "");
    report_add(r, "frames_per_second", TIMED_FRAMES / total, "while the light moves");
    report_add(r, "quick_frame_ms", 1e3 * quantile(seconds, TIMED_FRAMES, 0.5), "the median");
    report_add(r, "quick_frame_ms_p95", 1e3 * quantile(seconds, TIMED_FRAMES, 0.95), "");
    report_add(r, "frame_share_of_pixels", pixels / camera->width / camera->height, "");
    return LAMBERT_OK;
}

typedef struct jump {
    double judged_percent; /* the patches' error after JUDGED_AFTER_S */
    double settled_s;
} jump;

/* The clock runs in the steps alone, frames included, and a step counts when it has ended. */
static lambert_status follow_jump(rehearsal *h, double turn, jump *found, lambert_error *error) {
    double *lux[MOST_STEPS + 1], ended_s[MOST_STEPS + 1] = {0}, *converged;
    size_t count = 1;
    TRY(read_patch_lux(h->preview, &lux[0], &h->memory, error));
    TRY(rehearsal_move(h, turn, error));
    for (bool idle = false; !idle && count <= MOST_STEPS; count++) {
        double started_s = now_s();
        TRY(step(h, &idle, error));
        ended_s[count] = ended_s[count - 1] + now_s() - started_s;
        TRY(read_patch_lux(h->preview, &lux[count], &h->memory, error));
    }
    TRY(rehearsal_settle(h, error));
    TRY(read_patch_lux(h->preview, &converged, &h->memory, error));
    found->settled_s = HUGE_VAL;
    for (size_t i = 0; i < count; i++) {
        double percent = patch_error(h->preview, lux[i], converged);
        if (ended_s[i] <= JUDGED_AFTER_S)
            found->judged_percent = percent;
        if (percent <= SETTLED_PERCENT)
            found->settled_s = lesser(found->settled_s, ended_s[i]);
    }
    return LAMBERT_OK;
}

static lambert_status time_jumps(rehearsal *h, report *r, lambert_error *error) {
    double seconds[JUMPS], worst = 0;
    TRY(rehearsal_settle(h, error));
    for (int i = 0; i < JUMPS; i++) {
        jump found = {0};
        TRY(follow_jump(h, jump_turn(i + 1), &found, error));
        arena_release(&h->memory);
        seconds[i] = found.settled_s;
        worst = greater(worst, found.judged_percent);
    }
    sort_doubles(seconds, JUMPS);
    report_add(r, "shown_relight_ms", 1e3 * quantile(seconds, JUMPS, 0.5),
               "from a jump of the light to a frame of patches within 2 %");
    report_add(r, "patch_error_at_150_ms_percent", worst, "the mean over patches; the worst jump");
    return LAMBERT_OK;
}

static lambert_status rehearse(rehearsal *h, report *r, lambert_error *error) {
    lambert_difference difference;
    TRY(time_frames(h, r, error));
    TRY(rehearsal_judge(h, &difference, error));
    report_add(r, "moving_error_percent", difference.mean_percent, "the last frame against render");
    report_add(r, "moving_error_p95_percent", difference.p95_percent, "");
    return time_jumps(h, r, error);
}

lambert_status bench_preview(lambert_device *device, const lambert_scene *scene, report *r,
                             lambert_error *error) {
    return rehearsal_hold(device, scene, rehearse, r, error);
}
