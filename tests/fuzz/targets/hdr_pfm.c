/* Fuzzes the Radiance HDR and PFM decoders. */
#include "tests/fuzz/pictures.h"

void fuzz_one(arena *memory, fuzz_input input) {
    fuzz_decode(memory, input, input.size > 0 && input.bytes[0] == 'P' ? decode_pfm : decode_hdr);
}
