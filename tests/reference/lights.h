/* The lights of a scene, as paths and photons both see them. */
#ifndef TESTS_REFERENCE_LIGHTS_H
#define TESTS_REFERENCE_LIGHTS_H

#include "tests/reference/world.h"

/* RGB cd/m2 of the sky or the ground towards a unit direction, without the sun. */
vec3 sky_luminance(const lambert_scene *scene, vec3 direction);

/* A direction towards the sun's disc. */
vec3 sample_sun(const scene_sun *sun, pair random);

/* RGB cd along a unit direction away from the lamp. */
vec3 lamp_intensity(const scene_light *lamp, vec3 outward);

/* From a lamp's position to a uniform point of its luminous opening; zero without an opening. */
vec3 sample_opening(const scene_light *lamp, pair random);

/* The transmittance from a receiver to a random point of a lamp's disc or opening. */
vec3 lamp_visibility(const world *w, const scene_light *lamp, receiver at, pair random);

/* A uniform point of a triangle. */
vec3 sample_triangle(const world *w, uint32_t triangle, pair random);

typedef struct emitter_sample {
    uint32_t triangle;
    vec3 position;
} emitter_sample;

/* A point on the world's emitters, of which there must be one, in proportion to luminance. */
emitter_sample sample_emitters(const world *w, pair choice, pair random);

/* The probability density of sample_emitters on an emitting triangle, per m2. */
double emitter_pdf(const world *w, uint32_t triangle);

#endif
