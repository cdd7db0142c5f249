/* NumPy's file format, version 1.0, for a matrix of floats. */
#ifndef BASE_NPY_H
#define BASE_NPY_H

#include "base/output.h"

/* Appends the header. The floats follow it, row by row, in this machine's byte order. */
lambert_status npy_append_header(atomic_file *file, size_t rows, size_t columns,
                                 lambert_error *error);

#endif
