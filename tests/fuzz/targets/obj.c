/* Fuzzes OBJ. An input is the file, then its MTL file. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *path = fuzz_write(memory, "model.obj", fuzz_take_part(&input));
    fuzz_write(memory, "model.mtl", fuzz_take_part(&input));
    fuzz_write(memory, "a.tga", (fuzz_input){(const unsigned char *)FUZZ_TGA, sizeof FUZZ_TGA});
    fuzz_load(path);
}
