/* Fuzzes PLY. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.ply", fuzz_take_part(&input));
    fuzz_load(path);
}
