#include "thermal/viewfactors/factors.h"

#include <stdlib.h>

#include "base/api.h"
#include "base/threads.h"

extern const device_source factor_kernels;

/* A row is exact, and needs no more rays, if integrals account for all but this fraction of it. */
#define EXACT_ROW_TOLERANCE 5e-7

enum { MAX_SURFACES = 16384, MAX_SCRIPT_F_SURFACES = 8192 }; /* in View3D's format */

typedef struct builder {
    const lambert_scene *scene;
    factor_settings settings;
    arena *owner; /* of the result */
    arena memory, counts_memory;
    layout layout;
    row_counts *counts;
    factor_matrix by_row; /* is the result, unless the rows are single polygons */
} builder;

/* ---- The method ---- */

static lambert_status pool_counts(const job *j, builder *b) {
    arena *owner = b->layout.has_few_polygons ? &b->memory : b->owner;
    TRY(matrix_from_counts(&b->layout, b->counts, &b->by_row, owner, &b->counts_memory, j->error));
    arena_release(&b->counts_memory);
    return LAMBERT_OK;
}

/* With few polygons, integrals often account for a whole row. A pilot run finds such rows. */
static lambert_status find_exact_rows(job *j, builder *b, bool *is_exact) {
    const factor_matrix *m = &b->by_row;
    for (size_t row = 0; row < b->layout.row_count; row++)
        b->layout.rows[row].rays = BATCH_RAYS;
    TRY(counts_cast(j, b->scene, &b->layout, &b->counts, &b->counts_memory));
    TRY(pool_counts(j, b));
    TRY(integrate_unobstructed(j, &b->layout, &b->by_row));
    for (size_t row = 0; row < m->count; row++) {
        double rest_m2 = m->area_m2[row];
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            rest_m2 += lesser(m->exchange_m2[i], 0);
        is_exact[row] = rest_m2 <= EXACT_ROW_TOLERANCE * m->area_m2[row];
    }
    return LAMBERT_OK;
}

static lambert_status cast_rays(job *j, builder *b) {
    bool *is_exact;
    TRY(ALLOCATE(&j->scratch.host, is_exact, b->layout.row_count, j->error));
    if (b->layout.has_few_polygons)
        TRY(find_exact_rows(j, b, is_exact));
    TRY(layout_assign_rays(b->scene, b->settings, is_exact, &b->layout, &j->scratch.host,
                           j->error));
    return counts_cast(j, b->scene, &b->layout, &b->counts, &b->counts_memory);
}

/* Measures the error of the row sums by surface. */
static lambert_status measure_closure(job *j, const builder *b, lambert_closure *closure) {
    const factor_matrix *m = &b->by_row;
    size_t count = b->layout.list->surface_count;
    double *of_row, *shortfall_m2, *area_m2, total_m2 = 0;
    TRY(ALLOCATE(&j->scratch.host, of_row, m->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, shortfall_m2, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, area_m2, count, j->error));
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++)
        of_row[row] = row_shortfall_m2(m, row);
    for (size_t row = 0; row < m->count; row++) {
        shortfall_m2[b->layout.rows[row].surface] += of_row[row];
        area_m2[b->layout.rows[row].surface] += m->area_m2[row];
        total_m2 += m->area_m2[row];
    }
    *closure = (lambert_closure){0};
    for (size_t i = 0; i < count && total_m2 > 0; i++) {
        closure->mean += fabs(shortfall_m2[i]) / total_m2;
        if (fabs(shortfall_m2[i]) > closure->worst * area_m2[i]) {
            closure->worst = fabs(shortfall_m2[i]) / area_m2[i];
            closure->worst_surface = i;
        }
    }
    return LAMBERT_OK;
}

static lambert_status close_rows(job *j, builder *b, factor_matrix *result) {
    lambert_closure before;
    TRY(measure_closure(j, b, &before));
    TRY(closure_enforce(&b->by_row, &j->scratch.host, j->error));
    *result = b->by_row;
    if (b->layout.has_few_polygons)
        TRY(matrix_sum_by_surface(&b->layout, &b->by_row, result, b->owner, &j->scratch.host,
                                  j->error));
    result->closure = before;
    return LAMBERT_OK;
}

static lambert_status find_faults(job *j, const builder *b, const factor_matrix *m) {
    double area_m2 = 0, lost_m2 = 0;
    for (size_t row = 0; row < m->count; row++) {
        area_m2 += m->area_m2[row];
        lost_m2 += row_losses_m2(m, row);
    }
    if (!b->settings.warns || lost_m2 == 0)
        return LAMBERT_OK;
    return faults_report(j, b->scene, &b->layout, &b->by_row, lost_m2 / area_m2);
}

static lambert_status build(job *j, builder *b, const polygon_list *list, factor_matrix *result) {
    TRY(STAGE(j, "bvh", layout_build(b->scene, list, &b->layout, &b->memory, j->error)));
    TRY(STAGE(j, "rays", cast_rays(j, b)));
    TRY(STAGE(j, "pairs", pool_counts(j, b)));
    TRY(STAGE(j, "integrals", integrate_unobstructed(j, &b->layout, &b->by_row)));
    TRY(STAGE(j, "closure", close_rows(j, b, result)));
    return STAGE(j, "faults", find_faults(j, b, result));
}

