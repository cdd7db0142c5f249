/* Iterative refinement. One exact pass over the links gives a guess's residual, from which the host
 * bounds the error. If that is too large, the last three guesses are mixed after Anderson, and a
 * batch of cheap sweeps corrects the mix.
 *
 * The bound: if no patch's residual exceeds a share r of its light, no patch is off by more than r
 * times the mean number of bounces behind its light. That number is solved for too, and is itself
 * low by at most the share `lag`. */
#include "sim/radiosity/radiosity.h"

#include <string.h>

#include "scene/material/surface.h"
#include "sim/receivers/patch_light.h"
#include "sim/transport/clusters.h"
#include "sim/transport/links.h"

enum { BATCH_SWEEPS = 7, MAX_SWEEPS = 4000, PARTIAL_SUMS = 4096 };

/* Patches with less than this share of the brightest one's light need not settle. */
#define DARKNESS 1e-9

static lambert_status reflect(const solver *s, lambert_error *error) {
    const lambert_solution *solution = s->solution;
    device_launch launch = {.kernel = "reflect", .items = solution->patch_count};
    LAUNCH_ARGS(&launch, solution->reflectance, s->source, s->received,
                VALUE(uint, solution->patch_count), s->exitance);
    return device_run(solution->device, &launch, error);
}

static lambert_status receive(const solver *s, lambert_error *error) {
    TRY(clusters_sum(s->solution, s->exitance, error));
    device_launch launch = {.kernel = "receive"};
    LAUNCH_ARGS(&launch, s->exitance, s->received);
    s->solution->stats.sweeps++;
    TRY(links_follow(s->solution, &launch, error));
    return all_gather(s->received, s->solution->patch_count, error);
}

static size_t slot(const solver *s, size_t age) {
    return (s->weighed + SOLVER_HISTORY - age) % SOLVER_HISTORY;
}

lambert_status solver_create(solver *s, lambert_solution *solution, const device_buffer *source,
                             workspace *memory, lambert_error *error) {
    size_t patches = solution->patch_count;
    device_pool *pool = &memory->device;
    *s =
        (solver){.solution = solution, .source = source, .stride = min_size(patches, PARTIAL_SUMS)};
    TRY(BUFFER_CREATE(pool, &s->exitance, float4, node_count_of(solution), NULL, error));
    TRY(BUFFER_CREATE(pool, &s->received, float4, patches, NULL, error));
    TRY(sweeper_create(&s->sweeps, solution, pool, error));
    for (size_t i = 0; i < SOLVER_HISTORY; i++) {
        TRY(BUFFER_CREATE(pool, &s->guesses[i], float4, patches, NULL, error));
        TRY(BUFFER_CREATE(pool, &s->residuals[i], float4, patches, NULL, error));
    }
    TRY(ALLOCATE(&memory->host, s->sums, s->stride, error));
    return BUFFER_CREATE(pool, &s->device_sums, iterate_sums, s->stride, NULL, error);
}

static void add_lanes(double total[4], float4 lanes) {
    total[0] += lanes.x;
    total[1] += lanes.y;
    total[2] += lanes.z;
    total[3] += lanes.w;
}

static iterate_totals add_up(const iterate_sums *sums, size_t count) {
    iterate_totals t = {0};
    for (const iterate_sums *part = sums; part < sums + count; part++) {
        add_lanes(t.aa, part->aa);
        add_lanes(t.ab, part->ab);
        add_lanes(t.bb, part->bb);
        add_lanes(t.ar, part->ar);
        add_lanes(t.br, part->br);
        t.residual = greater(t.residual, part->residual);
        t.order = greater(t.order, part->order);
        t.lag = greater(t.lag, part->lag);
        t.peak = greater(t.peak, part->peak);
    }
    return t;
}

/* The fourth lane can overrate a dark patch's bounces a million times, where surfaces of unlike
 * pure colours face each other. But what is left after this many is too dark to count. */
