/* A thin pane of clear glass, described by its transmittance at normal incidence. Part of its area
 * may be an opaque, diffuse surface, finely mixed in. */
#ifndef SCENE_MATERIAL_GLASS_H
#define SCENE_MATERIAL_GLASS_H

#include "base/vec.h"

#define GLASS_INDEX 1.52

typedef struct scene_glass {
    vec3 transmittance;          /* of the mix, at normal incidence; zero for what is not glass */
    double clear_fraction;       /* of the area */
    vec3 opaque_reflectance;     /* of the rest, times its fraction of the area */
    vec3 internal_transmittance; /* of one pass through the body, at normal incidence */
    vec3 gain;                   /* above 1 if the pane transmits more than uncoated glass can */
    vec3 reflectance;            /* of the mix, for diffuse light */
    double stopped;              /* the fraction of diffuse white light that is not transmitted */
} scene_glass;

/* `transmittance` is that of the clear fraction alone. */
scene_glass glass_of(vec3 transmittance, double clear_fraction, vec3 opaque_reflectance);

#endif
