/* Fuzzes STL. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.stl", fuzz_take_part(&input));
    fuzz_load(path);
}
