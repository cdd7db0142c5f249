/* Which places of a scene can be seen, so that only those get texels and light probes. Random walks
 * through the open spaces leave a witness point on each triangle side that they reach. A walk from
 * a place in question then looks for a line of sight to a witness, as in bidirectional path
 * tracing. Without one, the size and the walls of its space decide.
 *
 * Lamps and cameras only add whole spaces, so that day and night bakes get the same atlas. */
#ifndef BAKE_VISIBILITY_H
#define BAKE_VISIBILITY_H

#include "sim/geometry/search.h"
#include "sim/receivers/gather.h"

typedef enum visibility {
    VISIBLE,
    OUT_OF_SIGHT, /* outside a closed level, or in a cavity or a crack */
    BURIED,       /* in a solid */
} visibility;

typedef struct visibility_map {
    const lambert_scene *scene;
    host_bvh host;
    const bool *is_turned; /* by triangle: it is inside out; or NULL */
    bool *is_reached;      /* by side */
    xyz *witnesses;        /* by side, if it is reached */
    bool is_outdoors_visible;
} visibility_map;

/* The map lies in scratch memory. `is_orbited` is for a model that is looked at from all around. */
lambert_status visibility_map_build(job *j, const world *w, bool is_orbited, const bool *turned,
                                    visibility_map *map);

enum { MAX_WALKS = 8 };

/* The visibility of a point in the solver's coordinates. The first rays leave about `normal`. With
 * fewer than MAX_WALKS, a point that is not plainly buried is out of sight. */
visibility visibility_at(const visibility_map *map, vec3 point, vec3 normal, int walks);

bool side_is_opaque(const visibility_map *map, uint side);

#endif
