/* How a surface scatters light: diffusely to either side, as a mirror, or by a GGX lobe with
 * separable Smith masking (Walter et al. 2007). All directions point away from the surface. */
#ifndef TESTS_REFERENCE_BSDF_H
#define TESTS_REFERENCE_BSDF_H

#include "scene/material/surface.h"
#include "tests/reference/sampler.h"

#define BLACK ((vec3){0, 0, 0})
#define WHITE ((vec3){1, 1, 1})

/* Few random rays or connections fall within a glossy lobe whose alpha is below this. */
#define NARROW_ALPHA 0.06

/* The specular lobe above a layered surface's diffuse ones, as if it were white; else all 0. */
typedef struct top_layer {
    double f0, f90, roughness;
} top_layer;

typedef struct bsdf {
    vec3 normal; /* of the side that a walk arrived on */
    vec3 diffuse, transmitted, glossy, mirror;
    double alpha; /* the width of the glossy lobe */
    vec3 f0, f90; /* Schlick's Fresnel term over `glossy`, head on and at grazing incidence */
    top_layer top;
} bsdf;

typedef struct bsdf_sample {
    vec3 direction;
    double mirror_probability; /* with which the mirror was chosen; 0 if another lobe was */
} bsdf_sample;

/* The image of a direction in a mirror with this unit normal. */
static inline vec3 reflect(vec3 direction, vec3 normal) {
    return vec_madd(direction, normal, -2 * vec_dot(direction, normal));
}

/* Roughly the fraction of light that the lobes other than the mirror scatter. */
static inline vec3 bsdf_spread_albedo(const bsdf *b) {
    return vec_add(vec_add(b->diffuse, b->transmitted), b->glossy);
}

static inline vec3 bsdf_albedo(const bsdf *b) {
    return vec_add(bsdf_spread_albedo(b), b->mirror);
}

/* The width of a surface's specular lobe; 0 if that counts as a mirror. */
static inline double bsdf_alpha(double roughness) {
    return roughness * roughness < MAX_MIRROR_ALPHA ? 0 : roughness * roughness;
}

/* A surface's lobes. Only those of a layered one depend on the viewer. */
bsdf bsdf_of(const surface_sample *surface, vec3 normal, vec3 to_viewer);

/* The BSDF without its mirror, per steradian. */
vec3 bsdf_value(const bsdf *b, vec3 to_viewer, vec3 to_light);

/* Chooses a lobe by its albedo, and a direction from it. False if the surface is black, or if the
 * glossy lobe's direction lies below the surface. */
bool bsdf_scatter(const bsdf *b, vec3 from, double choice, pair random, bsdf_sample *sample);

/* The density with which bsdf_scatter gives a direction, per steradian and without the mirror. */
double bsdf_pdf(const bsdf *b, vec3 from, vec3 to);

#endif
