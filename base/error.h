/* Error propagation, and warnings and progress for the caller's listener. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "lambert.h"

#ifdef __GNUC__
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#else
#define PRINTF_LIKE(text, first)
#endif

/* Returns from the calling function if a call fails, with the call's status. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        lambert_status tried_ = (call);                                                            \
        if (tried_ != LAMBERT_OK)                                                                  \
            return tried_;                                                                         \
    } while (0)

/* Writes the message and yields `status`. A macro, so that analysers see which status it is. */
#define FAIL(error, status, ...) (error_format(error, __VA_ARGS__), (status))

#define OUT_OF_MEMORY(error) FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory")

void error_format(lambert_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
void report_warning(const lambert_listener *listener, const char *format, ...) PRINTF_LIKE(2, 3);
void report_progress(const lambert_listener *listener, const char *stage, double fraction);

/* Turns bad input into LAMBERT_OUT_OF_MEMORY if errno is ENOMEM, since file libraries report a
 * failed allocation as a damaged file. Set errno to 0 before the work. */
lambert_status check_out_of_memory(lambert_status status, lambert_error *error);

/* Fails with LAMBERT_CANCELLED if the listener, which may be NULL, asks for that. */
lambert_status check_cancelled(const lambert_listener *listener, lambert_error *error);

#endif
