/* Work that the members of a crew divide. A lone process is a crew of one. */
#ifndef SIM_DEVICE_RANKS_H
#define SIM_DEVICE_RANKS_H

#include "sim/device/device.h"

const lambert_crew *device_ranks(const lambert_device *device);

static inline bool is_first_rank(const lambert_device *device) {
    return device_ranks(device)->rank == 0;
}

/* Completes an array on the host, of which member r has the elements from starts[r] on. */
lambert_status all_gather_host(const lambert_device *device, void *elements, size_t element_bytes,
                               const size_t *starts, lambert_error *error);

/* Fails unless all members have the same digest, and the same kind of device and driver.
 * From then on each has the least memory of any, since sizes that follow from it must agree. */
lambert_status ranks_check(lambert_device *device, digest job, lambert_error *error);

/* Some of a number of things. It starts at a multiple of 256. */
typedef struct item_range {
    size_t first, end;
} item_range;

/* This member's, when each gets one. */
item_range rank_range(const lambert_device *device, size_t count);

/* Completes a buffer in whose first `count` elements each member has written its portion. */
lambert_status all_gather(const device_buffer *buffer, size_t count, lambert_error *error);

/* Runs this member's items of a launch. Their cost varies, so each member gets many portions. */
lambert_status run_rank_part(lambert_device *device, const device_launch *launch,
                             lambert_error *error);

/* Completes an output of that launch. Item i writes `each` elements at place i or, if there are
 * `places`, at each from places[i] to before places[i + 1]. */
lambert_status all_gather_output(const device_launch *launch, const device_buffer *output,
                                 size_t each, const uint32_t *places, lambert_error *error);

/* Both, for a launch that writes one element an item. */
lambert_status run_on_ranks(const device_launch *launch, const device_buffer *output,
                            lambert_error *error);

#endif
