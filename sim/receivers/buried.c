/* Back faces all around do not prove a solid, since a room's faces may point outward. Nor need a
 * solid show only backs, where it stands against a wall, or be dark, if its bottom is open. So a
 * sensor is buried if it has a roof and walls, some of the walls are back faces, and it gets far
 * less light than their fronts do. */

#include "scene/shape/outline.h"
#include "sim/geometry/surroundings.h"
#include "sim/receivers/sensors.h"

/* A sensor's rays cover the hemisphere above it, and one more goes straight down. */
enum { DOME_RAYS = 16, RING_RAYS = 16, UPWARD_RAYS = DOME_RAYS + RING_RAYS, RAYS };
enum { SENSORS_AT_ONCE = 4096 };

/* A space is furniture if it is below both this volume and this fraction of the scene's. */
#define FURNITURE_M3 10
#define FURNITURE_FRACTION 0.25

/* The fraction of the light outside that may leak into furniture, and into a solid as large as a
 * room. Windows let in more than the latter. */
#define LEAK_INTO_FURNITURE 0.25
#define LEAK_INTO_BUILDING 1e-3

/* The sensors that are tested together. */
typedef struct sensor_batch {
    size_t count;
    lambert_reading **readings;
    scene_sensor *sensors;
    receiver *points;
    ray *rays; /* RAYS for each sensor */
    ray_result *results;
    receiver *outside; /* points just outside the back faces; a seed is the index of the ray */
    estimate *outside_light;
} sensor_batch;

static hemisphere above(const world *w, const receiver *point) {
    return (hemisphere){DOME_RAYS, RING_RAYS, unpack(point->point.position), .axis = w->scene->up};
}

static hemisphere below(const world *w, const receiver *point) {
    return (hemisphere){1, 0, unpack(point->point.position), .axis = vec_scale(w->scene->up, -1)};
}

/* The fraction of the light outside that a sensor may get and be buried; 0 if it is in the open. */
static double allowed_leak(const world *w, const receiver *point, const ray_result *results) {
    surroundings s = surroundings_of(above(w, point), results);
    if (DOME_RAYS * s.dome.escaped + RING_RAYS * s.ring.escaped > 1 || RING_RAYS * s.ring.backs < 2)
        return 0;
    double height_m = s.axis_m + surroundings_of(below(w, point), results + UPWARD_RAYS).axis_m;
    vec3 size = box_size(w->scene->outline->bounds);
    if (s.ring_m2 * height_m < lesser(FURNITURE_M3, FURNITURE_FRACTION * size.x * size.y * size.z))
        return LEAK_INTO_FURNITURE;
    return is_enclosed(greater(s.dome.backs, s.ring.backs)) ? LEAK_INTO_BUILDING : 0;
}

static receiver outside_of(const mesh *m, surface_point back, size_t seed) {
    const triangle_attributes *f = &m->attributes[back.side / 2];
    vec3 point = vec_madd(unpack(back.position), unpack(f->normal), 2 * f->ray_offset);
    return receiver_at(pack(point), f->normal, (uint)seed);
}

static lambert_status test_batch(const job *j, const world *w, gather_plan plan,
                                 const sensor_batch *b) {
    TRY(sensors_place(j, w, b->sensors, b->count, 0, b->points));
    for (size_t i = 0; i < b->count; i++) {
        hemisphere_rays(above(w, &b->points[i]), b->rays + i * RAYS);
        hemisphere_rays(below(w, &b->points[i]), b->rays + i * RAYS + UPWARD_RAYS);
    }
    TRY(query_rays(j, w->geometry, w->transport, b->rays, b->count * RAYS, b->results));

    double leaks[SENSORS_AT_ONCE];
    gather_request request = {0, b->outside, plan, .batches = 1};
    for (size_t i = 0; i < b->count; i++) {
        leaks[i] = allowed_leak(w, &b->points[i], b->results + i * RAYS);
        for (size_t k = i * RAYS; leaks[i] > 0 && k < i * RAYS + UPWARD_RAYS; k++)
            if (is_back(b->results[k].point.side))
                b->outside[request.count++] =
                    outside_of(&w->geometry->mesh, b->results[k].point, k);
    }
    TRY(gather_estimates(j, w, &request, b->outside_light));

    for (size_t i = 0, next = 0; i < b->count; i++) {
        size_t first = next;
        double sum_lux = 0;
        for (; next < request.count && b->outside[next].seed / RAYS == i; next++)
            sum_lux += luminance(unpack(b->outside_light[next].lux));
        b->readings[i]->buried =
            next > first && b->readings[i]->lux <= leaks[i] * sum_lux / (double)(next - first);
    }
    return LAMBERT_OK;
}

lambert_status confirm_buried(job *j, const world *w, gather_plan plan, lambert_reading *readings,
                              size_t count) {
    /* A sensor averages many points outside, so each needs only a rough estimate. */
    plan.rays = (uint)min_size(plan.rays, 8);
    plan.sampled = (uint)min_size(plan.sampled, 4);
    plan.enumerated = (uint)min_size(plan.enumerated, 1);
    sensor_batch b;
    size_t most = min_size(count, SENSORS_AT_ONCE);
    TRY(ALLOCATE(&j->scratch.host, b.readings, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.sensors, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.points, most, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.rays, most * RAYS, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.results, most * RAYS, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.outside, most * RAYS, j->error));
    TRY(ALLOCATE(&j->scratch.host, b.outside_light, most * RAYS, j->error));
    for (lambert_reading *next = readings; next < readings + count;) {
        for (b.count = 0; b.count < most && next < readings + count; next++) {
            if (!next->buried)
                continue;
            const double *p = next->position, *n = next->normal;
            b.sensors[b.count] =
                (scene_sensor){.position = {p[0], p[1], p[2]}, .normal = {n[0], n[1], n[2]}};
            b.readings[b.count++] = next;
        }
        if (b.count > 0)
            TRY(test_batch(j, w, plan, &b));
    }
    return LAMBERT_OK;
}
