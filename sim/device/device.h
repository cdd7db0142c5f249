/* Programs, buffers and launches on one OpenCL device. Commands run in the order given. */
#ifndef SIM_DEVICE_DEVICE_H
#define SIM_DEVICE_DEVICE_H

#include "base/digest.h"
#include "base/memory.h"

bool device_is_gpu(const lambert_device *device);

/* Waits for everything queued. */
lambert_status device_finish(lambert_device *device, lambert_error *error);

/* The listener hears when a kernel is built in the middle of `stage`. If it can cancel, launches
 * keep only a little work queued, and fail with LAMBERT_CANCELLED when it asks. NULL removes it. */
void device_set_listener(lambert_device *device, const lambert_listener *listener,
                         const char *stage);

/* ---- Programs ---- */

/* One file of OpenCL C, embedded at build time. */
typedef struct device_file {
    const char *const *lines;
    size_t line_count;
    const char *const *kernels; /* their names, up to a NULL */
} device_file;

/* Files that are joined in order. One with kernels may use only those that have none. */
typedef struct device_source {
    const char *name;
    const device_file *files;
    size_t file_count;
} device_source;

/* Builds a program, whose kernels are then found by name, unless this device already has it with
 * these features. Its macros are DEVICE_IS_GPU, 1 or 0; FEATURES, with a bit for each optional part
 * of the code; and WIDEST_GROUP, the most work-items that a kernel may require in a group. */
lambert_status device_build(lambert_device *device, const device_source *source, unsigned features,
                            lambert_error *error);

/* As device_build, but a GPU builds each file only when one of its kernels is first launched, with
 * that launch's features. A GPU's compiler takes seconds for every kernel that casts rays, whereas
 * a CPU's driver already defers that work, and has a fixed cost for each program. */
lambert_status device_prepare(lambert_device *device, const device_source *source,
                              unsigned features, lambert_error *error);

/* Says that a kernel will be launched. A GPU then builds its file together with the others that are
 * expected, which can be several times as fast; see precompile.c. It starts with the first that is
 * named, which should be small. */
void device_expect(lambert_device *device, const device_source *source, unsigned features,
                   const char *kernel);

/* ---- Buffers ---- */

/* An array on the device that knows the name of its element type. */
typedef struct device_buffer {
    const char *type;
    size_t element_bytes, count;
    const void *value; /* NULL, but in what VALUE and OPTIONAL make for a launch */

    /* The device layer's own */
    lambert_device *device;
    struct _cl_mem *handle; /* NOLINT: OpenCL's name for a cl_mem */
    struct device_buffer *previous_in_pool;
    struct device_buffer *next, **link; /* in the device's list; `link` points at this buffer */
} device_buffer;

/* Buffers that are released together. Start from {.device = device}. */
typedef struct device_pool {
    lambert_device *device;
    device_buffer *last;
} device_pool;

/* Sets `*buffer` to `count` elements (0 is allowed) copied from `data`, or zeroed if that is NULL.
 * `type` must be spelled as the kernels spell it. */
#define BUFFER_CREATE(pool, buffer, type, count, data, error)                                      \
    buffer_create(pool, buffer, #type, sizeof(type), count, data, error)

lambert_status buffer_create(device_pool *pool, device_buffer **buffer, const char *type,
                             size_t element_bytes, size_t count, const void *data,
                             lambert_error *error);
void pool_release(device_pool *pool);

/* `first` and `count` are in elements. Reading and writing wait; the others are only queued. */
lambert_status buffer_read(const device_buffer *buffer, size_t first, size_t count, void *data,
                           lambert_error *error);
lambert_status buffer_write(const device_buffer *buffer, size_t first, size_t count,
                            const void *data, lambert_error *error);
lambert_status buffer_copy(device_buffer *to, const device_buffer *from, size_t count,
                           lambert_error *error);
lambert_status buffer_clear(device_buffer *buffer, lambert_error *error);

/* Host and device memory that is released together. */
typedef struct workspace {
    arena host;
    device_pool device;
} workspace;

static inline workspace workspace_on(lambert_device *device) {
    return (workspace){.device = {.device = device}};
}

void workspace_release(workspace *memory);

/* The buffer of uint in which kernels count their rays; see RAY_COUNTERS. */
device_buffer *device_ray_counters(const lambert_device *device);

typedef struct device_memory {
    uint64_t used_bytes, peak_bytes; /* in buffers */
    uint64_t free_bytes;             /* what further buffers may take */
    uint64_t max_buffer_bytes;
} device_memory;

device_memory device_memory_use(const lambert_device *device);

/* ---- Launches ---- */

enum { MAX_ARGUMENTS = 48, MAX_VALUE_BYTES = 192 };

typedef struct device_argument {
    const device_buffer *buffer; /* NULL for a value or a null pointer */
    const char *type;            /* of those */
    size_t size;                 /* of a value; 0 for a null pointer */
    unsigned char bytes[MAX_VALUE_BYTES];
} device_argument;

/* All that one run of a kernel needs, by value: changing it later cannot alter a queued run.
 * Global sizes are rounded up and long runs are sliced with a global offset, so a kernel takes its
 * index from get_global_id(0) alone, and guards it. */
typedef struct device_launch {
    const char *kernel;
    unsigned features;        /* that it needs: its program is built again if it lacks one */
    size_t first_item, items; /* the first is a multiple of 256 */
    double rays_per_item;     /* or equal work, at a guess: it sizes the slices */
    size_t argument_count;
    device_argument arguments[MAX_ARGUMENTS];
} device_launch;

/* Appends buffers and VALUEs, whose types are checked against the kernel's when the launch runs. */
#define LAUNCH_ARGS(launch, ...) launch_append(launch, ARGUMENT_LIST(__VA_ARGS__))
#define ARGUMENT_LIST(...)                                                                         \
    (const device_buffer *[]){__VA_ARGS__},                                                        \
        sizeof((const device_buffer *[]){__VA_ARGS__}) / sizeof(device_buffer *)
void launch_append(device_launch *launch, const device_buffer *const *arguments, size_t count);

/* An argument that is passed by value. `name` is its type, as the kernel spells it. */
#define VALUE(name, x)                                                                             \
    (&(device_buffer){.type = #name, .element_bytes = sizeof(name), .value = (name[]){x}})

/* A null pointer for the kernel, and a buffer that may be NULL. */
#define NO_BUFFER(name) (&(device_buffer){.type = #name, .value = ""})
#define OPTIONAL(name, buffer) ((buffer) ? (buffer) : NO_BUFFER(name))

void launch_swap(device_launch *launch, size_t slot_a, size_t slot_b);

/* Checks the arguments and queues the items, if any. Waits only if the work can be cancelled. */
lambert_status device_run(lambert_device *device, const device_launch *launch,
                          lambert_error *error);

/* A digest of the device, its driver, the program's source, the items, and the arguments so far,
 * with what their buffers now hold. Launches that agree in all these compute the same bytes. */
lambert_status launch_fingerprint(lambert_device *device, const device_launch *launch,
                                  arena *scratch, digest *sum, lambert_error *error);

/* The time that the device has spent in a kernel since this was first asked. */
lambert_status device_kernel_seconds(lambert_device *device, const char *kernel, double *seconds,
                                     lambert_error *error);

#endif
