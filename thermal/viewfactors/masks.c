#include "thermal/viewfactors/masks.h"

#include <string.h>

#include "base/sort.h"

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

typedef struct masked_face {
    uint surface;
    double area_m2;
} masked_face;

/* The matrix entries between masks and bases. A key is a row and a column, and its value a face. */
typedef struct mask_pairs {
    masked_face *faces;
    size_t count;
    keyed *links;
} mask_pairs;

static lambert_status list_mask_pairs(const lambert_scene *scene, const polygon_list *list,
                                      mask_pairs *masks, arena *owner, lambert_error *error) {
    TRY(ALLOCATE(owner, masks->faces, scene->described_face_count, error));
    TRY(ALLOCATE(owner, masks->links, scene->described_face_count, error));
    for (const polygon *p = list->items; p < list->items + list->count; p++) {
        uint32_t face = scene->triangles[p->triangle].face;
        if (is_masked(scene, p)) {
            masks->faces[face].surface = p->surface;
            masks->faces[face].area_m2 += vec_length(polygon_area_vector(p));
        }
    }
    for (uint32_t face = 0; face < scene->described_face_count; face++) {
        masked_face own = masks->faces[face], other = masks->faces[scene->faces[face].partner];
        if (own.area_m2 > 0 && other.area_m2 > 0)
            masks->links[masks->count++] =
                (keyed){(uint64_t)own.surface << 32 | other.surface, face};
    }
    return sort_keyed(masks->links, masks->count, error);
}

/* Adds to an entry. Rows must be filled in order, and each by ascending column. */
static void append(factor_matrix *m, size_t row, uint column, float exchange_m2) {
    size_t *end = &m->starts[row + 1];
    if (*end == m->starts[row] || m->columns[*end - 1] != column)
        m->columns[(*end)++] = column;
    m->exchange_m2[*end - 1] += exchange_m2;
}

static void merge_rows(const lambert_scene *scene, const factor_matrix *old, mask_pairs masks,
                       factor_matrix *m) {
    const keyed *link = masks.links, *last_link = link + masks.count;
    for (size_t row = 0; row < m->count; row++) {
        size_t i = old->starts[min_size(row, old->count)];
        size_t end = old->starts[min_size(row + 1, old->count)];
        m->starts[row + 1] = m->starts[row];
        for (; link < last_link && link->key >> 32 == row; link++) {
            for (; i < end && old->columns[i] <= (uint)link->key; i++)
                append(m, row, old->columns[i], old->exchange_m2[i]);
            double area_m2 = lesser(masks.faces[link->value].area_m2,
                                    masks.faces[scene->faces[link->value].partner].area_m2);
            append(m, row, (uint)link->key, (float)area_m2);
            m->area_m2[row] += area_m2;
        }
        for (; i < end; i++)
            append(m, row, old->columns[i], old->exchange_m2[i]);
    }
}

lambert_status masks_add(const lambert_scene *scene, const polygon_list *list,
                         factor_matrix *matrix, arena *owner, lambert_error *error) {
    const factor_matrix old = *matrix;
    mask_pairs masks = {0};
    TRY(list_mask_pairs(scene, list, &masks, owner, error));
    size_t links = old.starts[old.count];
    matrix->count = list->surface_count;
    TRY(ALLOCATE(owner, matrix->area_m2, matrix->count, error));
    TRY(ALLOCATE(owner, matrix->lost_m2, matrix->count, error));
    TRY(ALLOCATE(owner, matrix->starts, matrix->count + 1, error));
    memcpy(matrix->area_m2, old.area_m2, old.count * sizeof *old.area_m2);
    memcpy(matrix->lost_m2, old.lost_m2, old.count * sizeof *old.lost_m2);
    for (size_t row = 0; row <= matrix->count; row++)
        matrix->starts[row] = old.starts[min_size(row, old.count)];
    if (masks.count == 0)
        return LAMBERT_OK;
    TRY(ALLOCATE(owner, matrix->columns, links + masks.count, error));
    TRY(ALLOCATE(owner, matrix->exchange_m2, links + masks.count, error));
    merge_rows(scene, &old, masks, matrix);
    return LAMBERT_OK;
}
