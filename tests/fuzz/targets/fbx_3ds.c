/* Fuzzes FBX and 3DS. An input is the file, then the bytes for the mock of Assimp. */
#include "tests/fuzz/scenes.h"

void fuzz_one(arena *memory, fuzz_input input) {
    const char *name = input.size > 0 && input.bytes[0] == 'M' ? "model.3ds" : "model.fbx";
    const char *path = fuzz_write(memory, name, fuzz_take_part(&input));
    fuzz_load_model(path, input);
}
