/* The devices on offer, and which of them a user's choice means. */
#ifndef SIM_DEVICE_CHOICE_H
#define SIM_DEVICE_CHOICE_H

#include "sim/device/opencl.h"

typedef struct device_candidate {
    lambert_device_info info;
    cl_platform_id platform;
    cl_device_id id;
    bool is_discrete; /* it has memory of its own */
    unsigned clock_mhz;
} device_candidate;

typedef struct candidate_list {
    device_candidate *candidates;
    size_t count;
} candidate_list;

/* Finds the usable devices of every platform. Finding none is an error. */
lambert_status candidates_discover(arena *memory, candidate_list *list, lambert_error *error);

/* The index of the best GPU, else of the best CPU, in a list that is not empty. */
size_t candidates_default(candidate_list list);

/* `choice` is what lambert_device_open takes. */
lambert_status candidates_choose(candidate_list list, const char *choice, size_t *index,
                                 lambert_error *error);

/* Goes that many steps from a device through those of its name and platform, round and round. */
size_t candidates_next_alike(candidate_list list, size_t index, unsigned steps);

#endif
