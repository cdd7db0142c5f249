/* The public functions that belong to no other layer. */
#include "lambert.h"

#include <stdlib.h>

const char *lambert_version(void) {
    return LAMBERT_VERSION;
}

void lambert_free(void *memory) {
    free(memory);
}