static double most_bounces(const lambert_scene *scene) {
    double rho = 0.5;
    for (size_t i = 0; i < scene->material_count; i++)
        rho = greater(rho, vec_largest(scene->materials[i].reflectance) *
                               material_texel_limit(&scene->materials[i], MAP_COLOR));
    return rho < 1 ? 1 + log(DARKNESS / 3 * (1 - rho) * (1 - rho)) / log(rho) : HUGE_VAL;
}

/* The only place where a lone process waits. */
static lambert_status weigh(solver *s, lambert_error *error) {
    iterate_totals *t = &s->totals;
    const lambert_solution *solution = s->solution;
    device_launch launch = {.kernel = "find_residual", .items = s->stride};
    LAUNCH_ARGS(&launch, solution->reflectance, s->source, s->received, s->exitance,
                s->guesses[slot(s, 0)], s->residuals[slot(s, 0)], s->residuals[slot(s, 1)],
                s->residuals[slot(s, 2)], VALUE(uint, solution->patch_count),
                VALUE(uint, (uint)s->stride), VALUE(float, s->darkness), s->device_sums);
    TRY(device_run(solution->device, &launch, error));
    TRY(buffer_read(s->device_sums, 0, s->stride, s->sums, error));
    *t = add_up(s->sums, s->stride);
    if (!isfinite(t->aa[0] + t->aa[1] + t->aa[2] + t->peak))
        return FAIL(error, LAMBERT_BAD_INPUT, "%s: the light is too strong for single precision",
                    solution->scene->path);
    double bounces = greater(t->order, 1) / greater(1 - t->lag, 1e-9);
    s->solution->stats.residual = t->residual * lesser(bounces, most_bounces(solution->scene));
    return LAMBERT_OK;
}

/* For each lane, the a and b that make |r0 - a (r0 - r1) - b (r1 - r2)| least. */
static void fit_mix(const iterate_totals *t, size_t older_guesses, float4 mix[2]) {
    float lanes[2][4] = {0};
    for (int i = 0; i < 4 && older_guesses > 0; i++) {
        double determinant = t->aa[i] * t->bb[i] - t->ab[i] * t->ab[i];
        if (older_guesses > 1 && determinant > 1e-4 * t->aa[i] * t->bb[i]) {
            lanes[0][i] = (float)((t->ar[i] * t->bb[i] - t->br[i] * t->ab[i]) / determinant);
            lanes[1][i] = (float)((t->br[i] * t->aa[i] - t->ar[i] * t->ab[i]) / determinant);
        } else if (t->aa[i] > 0) {
            lanes[0][i] = (float)(t->ar[i] / t->aa[i]);
        }
    }
    memcpy(mix, lanes, sizeof lanes);
}

static lambert_status mix_three(const solver *s, device_buffer *const history[SOLVER_HISTORY],
                                const float4 mix[2], const device_buffer *mixed,
                                lambert_error *error) {
    device_launch launch = {.kernel = "mix_three", .items = s->solution->patch_count};
    LAUNCH_ARGS(&launch, history[slot(s, 0)], history[slot(s, 1)], history[slot(s, 2)],
                VALUE(float4, mix[0]), VALUE(float4, mix[1]), VALUE(uint, s->solution->patch_count),
                mixed);
    return device_run(s->solution->device, &launch, error);
}

lambert_status solver_bounce(const solver *s, lambert_error *error) {
    TRY(reflect(s, error));
    return receive(s, error);
}

lambert_status solver_start(solver *s, lambert_error *error) {
    s->weighed = 0;
    s->darkness = 1e-34F;
    for (size_t i = 0; i < SOLVER_HISTORY; i++) {
        TRY(buffer_clear(s->guesses[i], error));
        TRY(buffer_clear(s->residuals[i], error));
    }
    TRY(solver_bounce(s, error));
    return weigh(s, error);
}

