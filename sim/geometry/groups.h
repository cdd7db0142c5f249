/* The mesh's triangles, gathered into materials, objects or faces. */
#ifndef SIM_GEOMETRY_GROUPS_H
#define SIM_GEOMETRY_GROUPS_H

#include "base/sort.h"
#include "sim/geometry/mesh.h"

/* Only groups with some area are there, in the scene's order. */
typedef struct triangle_groups {
    size_t count;
    lambert_surface *surfaces; /* without their light */
    size_t *starts;            /* count + 1 places in the next two */
    keyed *members;            /* the values are the mesh's triangles */
    double *area_through_m2;   /* of the group's members up to and including that one */
} triangle_groups;

lambert_status groups_build(const lambert_scene *scene, const mesh *m, lambert_grouping by,
                            triangle_groups *groups, arena *owner, lambert_error *error);

/* A point on a member's front, lifted. Even numbers from 0 to 1 give points that are even by area.
 */
surface_point group_point(const triangle_groups *groups, const mesh *m, size_t group, double u,
                          double v);

#endif
