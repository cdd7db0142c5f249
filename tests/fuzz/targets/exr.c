/* Fuzzes the OpenEXR decoder. */
#include "tests/fuzz/pictures.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_allow_large_jobs(1 << 20); /* a plain picture packs into next to nothing */
    fuzz_decode(memory, input, decode_exr);
}
