/* Fuzzes the MagicaVoxel reader. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_allow_large_jobs(2 << 20); /* nodes multiply their children */
    fuzz_load(fuzz_write(memory, "model.vox", input));
}
