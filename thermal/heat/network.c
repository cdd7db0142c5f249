/* Plain sweeps need thousands of passes where walls are shiny or insulated. But the matrix is
 * symmetric, so conjugate gradients can steer them. The device sweeps corrections, in single
 * precision and scaled to 1. The host keeps the radiosities in double precision, and between
 * rounds finds their true imbalance, so that a millikelvin beside 1000 K is not lost. */
#include "thermal/heat/network.h"

#include "base/threads.h"

extern const device_source heat_kernels;

/* An odd number, which keeps the preconditioner definite. The last only weighs its correction. */
enum { BATCH_SWEEPS = 3, MAX_SWEEPS = 9000 };

/* A round reduces the imbalance to this share: about what single precision can follow. */
#define ROUND_GAIN 1e-5

/* An imbalance of this share of all radiation is the rounding of double precision. */
#define ROUNDING 1e-14

enum { SLOT_FROM, SLOT_TO };

typedef struct descent {
    lambert_solution *solution;
    network *net;
    size_t count;
    double *inverse;          /* of each node's conductances together; 0 if it is adrift */
    double *imbalance_w;      /* what flows in, less what flows out */
    double *direction, *pull; /* of the search, and the imbalance that a step along it removes */
    float *correction, *sent; /* from the device */
    device_buffer *first, *sent_buffer;
    device_launch sweep;
} descent;

static double anchor_m2(const network_node *node) {
    return node->held_m2 + node->open_m2;
}

/* ---- Setting out ---- */

static lambert_status find_adrift(const network *net, arena *scratch, lambert_error *error) {
    const factor_matrix *m = net->matrix;
    uint *reached;
    size_t count = 0;
    TRY(ALLOCATE(scratch, reached, m->count, error));
    for (uint i = 0; i < m->count; i++) {
        net->nodes[i].is_adrift = anchor_m2(&net->nodes[i]) == 0;
        if (!net->nodes[i].is_adrift)
            reached[count++] = i;
    }
    for (size_t i = 0; i < count && count < m->count; i++)
        for (size_t link = m->starts[reached[i]]; link < m->starts[reached[i] + 1]; link++)
            if (net->nodes[m->columns[link]].is_adrift && m->exchange_m2[link] > 0) {
                net->nodes[m->columns[link]].is_adrift = false;
                reached[count++] = m->columns[link];
            }
    return LAMBERT_OK;
}

/* Starts from the mean of all that is known, which is the answer if that is all the same. */
static void guess(const descent *d) {
    const factor_matrix *m = d->net->matrix;
    double mean = 0, weight = 0;
    for (size_t i = 0; i < d->count; i++) {
        const network_node *node = &d->net->nodes[i];
        double held_m2 = lesser(node->held_m2, m->area_m2[i]), sum_m2 = anchor_m2(node);
        weight += held_m2 + node->open_m2;
        if (weight > 0)
            mean +=
                (held_m2 * (node->held - mean) + node->open_m2 * (d->net->surroundings - mean)) /
                weight;
        for (size_t link = m->starts[i]; link < m->starts[i + 1]; link++)
            sum_m2 += m->columns[link] == i ? 0 : m->exchange_m2[link];
        d->inverse[i] = node->is_adrift ? 0 : 1 / sum_m2;
    }
    for (size_t i = 0; i < d->count; i++) {
        network_node *node = &d->net->nodes[i];
        node->radiosity = mean + node->held_m2 * d->inverse[i] * (node->held - mean);
    }
}

