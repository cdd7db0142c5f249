/* View3D's mask subsurfaces. A mask exchanges radiation only with the part of its base surface that
 * it covers, so its view factor is known without rays. */
#include "thermal/viewfactors/factors.h"

#include <string.h>

static bool is_masked(const lambert_scene *scene, const polygon *p) {
    return scene_face_of(scene, scene->triangles[p->triangle].face).role == FACE_MASKS;
}

lambert_status masks_hide(const lambert_scene *scene, const polygon_list *list,
                          polygon_list *hidden, arena *owner, lambert_error *error) {
    *hidden = *list;
    if (!scene->faces)
        return LAMBERT_OK;
    TRY(ALLOCATE(owner, hidden->items, list->count, error));
    for (size_t i = 0; i < list->count; i++) {
        hidden->items[i] = list->items[i];
        if (is_masked(scene, &list->items[i]))
            hidden->items[i].surface = NONE;
    }
    return LAMBERT_OK;
}

static lambert_status add_mask_pairs(const lambert_scene *scene, const polygon_list *list,
                                     factor_matrix *matrix, arena *owner, lambert_error *error) {
    size_t count = 0;
    keyed *entries;
    uint *row_of; /* by face, as are the areas */
    double *area_m2;
    TRY(ALLOCATE(owner, entries, scene->described_face_count, error));
    TRY(ALLOCATE(owner, row_of, scene->described_face_count, error));
    TRY(ALLOCATE(owner, area_m2, scene->described_face_count, error));
    for (const polygon *p = list->items; p < list->items + list->count; p++) {
        uint32_t face = scene->triangles[p->triangle].face;
        if (is_masked(scene, p)) {
            row_of[face] = p->surface;
            area_m2[face] += polygon_area(p);
        }
    }
    for (uint32_t face = 0; face < scene->described_face_count; face++) {
        uint32_t partner = scene->faces[face].partner;
        area_m2[face] = area_m2[face] > 0 ? lesser(area_m2[face], area_m2[partner]) : 0;
        if (area_m2[face] > 0) {
            entries[count++] = (keyed){(uint64_t)row_of[face] << 32 | row_of[partner], face};
            matrix->area_m2[row_of[face]] += area_m2[face];
        }
    }
    return matrix_add_entries(matrix, entries, count, area_m2, owner, error);
}

lambert_status masks_add(const lambert_scene *scene, const polygon_list *list,
                         factor_matrix *matrix, arena *owner, lambert_error *error) {
    const factor_matrix old = *matrix;
    matrix->count = list->surface_count;
    TRY(ALLOCATE(owner, matrix->area_m2, matrix->count, error));
    TRY(ALLOCATE(owner, matrix->lost_m2, matrix->count, error));
    TRY(ALLOCATE(owner, matrix->starts, matrix->count + 1, error));
    memcpy(matrix->area_m2, old.area_m2, old.count * sizeof *old.area_m2);
    memcpy(matrix->lost_m2, old.lost_m2, old.count * sizeof *old.lost_m2);
    for (size_t row = 0; row <= matrix->count; row++)
        matrix->starts[row] = old.starts[min_size(row, old.count)];
    return add_mask_pairs(scene, list, matrix, owner, error);
}
