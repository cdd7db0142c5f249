/* Embree's answers to ray queries, to check the engine's own traversal against. Embree works in
 * single precision: give it coordinates near the origin. Queries may run on many threads. */
#ifndef TESTS_REFERENCE_ORACLE_H
#define TESTS_REFERENCE_ORACLE_H

#include "base/error.h"
#include "base/vec.h"

typedef struct oracle {
    struct RTCDeviceTy *device;
    struct RTCSceneTy *scene;
} oracle;

typedef struct oracle_ray {
    vec3 origin, direction;
    double length; /* in multiples of `direction`; may be HUGE_VAL */
} oracle_ray;

typedef struct oracle_hit {
    uint32_t triangle;
    double distance;
    double u, v; /* the weights of the second and the third corner */
} oracle_hit;

/* Copies three corners a triangle. Call oracle_release afterwards, also if this fails. */
lambert_status oracle_build(const vec3 *corners, size_t triangle_count, oracle *built,
                            lambert_error *error);
void oracle_release(oracle *built);

/* The closest hit: watertight, without back-face culling. False if the ray hits nothing. */
bool oracle_closest(const oracle *built, oracle_ray ray, oracle_hit *hit);

/* Calls `visit` for every triangle that the ray hits, in no order and perhaps more than once. */
typedef void oracle_visitor(void *user, uint32_t triangle);
void oracle_visit_all(const oracle *built, oracle_ray ray, oracle_visitor *visit, void *user);

#endif
