#include "sim/transport/patches.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "base/threads.h"
#include "scene/changes.h"
#include "scene/preset.h"

/* ---- Charts and grids ---- */

/* Each side of a chart raises the budget by a patch, up to this many times the preset's patches. */
#define MOST_COUNTED_SIDES 16.0

/* A trial grid shows the usual size of a cell, and how many charts are worth keeping apart. A rough
 * voxel world has millions, so the trial's memory is released at once. */
static lambert_status plan_joining(const lambert_scene *scene, size_t budget, const mesh *m,
                                   const chart_set *charts, const importance_list *importance,
                                   double *size_m, double *most_charts, lambert_error *error) {
    arena memory = {0};
    grid_set trial = {0};
    lambert_status status = grids_lay(scene, budget, m, charts, importance, &trial, &memory, error);
    arena_release(&memory);
    double patches = (double)budget;
    double uncounted = greater(2 * (double)charts->count - MOST_COUNTED_SIDES * patches, 0);
    *size_m = trial.cell_size_m;
    *most_charts = greater(patches, (trial.cell_count - uncounted) / 4) / 2;
    return status;
}

/* Charts smaller than a cell are joined, and larger ones too while they exceed the budget. */
lambert_status patches_plan(const lambert_scene *scene, size_t budget, mesh *m,
                            const importance_list *importance, chart_set *charts, grid_set *grids,
                            arena *memory, lambert_error *error) {
    double size_m, most_charts;
    TRY(charts_grow(m, charts, memory, error));
    TRY(plan_joining(scene, budget, m, charts, importance, &size_m, &most_charts, error));
    do {
        TRY(charts_join_small(m, charts, size_m, memory, error));
        size_m *= 1.5;
    } while ((double)charts->count > most_charts);
    return grids_lay(scene, budget, m, charts, importance, grids, memory, error);
}

static lambert_status choose_pilots(const job *j, const mesh *m, const importance_list *importance,
                                    size_t wanted, transport *t) {
    uint count = t->pilot_count = t->viewed_pilots =
        (uint)min_size(wanted, importance->viewed_count);
    TRY(ALLOCATE(&t->memory.host, t->pilots, count, j->error));
    TRY(ALLOCATE(&t->memory.host, t->pilot_spaces, count, j->error));
    for (uint i = 0; i < count; i++)
        t->pilots[i] = receiver_on(
            m, importance->samples[stratified_index(i, count, importance->viewed_count)].point, i);
    return LAMBERT_OK;
}

enum { MAX_VIEWED_POINTS = 256 };

static lambert_status choose_viewed_points(const job *j, const mesh *m,
                                           const importance_list *importance, transport *t) {
    size_t seen = importance->viewed_point_count;
    size_t count =
        min_size(min_size(MAX_VIEWED_POINTS, preset_for(&t->scene->solver).pilots), seen);
    if (!t->viewed_points)
        TRY(ALLOCATE(&t->memory.host, t->viewed_points, MAX_VIEWED_POINTS, j->error));
    t->viewed_point_count = (uint)count;
    for (uint i = 0; i < count; i++)
        t->viewed_points[i] =
            receiver_on(m, importance->viewed_points[stratified_index(i, count, seen)], i);
    return LAMBERT_OK;
}

/* A bare room's area, in squares of its mean free path. */
#define ROOM_AREA 26

static lambert_status lay_grids(job *j, geometry *g, const importance_list *sources,
                                grid_set *grids, transport *t) {
    quality_preset preset = preset_scaled(&t->scene->solver, t->scale);
    importance_list importance;
    chart_set charts;
    TRY(importance_sample_scene(j, t->scene, t->focus, preset.walks, g, &importance));
    t->has_narrow_gaps = importance.count > importance.viewed_count;
    TRY(importance_add_far_sides(&importance, &g->mesh, &j->scratch.host, j->error));
    TRY(importance_add(&importance, sources, &j->scratch.host, j->error));
    TRY(choose_pilots(j, &g->mesh, &importance, preset.pilots, t));
    TRY(choose_viewed_points(j, &g->mesh, &importance, t));
    TRY(patches_plan(t->scene, preset.patches, &g->mesh, &importance, &charts, grids,
                     &j->scratch.host, j->error));
    t->resolution = ROOM_AREA * pow(importance.mean_free_path_m / grids->cell_size_m, 2) /
                    (double)preset_for(&t->scene->solver).patches;

    t->mean_free_path_m = importance.mean_free_path_m;
    t->cell_size_m = grids->cell_size_m;

    TRY(BUFFER_CREATE(&t->memory.device, &t->charts, chart, charts.count, charts.local_frames,
                      j->error));
    TRY(BUFFER_CREATE(&t->memory.device, &t->grids, grid, grids->count, grids->grids, j->error));
    return geometry_update_attributes(j, g);
}

