/* Findings about the places of lights, cameras and grids, from a few rays on the host. They are
 * cheap enough for every solve to repeat. */
#ifndef SIM_GEOMETRY_PLACEMENT_H
#define SIM_GEOMETRY_PLACEMENT_H

#include "sim/geometry/search.h"

typedef struct finding_list {
    size_t count;
    lambert_finding *items; /* with room for each kind */
} finding_list;

enum { PLACEMENT_KINDS = 4 };

/* Adds a finding with a count of 1, or counts one more if the last finding is of the same kind.
 * `kind` must be static. */
lambert_finding *report_finding(finding_list *list, const char *kind, const char *advice,
                                vec3 position, const char *where, ...) PRINTF_LIKE(5, 6);

/* Of more than `max_lights` lights, an evenly spread sample is tested for solids. */
void check_placement(const lambert_scene *scene, const host_bvh *host, size_t max_lights,
                     finding_list *findings);

/* Warns of the findings that change what a solve is for. */
void warn_of_placement(const lambert_scene *scene, const finding_list *findings,
                       lambert_focus focus, const lambert_listener *listener);

#endif
