/* A progressive solution follows its scene's edits in steps of a chosen length. The transport
 * stays, a per-light basis gives the direct light, and the sweeps resume from the last bounces. */
#ifndef SIM_RELIGHT_PROGRESSIVE_H
#define SIM_RELIGHT_PROGRESSIVE_H

#include "sim/relight/basis.h"
#include "sim/solve.h"

typedef struct progressive {
    simulation simulation; /* its lights and radiosity are the finished ones, if `is_finished` */
    bool is_finished;
    uint linked_rows;
    double row_seconds;

    basis basis;
    radiosity interactive;
    device_buffer *sampled_direct; /* by patch, lx: its direct light, less the enumerated lights' */
    bool has_direct; /* whether `interactive` and `sampled_direct` are up to date with the basis */
    int bounces;     /* to add to the patches */
} progressive;

/* Lays out the patches. `p` must be zeroed and stay where it is, and needs progressive_release even
 * on failure. All these functions run stages of their own. */
lambert_status progressive_create(job *j, const lambert_scene *scene, const mesh_request *request,
                                  progressive *p);
void progressive_release(progressive *p);

/* Takes up a scene of the same structure. `changed` tells whether the light will differ. */
lambert_status progressive_update(job *j, const lambert_scene *scene, int bounces, progressive *p,
                                  bool *changed);

/* Works for about that long: on direct light, then links, then bounces. `improved` tells whether
 * the interactive light has changed. */
lambert_status progressive_advance(job *j, double seconds, progressive *p, bool *improved);

bool progressive_has_converged(const progressive *p);

static inline bool progressive_is_linked(const progressive *p) {
    return p->linked_rows == p->simulation.transport.patch_count;
}

/* The interactive light, with lights of the caller's choice. */
world progressive_world(progressive *p, lights *l);

/* Once it has converged: gives the simulation the light that lambert_solve would. */
lambert_status progressive_finish(job *j, progressive *p);

#endif