/* The mixed residual borrows `received`, which the exact pass writes anew. */
lambert_status solver_improve(solver *s, lambert_error *error) {
    float4 mix[2];
    fit_mix(&s->totals, s->weighed, mix);
    TRY(mix_three(s, s->guesses, mix, s->exitance, error));
    TRY(mix_three(s, s->residuals, mix, s->received, error));
    TRY(sweeper_start(&s->sweeps, s->received, error));
    for (int i = 0; i < BATCH_SWEEPS; i++)
        TRY(sweeper_step(&s->sweeps, error));
    s->solution->stats.sweeps += BATCH_SWEEPS;
    TRY(sweeper_apply(&s->sweeps, s->exitance, error));
    s->weighed++;
    s->darkness = (float)greater(DARKNESS * s->totals.peak, s->darkness);
    TRY(receive(s, error));
    return weigh(s, error);
}

static lambert_status converge(solver *s, lambert_error *error) {
    const lambert_solution *solution = s->solution;
    const lambert_stats *stats = &solution->stats;
    TRY(solver_start(s, error));
    while (stats->residual > solution->preset.tolerance && stats->sweeps < MAX_SWEEPS)
        TRY(solver_improve(s, error));
    if (stats->residual > solution->preset.tolerance)
        report_warning(&solution->options.listener,
                       "after %d sweeps the light may still be off by %.2g %%: at these "
                       "reflectances, single precision cannot reach the tolerance",
                       MAX_SWEEPS, 100 * stats->residual);
    return LAMBERT_OK;
}

/* A contact's extra ray adds a bounce, so it needs the light of one bounce less. */
static lambert_status keep_earlier(const solver *s, lambert_error *error) {
    lambert_solution *solution = s->solution;
    size_t count = node_count_of(solution);
    if (!solution->spare)
        TRY(BUFFER_CREATE(&solution->kept.device, &solution->spare, float4, count, NULL, error));
    solution->earlier = solution->spare;
    TRY(buffer_copy(solution->earlier, solution->illuminance, count, error));
    TRY(add_light(solution, s->received, 1, solution->earlier, error));
    return clusters_sum(solution, solution->earlier, error);
}

/* Probes add the last bounce. */
static lambert_status count_bounces(const solver *s, int bounces, lambert_error *error) {
    for (int i = 1; i < bounces; i++) {
        if (i == bounces - 1)
            TRY(keep_earlier(s, error));
        TRY(solver_bounce(s, error));
    }
    return LAMBERT_OK;
}

static lambert_status time_in_sweeps(lambert_device *device, double *total, lambert_error *error) {
    static const char *const kernels[] = {"sweep", "sum_corrections", "receive", "sum_clusters"};
    *total = 0;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        double seconds;
        TRY(device_kernel_seconds(device, kernels[i], &seconds, error));
        *total += seconds;
    }
    return LAMBERT_OK;
}

lambert_status solver_reset_count(solver *s, lambert_error *error) {
    s->solution->stats.sweeps = 0;
    s->solution->stats.residual = 0;
    return time_in_sweeps(s->solution->device, &s->counted_from_s, error);
}

lambert_status solver_note_rate(const solver *s, lambert_error *error) {
    lambert_stats *stats = &s->solution->stats;
    double until_s;
    TRY(time_in_sweeps(s->solution->device, &until_s, error));
    if (stats->sweeps > 0 && until_s > s->counted_from_s)
        stats->interactions_per_second = (double)stats->sweeps * s->solution->patch_count *
                                         LINKS_PER_ROW / (until_s - s->counted_from_s);
    return LAMBERT_OK;
}

lambert_status solver_run(lambert_solution *solution, workspace *scratch, lambert_error *error) {
    int bounces = solution->scene->solver.bounces;
    solver s;
    TRY(solver_create(&s, solution, solution->source, scratch, error));
    TRY(solver_reset_count(&s, error));
    TRY(bounces == BOUNCES_UNLIMITED ? converge(&s, error) : count_bounces(&s, bounces, error));
    TRY(solver_note_rate(&s, error));
    TRY(add_light(solution, s.received, 1, solution->illuminance, error));
    return clusters_sum(solution, solution->illuminance, error);
}
