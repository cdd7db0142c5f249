/* A thin pane of clear glass, from the one figure on its datasheet. */
#ifndef SCENE_MATERIAL_GLASS_H
#define SCENE_MATERIAL_GLASS_H

#include "base/vec.h"

#define GLASS_INDEX 1.52

typedef struct scene_glass {
    vec3 transmittance;          /* at normal incidence; zero for what is not glass */
    vec3 internal_transmittance; /* the share that one way straight through its body does not absorb
                                  */
    vec3 gain;                   /* above 1 if it passes more than uncoated glass can */
    vec3 reflectance;            /* of light from all directions */
    double stopped;              /* the share of such light, if white, that does not pass */
} scene_glass;

scene_glass glass_of(vec3 transmittance);

#endif