/* A member of a crew takes only its own rows. */
static lambert_status upload(descent *d, workspace *scratch, lambert_error *error) {
    const factor_matrix *m = d->net->matrix;
    item_range own = rank_range(d->solution->device, d->count);
    size_t first_link = m->starts[own.first], links = m->starts[own.end] - first_link;
    if (links > UINT32_MAX)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                    "too many view factors; lower the quality or raise patch_size");
    uint *narrow_starts;
    TRY(ALLOCATE(&scratch->host, narrow_starts, d->count + 1, error));
    for (size_t i = own.first; i <= own.end; i++)
        narrow_starts[i] = (uint)(m->starts[i] - first_link);
    for (size_t i = 0; i < d->count; i++) {
        d->correction[i] = (float)anchor_m2(&d->net->nodes[i]);
        d->sent[i] = (float)d->inverse[i];
    }
    device_pool *pool = &scratch->device;
    device_buffer *from, *to, *anchors, *inverses, *starts, *columns, *exchanges;
    TRY(BUFFER_CREATE(pool, &from, float, d->count, NULL, error));
    TRY(BUFFER_CREATE(pool, &to, float, d->count, NULL, error));
    TRY(BUFFER_CREATE(pool, &d->sent_buffer, float, d->count, NULL, error));
    TRY(BUFFER_CREATE(pool, &d->first, float, d->count, NULL, error));
    TRY(BUFFER_CREATE(pool, &anchors, float, d->count, d->correction, error));
    TRY(BUFFER_CREATE(pool, &inverses, float, d->count, d->sent, error));
    TRY(BUFFER_CREATE(pool, &starts, uint, d->count + 1, narrow_starts, error));
    TRY(BUFFER_CREATE(pool, &columns, uint, links, m->columns + first_link, error));
    TRY(BUFFER_CREATE(pool, &exchanges, float, links, m->exchange_m2 + first_link, error));
    d->sweep =
        (device_launch){.kernel = "heat_sweep",
                        .first_item = own.first,
                        .items = own.end - own.first,
                        .rays_per_item = 0.01 * (double)m->starts[d->count] / (double)d->count};
    LAUNCH_ARGS(&d->sweep, from, to, d->sent_buffer, d->first, anchors, inverses, starts, columns,
                exchanges, VALUE(uint, (uint)own.end));
    return LAMBERT_OK;
}

static lambert_status begin(descent *d, workspace *scratch, lambert_error *error) {
    arena *host = &scratch->host;
    TRY(ALLOCATE(host, d->inverse, d->count, error));
    TRY(ALLOCATE(host, d->imbalance_w, d->count, error));
    TRY(ALLOCATE(host, d->direction, d->count, error));
    TRY(ALLOCATE(host, d->pull, d->count, error));
    TRY(ALLOCATE(host, d->correction, d->count, error));
    TRY(ALLOCATE(host, d->sent, d->count, error));
    TRY(find_adrift(d->net, host, error));
    guess(d);
    return upload(d, scratch, error);
}

/* ---- Descending ---- */

static void find_imbalance(const descent *d) {
    const factor_matrix *m = d->net->matrix;
    network_node *nodes = d->net->nodes;
    IN_PARALLEL(m->starts[m->count])
    for (size_t i = 0; i < d->count; i++) {
        double own = nodes[i].radiosity, flow = nodes[i].open_m2 * (own - d->net->surroundings);
        for (size_t link = m->starts[i]; link < m->starts[i + 1]; link++)
            flow += m->exchange_m2[link] * (own - nodes[m->columns[link]].radiosity);
        nodes[i].outflow_w = flow;
        double inflow = nodes[i].source_w + nodes[i].held_m2 * (nodes[i].held - own);
        d->imbalance_w[i] = nodes[i].is_adrift ? 0 : inflow - flow;
    }
}

/* A nearly black patch takes up most of its imbalance itself, so that counts for less. */
static double total_imbalance(const descent *d) {
    double sum = 0;
    for (size_t i = 0; i < d->count; i++)
        sum += fabs(d->imbalance_w[i]) * lesser(d->net->matrix->area_m2[i] * d->inverse[i], 1);
    return sum;
}

/* Sweeps a correction for the imbalance. Its scale is arbitrary. */
static lambert_status sweep_batch(descent *d, lambert_error *error) {
    lambert_device *device = d->solution->device;
    double largest = 0;
    for (size_t i = 0; i < d->count; i++)
        largest = greater(largest, fabs(d->imbalance_w[i] * d->inverse[i]));
    for (size_t i = 0; i < d->count; i++)
        d->correction[i] = (float)(d->imbalance_w[i] * d->inverse[i] / largest);
    TRY(buffer_write(d->first, 0, d->count, d->correction, error));
    TRY(buffer_copy((device_buffer *)d->sweep.arguments[SLOT_FROM].buffer, d->first, d->count,
                    error));
    for (int i = 0; i < BATCH_SWEEPS; i++) {
        TRY(device_run(device, &d->sweep, error));
        TRY(all_gather(i + 1 < BATCH_SWEEPS ? d->sweep.arguments[SLOT_TO].buffer : d->sent_buffer,
                       d->count, error));
        launch_swap(&d->sweep, SLOT_FROM, SLOT_TO);
    }
    d->solution->stats.sweeps += BATCH_SWEEPS;
    TRY(buffer_read(d->sweep.arguments[SLOT_TO].buffer, 0, d->count, d->correction, error));
    return buffer_read(d->sent_buffer, 0, d->count, d->sent, error);
}

