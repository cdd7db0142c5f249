#include "sim/receivers/fine_geometry.h"

#include "sim/receivers/patch_light.h"
#include "sim/receivers/portals.h"

enum { PILOT_RAYS = 16, CONFIRMING_RAYS = 256, MAX_TERMS = 64 };

static lambert_status gather_at_pilots(job *j, const world *w, gather_plan plan, double **lux) {
    const device_buffer *pilots = w->transport->pilots;
    device_buffer *found;
    estimate *estimates;
    TRY(ALLOCATE(&j->scratch.host, *lux, pilots->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, estimates, pilots->count, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &found, estimate, pilots->count, NULL, j->error));
    TRY(gather(j, w, &(receiver_set){pilots->count, pilots, {0, 1}, .estimates = found}, plan));
    TRY(buffer_read(found, 0, pilots->count, estimates, j->error));
    for (size_t i = 0; i < pilots->count; i++)
        (*lux)[i] = luminance(unpack(estimates[i].lux));
    return LAMBERT_OK;
}

/* ---- The test ---- */

/* A difference is relative to at least this fraction of the typical light, so that the darkest
 * recesses do not decide. */
#define DARK_FRACTION 0.1

static double geometric_mean_of_lit(const double *lux, size_t count) {
    double logs = 0, lit = 0;
    for (size_t i = 0; i < count; i++) {
        logs += lux[i] > 0 ? log(lux[i]) : 0;
        lit += lux[i] > 0;
    }
    return exp(logs / greater(lit, 1));
}

/* Whether the pilots' mean relative difference passes half a sensor's error, beyond its noise. */
static lambert_status test_for_bias(job *j, const world *w, uint rays, const double *direct_lux,
                                    bool *matters) {
    size_t count = w->transport->pilots->count;
    double *read_lux, *traced_lux, sum = 0, squares = 0;
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, rays, STREAM_PILOTS);
    TRY(gather_at_pilots(j, w, plan, &read_lux));
    plan.flags |= GATHER_COARSE | GATHER_FINE;
    TRY(gather_at_pilots(j, w, plan, &traced_lux));
    double dark_lux = DARK_FRACTION * geometric_mean_of_lit(read_lux, count);
    for (size_t i = 0; i < count; i++) {
        double lux = direct_lux[i] + (traced_lux[i] + read_lux[i]) / 2;
        double difference = (traced_lux[i] - read_lux[i]) / greater(lux, dark_lux);
        sum += difference;
        squares += difference * difference;
    }
    double bias = sum / (double)count;
    double standard_error = sqrt(greater(squares - sum * bias, 0) / (double)(count * (count - 1)));
    *matters = fabs(bias) - 2 * standard_error > w->preset.sensor_error / 2;
    return LAMBERT_OK;
}

/* With few rays, noisy paths look like bias, so a finding must survive ever more of them. */
lambert_status fine_geometry_matters(job *j, const world *w, bool *matters) {
    *matters = w->scene->solver.bounces == BOUNCES_UNLIMITED && w->transport->pilots->count > 1;
    if (!*matters)
        return LAMBERT_OK;
    double *direct_lux;
    gather_plan direct = {has_enumerated_lights(w->lights),
                          .sampled = has_sampled_lights(w->lights)};
    TRY(gather_at_pilots(j, w, direct, &direct_lux));
    for (uint rays = PILOT_RAYS; *matters && rays <= CONFIRMING_RAYS; rays *= 4)
        TRY(test_for_bias(j, w, rays, direct_lux, matters));
    return LAMBERT_OK;
}

/* ---- The series ---- */

typedef struct series {
    workspace memory;
    transport coarse; /* shares all with the world's transport, but its fine patches are black */
    radiosity term;
    uint index;       /* of that term */
    double *sums_lux; /* by pilot: the reflected light and sky light of the terms so far */
} series;

static lambert_status begin_series(job *j, const world *w, series *s) {
    const transport *t = w->transport;
    s->coarse = *t;
    TRY(ALLOCATE(&s->memory.host, s->sums_lux, t->pilots->count, j->error));
    TRY(BUFFER_CREATE(&s->memory.device, &s->coarse.reflectance, float4, t->patch_count, NULL,
                      j->error));
    TRY(RUN_KERNEL(j, "blacken_fine_patches", t->patch_count, t->patches, t->reflectance,
                   VALUE(uint, t->patch_count), s->coarse.reflectance));
    TRY(radiosity_reset(j, &s->coarse, &s->term));
    TRY(buffer_clear(w->radiosity->illuminance, j->error));
    return buffer_copy(s->term.direct, w->radiosity->direct, t->patch_count, j->error);
}

