#include "app/opener.h"

#include <signal.h>

/* PoCL's compiler replaces the thread's signal stack, and a sanitizer would free the new one as its
 * own when the thread ends. */
static void *open_device(void *user) {
    opener *o = user;
    stack_t own;
    bool has_stack = sigaltstack(NULL, &own) == 0;
    o->status = lambert_device_open_in_crew(o->choice, o->crew, &o->device, &o->error);
    if (has_stack)
        (void)sigaltstack(&own, NULL);
    return NULL;
}

void opener_start(opener *o, const char *choice, const lambert_crew *crew) {
    *o = (opener){.choice = choice, .crew = crew};
    o->is_running = pthread_create(&o->thread, NULL, open_device, o) == 0;
    if (!o->is_running)
        open_device(o);
}

lambert_status opener_take(opener *o, lambert_device **device, lambert_error *error) {
    if (o->is_running)
        pthread_join(o->thread, NULL);
    o->is_running = false;
    *device = o->device;
    o->device = NULL;
    if (o->status != LAMBERT_OK)
        *error = o->error;
    return o->status;
}

void opener_abandon(opener *o) {
    lambert_device *device;
    lambert_error ignored;
    if (opener_take(o, &device, &ignored) == LAMBERT_OK)
        lambert_device_destroy(&device);
}
