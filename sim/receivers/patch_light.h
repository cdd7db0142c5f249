/* The patches as receivers: their direct light E, and the correction of what links bring. */
#ifndef SIM_RECEIVERS_PATCH_LIGHT_H
#define SIM_RECEIVERS_PATCH_LIGHT_H

#include "sim/receivers/gather.h"

/* Direct light is found in CELL_POINTS batches, each from one point of every patch and with an
 * equal part of the photons. */
#define ALL_BATCHES ((index_range){0, CELL_POINTS})

/* The gather rays from each point of a patch. */
uint patch_point_rays(const world *w);

/* Adds what a plan gathers in some batches to a float4 by patch. */
lambert_status gather_at_patches(const job *j, const world *w, gather_plan plan,
                                 index_range batches, const device_buffer *lux);

/* Resets the world's radiosity, and gives it the direct light of the world's lights. */
lambert_status direct_light(job *j, const world *w);

/* Adds some batches' part of that light to a float4 by patch. Batch 0 finds the sky's portals. */
lambert_status direct_light_add(job *j, const world *w, index_range batches,
                                const device_buffer *lux);

/* Defect correction of a solved world (Stetter, 1978). Links seldom hit a small bright spot, pass
 * glass as white light does, and read fine patches. So the final gather, with `rays` from each of a
 * patch's points, takes their place for the light found so far, and the sweeps then only need to
 * carry the difference. `pass` numbers the corrections of one lighting. */
lambert_status correct_links(const job *j, const world *w, uint rays, uint pass);

#endif
