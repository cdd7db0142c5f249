/* What the fuzz targets share. A target defines `fuzz_one`, which gives one input to its parser and
 * aborts unless the outcome is valid. Each target runs in an empty folder of its own. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "base/text.h"

typedef struct fuzz_input {
    const unsigned char *bytes;
    size_t size;
} fuzz_input;

/* Runs one input. The arena is released afterwards. */
void fuzz_one(arena *memory, fuzz_input input);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

_Noreturn void fuzz_fail(const char *file, int line, const char *what);

/* Takes the first part off an input that stands for several files, separated by lines "====". */
fuzz_input fuzz_take_part(fuzz_input *rest);

/* Writes a file in the target's folder, and returns its path. */
const char *fuzz_write(arena *memory, const char *name, fuzz_input content);
const char *fuzz_write_text(arena *memory, const char *name, const char *text);

/* Requires each warning to have a text. */
extern const lambert_listener fuzz_listener;

/* Whether a call that was given `fuzz_error` succeeded. A failure must be LAMBERT_BAD_INPUT with a
 * message: inputs are too small to run out of memory. */
bool fuzz_succeeded(lambert_status status);
extern lambert_error fuzz_error;

/* For formats in which a few bytes may rightly ask for a large job, such as a grid of sensors.
 * During this input, larger blocks are then refused, and running out of memory is no fault. */
void fuzz_allow_large_jobs(size_t largest_block_bytes);

/* ---- For wrappers.c and replay.c ---- */

/* The largest block that the code under test may have; SIZE_MAX while none of it runs. */
extern size_t fuzz_block_limit;

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#endif
