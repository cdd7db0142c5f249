/* The polygons laid out for ray casting: their mesh and BVH, the matrix rows, the primitives from
 * which each row's rays start, and the allocation of rays to rows. */
#ifndef THERMAL_VIEWFACTORS_LAYOUT_H
#define THERMAL_VIEWFACTORS_LAYOUT_H

#include "thermal/viewfactors/polygons.h"
#include "thermal/viewfactors/types.h"

/* Up to this many polygons each get a row of their own, and all their pairs are tried for a contour
 * integral. With more polygons, a row is a surface. */
enum { FEW_POLYGONS = 256 };

typedef struct factor_settings {
    scene_quality quality;
    int ray_shift; /* how many times the quality's ray counts are halved */
    bool warns;    /* of an enclosure's holes and reversed faces */
} factor_settings;

typedef struct layout_row {
    double area_m2;
    uint surface;
    uint polygon;                          /* NONE unless the row is a single polygon */
    uint first_primitive, primitive_count; /* a row without primitives has no area */
    uint rays;                             /* a power of two, or 0 */
} layout_row;

static inline double rays_per_m2(const layout_row *row) {
    return row->rays > 0 ? row->rays / row->area_m2 : 0;
}

typedef struct layout {
    const polygon_list *list;
    mesh mesh;
    host_bvh host;
    uint *polygon_of, *row_of; /* by mesh triangle; an obstruction's row is NONE */
    bool has_few_polygons;
    size_t row_count, primitive_count;
    layout_row *rows;
    primitive *primitives;
} layout;

static inline const polygon *layout_polygon(const layout *l, size_t triangle) {
    return &l->list->items[l->polygon_of[triangle]];
}

/* Leaves the ray counts at zero. The layout points into itself, and must not be moved. */
lambert_status layout_build(const lambert_scene *scene, const polygon_list *list, layout *l,
                            arena *owner, lambert_error *error);

/* Sets the ray count of each row that has some area and is not marked in `is_exact`. */
lambert_status layout_assign_rays(const lambert_scene *scene, factor_settings settings,
                                  const bool *is_exact, layout *l, arena *scratch,
                                  lambert_error *error);

#endif
