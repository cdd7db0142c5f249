/* The form factors, by Monte Carlo: each patch casts LINKS_PER_ROW cosine-distributed rays, and
 * each hit becomes a link of equal weight to a node of the cluster hierarchy. */
#include "sim/transport/transport.h"

#include "base/cache.h"
#include "scene/preset.h"

/* Keeps the index of a link within 32 bits. */
enum { MAX_BLOCK_ROWS = 1 << 24 };

static index_range own_rows(const job *j, const transport *t) {
    item_range own = rank_range(j->device, t->patch_count);
    return (index_range){(uint)own.first, (uint)(own.end - own.first)};
}

lambert_status links_allocate(const job *j, transport *t) {
    size_t tile_links = (size_t)TILE_ROWS * LINKS_PER_ROW;
    size_t tiles = device_memory_use(j->device).max_buffer_bytes / sizeof(uint) / tile_links;
    size_t rows = min_size(tiles * TILE_ROWS, MAX_BLOCK_ROWS);
    index_range own = own_rows(j, t);
    t->block_count = divide_up(own.count, rows);
    TRY(ALLOCATE(&t->memory.host, t->blocks, t->block_count, j->error));
    for (size_t i = 0; i < t->block_count; i++) {
        link_block *block = &t->blocks[i];
        block->rows =
            (index_range){own.first + (uint)(i * rows), (uint)min_size(rows, own.count - i * rows)};
        TRY(BUFFER_CREATE(&t->memory.device, &block->links, uint, stored_links(block->rows), NULL,
                          j->error));
    }
    return LAMBERT_OK;
}

/* The launch of cast_links, without its output. `part` counts from the first of `rows`. */
static device_launch casting_launch(const job *j, const geometry *g, const transport *t,
                                    index_range rows, index_range part) {
    size_t packet = device_is_gpu(j->device) ? 1 : CPU_PACKET_RAYS;
    device_launch launch =
        ray_launch(g, "cast_links", stored_links(part) / packet, 2.0 * (double)packet);
    launch.first_item = (size_t)part.first * LINKS_PER_ROW / packet;
    launch_patch_lookup(&launch, t);
    /* Without lobes the colours must stay out of the cache's key. */
    LAUNCH_ARGS(&launch, OPTIONAL(material, has_lobes(g) ? g->materials : NULL), t->patches,
                t->points, VALUE(index_range, rows), VALUE(float, LINK_CLUSTER_ANGLE),
                VALUE(uint, (uint)node_count_of(t) - 1),
                VALUE(uint, stream_seed(t->scene, STREAM_LINKS)));
    return launch;
}

lambert_status links_cast(const job *j, const geometry *g, const transport *t, index_range rows) {
    for (const link_block *block = t->blocks; block < t->blocks + t->block_count; block++) {
        size_t first = max_size(rows.first, block->rows.first);
        size_t end = min_size(rows.first + rows.count, block->rows.first + block->rows.count);
        if (first >= end)
            continue;
        index_range part = {(uint)first - block->rows.first, (uint)(end - first)};
        device_launch launch = casting_launch(j, g, t, block->rows, part);
        LAUNCH_ARGS(&launch, block->links);
        TRY(device_run(j->device, &launch, j->error));
    }
    return LAMBERT_OK;
}

lambert_status links_run(const job *j, const transport *t, const device_launch *start) {
    for (const link_block *block = t->blocks; block < t->blocks + t->block_count; block++) {
        device_launch launch = *start;
        launch.features |= t->features;
        launch.items = block->rows.count;
        LAUNCH_ARGS(&launch, block->links, VALUE(index_range, block->rows));
        TRY(device_run(j->device, &launch, j->error));
    }
    return LAMBERT_OK;
}

/* ---- The cache, whose files hold the links as the device stores them ---- */

enum { CHUNK_LINKS = 1 << 18 };

typedef struct cached_links {
    const transport *transport;
    uint *chunk;
} cached_links;

/* Whatever wrote a file, kernels must stay in bounds. */
static bool are_within_nodes(const transport *t, const uint *links, size_t count) {
    size_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest =
            max_size(largest, t->features & MIRRORING_FEATURES ? NODE_OF_LINK(links[i]) : links[i]);
    return largest < node_count_of(t);
}

static lambert_status transfer_links(cache_file *file, void *subject, lambert_error *error) {
    const cached_links *c = subject;
    const transport *t = c->transport;
    for (const link_block *block = t->blocks; block < t->blocks + t->block_count; block++) {
        for (size_t first = 0, end = stored_links(block->rows); first < end; first += CHUNK_LINKS) {
            size_t count = min_size(CHUNK_LINKS, end - first);
            if (cache_is_writing(file))
                TRY(buffer_read(block->links, first, count, c->chunk, error));
            TRY(cache_transfer(file, c->chunk, count * sizeof(uint), error));
            if (cache_is_writing(file))
                continue;
            if (!are_within_nodes(t, c->chunk, count))
                return cache_reject(file);
            TRY(buffer_write(block->links, first, count, c->chunk, error));
        }
    }
    return LAMBERT_OK;
}

/* The key is a digest of the launch itself, so it covers whatever the kernel comes to read. */
lambert_status links_build(job *j, const geometry *g, const char *cache_folder, transport *t) {
    index_range own = own_rows(j, t);
    TRY(links_allocate(j, t));
    if (!cache_folder || !*cache_folder)
        return links_cast(j, g, t, own);

    cached_links links = {.transport = t};
    cache_entry entry = {cache_folder, "links", transfer_links, .subject = &links};
    device_launch launch = casting_launch(j, g, t, own, (index_range){0, own.count});
    bool found;
    TRY(launch_fingerprint(j->device, &launch, &j->scratch.host, &entry.key, j->error));
    TRY(ALLOCATE(&j->scratch.host, links.chunk, CHUNK_LINKS, j->error));
    TRY(cache_load(&entry, &found, j->error));
    if (found)
        return LAMBERT_OK;
    for (size_t i = 0; i < t->block_count; i++) /* a rejected file may have filled the padding */
        TRY(buffer_clear(t->blocks[i].links, j->error));
    TRY(links_cast(j, g, t, own));
    return cache_store(&entry, &j->listener, j->error);
}
