/* What hours.cl shares with the host. This file compiles as C and as OpenCL C. */
#ifndef ANNUAL_TYPES_H
#define ANNUAL_TYPES_H

/* The product of coefficients and skies goes in tiles of sensors by steps, which fit a CPU's
 * registers. Skies are stored by tile of steps, then by patch. */
#define TILE_SENSORS 8
#define TILE_STEPS 16

/* Successive suns that one work-item takes. */
#define SUN_RUN 32

#endif
