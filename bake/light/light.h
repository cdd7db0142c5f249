/* The light on an atlas's texels. */
#ifndef BAKE_LIGHT_LIGHT_H
#define BAKE_LIGHT_LIGHT_H

#include "bake/light/texels.h"

/* Fills `lux`, which starts zeroed, for bilinear filtering. Without `direct`, it gets only light
 * that has been reflected. */
lambert_status texels_light(const texel_map *map, bool direct, xyz *lux, lambert_error *error);

/* A few samples of every kind of light: enough to tell a lit place from a dark one. */
gather_plan plan_glance(const lambert_solution *solution);

#endif
