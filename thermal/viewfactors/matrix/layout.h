/* Panels as rays and shafts see them, and the rows in which their exchange is first worked out. */
#ifndef THERMAL_VIEWFACTORS_MATRIX_LAYOUT_H
#define THERMAL_VIEWFACTORS_MATRIX_LAYOUT_H

#include "thermal/viewfactors/matrix/types.h"
#include "thermal/viewfactors/panels.h"
#include "thermal/viewfactors/shape/shaft.h"

/* Up to this many panels each get a row of their own, and all their pairs are tried for a contour
 * integral. Beyond it, a row is an element. */
enum { FEW_PANELS = 256 };

typedef struct layout_row {
    double area_m2;
    uint element;
    uint panel;                /* if it has only one; else NONE */
    uint first_pad, pad_count; /* it has no area without them */
    uint rays;                 /* a power of two, or 0 */
} layout_row;

static inline double rays_per_m2(const layout_row *row) {
    return row->rays > 0 ? row->rays / row->area_m2 : 0;
}

typedef struct layout {
    const panel_list *list;
    mesh mesh;
    host_bvh world;
    uint *panel_of, *row_of; /* by the mesh's triangles; the row is NONE for an obstruction */
    bool has_few_panels;
    size_t row_count, pad_count;
    layout_row *rows;
    pad *pads;
} layout;

/* Leaves the rays at zero. The layout may not be moved. */
lambert_status layout_build(const lambert_scene *scene, const panel_list *list, layout *l,
                            arena *owner, lambert_error *error);

/* Of a row that is one panel. */
shaft_end layout_shaft_end(const layout *l, size_t row);

#endif
