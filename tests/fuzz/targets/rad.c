/* Fuzzes Radiance scenes. An input is the scene, two files that it may include, and its materials.
 */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.rad", fuzz_take_part(&input));
    fuzz_write(memory, "a.rad", fuzz_take_part(&input));
    fuzz_write(memory, "b.rad", fuzz_take_part(&input));
    fuzz_write(memory, "materials.mat", fuzz_take_part(&input));
    fuzz_allow_large_jobs(1 << 20); /* an array of a few bytes may have a million copies */
    fuzz_load(path);
}