/* Makes the correction conjugate to the last direction, and steps along it. `curvature` is that
 * direction times its pull, or 0 if there is none. Gives the new one. */
static double step(const descent *d, double curvature) {
    double overlap = 0, slope = 0;
    for (size_t i = 0; i < d->count; i++)
        overlap += d->correction[i] * d->pull[i];
    double kept = curvature > 0 ? -overlap / curvature : 0;
    curvature = 0;
    for (size_t i = 0; i < d->count; i++) {
        double pull = d->sent[i] + anchor_m2(&d->net->nodes[i]) * d->correction[i];
        d->direction[i] = d->correction[i] + kept * d->direction[i];
        d->pull[i] = pull + kept * d->pull[i];
        curvature += d->direction[i] * d->pull[i];
        slope += d->direction[i] * d->imbalance_w[i];
    }
    for (size_t i = 0; i < d->count && curvature > 0; i++) {
        d->net->nodes[i].radiosity += slope / curvature * d->direction[i];
        d->imbalance_w[i] -= slope / curvature * d->pull[i];
    }
    return curvature;
}

static lambert_status descend(descent *d, double tolerance, lambert_error *error) {
    lambert_stats *stats = &d->solution->stats;
    for (;;) {
        find_imbalance(d);
        double flows_w = 0, rounding_w = 0, left_w = total_imbalance(d);
        for (size_t i = 0; i < d->count; i++) {
            const network_node *node = &d->net->nodes[i];
            flows_w += fabs(node->outflow_w);
            rounding_w += ROUNDING * d->net->matrix->area_m2[i] * fabs(node->radiosity);
        }
        double goal_w = greater(tolerance * flows_w, rounding_w);
        stats->residual = flows_w > rounding_w ? left_w / flows_w : 0;
        if (left_w <= goal_w)
            return LAMBERT_OK;
        if (stats->sweeps >= MAX_SWEEPS)
            break;
        goal_w = greater(goal_w / 2, ROUND_GAIN * left_w);
        for (double curvature = 0; total_imbalance(d) > goal_w && stats->sweeps < MAX_SWEEPS;) {
            TRY(sweep_batch(d, error));
            curvature = step(d, curvature);
        }
    }
    report_warning(&d->solution->options.listener,
                   "after %d sweeps the heat flows may still be off by %.2g %%", MAX_SWEEPS,
                   100 * stats->residual);
    return LAMBERT_OK;
}

static lambert_status solve(descent *d, double tolerance, workspace *scratch,
                            lambert_error *error) {
    lambert_stats *stats = &d->solution->stats;
    double from_s, until_s;
    stats->sweeps = 0;
    TRY(begin(d, scratch, error));
    TRY(device_kernel_seconds(d->solution->device, d->sweep.kernel, &from_s, error));
    TRY(descend(d, tolerance, error));
    TRY(device_kernel_seconds(d->solution->device, d->sweep.kernel, &until_s, error));
    double links = (double)stats->sweeps * (double)d->net->matrix->starts[d->count];
    stats->interactions_per_second = until_s > from_s ? links / (until_s - from_s) : 0;
    return LAMBERT_OK;
}

lambert_status network_solve(lambert_solution *solution, network *net, double tolerance,
                             lambert_error *error) {
    stage compile = stage_begin(solution, "compile");
    TRY(stage_end(&compile, device_build(solution->device, &heat_kernels, 0, error), error));
    descent d = {.solution = solution, .net = net, .count = net->matrix->count};
    stage sweeps = stage_begin(solution, "sweeps");
    return stage_end(&sweeps, solve(&d, tolerance, &sweeps.scratch, error), error);
}
