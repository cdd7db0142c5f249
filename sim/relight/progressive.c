#include "sim/relight/progressive.h"

#include "base/clock.h"
#include "scene/changes.h"
#include "sim/geometry/materials.h"
#include "sim/receivers/patch_light.h"
#include "sim/transport/links.h"

/* Direct light gets this many rounds before the links get any time. */
enum { FIRST_ROUNDS = 4 };

/* The light of a dark room dies away for ever, so the batches have a limit beside the tolerance. */
#define TOLERANCE 0.005
enum { MOST_BATCHES = 12 };

/* Counted bounces start from nothing, and a frame should not show too few of them. */
enum { LEAST_BOUNCES_AT_ONCE = 8 };

enum { FLUX_SUMS = 4096 };

/* ---- Life ---- */

void live_listen(live *l, bool on) {
    lambert_listener warnings = {.warning = l->listener.warning, .user = l->listener.user};
    l->solution->options.listener = on ? l->listener : warnings;
}

lambert_status live_create(live *l, lambert_device *device, const lambert_scene *scene,
                           const lambert_listener *listener, lambert_error *error) {
    *l = (live){.listener = *listener};
    lambert_solve_options options = {.focus = LAMBERT_FOCUS_ALL, .listener = *listener};
    TRY(solution_begin(device, scene, &options, &l->solution, error));
    lambert_solution *s = l->solution;
    live_listen(l, false);
    l->bounces = scene->solver.bounces;
    l->layers.solution = s;
    TRY(links_allocate(s, error));
    TRY(direct_allocate(s, error));
    TRY(BUFFER_CREATE(&s->kept.device, &l->source, float4, s->patch_count, NULL, error));
    TRY(BUFFER_CREATE(&s->kept.device, &l->sampled, float4, s->patch_count, NULL, error));
    TRY(solver_create(&l->solver, s, l->source, &s->kept, error));
    TRY(surfaces_upload(s, error));
    TRY(find_reflectance(s, error));
    sources all = sources_of(scene);
    return layers_follow(&l->layers, &all, NULL, error);
}

void live_release(live *l) {
    lambert_solution_destroy(&l->solution);
}

static lambert_status upload_paints(live *l, lambert_error *error) {
    arena scratch = {0};
    lambert_status status = paints_upload(l->solution, &scratch, error);
    arena_release(&scratch);
    return status;
}

static lambert_status take_up(live *l, const lambert_scene *before, int bounces, bool *changed,
                              lambert_error *error) {
    const lambert_scene *scene = l->solution->scene;
    bool emits_anew = !same_emission(scene, before);
    bool repainted = emits_anew || !same_reflectance(scene, before);
    bool relit = repainted || !same_lighting(scene, before);
    *changed = !same_outcome(scene, before);
    l->is_finished &= !*changed;
    l->is_mixed &= !relit && bounces == l->bounces;
    l->bounces = bounces;
    if (!same_texel_limits(scene, before))
        TRY(upload_paints(l, error));
    if (repainted) {
        TRY(emits_anew ? surfaces_upload(l->solution, error)
                       : materials_update(l->solution, error));
        TRY(find_reflectance(l->solution, error));
    }
    if (emits_anew)
        layers_forget_emitters(&l->layers);
    sources now = sources_of(scene), earlier = sources_of(before);
    /* Also if the light is the same: the layers must let go of the last scene's luminaires. */
    return scene != before ? layers_follow(&l->layers, &now, &earlier, error) : LAMBERT_OK;
}

lambert_status live_follow(live *l, const lambert_scene *scene, int bounces, bool *changed,
                           lambert_error *error) {
    const lambert_scene *before = solution_exchange_scene(l->solution, scene);
    lambert_status status = take_up(l, before, bounces, changed, error);
    scene_release(&before);
    return status;
}

/* ---- Links ---- */

static lambert_status cast_links(live *l, double seconds, lambert_error *error) {
    lambert_solution *s = l->solution;
    double affordable = l->row_seconds > 0 ? seconds / l->row_seconds : 0;
    size_t tiles = (size_t)clamp(affordable / TILE_ROWS, 8, s->patch_count);
    row_range rows = {l->linked_rows,
                      (uint)min_size(tiles * TILE_ROWS, s->patch_count - l->linked_rows)};
    stage step = stage_begin(s, "links");
    TRY(stage_end(&step, links_cast(s, rows, error), error));
    l->linked_rows += rows.count;
    l->row_seconds = (now_s() - step.started_s) / rows.count;
    report_progress(&l->listener, "links", (double)l->linked_rows / s->patch_count);
    return LAMBERT_OK;
}

/* ---- Bounces ---- */

static lambert_status sum_flux(const live *l, vec3 *flux, device_pool *scratch,
                               lambert_error *error) {
    const lambert_solution *s = l->solution;
    device_buffer *device_sums;
    xyz sums[FLUX_SUMS];
    TRY(BUFFER_CREATE(scratch, &device_sums, xyz, FLUX_SUMS, NULL, error));
    device_launch launch = {.kernel = "sum_flux", .items = FLUX_SUMS};
    LAUNCH_ARGS(&launch, s->patches, s->reflectance, l->source, VALUE(uint, s->patch_count),
                VALUE(uint, FLUX_SUMS), device_sums);
    TRY(device_run(s->device, &launch, error));
    TRY(buffer_read(device_sums, 0, FLUX_SUMS, sums, error));
    *flux = (vec3){0};
    for (size_t i = 0; i < FLUX_SUMS; i++)
        *flux = vec_add(*flux, unpack(sums[i]));
    return LAMBERT_OK;
}

