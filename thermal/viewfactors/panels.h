/* The scene's faces as thermal radiation sees them: flat, convex and never on top of each other. */
#ifndef THERMAL_VIEWFACTORS_PANELS_H
#define THERMAL_VIEWFACTORS_PANELS_H

#include "scene/scene.h"
#include "sim/kernels/records.h"

typedef struct panel {
    vec3 corner[4]; /* in the scene, counter-clockwise from the front */
    int corner_count;
    uint triangle; /* one of the scene's in the face that it is part of */
    uint element;  /* its row of the matrix; NONE if it only obstructs */
} panel;

typedef struct panel_list {
    size_t count, element_count;
    panel *panels;
} panel_list;

/* Along its normal, and as long as its area. */
static inline vec3 panel_area_vector(const panel *p) {
    vec3 last = p->corner[p->corner_count - 1];
    return vec_scale(vec_cross(vec_sub(p->corner[2], p->corner[0]), vec_sub(last, p->corner[1])),
                     0.5);
}

/* A flat, convex quad stays whole. Where fronts coincide, the loser is cut away. Each panel's
 * element is its face. */
lambert_status panels_build(const lambert_scene *scene, panel_list *list, arena *owner,
                            lambert_error *error);

/* Makes each material, object or face an element, and describes those. Every face is there, so
 * that it keeps its number, but only the materials and objects that have some area. */
lambert_status panels_group(const lambert_scene *scene, lambert_grouping by, panel_list *list,
                            lambert_radiator **surfaces, arena *owner, lambert_error *error);

#endif
