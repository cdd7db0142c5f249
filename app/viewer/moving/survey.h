/* What a picture tells of the surroundings: how far, how bright, and whether this is a room. */
#ifndef APP_VIEWER_MOVING_SURVEY_H
#define APP_VIEWER_MOVING_SURVEY_H

#include "app/viewer/moving/picture.h"

enum { MAX_WALLS = 16 };

typedef struct wall {
    vec3 normal;  /* into the room */
    double start; /* along it, where the room begins */
    double end;   /* and how far the bulk of what is seen reaches */
} wall;

typedef struct survey {
    double depth, lux; /* medians, of the surfaces in view and of the lit ones; 0 without any */
    bool is_dark;      /* light falls on little of what is in view */
    wall walls[MAX_WALLS];
    size_t wall_count; /* floor and ceiling included; 0 outdoors */
} survey;

survey survey_of(const picture *shown, vec3 up);

/* Where a move ends that slides along the walls instead of passing through them. */
vec3 survey_confine(const survey *around, vec3 from, vec3 to);

/* The same, but wary also of the walls that may stand out of view, opposite those in it. */
vec3 survey_confine_warily(const survey *around, vec3 from, vec3 to);

/* Draws the end of a move back towards the eye until it is before the walls. */
vec3 survey_draw_in(const survey *around, vec3 eye, vec3 from, vec3 to);

#endif
