/* Shared by the fuzz targets of the photometric formats. */
#ifndef TESTS_FUZZ_LUMINAIRES_H
#define TESTS_FUZZ_LUMINAIRES_H

#include "tests/fuzz/harness.h"

/* Reads a file and, if that succeeds, checks and uses its table. */
void fuzz_read_luminaire(arena *memory, const char *path);

#endif
