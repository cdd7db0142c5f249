/* The light that comes straight from the sky, by shadow rays. Panes dim these and stop none, so the
 * only noise is at the edges of openings, where a fine lattice converges fast. A sensor that needs
 * more rays therefore starts afresh. */
#include "annual/tracing.h"

#include "base/threads.h"
#include "sim/columns/columns.h"
#include "sim/receivers/sensors.h"

/* Rays in each replica. */
enum { FIRST_RAYS = 256, RAY_FACTOR = 4, MAX_RAYS = 1 << 16 };

/* Coefficients in one launch. */
enum { VALUES_AT_ONCE = 1 << 22 };

static void take_replicas(const tracing *t, size_t sensor, const float *rows, uint rays) {
    float *mean = t->straight.coefficients + sensor * t->columns;
    double lux[REPLICAS] = {0};
    memset(mean, 0, t->columns * sizeof *mean);
    for (size_t replica = 0; replica < REPLICAS; replica++, rows += t->columns) {
        for (size_t i = 0; i < t->columns; i++) {
            mean[i] += rows[i] / REPLICAS;
            lux[replica] += rows[i] * uniform_luminance(t, i);
        }
    }
    t->straight.lux[sensor] = replica_mean(lux);
    t->straight.weight[sensor] = rays;
    t->straight.variance[sensor] = pow(replica_error(lux), 2) * rays;
}

static lambert_status trace(job *j, const tracing *t, const receiver *sensors, size_t count,
                            uint rays) {
    size_t each = REPLICAS * t->columns, most = min_size(VALUES_AT_ONCE / each, count);
    float *rows;
    TRY(ALLOCATE_UNSET(&j->scratch.host, rows, most * each, j->error));
    for (const receiver *first = sensors; first < sensors + count; first += most) {
        most = min_size(most, (size_t)(sensors + count - first));
        TRY(trace_unreflected(j, t->world, t->sky, first, most, rays, rows));
        IN_PARALLEL(most * each)
        for (size_t i = 0; i < most; i++)
            take_replicas(t, first[i].seed, rows + i * each, rays);
    }
    return LAMBERT_OK;
}

lambert_status straight_estimate(job *j, const tracing *t) {
    return trace(j, t, t->sensors, t->count, FIRST_RAYS);
}

/* Past the preset's usual rays, only the sensors that would break the promise go on. */
lambert_status straight_refine(job *j, const tracing *t) {
    receiver *noisy;
    TRY(ALLOCATE_UNSET(&j->scratch.host, noisy, t->count, j->error));
    for (uint rays = FIRST_RAYS;; rays *= RAY_FACTOR) {
        double tolerance = sensor_tolerance(t->world, rays >= 64 * t->world->preset.most_batches);
        size_t count = 0;
        pool_noise(t, &t->straight);
        for (size_t i = 0; i < t->count; i++)
            if (pow(t->straight.noise[i], 2) > STRAIGHT_VARIANCE * pow(tolerance, 2) &&
                hypot(t->straight.noise[i], t->reflected.noise[i]) > tolerance)
                noisy[count++] = t->sensors[i];
        if (count == 0 || rays == MAX_RAYS)
            return LAMBERT_OK;
        TRY(trace(j, t, noisy, count, RAY_FACTOR * rays));
    }
}
