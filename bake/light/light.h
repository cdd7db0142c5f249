/* Lights a lightmap. The enumerated lights are traced for every texel. For other light each texel
 * casts a few rays and is averaged with its neighbours: widely in the open, and less near contacts,
 * on curves and on small parts, which get more rays instead. */
#ifndef BAKE_LIGHT_LIGHT_H
#define BAKE_LIGHT_LIGHT_H

#include "bake/light/texels.h"

/* Fills `lux`, which starts zeroed, ready for bilinear filtering. Without `direct`, only reflected
 * light counts. */
lambert_status texels_light(job *j, const texel_map *map, bool direct, xyz *lux);

/* A few samples of every kind of light: enough to tell a lit place from a dark one. */
gather_plan plan_pilot(const world *w);

#endif