/* ---- From cells to patches ----
 * The cells are sampled on the device and stay there; the host only computes prefix sums. */

/* Keeps the indices of points and sub-patches within their bits. */
#define MAX_CELLS 1e8
/* Cells that exceed the device's room by this factor are refused without finding the empty ones. */
#define HOPELESS_EXCESS 2

/* Each buffer of prefix sums has one more element at its end: the total. */
typedef struct cell_set {
    uint count, occupied_count, sub_patch_count;
    uint *staging;                /* on the host, for count + 1 numbers */
    device_buffer *grids, *slots; /* by cell: its grid, and the occupied cells before it */
    device_buffer *samples;       /* by slot */
    device_buffer *first_nodes, *first_sub_patches; /* by slot: how many come before */
} cell_set;

static double bytes_per_cell(const job *j) {
    return bytes_per_patch(device_ranks(j->device)->size);
}

static double most_occupied_cells(const job *j) {
    device_memory memory = device_memory_use(j->device);
    double by_buffer = (double)memory.max_buffer_bytes / (CELL_POINTS * sizeof(surface_point));
    return lesser(lesser((double)memory.free_bytes / bytes_per_cell(j), by_buffer), MAX_CELLS);
}

double room_for_patches(const job *j, const transport *t) {
    device_memory memory = device_memory_use(j->device);
    double by_buffer = (double)memory.max_buffer_bytes / (CELL_POINTS * sizeof(surface_point));
    return lesser((double)memory.free_bytes / bytes_per_cell(j) + t->patch_count, by_buffer);
}

static lambert_status refuse(const job *j, double count, double most, double cell_size_m) {
    return FAIL(j->error, LAMBERT_OUT_OF_MEMORY,
                "%.0f patches would take %.1f GiB, and the device has room for %.0f of them; "
                "set solver.patch_size to %.2g or more",
                count, count * bytes_per_cell(j) / (1 << 30), most,
                1.2 * cell_size_m * sqrt(count / greater(most, 1)));
}

/* Turns a buffer of counts into prefix sums, which stay in `staging` too. */
static lambert_status prefix_sum(const job *j, device_buffer *counts, uint *staging, uint *total) {
    size_t count = counts->count - 1;
    TRY(buffer_read(counts, 0, count, staging, j->error));
    *total = staging[count] = exclusive_prefix_sum(staging, count);
    return buffer_write(counts, 0, count + 1, staging, j->error);
}

static device_launch launch_over_cells(const geometry *g, const transport *t, const cell_set *cells,
                                       const char *kernel, double rays) {
    device_launch launch = ray_launch(g, kernel, cells->count, rays);
    LAUNCH_ARGS(&launch, t->charts, t->grids, cells->grids, VALUE(uint, cells->count),
                cells->slots);
    return launch;
}

static lambert_status find_occupied(job *j, const geometry *g, const transport *t,
                                    const grid_set *grids, cell_set *cells) {
    double most = most_occupied_cells(j);
    if (grids->cell_count > lesser(HOPELESS_EXCESS * most, MAX_CELLS))
        return refuse(j, grids->cell_count, most, grids->cell_size_m);
    *cells = (cell_set){.count = (uint)grids->cell_count};
    TRY(ALLOCATE_UNSET(&j->scratch.host, cells->staging, cells->count + 1, j->error));
    IN_PARALLEL(cells->count)
    for (size_t i = 0; i < grids->count; i++) {
        grid own = grids->grids[i];
        for (uint cell = 0; cell < own.columns * own.rows; cell++)
            cells->staging[own.first + cell] = (uint)i;
    }
    TRY(BUFFER_CREATE(&j->scratch.device, &cells->grids, uint, cells->count, cells->staging,
                      j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &cells->slots, uint, cells->count + 1, NULL, j->error));
    device_launch launch = launch_over_cells(g, t, cells, "find_occupied", 4);
    TRY(device_run(j->device, &launch, j->error));
    TRY(prefix_sum(j, cells->slots, cells->staging, &cells->occupied_count));
    return cells->occupied_count > most ? refuse(j, cells->occupied_count, most, grids->cell_size_m)
                                        : LAMBERT_OK;
}

