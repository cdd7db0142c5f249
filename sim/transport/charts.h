/* Charts: nearly flat groups of triangles, found by region growing from the largest triangles. Each
 * chart has a frame in which its grids of cells lie. */
#ifndef SIM_TRANSPORT_CHARTS_H
#define SIM_TRANSPORT_CHARTS_H

#include "sim/transport/importance.h"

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

static inline vec3 chart_coordinates(const chart *c, vec3 point) {
    vec3 offset = vec_sub(point, unpack(c->origin));
    return (vec3){vec_dot(offset, unpack(c->u)), vec_dot(offset, unpack(c->v)),
                  vec_dot(offset, unpack(c->normal))};
}

typedef struct grid_set {
    size_t count;
    grid *grids;
    double cell_count;  /* may be far too many, if the scene set the size */
    double cell_size_m; /* the typical size, weighted by importance */
} grid_set;

/* Adaptive meshing: a k-d tree on each side of every chart, with a uniform grid of cells in each
 * leaf. Cells are fine where importance samples are dense, and coarse elsewhere. */
lambert_status grids_lay(const lambert_scene *scene, size_t budget, const mesh *m,
                         const chart_set *charts, const importance_list *importance, grid_set *laid,
                         arena *memory, lambert_error *error);

#endif