lambert_status factors_build(job *j, const lambert_scene *scene, const polygon_list *list,
                             factor_settings settings, factor_matrix *matrix, arena *owner) {
    builder b = {scene, settings, .owner = owner};
    lambert_status status = build(j, &b, list, matrix);
    arena_release(&b.counts_memory);
    arena_release(&b.memory);
    return status;
}

lambert_status factors_prepare(job *j, const lambert_scene *scene) {
    if (device_ranks(j->device)->size > 1)
        TRY(ranks_check(j->device, scene_digest(scene), j->error));
    return STAGE(j, "compile", device_build(j->device, &factor_kernels, 0, j->error));
}

/* ---- The public interface ---- */

lambert_status view3d_check_size(const lambert_scene *scene, size_t surfaces,
                                 lambert_error *error) {
    size_t limit = scene->wants_script_f ? MAX_SCRIPT_F_SURFACES : MAX_SURFACES;
    if (surfaces <= limit)
        return LAMBERT_OK;
    return FAIL(
        error, LAMBERT_BAD_INPUT,
        "View3D's dense layout is written for up to %zu surfaces, not %zu; write .csv or .mtx",
        limit, surfaces);
}

static lambert_status list_surfaces(const job *j, lambert_factors *f, lambert_grouping by,
                                    polygon_list *list, arena *owner) {
    TRY(polygons_build(f->scene, list, owner, j->error));
    return polygons_group(f->scene, by, list, &f->surfaces, &f->memory, j->error);
}

static lambert_status find_factors(job *j, const lambert_factor_options *options,
                                   lambert_factors *f, arena *scratch) {
    const lambert_scene *scene = f->scene;
    polygon_list list, unmasked;
    TRY(factors_prepare(j, scene));
    TRY(STAGE(j, "panels", list_surfaces(j, f, options->by, &list, scratch)));
    if (options->for_view3d)
        TRY(view3d_check_size(scene, list.surface_count, j->error));
    factor_settings settings = {scene->solver.quality, .warns = true};
    TRY(masks_hide(scene, &list, &unmasked, scratch, j->error));
    TRY(factors_build(j, scene, &unmasked, settings, &f->matrix, &f->memory));
    TRY(masks_add(scene, &list, &f->matrix, &f->memory, j->error));
    for (size_t i = 0; i < f->matrix.count; i++)
        f->surfaces[i].area_m2 = f->matrix.area_m2[i];
    f->stats.triangles = scene->triangle_count;
    f->stats.patches = f->matrix.count;
    f->stats.links = f->matrix.starts[f->matrix.count];
    f->stats.device_bytes = device_memory_use(j->device).peak_bytes;
    return LAMBERT_OK;
}

lambert_status lambert_view_factors(lambert_device *device, const lambert_scene *scene,
                                    const lambert_factor_options *options,
                                    lambert_factors **factors, lambert_error *error) {
    *factors = NULL;
    lambert_factor_options given;
    TRY(TAKE_OPTIONS(&given, options, error));
    TRY(options_check_choice("grouping", given.by, LAMBERT_BY_FACE, error));
    *factors = calloc(1, sizeof **factors);
    if (!*factors)
        return OUT_OF_MEMORY(error);
    (*factors)->scene = scene_retain(scene);
    job j = job_on(device, given.listener, &(*factors)->stats, error);
    arena scratch = {0};
    lambert_status status = find_factors(&j, &given, *factors, &scratch);
    arena_release(&scratch);
    if (status != LAMBERT_OK)
        lambert_factors_destroy(factors);
    return status;
}

void lambert_factors_destroy(lambert_factors **factors) {
    if (!*factors)
        return;
    scene_release(&(*factors)->scene);
    arena_release(&(*factors)->memory);
    free(*factors);
    *factors = NULL;
}

const lambert_radiator *lambert_factors_surfaces(const lambert_factors *factors, size_t *count) {
    *count = factors->matrix.count;
    return factors->surfaces;
}

size_t lambert_factors_row(const lambert_factors *factors, size_t from, lambert_factor *row) {
    const factor_matrix *m = &factors->matrix;
    if (from >= m->count)
        return 0;
    size_t first = m->starts[from], length = m->starts[from + 1] - first, count = 0;
    for (size_t i = 0; i < length + LAMBERT_LOSSES; i++) {
        double exchange_m2 = i < length ? m->exchange_m2[first + i] : m->lost_m2[from][i - length];
        if (row && exchange_m2 > 0)
            row[count] =
                (lambert_factor){i < length ? m->columns[first + i] : m->count + i - length,
                                 lesser(exchange_m2 / m->area_m2[from], 1)};
        count += exchange_m2 > 0;
    }
    return count;
}

lambert_closure lambert_factors_closure(const lambert_factors *factors) {
    return factors->matrix.closure;
}

lambert_stats lambert_factors_stats(const lambert_factors *factors) {
    return factors->stats;
}
