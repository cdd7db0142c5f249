/* A solution that follows its scene through edits, in steps of a chosen length. The links stay; the
 * sweeps go on from the last light. */
#ifndef SIM_RELIGHT_PROGRESSIVE_H
#define SIM_RELIGHT_PROGRESSIVE_H

#include "sim/radiosity/radiosity.h"
#include "sim/relight/basis.h"
#include "sim/relight/remesh.h"

typedef struct live {
    lambert_solution *solution; /* its scene is the one last followed */
    lambert_listener listener;

    uint linked_rows;
    double row_seconds;

    layer_set layers;
    device_buffer *source;  /* by patch, lx: all direct light; solver.received has the bounces */
    device_buffer *sampled; /* the part of it that is not from hard lights */
    bool is_mixed;          /* whether those two are up to date */
    vec3 flux;              /* lm, that the patches reflected of the source last solved for */

    solver solver;
    int bounces; /* to follow */
    int passes;  /* since the source changed: a start, then bounces or else batches */
    bool has_bounced;
    double batch_seconds;

    bool is_finished; /* the solution has the light that lambert_solve would give it */
} live;

/* Lays the patches. `l` must stay where it is, and is to be released on failure too. */
lambert_status live_create(live *l, lambert_device *device, const lambert_scene *scene,
                           const lambert_listener *listener, lambert_error *error);
void live_release(live *l);

/* The scene has the same structure as the first. `changed` tells whether the light differs. */
lambert_status live_follow(live *l, const lambert_scene *scene, int bounces, bool *changed,
                           lambert_error *error);

/* Works for about that long: on direct light, then links, then bounces. It cannot be cancelled.
 * `improved` tells whether the patches' light has changed. */
lambert_status live_advance(live *l, double seconds, bool *improved, lambert_error *error);
bool live_is_settled(const live *l);

static inline bool live_is_linked(const live *l) {
    return l->linked_rows == l->solution->patch_count;
}

/* From a call with `true` to one with `false`, the solution's stages report to the listener and can
 * be cancelled. */
void live_listen(live *l, bool on);

/* Readies the solution of a settled scene for rendering and measuring. */
lambert_status live_finish(live *l, lambert_error *error);

#endif
