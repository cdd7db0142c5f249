#include "sim/transport/cells.h"

#include "base/sort.h"
#include "base/threads.h"

/* On the device, at the most: for points and light, and for links, which a crew divides. */
#define BYTES_PER_OCCUPIED_CELL 500.0
#define LINK_BYTES_PER_OCCUPIED_CELL 550.0
/* Keeps the numbers of points and parts within their bits. */
#define MAX_CELLS 1e8
/* Cells that are this many times too many are refused without a look at which are empty. */
#define HOPELESS_EXCESS 2

static double bytes_per_cell(const lambert_solution *solution) {
    return BYTES_PER_OCCUPIED_CELL +
           LINK_BYTES_PER_OCCUPIED_CELL / device_ranks(solution->device)->size;
}

/* For occupied cells. */
static double device_room(const lambert_solution *solution) {
    device_memory memory = device_memory_use(solution->device);
    return lesser((double)memory.free_bytes / bytes_per_cell(solution),
                  (double)memory.max_buffer_bytes / (CELL_POINTS * sizeof(surface_point)));
}

static lambert_status refuse(const lambert_solution *solution, double count, double room,
                             double cell_size_m, lambert_error *error) {
    return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                "%.0f patches would take %.1f GiB, and the device has room for %.0f of them; "
                "set solver.patch_size to %.2g or more",
                count, count * bytes_per_cell(solution) / (1 << 30), room,
                1.2 * cell_size_m * sqrt(count / greater(room, 1)));
}

/* As exclusive_prefix_sum, with the total at the end. `room` on the host holds that many numbers.
 */
static lambert_status prefix_sum_on_device(device_buffer *counts, size_t count, uint *room,
                                           uint *total, lambert_error *error) {
    TRY(buffer_read(counts, 0, count, room, error));
    *total = room[count] = exclusive_prefix_sum(room, count);
    return buffer_write(counts, 0, count + 1, room, error);
}

static lambert_status list_grids(const grid_set *grids, cell_set *cells, uint *room,
                                 device_pool *pool, lambert_error *error) {
    IN_PARALLEL(cells->count)
    for (size_t i = 0; i < grids->count; i++) {
        grid g = grids->grids[i];
        for (uint cell = 0; cell < g.columns * g.rows; cell++)
            room[g.first + cell] = (uint)i;
    }
    return BUFFER_CREATE(pool, &cells->grids, uint, cells->count, room, error);
}

static device_launch launch_over_cells(const lambert_solution *solution, const cell_set *cells,
                                       const char *kernel, double rays) {
    device_launch launch = {.kernel = kernel, .items = cells->count, .rays_per_item = rays};
    launch_geometry(&launch, solution);
    LAUNCH_ARGS(&launch, solution->charts, solution->grids, cells->grids, VALUE(uint, cells->count),
                cells->slots);
    return launch;
}

static lambert_status find_occupied(const lambert_solution *solution, cell_set *cells, uint *room,
                                    device_pool *pool, lambert_error *error) {
    TRY(BUFFER_CREATE(pool, &cells->slots, uint, cells->count + 1, NULL, error));
    device_launch launch = launch_over_cells(solution, cells, "find_occupied", 4);
    TRY(device_run(solution->device, &launch, error));
    return prefix_sum_on_device(cells->slots, cells->count, room, &cells->occupied_count, error);
}

/* `room` holds the cells' slots. */
static lambert_status survey_occupied(lambert_solution *solution, cell_set *cells, uint *room,
                                      device_pool *pool, lambert_error *error) {
    size_t count = cells->occupied_count;
    TRY(BUFFER_CREATE(pool, &cells->surveys, cell_samples, count, NULL, error));
    TRY(BUFFER_CREATE(pool, &cells->first_nodes, uint, count + 1, NULL, error));
    TRY(BUFFER_CREATE(pool, &cells->first_parts, uint, count + 1, NULL, error));
    solution->point_pool = (device_pool){.device = solution->device};
    TRY(BUFFER_CREATE(&solution->point_pool, &solution->points, surface_point, count * CELL_POINTS,
                      NULL, error));
    device_launch launch = launch_over_cells(solution, cells, "sample_cells", 128);
    LAUNCH_ARGS(&launch, VALUE(uint, solution_seed(solution, STREAM_POINTS)), cells->surveys,
                solution->points, cells->first_nodes, cells->first_parts);
    TRY(run_rank_part(solution->device, &launch, error));
    TRY(all_gather_output(&launch, cells->surveys, 1, room, error));
    TRY(all_gather_output(&launch, solution->points, CELL_POINTS, room, error));
    TRY(all_gather_output(&launch, cells->first_nodes, 1, room, error));
    TRY(all_gather_output(&launch, cells->first_parts, 1, room, error));
    TRY(prefix_sum_on_device(cells->first_nodes, count, room, &solution->patch_count, error));
    return prefix_sum_on_device(cells->first_parts, count, room, &cells->sub_patch_count, error);
}

lambert_status cells_survey(lambert_solution *solution, const grid_set *grids, cell_set *cells,
                            workspace *scratch, lambert_error *error) {
    double most = lesser(device_room(solution), MAX_CELLS);
    if (grids->cell_count > lesser(HOPELESS_EXCESS * most, MAX_CELLS))
        return refuse(solution, grids->cell_count, most, grids->cell_size_m, error);
    *cells = (cell_set){.count = (uint)grids->cell_count};
    uint *room;
    TRY(ALLOCATE_UNSET(&scratch->host, room, cells->count + 1, error));
    TRY(list_grids(grids, cells, room, &scratch->device, error));
    TRY(find_occupied(solution, cells, room, &scratch->device, error));
    if (cells->occupied_count > most)
        return refuse(solution, cells->occupied_count, most, grids->cell_size_m, error);
    return survey_occupied(solution, cells, room, &scratch->device, error);
}

lambert_status cells_list_parts(const lambert_solution *solution, const cell_set *cells,
                                device_buffer **nodes, device_pool *pool, lambert_error *error) {
    TRY(BUFFER_CREATE(pool, nodes, hierarchy_node, solution->patch_count, NULL, error));
    device_launch launch = {.kernel = "list_sub_patches", .items = cells->occupied_count};
    LAUNCH_ARGS(&launch, cells->surveys, cells->first_nodes, VALUE(uint, cells->occupied_count),
                *nodes);
    return device_run(solution->device, &launch, error);
}

lambert_status cells_store_patches(lambert_solution *solution, const cell_set *cells,
                                   const device_buffer *rows, lambert_error *error) {
    device_pool *kept = &solution->kept.device;
    TRY(BUFFER_CREATE(kept, &solution->cells, uint, cells->count, NULL, error));
    TRY(BUFFER_CREATE(kept, &solution->sub_patches, sub_patch, cells->sub_patch_count, NULL,
                      error));
    TRY(BUFFER_CREATE(kept, &solution->patches, patch, solution->patch_count, NULL, error));
    device_launch launch = {.kernel = "store_patches", .items = cells->count};
    LAUNCH_ARGS(&launch, cells->slots, cells->surveys, cells->first_nodes, cells->first_parts, rows,
                VALUE(uint, cells->count), solution->cells, solution->sub_patches,
                solution->patches);
    return device_run(solution->device, &launch, error);
}