/* The gather of the present term by way of coarse patches, or of fine ones. Only the first term has
 * light that comes straight from the sources. */
static gather_plan plan_term(const world *w, const series *s, uint way, uint rays) {
    uint first_flags = way == GATHER_COARSE ? GATHER_SKY : 0;
    return (gather_plan){.rays = rays,
                         .flags = way | GATHER_REFLECTED | GATHER_MULTIPLE_BOUNCES |
                                  (s->index > 0 ? GATHER_HIGHER_ORDER : first_flags),
                         .cluster_angle = LINK_CLUSTER_ANGLE,
                         .seed = stream_seed(w->scene, STREAM_FINE_GEOMETRY) + s->index};
}

/* Estimates the size of the next term: the mean fraction of a pilot's light that the present one
 * sends by way of fine patches. */
static lambert_status estimate_next_term(job *j, const world *w, const series *s,
                                         double *fraction) {
    double *coarse_lux, *fine_lux;
    size_t count = w->transport->pilots->count;
    TRY(gather_at_pilots(j, w, plan_term(w, s, GATHER_COARSE, PILOT_RAYS), &coarse_lux));
    TRY(gather_at_pilots(j, w, plan_term(w, s, GATHER_FINE, PILOT_RAYS), &fine_lux));
    *fraction = 0;
    for (size_t i = 0; i < count; i++) {
        s->sums_lux[i] += coarse_lux[i] + fine_lux[i];
        *fraction += fine_lux[i] / (s->sums_lux[i] + 1e-30) / (double)count;
    }
    return LAMBERT_OK;
}

/* Applies W to the solved term, which makes the direct light of the next. Later terms are small,
 * and so may be noisier. */
static lambert_status gather_next_term(job *j, const world *w, series *s) {
    gather_plan plan = plan_term(w, s, GATHER_FINE, s->index == 0 ? 4 * patch_point_rays(w) : 1);
    TRY(portals_find(j, w, plan.flags));
    plan.flags |= guiding_flag(w->lights);
    TRY(radiosity_reset(j, &s->coarse, &s->term));
    return gather_at_patches(j, w, plan, ALL_BATCHES, s->term.direct);
}

static lambert_status sum_series(job *j, const world *w, series *s) {
    world term = *w;
    term.transport = &s->coarse;
    term.radiosity = &s->term;
    TRY(STAGE(j, "gaps", begin_series(j, w, s)));
    TRY(STAGE(j, "gaps", guided_bounces(j, &term, GATHER_COARSE)));
    double fraction = 1, left = 1;
    for (s->index = 0;; s->index++) {
        double last_fraction = fraction;
        TRY(STAGE(j, "sweeps",
                  radiosity_solve(j, goal_for_gather(w->scene), NO_DEADLINE, &s->term)));
        TRY(add_light(j, w->transport, s->term.illuminance, NULL, 1, w->radiosity->illuminance));
        TRY(STAGE(j, "gaps", estimate_next_term(j, &term, s, &fraction)));
        left = fraction / greater(1 - fraction / last_fraction, 0.01); /* a geometric series */
        if ((s->index > 0 && !(left > w->preset.tolerance)) || s->index == MAX_TERMS)
            break;
        TRY(STAGE(j, "gaps", gather_next_term(j, &term, s)));
    }
    if (left > w->preset.tolerance)
        report_warning(&j->listener,
                       "about %.2g %% of the light through narrow gaps is still missing",
                       100 * left);
    w->radiosity->has_fine_geometry = true;
    TRY(clusters_sum(j, w->transport, w->radiosity->illuminance));
    return STAGE(j, "aims", portals_find_for_receivers(j, w));
}

lambert_status solve_through_fine_geometry(job *j, const world *w) {
    series s = {.memory = workspace_on(j->device)};
    lambert_status status = sum_series(j, w, &s);
    radiosity_release(&s.term);
    workspace_release(&s.memory);
    return status;
}
