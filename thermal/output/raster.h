/* Draws the fronts of tiles into a depth buffer, on the host. */
#ifndef THERMAL_OUTPUT_RASTER_H
#define THERMAL_OUTPUT_RASTER_H

#include "thermal/heat/tiles.h"

typedef struct raster_sample {
    uint tile; /* NONE where there is none */
    float depth_m, amount;
} raster_sample;

typedef struct raster {
    const scene_camera *camera;
    double within[2]; /* where in each pixel its sample lies, from 0 to 1 */
    raster_sample *samples;
} raster;

void raster_clear(const raster *r);

/* Draws a tile, unless it faces away, with an amount that runs between those of its corners. */
void raster_draw(const raster *r, const tile *t, uint index, const double amounts[4]);

#endif
