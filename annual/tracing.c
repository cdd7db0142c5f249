#include "annual/tracing.h"

#include "sim/receivers/sensors.h"

/* A lattice's variance falls as this power of its rays where all noise is at edges. */
#define EDGE_EXPONENT 1.5

lambert_status tracing_begin(job *j, const world *w, const sky_patches *sky, float *straight,
                             float *reflected, tracing *t) {
    arena *scratch = &j->scratch.host;
    size_t count = w->scene->sensor_count;
    *t = (tracing){w, sky, count, .columns = ground_patch(sky) + 1};
    t->straight.exponent = EDGE_EXPONENT;
    t->reflected.exponent = 1;
    t->straight.coefficients = straight;
    t->reflected.coefficients = reflected;
    TRY(ALLOCATE(scratch, t->straight.sensors, count, j->error));
    TRY(ALLOCATE(scratch, t->reflected.sensors, count, j->error));
    TRY(ALLOCATE(scratch, t->round.sensors, count, j->error));
    TRY(ALLOCATE(scratch, t->round.efforts, count, j->error));
    TRY(ALLOCATE(scratch, t->round.lux, count, j->error));
    TRY(ALLOCATE(scratch, t->variance_sums, count + 1, j->error));
    TRY(ALLOCATE(scratch, t->bins, count * sky_bin_count(sky), j->error));
    TRY(ALLOCATE(scratch, t->column_variances, count, j->error));
    TRY(ALLOCATE(scratch, t->back_fractions, count, j->error));
    TRY(ALLOCATE(scratch, t->sensors, count, j->error));
    return sensors_place(j, w, w->scene->sensors, count, 0, t->sensors);
}

double scale_lux(const tracing *t, size_t sensor) {
    return greater(t->straight.sensors[sensor].lux + t->reflected.sensors[sensor].lux,
                   greater(t->world->radiosity->verdict.sensors.dark_lux, 1e-30));
}

/* ---- Rounds ---- */

void round_add(tracing *t, size_t sensor, uint effort) {
    t->round.sensors[t->round.count] = t->sensors[sensor];
    t->round.efforts[t->round.count++] = effort;
}

void round_of_all(tracing *t, uint effort) {
    t->round.count = 0;
    for (size_t i = 0; i < t->count; i++)
        round_add(t, i, effort);
}

double lacking_effort(const traced_part *part, size_t sensor, double goal) {
    const part_estimate *own = &part->sensors[sensor];
    return pow(own->weight * greater(pow(own->noise / goal, 2) - 1, 0), 1 / part->exponent);
}

static double round_weight(const tracing *t, const traced_part *part, size_t slot) {
    return pow(t->round.efforts[slot], part->exponent);
}

double round_fraction(const tracing *t, const traced_part *part, size_t slot) {
    double weight = round_weight(t, part, slot);
    return weight / (weight + part->sensors[t->round.sensors[slot].seed].weight);
}

/* A variance is pooled as that of a round of weight 1. */
static void pool_noise(const tracing *t, const traced_part *part) {
    part_estimate *sensors = part->sensors;
    for (size_t i = 0; i < t->count; i++)
        t->variance_sums[i + 1] =
            t->variance_sums[i] + sensors[i].variance * sensors[i].weight / pow(scale_lux(t, i), 2);
    for (size_t i = 0; i < t->count; i++)
        sensors[i].noise = sqrt(pooled_variance(t->variance_sums, t->count, i) / sensors[i].weight);
}

/* Replicas interleave in one lattice, so their mean has less variance than their scatter suggests:
 * a third of it where all noise is at edges, and all of it where rays scatter at random. */
#define LATTICE_GAIN 0.6

void round_end(const tracing *t, const traced_part *part) {
    for (size_t slot = 0; slot < t->round.count; slot++) {
        part_estimate *own = &part->sensors[t->round.sensors[slot].seed];
        double fraction = round_fraction(t, part, slot);
        own->lux += fraction * (replica_mean(t->round.lux[slot]) - own->lux);
        own->variance = pow(1 - fraction, 2) * own->variance +
                        LATTICE_GAIN * pow(fraction * replica_error(t->round.lux[slot]), 2);
        own->weight += round_weight(t, part, slot);
    }
    pool_noise(t, part);
}
