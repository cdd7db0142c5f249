/* Derives a pane's optical constants, and integrates its Fresnel response over the hemisphere. */
#include "scene/material/glass.h"

typedef struct pane_response {
    double transmitted, reflected;
} pane_response;

/* Fresnel's equations for each polarisation, with all reflections between the two surfaces. The
 * kernels repeat this for rays. */
static pane_response pane_at(double internal_transmittance, double gain, double cosine) {
    double inside = sqrt(1 - (1 - cosine * cosine) / (GLASS_INDEX * GLASS_INDEX));
    double amplitudes[] = {(cosine - GLASS_INDEX * inside) / (cosine + GLASS_INDEX * inside),
                           (inside - GLASS_INDEX * cosine) / (inside + GLASS_INDEX * cosine)};
    double t = pow(internal_transmittance, 1 / inside);
    pane_response mean = {0, 0};
    for (int i = 0; i < 2; i++) {
        double r = amplitudes[i] * amplitudes[i];
        double transmitted = (1 - r) * (1 - r) * t / (1 - r * r * t * t);
        mean.transmitted += gain * transmitted / 2;
        mean.reflected += r * (1 + t * transmitted) / 2;
    }
    return (pane_response){mean.transmitted, clamp(1 - mean.transmitted, 0, mean.reflected)};
}

typedef struct channel {
    double internal_transmittance, gain;
    pane_response diffuse;
} channel;

/* At normal incidence T = (1 - r)^2 t / (1 - r^2 t^2), which is solved for t. */
static channel channel_of(double transmittance) {
    enum { STEPS = 64 };
    double r = pow((GLASS_INDEX - 1) / (GLASS_INDEX + 1), 2), entering = (1 - r) * (1 - r);
    double t = 2 * transmittance / (entering + hypot(entering, 2 * r * transmittance));
    channel c = {.internal_transmittance = lesser(t, 1),
                 .gain = greater(transmittance * (1 + r) / (1 - r), 1)};
    for (int i = 0; i < STEPS; i++) {
        double cosine = (i + 0.5) / STEPS;
        pane_response at = pane_at(c.internal_transmittance, c.gain, cosine);
        c.diffuse.transmitted += at.transmitted * 2 * cosine / STEPS;
        c.diffuse.reflected += at.reflected * 2 * cosine / STEPS;
    }
    return c;
}

scene_glass glass_of(vec3 transmittance, double clear_fraction, vec3 opaque_reflectance) {
    if (vec_largest(transmittance) == 0)
        return (scene_glass){0};
    channel r = channel_of(transmittance.x), g = channel_of(transmittance.y),
            b = channel_of(transmittance.z);
    vec3 reflected = {r.diffuse.reflected, g.diffuse.reflected, b.diffuse.reflected};
    return (scene_glass){
        .transmittance = vec_scale(transmittance, clear_fraction),
        .clear_fraction = clear_fraction,
        .opaque_reflectance = opaque_reflectance,
        .internal_transmittance = {r.internal_transmittance, g.internal_transmittance,
                                   b.internal_transmittance},
        .gain = {r.gain, g.gain, b.gain},
        .reflectance = vec_madd(opaque_reflectance, reflected, clear_fraction),
        .stopped =
            1 - clear_fraction * luminance((vec3){r.diffuse.transmitted, g.diffuse.transmitted,
                                                  b.diffuse.transmitted}),
    };
}
