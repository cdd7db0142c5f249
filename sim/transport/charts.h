/* Charts: nearly flat groups of triangles, found by region growing from the largest triangles. Each
 * chart has a frame in which its grids of cells lie. */
#ifndef SIM_TRANSPORT_CHARTS_H
#define SIM_TRANSPORT_CHARTS_H

#include "sim/geometry/mesh.h"

typedef struct chart_content {
    uint seed; /* the triangle from which the chart grew */
    size_t triangles;
    double area_m2;
} chart_content;

typedef struct chart_set {
    size_t count;
    chart *local_frames;
    chart_content *contents;
} chart_set;

/* Groups triangles that share a vertex and are nearly parallel, whatever their winding, and sets
 * the `chart` of each triangle's attributes. */
lambert_status charts_grow(mesh *m, chart_set *charts, arena *memory, lambert_error *error);

/* Curved and scattered surfaces give many tiny charts. Joins the charts smaller than `size_m` that
 * lie in the same voxel of that size and face along the same axis. */
lambert_status charts_join_small(mesh *m, chart_set *charts, double size_m, arena *memory,
                                 lambert_error *error);

static inline vec3 chart_coordinates(const chart *frame, vec3 point) {
    vec3 offset = vec_sub(point, unpack(frame->origin));
    return (vec3){vec_dot(offset, unpack(frame->u)), vec_dot(offset, unpack(frame->v)),
                  vec_dot(offset, unpack(frame->normal))};
}

#endif
