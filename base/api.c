#include "base/api.h"

#include <stdlib.h>
#include <string.h>

lambert_status options_take(void *own, size_t own_size, const void *given, lambert_error *error) {
    size_t given_size = given ? *(const size_t *)given : sizeof given_size;
    if (given_size < sizeof given_size || given_size % sizeof given_size != 0)
        return FAIL(error, LAMBERT_BAD_INPUT, "options must start from their _defaults function");
    if (given_size > own_size)
        return FAIL(error, LAMBERT_BAD_INPUT,
                    "these options are for a lambert newer than %s, or did not start from their "
                    "_defaults function",
                    lambert_version());
    memset(own, 0, own_size);
    if (given)
        memcpy(own, given, given_size);
    memcpy(own, &own_size, sizeof own_size);
    return LAMBERT_OK;
}

lambert_status options_check_choice(const char *noun, unsigned choice, unsigned last,
                                    lambert_error *error) {
    if (choice > last)
        return FAIL(error, LAMBERT_BAD_INPUT, "there is no %s number %d", noun, (int)choice);
    return LAMBERT_OK;
}

const char *lambert_version(void) {
    return LAMBERT_VERSION;
}

void lambert_free(void *memory) {
    free(memory);
}
