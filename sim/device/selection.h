/* Device discovery on every OpenCL platform, and selection by type, number or name. */
#ifndef SIM_DEVICE_SELECTION_H
#define SIM_DEVICE_SELECTION_H

#include "sim/device/opencl.h"

typedef struct device_candidate {
    lambert_device_info info;
    cl_platform_id platform;
    cl_device_id id;
    bool is_discrete; /* has memory of its own */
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

/* Advances cyclically by `steps` among the devices with the same name and platform as `index`. */
size_t candidates_next_identical(candidate_list list, size_t index, unsigned steps);

#endif
