/* Solves the radiation network by conjugate gradients, preconditioned by Jacobi sweeps, which alone
 * need thousands of passes where walls are insulated or of low emissivity. The device sweeps
 * corrections, in single precision and scaled to 1. The host keeps the radiosities in double
 * precision and restarts from their true residual (iterative refinement), so that a millikelvin
 * beside 1000 K is not lost. */
#include "thermal/heat/enclosure.h"

#include "base/threads.h"

extern const device_source heat_kernels;

/* CYCLE_SWEEPS is odd, which keeps the preconditioner definite. The last sweep of a batch only
 * multiplies the correction by the matrix. */
enum { CYCLE_SWEEPS = 3, MAX_SWEEPS = 9000 };

/* The iteration restarts once the residual has shrunk by this factor, near the limit of floats. */
#define RESTART_REDUCTION 1e-5

/* A residual of this fraction of all radiation is the rounding error of double precision. */
#define ROUNDING 1e-14

enum { SLOT_FROM, SLOT_TO };

typedef struct cg_solver {
    job *job;
    network *net;
    size_t count;
    double *inverse_diagonal;    /* 1 over the sum of a node's conductances; 0 if floating */
    double *residual_w;          /* inflow less outflow */
    double *direction, *product; /* the search direction, and the matrix times that direction */
    float *correction, *outflow; /* from the device */
    device_buffer *scaled_residual, *outflow_buffer;
    device_launch sweep;
} cg_solver;

static double boundary_m2(const network_node *node) {
    return node->surface_m2 + node->ambient_m2;
}

/* ---- Setting up ---- */

static lambert_status find_floating(const cg_solver *s) {
    const network *net = s->net;
    const factor_matrix *m = net->matrix;
    uint *reached;
    size_t count = 0;
    TRY(ALLOCATE(&s->job->scratch.host, reached, m->count, s->job->error));
    for (uint i = 0; i < m->count; i++) {
        net->nodes[i].is_floating = boundary_m2(&net->nodes[i]) == 0;
        if (!net->nodes[i].is_floating)
            reached[count++] = i;
    }
    for (size_t i = 0; i < count && count < m->count; i++)
        for (size_t link = m->starts[reached[i]]; link < m->starts[reached[i] + 1]; link++)
            if (net->nodes[m->columns[link]].is_floating && m->exchange_m2[link] > 0) {
                net->nodes[m->columns[link]].is_floating = false;
                reached[count++] = m->columns[link];
            }
    return LAMBERT_OK;
}

/* Finds the diagonal, and starts from the mean fixed potential: the solution if all are equal. */
static void set_initial_guess(const cg_solver *s) {
    const factor_matrix *m = s->net->matrix;
    double mean = 0, weight = 0;
    for (size_t i = 0; i < s->count; i++) {
        const network_node *node = &s->net->nodes[i];
        double surface_m2 = lesser(node->surface_m2, m->area_m2[i]), sum_m2 = boundary_m2(node);
        weight += surface_m2 + node->ambient_m2;
        if (weight > 0)
            mean += (surface_m2 * (node->emissive_power - mean) +
                     node->ambient_m2 * (s->net->surroundings - mean)) /
                    weight;
        for (size_t link = m->starts[i]; link < m->starts[i + 1]; link++)
            sum_m2 += m->columns[link] == i ? 0 : m->exchange_m2[link];
        s->inverse_diagonal[i] = node->is_floating ? 0 : 1 / sum_m2;
    }
    for (size_t i = 0; i < s->count; i++) {
        network_node *node = &s->net->nodes[i];
        node->radiosity =
            mean + node->surface_m2 * s->inverse_diagonal[i] * (node->emissive_power - mean);
    }
}

