/* The luminaire schedule, which groups a scene's lights by type, and the lighting power density. */
#ifndef REPORT_SCHEDULE_H
#define REPORT_SCHEDULE_H

#include "scene/scene.h"

enum { MAX_TYPES = 100 };

/* Lights that differ only in name, place and aim. */
typedef struct light_type {
    const scene_light *first;
    size_t count;
    bool has_other_names;
    const char *group; /* or "" */
    double lumens;     /* of one light, when new and undimmed */
    double dim;        /* the output from 0 to 1, including the group's dimming */
    double kelvin;     /* 0 for a light given by colour */
} light_type;

typedef struct schedule {
    size_t type_count;
    light_type types[MAX_TYPES];
    size_t *type_of; /* by light; MAX_TYPES for a light whose type is not listed */
    size_t unlisted; /* lights whose types are not listed */

    /* Totals of all lights. Dimming is taken to save power in proportion. */
    double lumens, watts, dimmed_watts;
    size_t unrated; /* lights whose watts are unknown */
} schedule;

lambert_status schedule_build(const lambert_scene *scene, schedule *s, arena *owner,
                              lambert_error *error);

/* Whether two lights have the same polar curve. */
bool same_curve(const scene_light *a, const scene_light *b);

/* The number of the CSS class that gives a type its colour. */
static inline size_t type_hue(size_t type) {
    return type % 6;
}

/* Lighting power density. A figure is 0 where it is unknown or would mislead. */
typedef struct power_density {
    bool is_floor; /* the area is the [room] sections' floors, or else the level grids */
    double area_m2;
    double mean_lux;       /* on the level grids */
    double per_m2;         /* W, undimmed */
    double per_m2_100_lux; /* W, as dimmed */
} power_density;

lambert_status find_power_density(const lambert_scene *scene, const schedule *s,
                                  const lambert_reading *readings, power_density *found,
                                  arena *scratch, lambert_error *error);

bool has_daylight(const lambert_scene *scene);
bool has_emission(const lambert_scene *scene);

static inline vec3 grid_area(const scene_grid *grid) {
    return vec_cross(grid->edge1, grid->edge2);
}

#endif
