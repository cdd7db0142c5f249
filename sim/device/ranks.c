#include "sim/device/ranks.h"

#include <string.h>

#include "sim/device/internal.h"

enum {
    PORTION_STEP = 256,
    MOST_ROUNDS = 16,
    /* Smaller launches would leave some of the device idle. */
    LEAST_GPU_PORTION = 1 << 17,
    LEAST_CPU_PORTION = 1 << 10,
};

const lambert_crew *device_ranks(const lambert_device *device) {
    return &device->crew;
}

lambert_status all_gather_host(const lambert_device *device, void *elements, size_t element_bytes,
                               const size_t *starts, lambert_error *error) {
    const lambert_crew *crew = &device->crew;
    if (crew->size == 1 || crew->gather(crew->user, elements, element_bytes, starts))
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_DEVICE_FAILED, "rank %u has lost the other ranks", crew->rank);
}

static void limit_memory(lambert_device_info *own, const lambert_device_info *other) {
    if (other->memory_bytes < own->memory_bytes)
        own->memory_bytes = other->memory_bytes;
    if (other->max_buffer_bytes < own->max_buffer_bytes)
        own->max_buffer_bytes = other->max_buffer_bytes;
}

lambert_status ranks_check(lambert_device *device, digest job, lambert_error *error) {
    const lambert_crew *crew = &device->crew;
    struct member {
        digest job;
        lambert_device_info info;
    } * all;
    TRY(RESERVE(&device->memory, device->staging, crew->size * sizeof *all, error));
    all = (struct member *)device->staging;
    all[crew->rank] = (struct member){job, device->info};
    for (size_t i = 0; i <= crew->size; i++)
        device->starts[i] = i;
    TRY(all_gather_host(device, all, sizeof *all, device->starts, error));
    for (unsigned i = 1; i < crew->size; i++) {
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
    for (unsigned i = 0; i < crew->size; i++)
        limit_memory(&device->info, &all[i].info);
    return LAMBERT_OK;
}

/* ---- Portions ----
 * In each round, every member in turn gets one. */

typedef struct deal {
    size_t count, rounds, members;
} deal;

static size_t portion_start(deal d, size_t round, size_t member) {
    size_t steps = divide_up(d.count, PORTION_STEP) * (round * d.members + member);
    return min_size(steps / (d.rounds * d.members) * PORTION_STEP, d.count);
}

static deal deal_once(const lambert_device *device, size_t count) {
    return (deal){count, 1, device->crew.size};
}

static deal deal_items(const lambert_device *device, size_t count) {
    size_t members = device->crew.size;
    size_t least = device_is_gpu(device) ? LEAST_GPU_PORTION : LEAST_CPU_PORTION;
    size_t rounds = min_size(count / (members * least), members > 1 ? MOST_ROUNDS : 1);
    return (deal){count, max_size(rounds, 1), members};
}

static item_range own_portion(const lambert_device *device, deal d, size_t round) {
    size_t rank = device->crew.rank;
    return (item_range){portion_start(d, round, rank), portion_start(d, round, rank + 1)};
}

item_range rank_range(const lambert_device *device, size_t count) {
    return own_portion(device, deal_once(device, count), 0);
}

lambert_status run_rank_part(lambert_device *device, const device_launch *launch,
                             lambert_error *error) {
    deal d = deal_items(device, launch->items);
    device_launch part = *launch;
    for (size_t round = 0; round < d.rounds; round++) {
        item_range own = own_portion(device, d, round);
        part.first_item = own.first;
        part.items = own.end - own.first;
        if (part.items > 0)
            TRY(device_run(device, &part, error));
    }
    return LAMBERT_OK;
}

/* ---- Exchanges ---- */

/* The device's `starts` count elements from `first`. */
static lambert_status exchange(const device_buffer *buffer, size_t first, lambert_error *error) {
    lambert_device *device = buffer->device;
    const size_t *own = device->starts + device->crew.rank;
    size_t count = device->starts[device->crew.size], bytes = buffer->element_bytes;
    TRY(RESERVE(&device->memory, device->staging, count * bytes + 1, error));
    char *all = device->staging;
    TRY(buffer_read(buffer, first + own[0], own[1] - own[0], all + own[0] * bytes, error));
    TRY(all_gather_host(device, all, bytes, device->starts, error));
    TRY(buffer_write(buffer, first, own[0], all, error));
    return buffer_write(buffer, first + own[1], count - own[1], all + own[1] * bytes, error);
}

static lambert_status merge(deal d, const device_buffer *buffer, size_t each,
                            const uint32_t *places, lambert_error *error) {
    size_t *starts = buffer->device->starts;
    for (size_t round = 0; round < d.rounds && d.members > 1; round++) {
        size_t first = 0;
        for (size_t member = 0; member <= d.members; member++) {
            size_t item = portion_start(d, round, member);
            size_t start = each * (places ? places[item] : item);
            first = member == 0 ? start : first;
            starts[member] = start - first;
        }
        TRY(exchange(buffer, first, error));
    }
    return LAMBERT_OK;
}

lambert_status all_gather(const device_buffer *buffer, size_t count, lambert_error *error) {
    return merge(deal_once(buffer->device, count), buffer, 1, NULL, error);
}

lambert_status all_gather_output(const device_launch *launch, const device_buffer *output,
                                 size_t each, const uint32_t *places, lambert_error *error) {
    return merge(deal_items(output->device, launch->items), output, each, places, error);
}

lambert_status run_on_ranks(const device_launch *launch, const device_buffer *output,
                            lambert_error *error) {
    TRY(run_rank_part(output->device, launch, error));
    return all_gather_output(launch, output, 1, NULL, error);
}