/* Uploads the rows of this rank only. */
static lambert_status upload(cg_solver *s) {
    const factor_matrix *m = s->net->matrix;
    item_range own = rank_range(s->job->device, s->count);
    size_t first_link = m->starts[own.first], links = m->starts[own.end] - first_link;
    if (links > UINT32_MAX)
        return FAIL(s->job->error, LAMBERT_OUT_OF_MEMORY,
                    "too many view factors; lower the quality or raise patch_size");
    uint *narrow_starts;
    TRY(ALLOCATE(&s->job->scratch.host, narrow_starts, s->count + 1, s->job->error));
    for (size_t i = own.first; i <= own.end; i++)
        narrow_starts[i] = (uint)(m->starts[i] - first_link);
    for (size_t i = 0; i < s->count; i++) {
        s->correction[i] = (float)boundary_m2(&s->net->nodes[i]);
        s->outflow[i] = (float)s->inverse_diagonal[i];
    }
    device_pool *pool = &s->job->scratch.device;
    device_buffer *from, *to, *boundaries, *inverse_diagonals, *starts, *columns, *exchanges;
    TRY(BUFFER_CREATE(pool, &from, float, s->count, NULL, s->job->error));
    TRY(BUFFER_CREATE(pool, &to, float, s->count, NULL, s->job->error));
    TRY(BUFFER_CREATE(pool, &s->outflow_buffer, float, s->count, NULL, s->job->error));
    TRY(BUFFER_CREATE(pool, &s->scaled_residual, float, s->count, NULL, s->job->error));
    TRY(BUFFER_CREATE(pool, &boundaries, float, s->count, s->correction, s->job->error));
    TRY(BUFFER_CREATE(pool, &inverse_diagonals, float, s->count, s->outflow, s->job->error));
    TRY(BUFFER_CREATE(pool, &starts, uint, s->count + 1, narrow_starts, s->job->error));
    TRY(BUFFER_CREATE(pool, &columns, uint, links, m->columns + first_link, s->job->error));
    TRY(BUFFER_CREATE(pool, &exchanges, float, links, m->exchange_m2 + first_link, s->job->error));
    s->sweep =
        (device_launch){.kernel = "heat_sweep",
                        .first_item = own.first,
                        .items = own.end - own.first,
                        .rays_per_item = 0.01 * (double)m->starts[s->count] / (double)s->count};
    LAUNCH_ARGS(&s->sweep, from, to, s->outflow_buffer, s->scaled_residual, boundaries,
                inverse_diagonals, starts, columns, exchanges, VALUE(uint, (uint)own.end));
    return LAMBERT_OK;
}

static lambert_status set_up(cg_solver *s) {
    arena *host = &s->job->scratch.host;
    TRY(ALLOCATE(host, s->inverse_diagonal, s->count, s->job->error));
    TRY(ALLOCATE(host, s->residual_w, s->count, s->job->error));
    TRY(ALLOCATE(host, s->direction, s->count, s->job->error));
    TRY(ALLOCATE(host, s->product, s->count, s->job->error));
    TRY(ALLOCATE(host, s->correction, s->count, s->job->error));
    TRY(ALLOCATE(host, s->outflow, s->count, s->job->error));
    TRY(find_floating(s));
    set_initial_guess(s);
    return upload(s);
}

/* ---- Conjugate gradients ---- */

static void find_residual(const cg_solver *s) {
    const factor_matrix *m = s->net->matrix;
    network_node *nodes = s->net->nodes;
    IN_PARALLEL(m->starts[m->count])
    for (size_t i = 0; i < s->count; i++) {
        double own = nodes[i].radiosity, flow = nodes[i].ambient_m2 * (own - s->net->surroundings);
        for (size_t link = m->starts[i]; link < m->starts[i + 1]; link++)
            flow += m->exchange_m2[link] * (own - nodes[m->columns[link]].radiosity);
        nodes[i].outflow_w = flow;
        double inflow = nodes[i].source_w + nodes[i].surface_m2 * (nodes[i].emissive_power - own);
        s->residual_w[i] = nodes[i].is_floating ? 0 : inflow - flow;
    }
}

/* Sums the residuals. That of a nearly black patch, which absorbs most of it, weighs less. */
static double residual_norm(const cg_solver *s) {
    double sum = 0;
    for (size_t i = 0; i < s->count; i++)
        sum +=
            fabs(s->residual_w[i]) * lesser(s->net->matrix->area_m2[i] * s->inverse_diagonal[i], 1);
    return sum;
}

