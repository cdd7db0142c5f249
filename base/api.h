/* What the public functions share. A caller's options may be an older header's, and so shorter. */
#ifndef BASE_API_H
#define BASE_API_H

#include "base/error.h"

/* Fills `*own` from `given`, which may be NULL. Fields that `given` lacks are zero. */
#define TAKE_OPTIONS(own, given, error) options_take(own, sizeof *(own), given, error)

lambert_status options_take(void *own, size_t own_size, const void *given, lambert_error *error);

/* Fails if `choice` is past `last`, the final value of its enum. */
lambert_status options_check_choice(const char *noun, unsigned choice, unsigned last,
                                    lambert_error *error);

#endif
