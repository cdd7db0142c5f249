/* Portals: parallelograms through which much of the sensors' light passes, and at which photons
 * are aimed. They change the noise and never the mean, wherever they lie. */
#ifndef TESTS_REFERENCE_PORTAL_H
#define TESTS_REFERENCE_PORTAL_H

#include "tests/reference/reference.h"
#include "tests/reference/world.h"

typedef struct portal {
    vec3 corner, edge1, edge2;
    vec3 normal; /* the way that light passes */
    double area_m2;
} portal;

typedef struct portal_set {
    size_t count;
    portal portals[REFERENCE_MAX_PORTALS];
} portal_set;

/* The probability that a ray from one origin is aimed at each portal. */
typedef struct portal_choice {
    const portal_set *set;
    vec3 origin;
    bool is_empty;
    double probability[REFERENCE_MAX_PORTALS];
} portal_choice;

/* Light passes along edge1 x edge2. */
portal portal_make(vec3 corner, vec3 edge1, vec3 edge2);

vec3 portal_point(const portal *p, pair random);

/* How far a ray runs to where it passes a portal the right way, or 0 if it does not. */
double portal_distance(const portal *p, vec3 origin, vec3 direction);

/* Weighs the portals by the roots of their solid angles, since a small one tends to matter more
 * for its size. A zero normal stands for all directions. */
void portal_choose(const portal_set *set, receiver from, portal_choice *choice);

/* A direction through a portal of a choice that is not empty. */
vec3 portal_sample(const portal_choice *choice, sampler *rng);

/* The probability density of portal_sample, per steradian; 0 for an empty choice. */
double portal_pdf(const portal_choice *choice, vec3 direction);

#endif
