/* Fuzzes the reader of Honeybee's models. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_load(fuzz_write(memory, "model.hbjson", input));
}