/* Sets the transport's points and patch count. `staging` still holds the cells' slots. */
static lambert_status sample_cells(job *j, const geometry *g, cell_set *cells, transport *t) {
    size_t count = cells->occupied_count;
    device_pool *scratch = &j->scratch.device;
    TRY(BUFFER_CREATE(scratch, &cells->samples, cell_samples, count, NULL, j->error));
    TRY(BUFFER_CREATE(scratch, &cells->first_nodes, uint, count + 1, NULL, j->error));
    TRY(BUFFER_CREATE(scratch, &cells->first_sub_patches, uint, count + 1, NULL, j->error));
    TRY(BUFFER_CREATE(&t->point_pool, &t->points, surface_point, count * CELL_POINTS, NULL,
                      j->error));

    device_launch launch = launch_over_cells(g, t, cells, "sample_cells", 128);
    LAUNCH_ARGS(&launch, VALUE(uint, stream_seed(t->scene, STREAM_POINTS)), cells->samples,
                t->points, cells->first_nodes, cells->first_sub_patches);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, cells->samples, 1, cells->staging, j->error));
    TRY(all_gather_output(&launch, t->points, CELL_POINTS, cells->staging, j->error));
    TRY(all_gather_output(&launch, cells->first_nodes, 1, cells->staging, j->error));
    TRY(all_gather_output(&launch, cells->first_sub_patches, 1, cells->staging, j->error));
    TRY(prefix_sum(j, cells->first_nodes, cells->staging, &t->patch_count));
    return prefix_sum(j, cells->first_sub_patches, cells->staging, &cells->sub_patch_count);
}

/* Builds the clusters, which decide each patch's row, and stores the patches in those rows. */
static lambert_status store_patches(job *j, const geometry *g, const cell_set *cells,
                                    transport *t) {
    device_buffer *nodes, *rows;
    TRY(BUFFER_CREATE(&j->scratch.device, &nodes, hierarchy_node, t->patch_count, NULL, j->error));
    TRY(RUN_KERNEL(j, "list_sub_patches", cells->occupied_count, cells->samples, cells->first_nodes,
                   VALUE(uint, cells->occupied_count), nodes));
    TRY(clusters_build(j, g, nodes, &rows, t));

    device_pool *pool = &t->memory.device;
    TRY(BUFFER_CREATE(pool, &t->cells, uint, cells->count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &t->sub_patches, sub_patch, cells->sub_patch_count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &t->patches, patch, t->patch_count, NULL, j->error));
    TRY(RUN_KERNEL(j, "store_patches", cells->count, cells->slots, cells->samples,
                   cells->first_nodes, cells->first_sub_patches, rows, VALUE(uint, cells->count),
                   t->cells, t->sub_patches, t->patches));
    TRY(ALLOCATE_UNSET(&t->memory.host, t->host_patches, t->patch_count, j->error));
    return buffer_read(t->patches, 0, t->patch_count, t->host_patches, j->error);
}

lambert_status patches_build(job *j, const lambert_scene *scene, const mesh_request *request,
                             geometry *g, transport *t) {
    *t = (transport){.memory = workspace_on(j->device),
                     .scene = scene_retain(scene),
                     .features = g->features,
                     .focus = request->focus,
                     .scale = request->scale,
                     .refinements = request->refinements,
                     .space_count = 1,
                     .point_pool = {.device = j->device}};
    grid_set grids;
    cell_set cells;
    TRY(lay_grids(j, g, &request->sources, &grids, t));
    TRY(find_occupied(j, g, t, &grids, &cells));
    TRY(sample_cells(j, g, &cells, t));
    arena_release(&j->scratch.host);
    return store_patches(j, g, &cells, t);
}

