#include "sim/columns/columns.h"

#include "sim/receivers/portals.h"

/* Under a limit on bounces the receivers trace whole paths, and the patches have no rows. */
static bool has_patch_rows(const world *w) {
    return w->scene->solver.bounces == BOUNCES_UNLIMITED;
}

static lambert_status find_first_portals(job *j, column_solver *s) {
    lights reflected = *s->world->lights;
    world w = *s->world;
    w.lights = &reflected;
    TRY(BUFFER_CREATE(&j->scratch.device, &s->first_portals, portal_set, reflected.portals->count,
                      NULL, j->error));
    reflected.portals = s->first_portals;
    return has_patch_rows(&w) ? portals_find(j, &w, GATHER_REFLECTED) : LAMBERT_OK;
}

enum { MAX_PATCH_SEGMENTS = 16, LEAK_FACTOR = 4 };

/* Most noise of the patches' light is in the rays that find the sky. So the segments of a space
 * follow the flux that its patches reflect of the direct light. Where rays scatter off fine
 * patches, those cast none, and the sky reaches the others by paths that are far noisier. */
static lambert_status count_patch_segments(job *j, const world *w, size_t count, uint **segments) {
    const transport *t = w->transport;
    bool leaks = w->radiosity->link_bias == LINKS_LEAK;
    float4 *lux, *reflectance;
    double *flux_lm, *space_flux_lm, *space_patches;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lux, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, reflectance, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, flux_lm, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, space_flux_lm, t->space_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, space_patches, t->space_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, *segments, count, j->error));
    TRY(buffer_read(leaks ? w->radiosity->illuminance : w->radiosity->direct, 0, count, lux,
                    j->error));
    TRY(buffer_read(t->reflectance, 0, count, reflectance, j->error));
    for (size_t i = 0; i < count; i++) {
        const patch *own = &t->host_patches[i];
        flux_lm[i] = leaks && own->is_fine
                         ? 0
                         : own->area * luminance(vec_mul(rgb_of(lux[i]), rgb_of(reflectance[i])));
        space_flux_lm[own->space] += flux_lm[i];
        space_patches[own->space]++;
    }
    for (size_t i = 0; i < count; i++) {
        uint space = t->host_patches[i].space;
        double wanted = flux_lm[i] * space_patches[space] / (space_flux_lm[space] + 1e-30);
        (*segments)[i] =
            nearest_power_of_two(leaks ? LEAK_FACTOR * wanted : wanted, 1, MAX_PATCH_SEGMENTS);
    }
    return LAMBERT_OK;
}

static lambert_status trace_patches(const job *j, const column_solver *s, uint pass) {
    return rows_trace(j, &s->targets, s->world->lights->portals, pass, &s->patches.rows);
}

#define ALL_COLUMNS ((index_range){0, UINT32_MAX})

enum { MAX_SWEEPS = 4096 };

/* All blocks and passes take as many sweeps as the sum of all columns, whose light then stays. */
static lambert_status solve_sum(job *j, column_solver *s) {
    const world *w = s->world;
    TRY(trace_patches(j, s, 0));
    TRY(rows_sum_sky(j, &s->patches.rows, ALL_COLUMNS, s->patches.channels, s->patches.source));
    TRY(block_find_schedule(j, &s->patches, w->preset.tolerance, MAX_SWEEPS));
    if (s->patches.schedule.sweeps == 0)
        return FAIL(j->error, LAMBERT_BAD_INPUT,
                    "%s: the light does not settle in %d bounces; lower the highest reflectances",
                    w->scene->path, MAX_SWEEPS);
    return block_solve(j, &s->patches);
}

lambert_status columns_create(job *j, const world *w, const sky_patches *sky, bool is_colored,
                              column_solver *s) {
    *s = (column_solver){w, .receiver_pool = {.device = j->device}};
    size_t count = has_patch_rows(w) ? w->transport->patch_count : 0;
    uint *segments;
    TRY(row_targets_create(j, w, sky, &j->scratch, &s->targets));
    TRY(find_first_portals(j, s));
    TRY(count_patch_segments(j, w, count, &segments));
    TRY(block_solver_create(j, &s->targets, &j->scratch.device, segments, count, is_colored,
                            &s->patches));
    s->patches.rows.multiplied = 1; /* the further segments are for the sky */
    s->block_count = divide_up(ground_patch(sky) + 1, s->patches.columns);
    return solve_sum(j, s);
}

void columns_release(column_solver *s) {
    pool_release(&s->receiver_pool);
}

/* All receivers may have this many segments for each patch, or for each of so many. */
enum { MAX_ROW_FACTOR = 4, FEW_ROWS = 1 << 15 };

static void limit_segments(const column_solver *s, size_t count, uint *segments) {
    size_t room = MAX_ROW_FACTOR * max_size(s->world->transport->patch_count, FEW_ROWS);
    for (uint most = MAX_SEGMENTS; most >= MIN_SEGMENTS; most /= 2) {
        size_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += segments[i] = (uint)min_size(segments[i], most);
        if (sum <= room)
            return;
    }
}

lambert_status columns_set_receivers(job *j, column_solver *s, const receiver *receivers,
                                     size_t count, uint *segments) {
    device_pool *pool = &s->receiver_pool;
    pool_release(pool);
    limit_segments(s, count, segments);
    TRY(rows_create(j, &s->targets, pool, receivers, segments, count, &s->receivers));
    TRY(block_create(j, pool, &s->receivers, &s->scattered));
    return block_create(j, pool, &s->receivers, &s->gathered);
}

static lambert_status trace_receivers(const job *j, const column_solver *s, uint pass) {
    return rows_trace(j, &s->targets, s->first_portals, pass, &s->receivers);
}

static lambert_status read_block(const job *j, const column_solver *s, index_range columns,
                                 float *lux) {
    TRY(rows_sum_sky(j, &s->receivers, columns, s->patches.channels, s->scattered));
    TRY(rows_multiply(j, &s->receivers, block_solution(&s->patches), s->scattered,
                      (sweep_weights){0, 1, 1}, s->gathered));
    return buffer_read(s->gathered, 0, s->gathered->count, lux, j->error);
}

lambert_status columns_trace_pilot(const job *j, const column_solver *s, uint replica, float *lux) {
    TRY(trace_receivers(j, s, replica));
    return read_block(j, s, ALL_COLUMNS, lux);
}

/* The first lattice is the pilots'. */
lambert_status columns_trace(const job *j, const column_solver *s, uint pass) {
    TRY(trace_patches(j, s, REPLICAS + pass));
    return trace_receivers(j, s, REPLICAS + pass);
}

lambert_status columns_solve(const job *j, const column_solver *s, size_t block, float *lux) {
    index_range columns = {(uint)block * s->patches.columns, s->patches.columns};
    TRY(rows_sum_sky(j, &s->patches.rows, columns, s->patches.channels, s->patches.source));
    TRY(block_solve(j, &s->patches));
    return read_block(j, s, columns, lux);
}
