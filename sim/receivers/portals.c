#include "sim/receivers/portals.h"

#include "sim/receivers/portal_fitting.h"

enum { PILOT_RAYS = 64 };

/* A ray is bright at this many times the mean luminance that its pilot sees. */
#define BRIGHT_CONTRAST 4
/* Another pass over all patches is slow, so after the first bounce only what links would miss
 * counts: this contrast, in this fraction of the light. */
#define HIGHER_ORDER_CONTRAST 100
#define HIGHER_ORDER_FRACTION 0.01
/* Guiding takes half the rays. It pays once bright rays bring this fraction of the light, and add
 * this much to the relative variance of a ray. A pass for bounced light alone needs more. */
#define WORTHWHILE_FRACTION 0.08
#define WORTHWHILE_VARIANCE 1.5
#define BOUNCE_VARIANCE 4
/* Unguided pilots usually miss a small bright spot, so this fraction earns a second, guided round.
 */
#define FIRST_ROUND_FRACTION 0.003

/* Pilot samples are drawn by their light, so the mean of their contrasts is a ray's variance. */
static bool is_worth_guiding(const pilot_sample *bright, size_t count, size_t lit, uint flags) {
    if (!(flags & GATHER_GUIDED))
        return (double)count > FIRST_ROUND_FRACTION * (double)lit;
    if (flags & GATHER_HIGHER_ORDER)
        return (double)count > HIGHER_ORDER_FRACTION * (double)lit;
    double contrasts = 0, variance = flags & GATHER_SKY ? WORTHWHILE_VARIANCE : BOUNCE_VARIANCE;
    for (size_t i = 0; i < count; i++)
        contrasts += bright[i].contrast;
    return (double)count > WORTHWHILE_FRACTION * (double)lit && contrasts > variance * (double)lit;
}

static lambert_status draw_pilot_samples(job *j, const world *w, gather_plan plan,
                                         pilot_sample *samples) {
    const device_buffer *pilots = w->transport->pilots;
    device_buffer *drawn;
    TRY(BUFFER_CREATE(&j->scratch.device, &drawn, pilot_sample, pilots->count, NULL, j->error));
    TRY(gather(j, w, &(receiver_set){pilots->count, pilots, {0, 1}, .pilots = drawn}, plan));
    return buffer_read(drawn, 0, pilots->count, samples, j->error);
}

static lambert_status find_in_one_round(job *j, const world *w, gather_plan plan) {
    const transport *t = w->transport;
    pilot_sample *samples;
    TRY(ALLOCATE(&j->scratch.host, samples, t->pilots->count, j->error));
    TRY(draw_pilot_samples(j, w, plan, samples));

    size_t lit = 0, bright = 0;
    bool is_higher_order = plan.flags & GATHER_GUIDED && plan.flags & GATHER_HIGHER_ORDER;
    for (size_t i = 0; i < t->pilots->count; i++) {
        lit += samples[i].contrast > 0;
        if (samples[i].contrast > (is_higher_order ? HIGHER_ORDER_CONTRAST : BRIGHT_CONTRAST))
            samples[bright++] = samples[i];
    }
    w->lights->has_portals = is_worth_guiding(samples, bright, lit, plan.flags);
    if (!w->lights->has_portals)
        return LAMBERT_OK;
    portal_set portals;
    TRY(portals_fit(samples, bright, t->mean_free_path_m, t->cell_size_m, &portals,
                    &j->scratch.host, j->error));
    return buffer_write(w->lights->portals, 0, 1, &portals, j->error);
}

/* The first round reads clusters, in which even the smallest bright spot is wide enough to be hit.
 * The second is guided by what the first found, and reads patches. */
lambert_status portals_find(job *j, const world *w, uint flags) {
    gather_plan plan = {.rays = PILOT_RAYS,
                        .flags = flags,
                        .cluster_angle = LINK_CLUSTER_ANGLE,
                        .seed = stream_seed(w->scene, STREAM_PILOTS)};
    TRY(find_in_one_round(j, w, plan));
    if (!w->lights->has_portals)
        return LAMBERT_OK;
    plan.flags |= GATHER_GUIDED;
    plan.cluster_angle = 0;
    plan.seed++;
    return find_in_one_round(j, w, plan);
}

lambert_status portals_find_for_receivers(job *j, const world *w) {
    return portals_find(j, w,
                        GATHER_SKY | fine_geometry_flags(w->radiosity) |
                            (w->scene->solver.bounces != 0 ? GATHER_REFLECTED : 0) |
                            (w->radiosity->has_fine_geometry ? GATHER_MULTIPLE_BOUNCES : 0));
}
