/* Finds flat mirrors, whose reflections of the sun and the lamps are image lights. */
#ifndef SIM_GEOMETRY_MIRRORS_H
#define SIM_GEOMETRY_MIRRORS_H

#include "sim/geometry/mesh.h"

typedef struct mirror_list {
    uint count;
    flat_mirror items[MAX_MIRRORS];
} mirror_list;

/* Lists the largest ones, which all receivers use. Also sets LOBE_MIRROR and LOBE_CURVED. */
void mirrors_find(const lambert_scene *scene, mesh *m, mirror_list *list);

/* Lists all facets of mirrors and panes, in the order of their triangles. */
lambert_status mirrors_find_facets(const lambert_scene *scene, const mesh *m, arena *owner,
                                   flat_mirror **facets, size_t *count, lambert_error *error);

#endif
