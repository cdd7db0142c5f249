/* The area that a scene's lights serve, and the power that they take for it. */
#ifndef REPORT_POWER_H
#define REPORT_POWER_H

#include "report/schedule.h"

/* Each figure is 0 where it would mislead or cannot be had. */
typedef struct power {
    bool is_floor; /* the area is that of the [room] sections, else that of the level grids */
    double area_m2;
    double mean_lux;       /* on the level grids */
    double per_m2;         /* W, undimmed */
    double per_m2_100_lux; /* W, as dimmed */
} power;

lambert_status power_of(const lambert_scene *scene, const schedule *s,
                        const lambert_reading *readings, power *found, arena *scratch,
                        lambert_error *error);

bool has_daylight(const lambert_scene *scene);
bool has_emission(const lambert_scene *scene);

static inline vec3 grid_area(const scene_grid *grid) {
    return vec_cross(grid->edge1, grid->edge2);
}

#endif
