/* The public handle of a year's results. */
#ifndef ANNUAL_YEAR_H
#define ANNUAL_YEAR_H

#include "scene/scene.h"

/* LM-83: sDA counts the area with that daylight autonomy, and ASE that with more hours of sun. */
#define SDA_PERCENT 50
#define ASE_HOURS 250

struct lambert_year {
    arena memory;
    const lambert_scene *scene; /* retained */
    lambert_stats stats;
    lambert_year_reading *readings; /* by sensor */
    float *grid_lux;      /* by grid and step of the weather: the mean, with blinds operated */
    double *closed_hours; /* by group of blinds, among the occupied hours */
};

#endif