static double share_left(double now, double before) {
    return before > 0 && isfinite(before) ? clamp(now / before, 0, 1) : 0;
}

/* The last bounces are the first guess. Where light was taken away they are faded with it, or the
 * ghost of a bright source would outshine what is left for many sweeps. */
static lambert_status fade_bounces(live *l, device_pool *scratch, lambert_error *error) {
    vec3 before = l->flux;
    TRY(sum_flux(l, &l->flux, scratch, error));
    vec3 share = {share_left(l->flux.x, before.x), share_left(l->flux.y, before.y),
                  share_left(l->flux.z, before.z)};
    device_launch launch = {.kernel = "fade", .items = l->solution->patch_count};
    LAUNCH_ARGS(&launch, VALUE(xyz, pack(share)), VALUE(uint, l->solution->patch_count),
                l->solver.received);
    return device_run(l->solution->device, &launch, error);
}

static void note_pass(live *l) {
    l->passes++;
    if (l->bounces == BOUNCES_UNLIMITED)
        l->has_bounced = l->passes > MOST_BATCHES || l->solution->stats.residual <= TOLERANCE;
    else
        l->has_bounced = l->passes > l->bounces;
}

static lambert_status count_bounces(live *l, double until_s, lambert_error *error) {
    if (l->passes == 0) {
        TRY(buffer_clear(l->solver.received, error));
        note_pass(l);
    }
    for (int i = 0; !l->has_bounced && (i < LEAST_BOUNCES_AT_ONCE || now_s() < until_s); i++) {
        TRY(solver_bounce(&l->solver, error));
        TRY(device_finish(l->solution->device, error));
        note_pass(l);
    }
    return LAMBERT_OK;
}

/* The first batch after a change may run over by as long as the whole step. */
static lambert_status converge(live *l, double until_s, double seconds, device_pool *scratch,
                               lambert_error *error) {
    double grace = l->passes == 0 ? seconds : HUGE_VAL;
    if (l->passes == 0) {
        TRY(fade_bounces(l, scratch, error));
        TRY(solver_start(&l->solver, error));
        note_pass(l);
    }
    while (!l->has_bounced && now_s() + l->batch_seconds < until_s + grace) {
        double started_s = now_s();
        TRY(solver_improve(&l->solver, error));
        l->batch_seconds = now_s() - started_s;
        grace = 0;
        note_pass(l);
    }
    return LAMBERT_OK;
}

static lambert_status bounce(live *l, double until_s, double seconds, device_pool *scratch,
                             lambert_error *error) {
    if (l->passes == 0)
        TRY(solver_reset_count(&l->solver, error));
    TRY(l->bounces == BOUNCES_UNLIMITED ? converge(l, until_s, seconds, scratch, error)
                                        : count_bounces(l, until_s, error));
    return solver_note_rate(&l->solver, error);
}

/* ---- Steps ---- */

bool live_is_settled(const live *l) {
    return l->is_mixed && layers_rounds(&l->layers) == CELL_POINTS && live_is_linked(l) &&
           l->has_bounced;
}

lambert_status live_advance(live *l, double seconds, bool *improved, lambert_error *error) {
    double until_s = now_s() + seconds;
    bool linked = live_is_linked(l);
    *improved = !l->is_mixed;
    if (layers_rounds(&l->layers) < (linked ? CELL_POINTS : FIRST_ROUNDS)) {
        *improved = true;
        TRY(layers_advance(&l->layers, until_s - lesser(l->batch_seconds, seconds / 2), error));
    }
    if (*improved) {
        TRY(layers_mix(&l->layers, l->sampled, l->source, error));
        l->is_mixed = true;
        l->passes = 0;
        l->has_bounced = false;
    }
    if (!linked)
        return *improved ? LAMBERT_OK : cast_links(l, seconds, error);
    *improved = true;
    stage step = stage_begin(l->solution, "sweeps");
    return stage_end(&step, bounce(l, until_s, seconds, &step.scratch.device, error), error);
}

/* Aimed rays have gathered these with less noise than the links. */
static lambert_status adopt_bounces(const live *l, lambert_error *error) {
    const lambert_solution *s = l->solution;
    TRY(buffer_copy(l->solver.received, s->illuminance, s->patch_count, error));
    return add_light(s, l->source, -1, l->solver.received, error);
}

lambert_status live_finish(live *l, lambert_error *error) {
    lambert_solution *s = l->solution;
    sources all = sources_of(s->scene);
    TRY(sources_select(s, &all, error));
    if (l->is_finished)
        return LAMBERT_OK;
    TRY(buffer_copy(s->source, l->source, s->patch_count, error));
    TRY(solution_finish(s, error));
    if (l->bounces == BOUNCES_UNLIMITED && s->scene->solver.bounces == BOUNCES_UNLIMITED)
        TRY(adopt_bounces(l, error));
    l->is_finished = true;
    return LAMBERT_OK;
}
