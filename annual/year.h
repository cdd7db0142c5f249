/* The public handle of a year's results. */
#ifndef ANNUAL_YEAR_H
#define ANNUAL_YEAR_H

#include "scene/scene.h"

struct lambert_year {
    arena memory;
    const lambert_scene *scene; /* retained */
    lambert_stats stats;
    lambert_year_reading *readings; /* by sensor */
    float *grid_lux;      /* by grid and step of the weather: the mean, with blinds operated */
    double *closed_hours; /* by group of blinds, among the occupied hours */
};

#endif
