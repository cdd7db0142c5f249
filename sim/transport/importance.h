/* Importance (Smits, Arvo and Salesin, 1992), sampled by random walks: where patches should be
 * fine. Those are the places that walks from the cameras and sensors reach, and above all the
 * narrow gaps through which the light has to bounce. */
#ifndef SIM_TRANSPORT_IMPORTANCE_H
#define SIM_TRANSPORT_IMPORTANCE_H

#include "sim/geometry/geometry.h"

typedef struct importance_sample {
    surface_point point;
    float weight;
} importance_sample;

typedef struct importance_list {
    size_t count;
    size_t viewed_count; /* the first samples, from the viewpoints; the rest lie in narrow gaps */
    importance_sample *samples;
    size_t viewed_point_count;
    surface_point *viewed_points; /* the first hits of the walks that start at no sensor */
    double mean_free_path_m; /* of the walks from the viewpoints; 1 if none took a second step */
} importance_list;

/* The list lies in the job's scratch memory. */
lambert_status importance_sample_scene(job *j, const lambert_scene *scene, lambert_focus focus,
                                       size_t count, const geometry *g, importance_list *list);

/* A translucent sheet shows the light of its other side, which gets the same view samples. */
lambert_status importance_add_far_sides(importance_list *list, const mesh *m, arena *memory,
                                        lambert_error *error);

/* Appends more samples, scaled to weigh as much as any that the list has. */
lambert_status importance_add(importance_list *list, const importance_list *more, arena *memory,
                              lambert_error *error);

/* Draws the walks' first rays from the cameras, sensors or surfaces that `focus` names. */
lambert_status start_at_viewpoints(const lambert_scene *scene, lambert_focus focus, const mesh *m,
                                   ray *starts, size_t count, lambert_error *error);

#endif
