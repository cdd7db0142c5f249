#include "annual/tracing.h"

#include "sim/receivers/sensors.h"

static lambert_status part_create(job *j, size_t count, traced_part *part) {
    TRY(ALLOCATE(&j->scratch.host, part->lux, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, part->variance, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, part->weight, count, j->error));
    return ALLOCATE(&j->scratch.host, part->noise, count, j->error);
}

lambert_status tracing_begin(job *j, const world *w, const sky_patches *sky, float *straight,
                             float *reflected, tracing *t) {
    size_t count = w->scene->sensor_count;
    *t = (tracing){w, sky, count, .columns = ground_patch(sky) + 1};
    t->straight.coefficients = straight;
    t->reflected.coefficients = reflected;
    TRY(part_create(j, count, &t->straight));
    TRY(part_create(j, count, &t->reflected));
    TRY(ALLOCATE(&j->scratch.host, t->column_variances, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, t->back_fractions, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, t->variance_sums, count + 1, j->error));
    TRY(ALLOCATE(&j->scratch.host, t->sensors, count, j->error));
    return sensors_place(j, w, w->scene->sensors, count, 0, t->sensors);
}

double scale_lux(const tracing *t, size_t sensor) {
    return greater(t->straight.lux[sensor] + t->reflected.lux[sensor],
                   greater(t->world->radiosity->verdict.sensors.dark_lux, 1e-30));
}

void pool_noise(const tracing *t, const traced_part *part) {
    for (size_t i = 0; i < t->count; i++)
        t->variance_sums[i + 1] = t->variance_sums[i] + part->variance[i] / pow(scale_lux(t, i), 2);
    for (size_t i = 0; i < t->count; i++)
        part->noise[i] = sqrt(pooled_variance(t->variance_sums, t->count, i) / part->weight[i]);
}
