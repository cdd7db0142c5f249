/* Fuzzes the reader of point lists. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_write(memory, "points.pts", input);
    fuzz_load(fuzz_write_text(memory, "scene.ini", "[sensors]\nfile = points.pts\n"));
}
