#include "base/error.h"

#include <errno.h>
#include <stdarg.h>

#include "base/locale.h"

void error_format(lambert_error *error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    plain_vprint(error->message, sizeof error->message, format, values);
    va_end(values);
}

void report_warning(const lambert_listener *listener, const char *format, ...) {
    if (!listener->warning)
        return;
    lambert_error text;
    va_list values;
    va_start(values, format);
    plain_vprint(text.message, sizeof text.message, format, values);
    va_end(values);
    listener->warning(listener->user, text.message);
}

void report_progress(const lambert_listener *listener, const char *stage, double fraction) {
    if (listener->progress)
        listener->progress(listener->user, stage, fraction);
}

lambert_status check_out_of_memory(lambert_status status, lambert_error *error) {
    if (status != LAMBERT_BAD_INPUT || errno != ENOMEM)
        return status;
    lambert_error symptom = *error;
    return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory, which shows as: %s", symptom.message);
}

lambert_status check_cancelled(const lambert_listener *listener, lambert_error *error) {
    bool is_cancelled = listener && listener->cancelled && listener->cancelled(listener->user);
    return is_cancelled ? FAIL(error, LAMBERT_CANCELLED, "cancelled") : LAMBERT_OK;
}