/* Sweeps a correction for the residual, at an arbitrary scale. */
static lambert_status precondition(cg_solver *s) {
    lambert_device *device = s->job->device;
    double largest = 0;
    for (size_t i = 0; i < s->count; i++)
        largest = greater(largest, fabs(s->residual_w[i] * s->inverse_diagonal[i]));
    for (size_t i = 0; i < s->count; i++)
        s->correction[i] = (float)(s->residual_w[i] * s->inverse_diagonal[i] / largest);
    TRY(buffer_write(s->scaled_residual, 0, s->count, s->correction, s->job->error));
    TRY(buffer_copy((device_buffer *)s->sweep.arguments[SLOT_FROM].buffer, s->scaled_residual,
                    s->count, s->job->error));
    for (int i = 0; i < CYCLE_SWEEPS; i++) {
        TRY(device_run(device, &s->sweep, s->job->error));
        TRY(all_gather(i + 1 < CYCLE_SWEEPS ? s->sweep.arguments[SLOT_TO].buffer
                                            : s->outflow_buffer,
                       s->count, s->job->error));
        launch_swap(&s->sweep, SLOT_FROM, SLOT_TO);
    }
    s->job->stats->sweeps += CYCLE_SWEEPS;
    TRY(buffer_read(s->sweep.arguments[SLOT_TO].buffer, 0, s->count, s->correction, s->job->error));
    return buffer_read(s->outflow_buffer, 0, s->count, s->outflow, s->job->error);
}

/* Makes the correction conjugate to the last direction, and steps along the result. `curvature` is
 * p . A p for the last direction p, or 0 after a restart. Returns the new curvature. */
static double cg_step(const cg_solver *s, double curvature) {
    double overlap = 0, slope = 0;
    for (size_t i = 0; i < s->count; i++)
        overlap += s->correction[i] * s->product[i];
    double beta = curvature > 0 ? -overlap / curvature : 0;
    curvature = 0;
    for (size_t i = 0; i < s->count; i++) {
        double product = s->outflow[i] + boundary_m2(&s->net->nodes[i]) * s->correction[i];
        s->direction[i] = s->correction[i] + beta * s->direction[i];
        s->product[i] = product + beta * s->product[i];
        curvature += s->direction[i] * s->product[i];
        slope += s->direction[i] * s->residual_w[i];
    }
    for (size_t i = 0; i < s->count && curvature > 0; i++) {
        s->net->nodes[i].radiosity += slope / curvature * s->direction[i];
        s->residual_w[i] -= slope / curvature * s->product[i];
    }
    return curvature;
}

static lambert_status iterate(cg_solver *s, double tolerance) {
    lambert_stats *stats = s->job->stats;
    for (;;) {
        find_residual(s);
        double flows_w = 0, rounding_w = 0, norm_w = residual_norm(s);
        for (size_t i = 0; i < s->count; i++) {
            const network_node *node = &s->net->nodes[i];
            flows_w += greater(fabs(node->outflow_w), node->is_floating ? 0 : fabs(node->source_w));
            rounding_w += ROUNDING * s->net->matrix->area_m2[i] * fabs(node->radiosity);
        }
        double goal_w = greater(tolerance * flows_w, rounding_w);
        stats->residual = flows_w > rounding_w ? norm_w / flows_w : 0;
        if (norm_w <= goal_w)
            return LAMBERT_OK;
        if (stats->sweeps >= MAX_SWEEPS)
            break;
        goal_w = greater(goal_w / 2, RESTART_REDUCTION * norm_w);
        for (double curvature = 0; residual_norm(s) > goal_w && stats->sweeps < MAX_SWEEPS;) {
            TRY(precondition(s));
            curvature = cg_step(s, curvature);
        }
    }
    report_warning(&s->job->listener, "after %d sweeps the heat flows may still be off by %.2g %%",
                   MAX_SWEEPS, 100 * stats->residual);
    return LAMBERT_OK;
}

static lambert_status solve(cg_solver *s, double tolerance) {
    lambert_stats *stats = s->job->stats;
    double from_s, until_s;
    stats->sweeps = 0;
    TRY(set_up(s));
    TRY(device_kernel_seconds(s->job->device, s->sweep.kernel, &from_s, s->job->error));
    TRY(iterate(s, tolerance));
    TRY(device_kernel_seconds(s->job->device, s->sweep.kernel, &until_s, s->job->error));
    double links = (double)stats->sweeps * (double)s->net->matrix->starts[s->count];
    stats->interactions_per_second = until_s > from_s ? links / (until_s - from_s) : 0;
    return LAMBERT_OK;
}

lambert_status network_solve(job *j, network *net, double tolerance) {
    TRY(STAGE(j, "compile", device_build(j->device, &heat_kernels, 0, j->error)));
    cg_solver s = {j, net, .count = net->matrix->count};
    return STAGE(j, "sweeps", solve(&s, tolerance));
}
