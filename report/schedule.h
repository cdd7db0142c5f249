/* A scene's lights, sorted into types as a luminaire schedule lists them. */
#ifndef REPORT_SCHEDULE_H
#define REPORT_SCHEDULE_H

#include "scene/scene.h"

enum { MOST_TYPES = 100 };

/* Lights that differ only in name, place and aim. */
typedef struct light_type {
    const scene_light *first;
    size_t count;
    bool has_other_names;
    const char *group; /* or "" */
    double lumens;     /* of each, when new and undimmed */
    double dim;        /* with its group's */
    double kelvin;     /* 0 if it has a colour instead */
} light_type;

typedef struct schedule {
    size_t type_count;
    light_type types[MOST_TYPES];
    size_t *type_of; /* by light; MOST_TYPES for those that found no room */
    size_t unlisted; /* their number */

    /* Of all lights. Dimming is taken to save power in proportion. */
    double lumens, watts, dimmed_watts;
    size_t unrated; /* lights whose watts are unknown */
} schedule;

lambert_status schedule_build(const lambert_scene *scene, schedule *s, arena *owner,
                              lambert_error *error);

/* Whether one polar curve serves both. */
bool same_curve(const scene_light *a, const scene_light *b);

/* The class that gives a type its colour. */
static inline size_t type_hue(size_t type) {
    return type % 6;
}

#endif
