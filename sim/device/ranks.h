/* Data parallelism over ranks, as in MPI: each rank computes some items, and an all-gather gives
 * every rank the whole result. A single process is rank 0 of 1. */
#ifndef SIM_DEVICE_RANKS_H
#define SIM_DEVICE_RANKS_H

#include "sim/device/device.h"

const lambert_crew *device_ranks(const lambert_device *device);

static inline bool is_first_rank(const lambert_device *device) {
    return device_ranks(device)->rank == 0;
}

/* All-gathers a host array, in which rank r has the elements from starts[r] to starts[r + 1]. */
lambert_status all_gather_host(const lambert_device *device, void *elements, size_t element_bytes,
                               const size_t *starts, lambert_error *error);

/* Fails unless all ranks have the same digest, device model and driver. Lowers each rank's memory
 * limits to the smallest of any, since the sizes derived from them must agree. */
lambert_status ranks_check(lambert_device *device, digest job, lambert_error *error);

/* Leaves `*holds` true only if it is in every rank. */
lambert_status ranks_all(lambert_device *device, bool *holds, lambert_error *error);

/* `first` is a multiple of 256. */
typedef struct item_range {
    size_t first, end;
} item_range;

/* This rank's items, when `count` items are split into one contiguous range for each rank. */
item_range rank_range(const lambert_device *device, size_t count);

/* All-gathers a buffer's first `count` elements, of which each rank has written its rank_range. */
lambert_status all_gather(const device_buffer *buffer, size_t count, lambert_error *error);

/* Runs this rank's items of a launch: many interleaved blocks, since items vary in cost. */
lambert_status run_rank_part(lambert_device *device, const device_launch *launch,
                             lambert_error *error);

/* All-gathers an output of run_rank_part. Item i writes a record of `per_item` elements at index i
 * or, if `offsets` is not NULL, the records from offsets[i] to before offsets[i + 1]. */
lambert_status all_gather_output(const device_launch *launch, const device_buffer *output,
                                 size_t per_item, const uint32_t *offsets, lambert_error *error);

/* run_rank_part and then all_gather_output, for a launch that writes one element per item. */
lambert_status run_on_ranks(const device_launch *launch, const device_buffer *output,
                            lambert_error *error);

#endif
