/* Builds programs and keeps their kernels. */
#include "sim/device/program.h"

#include "base/clock.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

/* Without -w, PoCL counts its warnings on the user's standard error. There is no
 * -cl-fast-relaxed-math, which would break box tests that rely on infinities. */
#define BUILD_OPTIONS "-cl-std=CL1.2 -cl-kernel-arg-info -cl-denorms-are-zero -cl-mad-enable -w"

/* Fixed, since PoCL compiles a kernel anew for each size. */
enum { GPU_GROUP_SIZE = 128, CPU_GROUP_SIZE = 64 };

device_kernel *program_kernel(const device_program *program, const char *name) {
    for (size_t i = 0; i < program->kernel_count; i++)
        if (strcmp(program->kernels[i].name, name) == 0)
            return &program->kernels[i];
    return NULL;
}

static bool has_features(const device_program *program, unsigned features) {
    return (features & ~program->features) == 0;
}

/* The oldest build that will do, so that a later one changes no result. */
device_kernel *kernel_named(const lambert_device *device, const char *name, unsigned features) {
    device_kernel *found = NULL;
    for (device_program *program = device->last_program; program; program = program->previous) {
        device_kernel *own = has_features(program, features) ? program_kernel(program, name) : NULL;
        found = own && !own->is_too_wide ? own : found;
    }
    return found;
}

static void append_log(lambert_device *device, cl_program program, lambert_error *error) {
    info_subject build = {.kind = INFO_BUILD, .object = program, .device = device->id};
    char *log = NULL;
    size_t used = strlen(error->message);
    if (info_text(build, CL_PROGRAM_BUILD_LOG, &device->memory, &log) == CL_SUCCESS)
        snprintf(error->message + used, sizeof error->message - used, "\n%s", log);
}

lambert_status program_append_text(const device_program *program, arena *owner, buffer *text,
                                   lambert_error *error) {
    const device_source *source = program->source;
    for (const device_file *file = source->files; file < source->files + source->file_count;
         file++) {
        bool is_wanted = !program->only || file == program->only || !file->kernels[0];
        for (size_t i = 0; i < file->line_count && is_wanted; i++)
            TRY(buffer_append(owner, text, file->lines[i], strlen(file->lines[i]), error));
    }
    return buffer_append(owner, text, "", 1, error);
}

lambert_status program_set_options(lambert_device *device, device_program *program,
                                   lambert_error *error) {
    if (!device->widest_group)
        TRY(opencl_check(INFO_VALUE(((info_subject){.kind = INFO_DEVICE, .object = device->id}),
                                    CL_DEVICE_MAX_WORK_GROUP_SIZE, &device->widest_group),
                         error, "cannot query %s", device->info.name));
    snprintf(program->options, sizeof program->options,
             BUILD_OPTIONS " -DDEVICE_IS_GPU=%d -DFEATURES=%uU -DWIDEST_GROUP=%zu",
             device_is_gpu(device), program->features, device->widest_group);
    return LAMBERT_OK;
}

lambert_status program_compile(lambert_device *device, device_program *program,
                               lambert_error *error) {
    arena scratch = {0};
    buffer text = {0};
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    TRY(program_set_options(device, program, error));
    if (program_append_text(program, &scratch, &text, error) == LAMBERT_OK)
        program->handle = clCreateProgramWithSource(device->context, 1,
                                                    (const char *[]){text.bytes}, NULL, &code);
    arena_release(&scratch);
    if (code == CL_SUCCESS)
        code = clBuildProgram(program->handle, 1, &device->id, program->options, NULL, NULL);
    lambert_status status = opencl_check(code, error, "cannot build program %s for %s",
                                         program->source->name, device->info.name);
    if (status != LAMBERT_OK && program->handle)
        append_log(device, program->handle, error);
    return status;
}

static cl_int create_kernels(device_program *program, arena *memory) {
    cl_uint count = 0;
    TRY_CL(clCreateKernelsInProgram(program->handle, 0, NULL, &count));
    lambert_error unused;
    cl_kernel *handles = NULL;
    if (ALLOCATE(memory, handles, count, &unused) != LAMBERT_OK ||
        ALLOCATE(memory, program->kernels, count, &unused) != LAMBERT_OK)
        return CL_OUT_OF_HOST_MEMORY;
    TRY_CL(clCreateKernelsInProgram(program->handle, count, handles, NULL));
    for (cl_uint i = 0; i < count; i++)
        program->kernels[i] = (device_kernel){.program = program, .handle = handles[i]};
    program->kernel_count = count;
    return CL_SUCCESS;
}

static cl_int describe_kernel(lambert_device *device, device_kernel *kernel) {
    info_subject subject = {.kind = INFO_KERNEL, .object = kernel->handle};
    info_subject group = {.kind = INFO_WORK_GROUP, .object = kernel->handle, .device = device->id};
    size_t required_group[3] = {0};
    TRY_CL(info_text(subject, CL_KERNEL_FUNCTION_NAME, &device->memory, &kernel->name));
    TRY_CL(INFO_VALUE(group, CL_KERNEL_WORK_GROUP_SIZE, &kernel->max_group_size));
    TRY_CL(INFO_VALUE(group, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &required_group));
    size_t usual =
        min_size(device_is_gpu(device) ? GPU_GROUP_SIZE : CPU_GROUP_SIZE, kernel->max_group_size);
    kernel->group_size = required_group[0] ? required_group[0] : usual;
    return signature_read(kernel, &device->memory);
}

