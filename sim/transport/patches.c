#include "sim/transport/patches.h"

#include "base/sampling.h"
#include "sim/geometry/geometry.h"
#include "sim/transport/cells.h"
#include "sim/transport/clusters.h"

/* Of the sides of charts, at most this many times the quality's patches raise the budget. */
#define MOST_COUNTED_SIDES 16.0

static lambert_status post_scouts(lambert_solution *solution, const visit_list *list,
                                  arena *scratch, lambert_error *error) {
    size_t count = solution->pilot_count = min_size(solution->preset.pilots, list->viewed_count);
    receiver *pilots;
    TRY(ALLOCATE(scratch, pilots, count, error));
    for (size_t i = 0; i < count; i++) {
        /* The scatter keeps them from all being the same step of their walks. */
        size_t stride = list->viewed_count / count;
        surface_point at =
            list->visits[i * list->viewed_count / count + hash_bits(i) % stride].point;
        xyz normal = pack(mesh_side_normal(&solution->mesh, at.side));
        pilots[i] = (receiver){at.position, normal, normal};
    }
    return BUFFER_CREATE(&solution->kept.device, &solution->pilots, receiver, count, pilots, error);
}

/* A first grid shows how many charts are worth keeping apart. A rough voxel world has millions,
 * and that grid's memory is soon needed again. */
static lambert_status plan_joining(const lambert_solution *solution, const chart_set *charts,
                                   const visit_list *visits, double *size_m, double *most,
                                   lambert_error *error) {
    arena memory = {0};
    grid_set trial = {0};
    lambert_status status = grids_lay(solution, charts, visits, &trial, &memory, error);
    arena_release(&memory);
    double patches = (double)solution->preset.patches;
    double uncounted = greater(2 * (double)charts->count - MOST_COUNTED_SIDES * patches, 0);
    *size_m = trial.cell_size_m;
    *most = greater(patches, (trial.cell_count - uncounted) / 4) / 2;
    return status;
}

/* Charts smaller than a cell are joined, and larger ones too while there are more than the budget.
 */
lambert_status patches_plan(lambert_solution *solution, const visit_list *visits, chart_set *charts,
                            grid_set *grids, arena *memory, lambert_error *error) {
    TRY(charts_grow(&solution->mesh, charts, memory, error));
    double size, most;
    TRY(plan_joining(solution, charts, visits, &size, &most, error));
    do {
        TRY(charts_join_small(&solution->mesh, charts, size, memory, error));
        size *= 1.5;
    } while ((double)charts->count > most);
    return grids_lay(solution, charts, visits, grids, memory, error);
}

static lambert_status lay_cells(lambert_solution *solution, grid_set *grids, workspace *scratch,
                                lambert_error *error) {
    visit_list visits;
    chart_set charts;
    arena *memory = &scratch->host;
    TRY(visits_find(solution, &visits, scratch, error));
    TRY(post_scouts(solution, &visits, memory, error));
    TRY(patches_plan(solution, &visits, &charts, grids, memory, error));
    solution->has_narrow_gaps = visits.count > visits.viewed_count;
    solution->mean_free_path_m = visits.mean_free_path_m;
    solution->cell_size_m = grids->cell_size_m;
    device_pool *kept = &solution->kept.device;
    TRY(BUFFER_CREATE(kept, &solution->charts, chart, charts.count, charts.frames, error));
    TRY(BUFFER_CREATE(kept, &solution->grids, grid, grids->count, grids->grids, error));
    return geometry_update_attributes(solution, error);
}

lambert_status patches_build(lambert_solution *solution, workspace *scratch, lambert_error *error) {
    grid_set grids;
    cell_set cells;
    device_buffer *nodes, *rows;
    TRY(lay_cells(solution, &grids, scratch, error));
    TRY(cells_survey(solution, &grids, &cells, scratch, error));
    TRY(cells_list_parts(solution, &cells, &nodes, &scratch->device, error));
    arena_release(&scratch->host);
    TRY(clusters_build(solution, nodes, &rows, scratch, error));
    return cells_store_patches(solution, &cells, rows, error);
}
