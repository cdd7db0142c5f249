/* Builds a job's programs side by side. A GPU's compiler takes seconds for each, and NVIDIA's runs
 * one at a time within a process. So child processes build them, only to fill the driver's cache,
 * from which this process then takes them. A child that fails costs nothing but that gain. */
#include "base/child.h"
#include "base/clock.h"
#include "base/threads.h"
#include "sim/device/program.h"

#include <string.h>

/* A cache gives a program in about 10 ms, and the smallest takes 250 ms to compile. */
#define CACHED_BUILD_S 0.15

/* Each child opens the device, and the driver sets memory aside for that. */
#define CHILD_DEVICE_BYTES (1ULL << 30)
#define CHILD_LIMITS ((child_limits){.cpu_s = 600, .bytes = 0x1p34})

static bool is_expected(const lambert_device *device, const device_program *wanted) {
    for (size_t i = 0; i < device->expected_count; i++)
        if (device->expected[i].only == wanted->only &&
            device->expected[i].features == wanted->features)
            return true;
    return false;
}

void device_expect(lambert_device *device, const device_source *source, unsigned features,
                   const char *kernel) {
    device_program wanted = {
        .source = source, .only = file_of_kernel(source, kernel), .features = features};
    if (device_is_gpu(device) && wanted.only && !kernel_named(device, kernel, features) &&
        !is_expected(device, &wanted) && device->expected_count < MAX_EXPECTED)
        device->expected[device->expected_count++] = wanted;
}

/* Sends a child every `stride`th program; see answer_kernels. */
static lambert_status send_programs(lambert_device *device, device_program *programs, size_t count,
                                    size_t stride, child_process *child, arena *scratch) {
    buffer request = {0};
    lambert_error *error = child->error;
    TRY(buffer_append(scratch, &request, &device->info.number, sizeof device->info.number, error));
    for (device_program *program = programs; program < programs + count; program += stride) {
        TRY(program_set_options(device, program, error));
        TRY(buffer_append(scratch, &request, program->options, strlen(program->options) + 1,
                          error));
        TRY(program_append_text(program, scratch, &request, error));
    }
    return child_post(child, request.bytes, request.size, CHILD_LIMITS);
}

/* Fails only if it is cancelled. */
static lambert_status build_in_children(lambert_device *device, device_program *programs,
                                        size_t count, lambert_error *error) {
    size_t room = (size_t)(device_memory_use(device).free_bytes / CHILD_DEVICE_BYTES);
    size_t workers = min_size(min_size((size_t)threads_for(PARALLEL_ITEMS), room), count);
    child_process children[MAX_EXPECTED];
    arena scratch = {0};
    lambert_status status = LAMBERT_OK;
    size_t started = 0;
    for (; started < workers && workers > 1 && status == LAMBERT_OK; started++) {
        children[started] =
            (child_process){"kernels", "the compiler", device->listener, .error = error};
        status = send_programs(device, programs + started, count - started, workers,
                               &children[started], &scratch);
    }
    arena_release(&scratch);
    for (size_t i = 0; i < started; i++) {
        if (status == LAMBERT_OK) {
            report_compiling(device, (double)i / (double)started);
            status = child_await(&children[i]);
        }
        child_stop(&children[i]);
    }
    return status == LAMBERT_CANCELLED ? status : LAMBERT_OK;
}

/* Whether a program that has just been built now comes from a cache. */
static bool is_cached(lambert_device *device, device_program program) {
    double started_s = now_s();
    bool is_built = program_compile(device, &program, &(lambert_error){0}) == LAMBERT_OK;
    if (program.handle)
        clReleaseProgram(program.handle);
    return is_built && now_s() - started_s < CACHED_BUILD_S;
}

/* The ranks on one machine share a cache, which the first of them fills. */
lambert_status build_expected(lambert_device *device, lambert_error *error) {
    device_program *programs = device->expected;
    size_t count = device->expected_count;
    bool may_use_children = device->communicator.seat == 0;
    device->expected_count = 0;
    for (size_t i = 0; i < count; i++) {
        double before_s = device->compile_s;
        TRY(program_build(device, programs[i], error));
        if (!may_use_children || device->compile_s - before_s < CACHED_BUILD_S || count - i < 3)
            continue;
        may_use_children = false;
        double started_s = now_s();
        lambert_status status =
            is_cached(device, programs[i])
                ? build_in_children(device, programs + i + 1, count - i - 1, error)
                : LAMBERT_OK;
        device->compile_s += now_s() - started_s;
        TRY(status);
    }
    return LAMBERT_OK;
}
