/* The mesh's triangles grouped by material, object or face, and area sampling of a group. */
#ifndef SIM_GEOMETRY_GROUPS_H
#define SIM_GEOMETRY_GROUPS_H

#include "base/sort.h"
#include "sim/geometry/mesh.h"

/* The groups that have some area, in the scene's order. */
typedef struct triangle_groups {
    size_t count;
    lambert_surface *surfaces;  /* only names, faces and areas are set */
    size_t *starts;             /* each group's first member, and then the number of members */
    keyed *members;             /* the values are the mesh's triangles */
    double *cumulative_area_m2; /* by member: its group's area up to and including the member */
} triangle_groups;

lambert_status groups_build(const lambert_scene *scene, const mesh *m, lambert_grouping by,
                            triangle_groups *groups, arena *owner, lambert_error *error);

typedef struct surface_label {
    char text[104];
} surface_label;

/* Names a surface in a message: by its name in quotes, or else by its face's number. */
surface_label surface_label_of(const char *name, size_t face);

/* A point of a member's triangle, with `u` and `v` as mesh_point_on takes them. */
typedef struct group_point {
    size_t member;
    double u, v;
} group_point;

/* A point of a group; uniform by area for uniform `u` and `v` in [0, 1]. */
group_point group_point_at(const triangle_groups *groups, const mesh *m, size_t group, double u,
                           double v);

#endif
