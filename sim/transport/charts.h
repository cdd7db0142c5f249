/* Charts: nearly flat groups of triangles, each with a frame in which a grid can be laid. */
#ifndef SIM_TRANSPORT_CHARTS_H
#define SIM_TRANSPORT_CHARTS_H

#include "sim/geometry/mesh.h"

typedef struct chart_content {
    uint seed; /* its largest triangle */
    size_t triangles;
    double area_m2;
} chart_content;

typedef struct chart_set {
    size_t count;
    chart *frames;
    chart_content *contents;
} chart_set;

/* Joins triangles that share a corner and nearly a plane, whatever their winding, and sets each
 * facet's chart. */
lambert_status charts_grow(mesh *m, chart_set *charts, arena *memory, lambert_error *error);

/* Curved and scattered parts shatter into tiny charts. Joins those below `size_m` that lie in the
 * same voxel of that size and face along the same axis. */
lambert_status charts_join_small(mesh *m, chart_set *charts, double size_m, arena *memory,
                                 lambert_error *error);

static inline vec3 chart_coordinates(const chart *frame, vec3 point) {
    vec3 offset = vec_sub(point, unpack(frame->origin));
    return (vec3){vec_dot(offset, unpack(frame->u)), vec_dot(offset, unpack(frame->v)),
                  vec_dot(offset, unpack(frame->normal))};
}

#endif
