/* A thin pane of clear glass, described by its transmittance at normal incidence. */
#ifndef SCENE_MATERIAL_GLASS_H
#define SCENE_MATERIAL_GLASS_H

#include "base/vec.h"

#define GLASS_INDEX 1.52

typedef struct scene_glass {
    vec3 transmittance;          /* at normal incidence; zero for what is not glass */
    vec3 internal_transmittance; /* of one pass through the body, at normal incidence */
    vec3 gain;                   /* above 1 if the pane transmits more than uncoated glass can */
    vec3 reflectance;            /* of diffuse light */
    double stopped;              /* the fraction of diffuse white light that is not transmitted */
} scene_glass;

scene_glass glass_of(vec3 transmittance);

#endif
