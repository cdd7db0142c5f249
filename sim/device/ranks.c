#include "sim/device/ranks.h"

#include "sim/device/internal.h"

#include <string.h>

enum {
    BLOCK_ALIGNMENT = 256,
    MAX_ROUNDS = 16,
    /* Smaller launches would leave some of the device idle. */
    MIN_GPU_BLOCK = 1 << 17,
    MIN_CPU_BLOCK = 1 << 10,
};

const lambert_crew *device_ranks(const lambert_device *device) {
    return &device->communicator;
}

lambert_status all_gather_host(const lambert_device *device, void *elements, size_t element_bytes,
                               const size_t *starts, lambert_error *error) {
    const lambert_crew *ranks = device_ranks(device);
    if (ranks->size == 1 || ranks->gather(ranks->user, elements, element_bytes, starts))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_DEVICE_FAILED, "rank %u has lost the other ranks", ranks->rank);
}

/* Gives every rank's record, in the device's staging memory. */
static lambert_status gather_records(lambert_device *device, const void *own, size_t size,
                                     lambert_error *error) {
    const lambert_crew *ranks = device_ranks(device);
    TRY(RESERVE(&device->memory, device->staging, ranks->size * size, error));
    memcpy(device->staging + ranks->rank * size, own, size);
    for (size_t i = 0; i <= ranks->size; i++)
        device->starts[i] = i;
    return all_gather_host(device, device->staging, size, device->starts, error);
}

lambert_status ranks_all(lambert_device *device, bool *holds, lambert_error *error) {
    TRY(gather_records(device, &(char){*holds ? 1 : 0}, 1, error));
    *holds = !memchr(device->staging, 0, device_ranks(device)->size);
    return LAMBERT_OK;
}

static void limit_memory(lambert_device_info *own, const lambert_device_info *other) {
    if (other->memory_bytes < own->memory_bytes)
        own->memory_bytes = other->memory_bytes;
    if (other->max_buffer_bytes < own->max_buffer_bytes)
        own->max_buffer_bytes = other->max_buffer_bytes;
}

lambert_status ranks_check(lambert_device *device, digest job, lambert_error *error) {
    const lambert_crew *ranks = device_ranks(device);
    struct rank_info {
        digest job;
        lambert_device_info info;
    } own = {job, device->info};
    TRY(gather_records(device, &own, sizeof own, error));
    const struct rank_info *all = (const struct rank_info *)device->staging;
    for (unsigned i = 1; i < ranks->size; i++) {
        const lambert_device_info *a = &all[0].info, *b = &all[i].info;
        if (strcmp(a->name, b->name) != 0 || strcmp(a->driver, b->driver) != 0)
            return FAIL(error, LAMBERT_DEVICE_FAILED,
                        "all ranks need devices of one model, but rank 0 has %s with driver %s and "
                        "rank %u has %s with driver %s",
                        a->name, a->driver, i, b->name, b->driver);
        if (memcmp(&all[0].job, &all[i].job, sizeof job) != 0)
            return FAIL(error, LAMBERT_BAD_INPUT,
                        "rank %u has read another scene than rank 0; all need the same files", i);
    }
    for (unsigned i = 0; i < ranks->size; i++)
        limit_memory(&device->info, &all[i].info);
    return LAMBERT_OK;
}

/* ---- Block-cyclic partition: in each round, every rank in turn gets one block of items ---- */

typedef struct partition {
    size_t count, rounds, ranks;
} partition;

static size_t block_start(partition p, size_t round, size_t rank) {
    size_t steps = divide_up(p.count, BLOCK_ALIGNMENT) * (round * p.ranks + rank);
    return min_size(steps / (p.rounds * p.ranks) * BLOCK_ALIGNMENT, p.count);
}

static partition partition_contiguous(const lambert_device *device, size_t count) {
    return (partition){count, 1, device->communicator.size};
}

static partition partition_cyclic(const lambert_device *device, size_t count) {
    size_t ranks = device->communicator.size;
    size_t min_block = device_is_gpu(device) ? MIN_GPU_BLOCK : MIN_CPU_BLOCK;
    size_t rounds = min_size(count / (ranks * min_block), ranks > 1 ? MAX_ROUNDS : 1);
    return (partition){count, max_size(rounds, 1), ranks};
}

static item_range own_block(const lambert_device *device, partition p, size_t round) {
    size_t rank = device->communicator.rank;
    return (item_range){block_start(p, round, rank), block_start(p, round, rank + 1)};
}

item_range rank_range(const lambert_device *device, size_t count) {
    return own_block(device, partition_contiguous(device, count), 0);
}

lambert_status run_rank_part(lambert_device *device, const device_launch *launch,
                             lambert_error *error) {
    partition p = partition_cyclic(device, launch->items);
    device_launch part = *launch;
    for (size_t round = 0; round < p.rounds; round++) {
        item_range own = own_block(device, p, round);
        part.first_item = own.first;
        part.items = own.end - own.first;
        if (part.items > 0)
            TRY(device_run(device, &part, error));
    }
    return LAMBERT_OK;
}

/* ---- All-gather ---- */

/* All-gathers one round through the host. The device's `starts` count elements from `first`. */
static lambert_status exchange(const device_buffer *buffer, size_t first, lambert_error *error) {
    lambert_device *device = buffer->device;
    const size_t *own = device->starts + device->communicator.rank;
    size_t count = device->starts[device->communicator.size], bytes = buffer->element_bytes;
    TRY(RESERVE(&device->memory, device->staging, count * bytes + 1, error));
    char *all = device->staging;
    TRY(buffer_read(buffer, first + own[0], own[1] - own[0], all + own[0] * bytes, error));
    TRY(all_gather_host(device, all, bytes, device->starts, error));
    TRY(buffer_write(buffer, first, own[0], all, error));
    return buffer_write(buffer, first + own[1], count - own[1], all + own[1] * bytes, error);
}

static lambert_status gather_blocks(partition p, const device_buffer *buffer, size_t per_item,
                                    const uint32_t *offsets, lambert_error *error) {
    size_t *starts = buffer->device->starts;
    for (size_t round = 0; round < p.rounds && p.ranks > 1; round++) {
        size_t first = 0;
        for (size_t rank = 0; rank <= p.ranks; rank++) {
            size_t item = block_start(p, round, rank);
            size_t start = per_item * (offsets ? offsets[item] : item);
            first = rank == 0 ? start : first;
            starts[rank] = start - first;
        }
        TRY(exchange(buffer, first, error));
    }
    return LAMBERT_OK;
}

lambert_status all_gather(const device_buffer *buffer, size_t count, lambert_error *error) {
    return gather_blocks(partition_contiguous(buffer->device, count), buffer, 1, NULL, error);
}

lambert_status all_gather_output(const device_launch *launch, const device_buffer *output,
                                 size_t per_item, const uint32_t *offsets, lambert_error *error) {
    return gather_blocks(partition_cyclic(output->device, launch->items), output, per_item, offsets,
                         error);
}

lambert_status run_on_ranks(const device_launch *launch, const device_buffer *output,
                            lambert_error *error) {
    TRY(run_rank_part(output->device, launch, error));
    return all_gather_output(launch, output, 1, NULL, error);
}
