/* The light that comes straight from the sky, by shadow rays. Panes dim these and stop none, so the
 * only noise is at the edges of openings, where a fine lattice converges fast.
 *
 * Portals serve a whole space, and fit many windows poorly. So a receiver may also have a guide of
 * its own: a weight for each bin of the sky, by which most of its rays are drawn. */
#ifndef SIM_COLUMNS_UNREFLECTED_H
#define SIM_COLUMNS_UNREFLECTED_H

#include "sim/columns/sky_patches.h"
#include "sim/receivers/gather.h"

/* A replica has this many rays times the receiver's `ray_factor`, which is a power of two. With a
 * guide it has a quarter more. */
enum { UNREFLECTED_RAYS = 32 };

typedef struct unreflected_request {
    size_t count;
    const receiver *receivers;
    uint round;          /* each has other random numbers */
    const float *guides; /* by receiver: see guide_from_weights */

    /* The results, in grey, for 1 cd/m2 */
    float *lux;         /* by receiver and bin */
    estimate *replicas; /* REPLICAS for each receiver: of the sum over its bins */
} unreflected_request;

/* A guide has one value more than there are bins. This makes it in place, from a weight for each
 * bin. Without any weight, only portals guide the receiver. */
void guide_from_weights(const sky_patches *sky, float *guide);

lambert_status trace_unreflected(job *j, const world *w, const sky_patches *sky,
                                 const unreflected_request *request);

#endif
