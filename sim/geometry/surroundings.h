/* What surrounds a point, from a few test rays over a hemisphere: the basis of every test for
 * whether a point is inside a solid. A solid's faces point outward, so from inside no ray escapes
 * and most hit back faces. The rays may be traced on the host or on the device. */
#ifndef SIM_GEOMETRY_SURROUNDINGS_H
#define SIM_GEOMETRY_SURROUNDINGS_H

#include "sim/geometry/search.h"

/* The dome's rays are cosine-weighted, as a gather's are: a golden-angle spiral that starts on the
 * axis. The ring's rays follow them, and graze the horizon to find the walls of a flat space. */
typedef struct hemisphere {
    int dome_rays, ring_rays;
    vec3 origin, axis;
    double near_m; /* the rays start this far from the origin, which may then lie in a surface */
} hemisphere;

typedef struct ray_fractions {
    double escaped, backs;
} ray_fractions;

/* A ray that escapes adds nothing to the distances. */
typedef struct surroundings {
    ray_fractions dome, ring;
    double axis_m;  /* the distance along the axis */
    double mean_m;  /* over the dome; from a surface, this estimates the mean free path */
    double ring_m2; /* the area within the ring's hits */
} surroundings;

/* A space's mean free path is four times its volume over its area: twice the thickness of a wall,
 * or two thirds of the side of a cube. A room has at least this much, and furniture less. */
#define ROOM_PATH_M 1.25

/* Traces the rays on the host. `hits` needs room for them all. */
surroundings surroundings_trace(const host_bvh *host, hemisphere h, host_hit *hits);

/* The same in two steps, for rays that the device traces in between. */
void hemisphere_rays(hemisphere h, ray *rays);
surroundings surroundings_of(hemisphere h, const ray_result *results);

/* Whether this fraction of back faces shows the inside of a closed surface. Beside a one-sided
 * wall, half of the rays hit its back. */
static inline bool is_enclosed(double back_fraction) {
    return back_fraction > 0.6;
}

static inline bool is_back(uint side) {
    return side != NONE && side & 1;
}

static inline bool blocks_light(const mesh *m, host_hit hit) {
    return hit.side != NONE && !m->triangles[hit.side / 2].non_opaque;
}

/* The mean free path from which a space in this scene is a room. */
double room_path(const lambert_scene *scene);

/* ---- Random walks, which also explore a space that has windows ---- */

typedef struct walk_totals {
    double rays, escapes, backs, length_m;
} walk_totals;

/* Moves `at` along a cosine-distributed ray. Returns false if the ray escapes, or hits a face that
 * light passes. */
bool walk_step(const host_bvh *host, host_hit *at, uint64_t *random, walk_totals *totals);

static inline double mean_free_path(const walk_totals *totals) {
    return totals->length_m / greater(totals->rays - totals->escapes, 1);
}

/* Whether the walks were in a space that is mostly closed, and larger than furniture. */
bool walks_show_room(const lambert_scene *scene, const walk_totals *totals);

/* ---- Faces back to back ---- */

/* The triangle that lies back to back with a front at `point`, or NONE. */
uint opposite_triangle(const host_bvh *host, vec3 point, vec3 normal, double ray_offset);

/* The triangle whose back is at a hit, or NONE. Where an object touches a solid, a ray from inside
 * the solid hits that object's front, which hides the solid's back. */
uint back_at_hit(const host_bvh *host, host_hit hit);

#endif
