/* View factors as the public header offers them. */
#include "thermal/viewfactors/view_factors.h"

#include <stdlib.h>

#include "base/options.h"
#include "thermal/viewfactors/masks.h"

static lambert_status list_panels(lambert_solution *solution, lambert_grouping by, panel_list *list,
                                  lambert_factors *f, arena *scratch, lambert_error *error) {
    TRY(panels_build(solution->scene, list, scratch, error));
    return panels_group(solution->scene, by, list, &f->surfaces, &solution->kept.host, error);
}

static lambert_status find_factors(lambert_solution *solution,
                                   const lambert_factor_options *options, lambert_factors *f,
                                   arena *scratch, lambert_error *error) {
    panel_list list;
    stage step = stage_begin(solution, "panels");
    TRY(stage_end(&step, list_panels(solution, options->by, &list, f, scratch, error), error));
    if (options->for_view3d)
        TRY(view3d_check_size(solution->scene, list.element_count, error));
    factor_task task = {solution->scene->solver.quality, .warns = true};
    panel_list unmasked;
    TRY(masks_hide(solution->scene, &list, &unmasked, scratch, error));
    TRY(factors_build(solution, &unmasked, task, &f->matrix, error));
    TRY(masks_add(solution->scene, &list, &f->matrix, &solution->kept.host, error));
    f->scene = scene_retain(solution->scene);
    for (size_t i = 0; i < f->matrix.count; i++)
        f->surfaces[i].area_m2 = f->matrix.area_m2[i];
    f->stats = solution->stats;
    f->stats.patches = f->matrix.count;
    f->stats.links = f->matrix.starts[f->matrix.count];
    f->stats.device_bytes = device_memory_use(solution->device).peak_bytes;
    f->memory = solution->kept.host;
    solution->kept.host = (arena){0};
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
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    lambert_solution *solution = NULL;
    arena scratch = {0};
    lambert_status status = factors_begin(device, scene, &given.listener, &solution, error);
    if (status == LAMBERT_OK)
        status = find_factors(solution, &given, *factors, &scratch, error);
    arena_release(&scratch);
    lambert_solution_destroy(&solution);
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