static lambert_status load(lambert_device *device, device_program *program, lambert_error *error) {
    const char *name = program->source->name;
    TRY(program_compile(device, program, error));
    TRY(opencl_check(create_kernels(program, &device->memory), error,
                     "cannot create the kernels of program %s on %s", name, device->info.name));
    for (size_t i = 0; i < program->kernel_count; i++) {
        device_kernel *kernel = &program->kernels[i];
        TRY(opencl_check(describe_kernel(device, kernel), error,
                         "cannot query a kernel of program %s on %s", name, device->info.name));
        const device_kernel *namesake = kernel_named(device, kernel->name, 0);
        if (namesake && namesake->program->source != program->source)
            return FAIL(error, LAMBERT_DEVICE_FAILED,
                        "kernel %s of program %s is already in another program", kernel->name,
                        name);
    }
    /* Without the listener, so that cancelling cannot discard a finished build. */
    const lambert_listener *listener = device->listener;
    device->listener = NULL;
    lambert_status status = program_self_test(device, program, error);
    device->listener = listener;
    return status;
}

static void release_program(device_program *program) {
    for (size_t i = 0; i < program->kernel_count; i++) {
        timer_collect(&program->kernels[i].timer);
        clReleaseKernel(program->kernels[i].handle);
    }
    if (program->handle)
        clReleaseProgram(program->handle);
}

void report_compiling(const lambert_device *device, double fraction) {
    if (!device->listener)
        return;
    report_progress(device->listener, "compile", fraction);
    if (fraction == 1)
        report_progress(device->listener, device->stage, 0);
}

lambert_status program_build(lambert_device *device, device_program wanted, lambert_error *error) {
    device_program *program = NULL;
    TRY(ALLOCATE(&device->memory, program, 1, error));
    *program = wanted;
    program->previous = device->last_program;
    double started_s = now_s(), before_s = device->compile_s;
    report_compiling(device, 0);
    lambert_status status = load(device, program, error);
    device->compile_s = before_s + now_s() - started_s; /* the self-test has added to it */
    if (status != LAMBERT_OK) {
        release_program(program);
        return status;
    }
    device->last_program = program;
    report_compiling(device, 1);
    return LAMBERT_OK;
}

lambert_status device_build(lambert_device *device, const device_source *source, unsigned features,
                            lambert_error *error) {
    for (device_program *built = device->last_program; built; built = built->previous)
        if (built->source == source && !built->only && has_features(built, features))
            return LAMBERT_OK;
    return program_build(device, (device_program){.source = source, .features = features}, error);
}

lambert_status device_prepare(lambert_device *device, const device_source *source,
                              unsigned features, lambert_error *error) {
    if (!device_is_gpu(device))
        return device_build(device, source, features, error);
    for (size_t i = 0; i < device->source_count; i++)
        if (device->sources[i] == source)
            return LAMBERT_OK;
    assert(device->source_count < MAX_SOURCES);
    device->sources[device->source_count++] = source;
    return LAMBERT_OK;
}

const device_file *file_of_kernel(const device_source *source, const char *name) {
    for (const device_file *file = source->files; file < source->files + source->file_count; file++)
        for (const char *const *kernel = file->kernels; *kernel; kernel++)
            if (strcmp(*kernel, name) == 0)
                return file;
    return NULL;
}

/* The program that would have a kernel, without its features; with a NULL source if none would. */
static device_program program_for(const lambert_device *device, const char *name) {
    const device_kernel *built = kernel_named(device, name, 0);
    if (built)
        return (device_program){.source = built->program->source, .only = built->program->only};
    for (size_t i = 0; i < device->source_count; i++) {
        const device_file *file = file_of_kernel(device->sources[i], name);
        if (file)
            return (device_program){.source = device->sources[i], .only = file};
    }
    return (device_program){0};
}

lambert_status kernel_find(lambert_device *device, const char *name, unsigned features,
                           device_kernel **kernel, lambert_error *error) {
    TRY(build_expected(device, error));
    *kernel = kernel_named(device, name, features);
    if (*kernel)
        return LAMBERT_OK;
    device_program wanted = program_for(device, name);
    if (!wanted.source)
        return FAIL(error, LAMBERT_DEVICE_FAILED, "kernel %s is in no program built for %s", name,
                    device->info.name);
    wanted.features = features;
    TRY(program_build(device, wanted, error));
    *kernel = kernel_named(device, name, features);
    return LAMBERT_OK;
}

void programs_release(lambert_device *device) {
    for (; device->last_program; device->last_program = device->last_program->previous)
        release_program(device->last_program);
}
