#include "sim/receivers/portals.h"

#include "sim/receivers/portal_fitting.h"

enum { SCOUT_RAYS = 64 };

/* A ray is bright at this many times its scout's mean luminance. */
#define BRIGHT_CONTRAST 4
/* Another pass over all patches is dear: after the first bounce only what links would miss counts.
 */
#define LATER_CONTRAST 100
#define LATER_SHARE 0.01
/* Aiming takes half the rays; it pays once bright rays bring this share of the light. */
#define WORTHWHILE_SHARE 0.08
/* And once they add this much to the relative variance of a ray: a mild glow is not worth it. A
 * pass over all patches for bounced light alone needs more. */
#define WORTHWHILE_VARIANCE 1.5
#define SPILL_VARIANCE 4
/* Unaimed scouts miss a small spot more often than not, so a trace of one earns a second round. */
#define TRACE_SHARE 0.003

typedef struct patrol {
    size_t count;
    device_buffer *device_sightings;
    pilot_sample *sightings;
} patrol;

/* Sightings are drawn by their light, so the mean of their contrasts is that variance. */
static bool are_worth_aiming_at(const pilot_sample *bright, size_t count, size_t lit, uint flags) {
    if (!(flags & GATHER_GUIDED))
        return (double)count > TRACE_SHARE * (double)lit;
    if (flags & GATHER_LATER)
        return (double)count > LATER_SHARE * (double)lit;
    double contrasts = 0, variance = flags & GATHER_SKY ? WORTHWHILE_VARIANCE : SPILL_VARIANCE;
    for (size_t i = 0; i < count; i++)
        contrasts += bright[i].contrast;
    return (double)count > WORTHWHILE_SHARE * (double)lit && contrasts > variance * (double)lit;
}

static lambert_status scout(lambert_solution *s, const patrol *p, gather_plan plan, arena *scratch,
                            lambert_error *error) {
    device_launch launch = {.kernel = "scout", .items = p->count, .rays_per_item = 2 * SCOUT_RAYS};
    launch_world(&launch, s);
    LAUNCH_ARGS(&launch, s->pilots, VALUE(uint, (uint)p->count), VALUE(gather_plan, plan),
                p->device_sightings);
    TRY(run_on_ranks(&launch, p->device_sightings, error));
    TRY(buffer_read(p->device_sightings, 0, p->count, p->sightings, error));

    size_t lit = 0, bright = 0;
    bool aimed = plan.flags & GATHER_GUIDED, later = plan.flags & GATHER_LATER;
    float threshold = aimed && later ? LATER_CONTRAST : BRIGHT_CONTRAST;
    for (size_t i = 0; i < p->count; i++) {
        lit += p->sightings[i].contrast > 0;
        if (p->sightings[i].contrast > threshold)
            p->sightings[bright++] = p->sightings[i];
    }
    s->has_portals = are_worth_aiming_at(p->sightings, bright, lit, plan.flags);
    if (!s->has_portals)
        return LAMBERT_OK;
    portal_set portals;
    TRY(focus_find(p->sightings, bright, s->mean_free_path_m, s->cell_size_m, &portals, scratch,
                   error));
    return buffer_write(s->portals, 0, 1, &portals, error);
}

/* The first round reads clusters, in which even the smallest spot is wide enough to be met. The
 * second aims at what the first found, and reads patches. */
lambert_status aims_learn(lambert_solution *s, uint flags, workspace *scratch,
                          lambert_error *error) {
    patrol p = {.count = s->pilot_count};
    TRY(BUFFER_CREATE(&scratch->device, &p.device_sightings, pilot_sample, p.count, NULL, error));
    TRY(ALLOCATE(&scratch->host, p.sightings, p.count, error));
    gather_plan plan = {.rays = SCOUT_RAYS,
                        .flags = flags,
                        .spread = LINK_SPREAD,
                        .seed = solution_seed(s, STREAM_PILOTS)};
    TRY(scout(s, &p, plan, &scratch->host, error));
    if (!s->has_portals)
        return LAMBERT_OK;
    plan.flags |= GATHER_GUIDED;
    plan.spread = 0;
    plan.seed++;
    return scout(s, &p, plan, &scratch->host, error);
}

lambert_status aims_for_probes(lambert_solution *s, workspace *scratch, lambert_error *error) {
    bool bounces = s->scene->solver.bounces != 0;
    return aims_learn(s, GATHER_SKY | (bounces ? GATHER_REFLECTED : 0), scratch, error);
}
