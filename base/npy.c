#include "base/npy.h"

#include <stdio.h>

/* The magic word, the version and the text's length come first. The whole is a multiple of 64. */
enum { PREFIX_BYTES = 10, HEADER_BYTES = 128, TEXT_BYTES = HEADER_BYTES - PREFIX_BYTES };

lambert_status npy_append_header(atomic_file *file, size_t rows, size_t columns,
                                 lambert_error *error) {
    const uint16_t one = 1;
    char fields[TEXT_BYTES], header[HEADER_BYTES + 1];
    snprintf(fields, sizeof fields,
             "{'descr': '%cf4', 'fortran_order': False, 'shape': (%zu, %zu)}",
             *(const char *)&one ? '<' : '>', rows, columns);
    snprintf(header, sizeof header, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, TEXT_BYTES, 0, TEXT_BYTES - 1,
             fields);
    return atomic_file_append(file, header, HEADER_BYTES, error);
}

lambert_status lambert_write_matrix(const char *path, const float *values, size_t rows,
                                    size_t columns, lambert_error *error) {
    atomic_file file;
    TRY(atomic_file_begin_output(&file, path, error));
    lambert_status status = npy_append_header(&file, rows, columns, error);
    if (status == LAMBERT_OK)
        status = atomic_file_append(&file, values, rows * columns * sizeof *values, error);
    return atomic_file_end(&file, status, error);
}
