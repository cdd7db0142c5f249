#include "thermal/viewfactors/matrix/budget.h"

/* As powers of two. The more rows there are, the smaller their factors, so one total keeps about
 * one absolute error. But among few panels single factors are large, and get more. */
static const struct ray_budget {
    int in_all, among_few, least_for_row, most_for_element;
} budgets[] = {[QUALITY_DRAFT] = {22, 22, 8, 18},
               [QUALITY_NORMAL] = {25, 27, 10, 22},
               [QUALITY_FINAL] = {28, 29, 12, 24}};

/* One way of sorting the rows into groups. */
typedef struct division {
    uint *group_of;
    double *group_m2, groups;
} division;

enum { BY_ELEMENT, BY_AREA, BY_MATERIAL, DIVISIONS };

static uint material_of(const lambert_scene *scene, const layout *l, const layout_row *row) {
    const panel *first = &l->list->panels[l->panel_of[l->pads[row->first_pad].triangle]];
    return scene->triangles[first->triangle].material;
}

static lambert_status divide(const lambert_scene *scene, const layout *l, division by[DIVISIONS],
                             arena *scratch, lambert_error *error) {
    size_t group_counts[DIVISIONS] = {l->list->element_count, 1, scene->material_count};
    for (int way = 0; way < DIVISIONS; way++) {
        by[way].groups = 0;
        TRY(ALLOCATE(scratch, by[way].group_of, l->row_count, error));
        TRY(ALLOCATE(scratch, by[way].group_m2, group_counts[way], error));
    }
    for (size_t i = 0; i < l->row_count; i++) {
        const layout_row *row = &l->rows[i];
        if (row->area_m2 == 0)
            continue;
        by[BY_ELEMENT].group_of[i] = row->element;
        by[BY_MATERIAL].group_of[i] = material_of(scene, l, row);
        for (division *d = by; d < by + DIVISIONS; d++) {
            d->groups += d->group_m2[d->group_of[i]] == 0;
            d->group_m2[d->group_of[i]] += row->area_m2;
        }
    }
    return LAMBERT_OK;
}

/* Among few panels each factor counts, so the rays go evenly to the elements. Among many their sums
 * count too, so a third go by area instead, and a third evenly to the materials. */
lambert_status budget_share_out(const lambert_scene *scene, factor_task task, const bool *is_spared,
                                layout *l, arena *scratch, lambert_error *error) {
    struct ray_budget budget = budgets[task.quality];
    int ways = l->has_few_panels ? 1 : DIVISIONS;
    division by[DIVISIONS];
    TRY(divide(scene, l, by, scratch, error));
    for (size_t i = 0; i < l->row_count; i++) {
        layout_row *row = &l->rows[i];
        if (row->area_m2 == 0 || is_spared[i])
            continue;
        double share = 0;
        for (const division *d = by; d < by + ways; d++)
            share += row->area_m2 / d->group_m2[d->group_of[i]] / (ways * d->groups);
        double of_element = row->area_m2 / by[BY_ELEMENT].group_m2[row->element];
        double bits = lesser((l->has_few_panels ? budget.among_few : budget.in_all) + log2(share),
                             budget.most_for_element + log2(of_element));
        row->rays = 1U << (int)greater(round(bits) - task.thrift, budget.least_for_row);
    }
    return LAMBERT_OK;
}
