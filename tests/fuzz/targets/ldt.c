/* Fuzzes the EULUMDAT reader. */
#include "tests/fuzz/luminaires.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_read_luminaire(memory, fuzz_write(memory, "lamp.ldt", input));
}