lambert_status patches_find_reflectance(const job *j, const geometry *g, transport *t) {
    if (!t->reflectance)
        TRY(BUFFER_CREATE(&t->memory.device, &t->reflectance, float4, node_count_of(t), NULL,
                          j->error));
    device_launch launch = ray_launch(g, "find_reflectance", t->patch_count, 0);
    LAUNCH_ARGS(&launch, g->materials, t->patches, t->points, VALUE(uint, t->patch_count),
                t->reflectance);
    TRY(device_run(j->device, &launch, j->error));
    return clusters_sum(j, t, t->reflectance);
}

/* ---- When an edited scene needs new patches ----
 * Patches are fine where the cameras looked, and light passed narrow gaps, at meshing time. */

/* Remeshing is due when the mesh error ratio has grown by this factor. */
#define MOST_ERROR_GROWTH 1.25

/* Adds the weight of each importance sample to its patch, and takes up the points in view. */
static lambert_status sum_importance(job *j, const lambert_scene *scene, const geometry *g,
                                     transport *t, double *weights) {
    importance_list list;
    ray *rays;
    ray_result *results;
    TRY(importance_sample_scene(j, scene, t->focus, preset_scaled(&scene->solver, t->scale).walks,
                                g, &list));
    TRY(choose_viewed_points(j, &g->mesh, &list, t));
    TRY(ALLOCATE(&j->scratch.host, rays, list.count, j->error));
    TRY(ALLOCATE(&j->scratch.host, results, list.count, j->error));
    for (size_t i = 0; i < list.count; i++) {
        surface_point at = list.samples[i].point;
        rays[i] = (ray){at.position, pack(mesh_side_normal(&g->mesh, at.side ^ 1))};
    }
    TRY(query_rays(j, g, t, rays, list.count, results));
    for (size_t i = 0; i < list.count; i++)
        if (results[i].patch != NONE)
            weights[results[i].patch] += list.samples[i].weight;
    return LAMBERT_OK;
}

/* The error that grids.c minimises, the sum of importance times width, over the least that as many
 * patches could give: S^(3/2) / sqrt(N), where S is the sum of the cube roots of importance^2 times
 * area. The ratio is above 1 even for fresh patches. */
static lambert_status find_error_ratio(job *j, const lambert_scene *scene, const geometry *g,
                                       transport *t, double *ratio) {
    size_t count = t->patch_count;
    double *weights, sum = 0, roots = 0;
    const patch *patches = t->host_patches;
    TRY(ALLOCATE(&j->scratch.host, weights, count, j->error));
    TRY(sum_importance(j, scene, g, t, weights));
    for (size_t i = 0; i < count; i++) {
        sum += weights[i] * sqrt((double)patches[i].area);
        roots += cbrt(weights[i] * weights[i] * patches[i].area);
    }
    *ratio = roots > 0 ? sum * sqrt((double)count) / pow(roots, 1.5) : 1;
    return LAMBERT_OK;
}

static bool has_coplanar_fronts(const mesh *m) {
    bool found = false;
    for (size_t i = 0; i < m->count; i++)
        found |= m->attributes[i].hidden_sides & 1;
    return found;
}

bool transport_fits_emitters(const lambert_scene *scene, const geometry *g, const transport *t) {
    return same_emitters(scene, t->scene) || !has_coplanar_fronts(&g->mesh);
}

lambert_status transport_needs_remeshing(job *j, const lambert_scene *scene, const geometry *g,
                                         transport *t, bool *needs) {
    *needs = !transport_fits_emitters(scene, g, t);
    if (*needs || scene == t->scene)
        return LAMBERT_OK;
    double ratio = 0;
    if (t->mesh_error == 0)
        TRY(STAGE(j, "patches", find_error_ratio(j, t->scene, g, t, &t->mesh_error)));
    TRY(STAGE(j, "patches", find_error_ratio(j, scene, g, t, &ratio)));
    *needs = ratio > MOST_ERROR_GROWTH * t->mesh_error;
    return LAMBERT_OK;
}
