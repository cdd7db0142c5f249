/* A digest of everything that decides what a launch computes. */
#include "sim/device/internal.h"

enum { PIECE_BYTES = 1 << 20 };

static void add_code(const lambert_device *device, const device_kernel *kernel, digest *sum) {
    digest_add_text(sum, device->info.name);
    digest_add_text(sum, device->info.platform);
    digest_add_text(sum, device->info.driver);
    digest_add_text(sum, kernel->program->options);
    const device_source *source = kernel->program->source;
    for (const device_file *file = source->files; file < source->files + source->file_count; file++)
        for (size_t i = 0; i < file->line_count; i++)
            digest_add_text(sum, file->lines[i]);
    digest_add_text(sum, kernel->name);
}

static lambert_status add_buffer(const device_buffer *buffer, char *piece, digest *sum,
                                 lambert_error *error) {
    size_t most = PIECE_BYTES / buffer->element_bytes;
    digest_add(sum, &buffer->count, sizeof buffer->count);
    for (size_t first = 0; first < buffer->count; first += most) {
        size_t count = min_size(most, buffer->count - first);
        TRY(buffer_read(buffer, first, count, piece, error));
        digest_add(sum, piece, count * buffer->element_bytes);
    }
    return LAMBERT_OK;
}

lambert_status launch_fingerprint(lambert_device *device, const device_launch *launch,
                                  arena *scratch, digest *sum, lambert_error *error) {
    device_kernel *kernel = NULL;
    char *piece;
    TRY(kernel_find(device, launch->kernel, launch->features, &kernel, error));
    TRY(ALLOCATE(scratch, piece, PIECE_BYTES, error));
    *sum = (digest){0};
    add_code(device, kernel, sum);
    size_t range[] = {launch->first_item, launch->items};
    digest_add(sum, range, sizeof range);
    for (size_t i = 0; i < min_size(launch->argument_count, MAX_ARGUMENTS); i++) {
        const device_argument *argument = &launch->arguments[i];
        if (argument->buffer)
            TRY(add_buffer(argument->buffer, piece, sum, error));
        else
            digest_add(sum, argument->bytes, min_size(argument->size, MAX_VALUE_BYTES));
    }
    return LAMBERT_OK;
}
