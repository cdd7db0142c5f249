/* Fuzzes the IES reader. */
#include "tests/fuzz/luminaires.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_read_luminaire(memory, fuzz_write(memory, "lamp.ies", input));
}
