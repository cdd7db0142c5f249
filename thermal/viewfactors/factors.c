#include "thermal/viewfactors/factors.h"

#include "base/threads.h"
#include "thermal/viewfactors/matrix/budget.h"
#include "thermal/viewfactors/matrix/closure.h"
#include "thermal/viewfactors/matrix/division.h"
#include "thermal/viewfactors/matrix/faults.h"

extern const device_source factor_kernels;

/* Of a row's area: integrals that leave no more than this show that nothing else is in view. */
#define UNEXPLAINED_SHARE 5e-7

typedef struct builder {
    lambert_solution *solution;
    const panel_list *list;
    factor_task task;
    factor_matrix *result;
    lambert_error *error;
    arena memory, counts_memory;
    layout layout;
    row_counts *counts;
    factor_matrix by_row;
} builder;

/* ---- Rays ---- */

static lambert_status cast_all(builder *b) {
    TRY(ALLOCATE(&b->counts_memory, b->counts, b->layout.row_count, b->error));
    return count_together(b->solution, &b->layout, b->counts, &b->counts_memory, b->error);
}

static lambert_status pool_counts(builder *b) {
    arena *owner = b->layout.has_few_panels ? &b->memory : &b->solution->kept.host;
    TRY(pairs_from_counts(&b->layout, b->counts, &b->by_row, owner, &b->counts_memory, b->error));
    arena_release(&b->counts_memory);
    return LAMBERT_OK;
}

/* Among few panels, integrals often account for a whole row. A first look with few rays tells. */
static lambert_status find_explained_rows(builder *b, bool *is_explained) {
    const factor_matrix *m = &b->by_row;
    for (size_t row = 0; row < b->layout.row_count; row++)
        b->layout.rows[row].rays = VOLLEY_RAYS;
    TRY(cast_all(b));
    TRY(pool_counts(b));
    TRY(integrate_together(b->solution->device, &b->layout, &b->by_row, &b->memory, b->error));
    for (size_t row = 0; row < m->count; row++) {
        double rest_m2 = m->area_m2[row];
        for (size_t i = m->starts[row]; i < m->starts[row + 1]; i++)
            rest_m2 += lesser(m->exchange_m2[i], 0);
        is_explained[row] = rest_m2 <= UNEXPLAINED_SHARE * m->area_m2[row];
    }
    return LAMBERT_OK;
}

/* ---- Stages ---- */

static lambert_status lay_out(builder *b, arena *scratch) {
    (void)scratch;
    TRY(layout_build(b->solution->scene, b->list, &b->layout, &b->memory, b->error));
    b->solution->stats.triangles = b->solution->scene->triangle_count;
    return LAMBERT_OK;
}

static lambert_status cast(builder *b, arena *scratch) {
    bool *is_explained;
    TRY(ALLOCATE(scratch, is_explained, b->layout.row_count, b->error));
    if (b->layout.has_few_panels)
        TRY(find_explained_rows(b, is_explained));
    TRY(budget_share_out(b->solution->scene, b->task, is_explained, &b->layout, scratch, b->error));
    return cast_all(b);
}

static lambert_status pool(builder *b, arena *scratch) {
    (void)scratch;
    return pool_counts(b);
}

static lambert_status integrate(builder *b, arena *scratch) {
    return integrate_together(b->solution->device, &b->layout, &b->by_row, scratch, b->error);
}

static lambert_status measure_closure(const builder *b, lambert_closure *closure, arena *scratch) {
    const factor_matrix *m = &b->by_row;
    size_t count = b->list->element_count;
    double *of_row, *shortfall_m2, *area_m2, total_m2 = 0;
    TRY(ALLOCATE(scratch, of_row, m->count, b->error));
    TRY(ALLOCATE(scratch, shortfall_m2, count, b->error));
    TRY(ALLOCATE(scratch, area_m2, count, b->error));
    IN_PARALLEL(m->starts[m->count])
    for (size_t row = 0; row < m->count; row++)
        of_row[row] = row_shortfall_m2(m, row);
    for (size_t row = 0; row < m->count; row++) {
        shortfall_m2[b->layout.rows[row].element] += of_row[row];
        area_m2[b->layout.rows[row].element] += m->area_m2[row];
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

static lambert_status close_rows(builder *b, arena *scratch) {
    lambert_closure before;
    TRY(measure_closure(b, &before, scratch));
    TRY(closure_enforce(&b->by_row, scratch, b->error));
    *b->result = b->by_row;
    if (b->layout.has_few_panels)
        TRY(pairs_merge(&b->layout, &b->by_row, b->result, &b->solution->kept.host, scratch,
                        b->error));
    b->result->closure = before;
    return LAMBERT_OK;
}

static lambert_status look_for_faults(builder *b, arena *scratch) {
    const factor_matrix *m = b->result;
    double area_m2 = 0, lost_m2 = 0;
    for (size_t row = 0; row < m->count; row++) {
        area_m2 += m->area_m2[row];
        lost_m2 += row_losses_m2(m, row);
    }
    if (!b->task.warns || lost_m2 == 0)
        return LAMBERT_OK;
    return faults_report(b->solution, &b->layout, &b->by_row, lost_m2 / area_m2, scratch, b->error);
}

lambert_status factors_build(lambert_solution *solution, const panel_list *list, factor_task task,
                             factor_matrix *matrix, lambert_error *error) {
    static const struct {
        const char *name;
        lambert_status (*run)(builder *b, arena *scratch);
    } method[] = {{"bvh", lay_out},         {"rays", cast},          {"pairs", pool},
                  {"integrals", integrate}, {"closure", close_rows}, {"faults", look_for_faults}};
    builder b = {solution, list, task, matrix, .error = error};
    lambert_status status = LAMBERT_OK;
    for (size_t i = 0; i < COUNT_OF(method) && status == LAMBERT_OK; i++) {
        stage step = stage_begin(solution, method[i].name);
        status = stage_end(&step, method[i].run(&b, &step.scratch.host), error);
    }
    arena_release(&b.counts_memory);
    arena_release(&b.memory);
    return status;
}

static lambert_status compile(lambert_solution *solution, workspace *scratch,
                              lambert_error *error) {
    (void)scratch;
    return device_build(solution->device, &factor_kernels, 0, error);
}

lambert_status factors_begin(lambert_device *device, const lambert_scene *scene,
                             const lambert_listener *listener, lambert_solution **solution,
                             lambert_error *error) {
    lambert_solve_options options = lambert_solve_defaults();
    options.listener = *listener;
    TRY(solution_create(device, scene, &options, solution, error));
    return stages_run(*solution, (const method_step[]){{"compile", compile}, {0}}, error);
}
