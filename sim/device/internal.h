/* What the files of the device layer share, and nobody else sees. */
#ifndef SIM_DEVICE_INTERNAL_H
#define SIM_DEVICE_INTERNAL_H

#include "sim/device/device.h"
#include "sim/device/opencl.h"

/* One argument as its kernel declares it. */
typedef struct kernel_parameter {
    const char *name;
    const char *type; /* of the value, or of what a pointer points at */
    cl_kernel_arg_address_qualifier space;
} kernel_parameter;

enum { TIMER_EVENTS = 128 };

typedef struct kernel_timer {
    bool is_on;
    size_t runs;
    cl_event events[TIMER_EVENTS]; /* of the last runs, in a ring */
    double seconds;                /* of the others */
} kernel_timer;

typedef struct device_kernel {
    const struct device_program *program;
    cl_kernel handle;
    char *name;
    size_t group_size, max_group_size;
    bool has_run;
    bool is_too_wide; /* the driver has refused its required group size */
    cl_uint parameter_count;
    kernel_parameter *parameters; /* NULL if the driver does not tell */
    kernel_timer timer;
} device_kernel;

typedef struct device_program {
    struct device_program *previous;
    const device_source *source;
    const device_file *only; /* NULL, or the one file whose kernels it has */
    unsigned features;
    char options[160]; /* of the compiler */
    cl_program handle;
    device_kernel *kernels;
    size_t kernel_count;
} device_program;

enum { MAX_SOURCES = 16, MAX_EXPECTED = 32 };

struct lambert_device {
    lambert_device_info info;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    arena memory; /* of the programs and their kernels */
    device_program *last_program;
    const device_source *sources[MAX_SOURCES]; /* prepared for building file by file */
    size_t source_count;
    device_program expected[MAX_EXPECTED]; /* still to be built; see device_expect */
    size_t expected_count;
    size_t widest_group; /* WIDEST_GROUP for the next build; 0 before the first */
    device_buffer *buffers;
    uint64_t used_bytes, peak_bytes;

    lambert_crew communicator;
    size_t *starts; /* for all-gathers: each rank's first byte, and then the end */
    char *staging;  /* the host's copy of what an all-gather exchanges */

    device_buffer *ray_counters;
    double compile_s; /* spent in building programs */

    const lambert_listener *listener; /* or NULL */
    const char *stage;
    cl_event fence;          /* the last that queue_pace set */
    double rays_since_fence; /* queued since */
};

static inline bool is_cancellable(const lambert_device *device) {
    return device->listener && device->listener->cancelled;
}

/* Returns once the queue is empty, on a GPU; a CPU's driver waits well by itself. */
cl_int queue_drain(const lambert_device *device);

/* Comes before more work is queued. If the work can be cancelled, it asks the listener and, after
 * every `rays_per_fence` rays, waits for the fence before. */
lambert_status queue_pace(lambert_device *device, double rays, double rays_per_fence,
                          lambert_error *error);

void buffers_release(lambert_device *device);
void programs_release(lambert_device *device);

/* NULL if that program has no such kernel. */
device_kernel *program_kernel(const device_program *program, const char *name);

/* Tells the listener, if any. At a `fraction` of 1 its own stage goes on. */
void report_compiling(const lambert_device *device, double fraction);

lambert_status kernel_find(lambert_device *device, const char *name, unsigned features,
                           device_kernel **kernel, lambert_error *error);

/* As device_run, for a kernel that is already found. */
lambert_status kernel_run(lambert_device *device, device_kernel *kernel,
                          const device_launch *launch, lambert_error *error);

/* Fails unless the program's ray tracing kernel, if it has one, finds a known answer. */
lambert_status program_self_test(lambert_device *device, const device_program *program,
                                 lambert_error *error);

/* Asks the driver for the kernel's parameters. */
cl_int signature_read(device_kernel *kernel, arena *memory);
lambert_status signature_check(const device_kernel *kernel, const device_launch *launch,
                               lambert_error *error);

/* Rewrites a type's name as a driver gives it, such as "const unsigned int *", to "uint". */
void type_name_normalise(char *name);

/* Waits for a run that was queued on an idle device, and counts the time before its start as
 * compiling. Releases the event. */
cl_int count_late_compile(lambert_device *device, cl_event run);

/* Where the next run's event goes; NULL if it needs none. */
cl_int timer_next_slot(kernel_timer *timer, cl_event **slot);

/* Waits for the runs whose events it holds, adds their times and releases them. */
cl_int timer_collect(kernel_timer *timer);

/* ---- selection.c ---- */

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

cl_int candidate_open(const device_candidate *candidate, cl_context *context);

/* The index of the best GPU, else of the best CPU, in a list that is not empty. */
size_t candidates_default(candidate_list list);

/* `choice` is what lambert_device_open takes. */
lambert_status candidates_choose(candidate_list list, const char *choice, size_t *index,
                                 lambert_error *error);

/* Advances cyclically by `steps` among the devices with the same name and platform as `index`. */
size_t candidates_next_identical(candidate_list list, size_t index, unsigned steps);

#endif
