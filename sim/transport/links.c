#include "sim/transport/links.h"

#include "sim/transport/cache.h"

/* Keeps the number of a link within 32 bits. */
enum { MAX_BLOCK_ROWS = 1 << 24 };

static row_range own_rows(const lambert_solution *solution) {
    item_range own = rank_range(solution->device, solution->patch_count);
    return (row_range){(uint)own.first, (uint)(own.end - own.first)};
}

lambert_status links_allocate(lambert_solution *solution, lambert_error *error) {
    size_t tile_links = (size_t)TILE_ROWS * LINKS_PER_ROW;
    size_t tiles = device_memory_use(solution->device).max_buffer_bytes / sizeof(uint) / tile_links;
    size_t rows = min_size(tiles * TILE_ROWS, MAX_BLOCK_ROWS);
    row_range own = own_rows(solution);
    solution->block_count = divide_up(own.count, rows);
    TRY(ALLOCATE(&solution->kept.host, solution->blocks, solution->block_count, error));
    for (size_t i = 0; i < solution->block_count; i++) {
        link_block *block = &solution->blocks[i];
        block->rows =
            (row_range){own.first + (uint)(i * rows), (uint)min_size(rows, own.count - i * rows)};
        TRY(BUFFER_CREATE(&solution->kept.device, &block->links, uint, stored_links(block->rows),
                          NULL, error));
    }
    return LAMBERT_OK;
}

/* All of the launch but its output. `part` counts from the first of the block's `rows`. */
static device_launch plan_casting(const lambert_solution *solution, row_range rows,
                                  row_range part) {
    size_t bundle = device_is_gpu(solution->device) ? 1 : CPU_PACKET_RAYS;
    device_launch launch = {.kernel = "cast_links",
                            .first_item = (size_t)part.first * LINKS_PER_ROW / bundle,
                            .items = stored_links(part) / bundle,
                            .rays_per_item = 2.0 * (double)bundle};
    launch_geometry(&launch, solution);
    launch_patch_lookup(&launch, solution);
    LAUNCH_ARGS(&launch, solution->patches, solution->points, VALUE(row_range, rows),
                VALUE(float, LINK_SPREAD), VALUE(uint, (uint)node_count_of(solution) - 1),
                VALUE(uint, solution_seed(solution, STREAM_LINKS)));
    return launch;
}

lambert_status links_cast(const lambert_solution *solution, row_range rows, lambert_error *error) {
    for (size_t i = 0; i < solution->block_count; i++) {
        row_range own = solution->blocks[i].rows;
        size_t first = max_size(rows.first, own.first);
        size_t end = min_size(rows.first + rows.count, own.first + own.count);
        if (first >= end)
            continue;
        row_range part = {(uint)first - own.first, (uint)(end - first)};
        device_launch launch = plan_casting(solution, own, part);
        LAUNCH_ARGS(&launch, solution->blocks[i].links);
        TRY(device_run(solution->device, &launch, error));
    }
    return LAMBERT_OK;
}

lambert_status links_build(lambert_solution *solution, workspace *scratch, lambert_error *error) {
    row_range own = own_rows(solution);
    const char *folder = solution->options.cache_folder;
    TRY(links_allocate(solution, error));
    if (!folder || !*folder)
        return links_cast(solution, own, error);

    /* The key is taken from the launch itself, so it covers whatever the kernel comes to read. */
    device_launch launch = plan_casting(solution, own, (row_range){0, own.count});
    digest key;
    bool found;
    TRY(launch_fingerprint(solution->device, &launch, &scratch->host, &key, error));
    TRY(cache_load(solution, key, &scratch->host, &found, error));
    if (found)
        return LAMBERT_OK;
    TRY(links_cast(solution, own, error));
    return cache_store(solution, key, &scratch->host, error);
}

lambert_status links_follow(const lambert_solution *solution, const device_launch *start,
                            lambert_error *error) {
    for (size_t i = 0; i < solution->block_count; i++) {
        device_launch launch = *start;
        launch.items = solution->blocks[i].rows.count;
        LAUNCH_ARGS(&launch, solution->blocks[i].links, VALUE(row_range, solution->blocks[i].rows));
        TRY(device_run(solution->device, &launch, error));
    }
    return LAMBERT_OK;
}
