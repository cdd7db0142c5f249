/* A solution's matrix on the host, for the tests and the benchmark. */
#ifndef TESTS_KERNELS_MATRIX_H
#define TESTS_KERNELS_MATRIX_H

#include "sim/transport/transport.h"

/* LINKS_PER_ROW nodes of the cluster hierarchy for each patch, row after row, however the device
 * stores them. */
lambert_status matrix_read(const transport *t, arena *memory, uint **links, lambert_error *error);

#endif
