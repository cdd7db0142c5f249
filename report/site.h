/* The part of a scene that a report is about, and the cameras that show it. */
#ifndef REPORT_SITE_H
#define REPORT_SITE_H

#include "scene/scene.h"

/* In a plan's coordinates: x to the right, y to the top of the sheet, and z up. */
typedef struct site {
    bool is_indoors; /* most sensors have a ceiling */
    vec3 stand;      /* a free place at eye level, at which height the plan is cut */
    box3 extent;     /* of the walls at that height, the sensors and the lights */
} site;

site site_of(const lambert_scene *scene, const lambert_reading *readings);

/* How many of the scene's grids are not zones. */
size_t sensor_sections(const lambert_scene *scene);

vec3 to_plan(const lambert_scene *scene, vec3 point);
vec3 from_plan(const lambert_scene *scene, vec3 point);

/* The line in which the plan's cut meets a triangle, if it does. */
bool site_cut(const site *s, const lambert_scene *scene, size_t triangle, vec3 ends[2]);

/* The scene's camera; but one that nobody placed would see a room from outside, and steps in. */
scene_camera site_view(const site *s, const lambert_scene *scene, size_t camera);

/* Looks straight down on the extent, from the cut. It is no larger than the view. */
scene_camera site_overhead(const site *s, const lambert_scene *scene, const scene_camera *view);

#endif
