/* Fuzzes the View3D reader. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_load(fuzz_write(memory, "model.vs3", input));
}
