/* Temperatures and heat flows by material, object or face. */
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "thermal/heat/heat.h"

/* A running mean, which stays exact for a surface of one temperature. */
static void add_tile(lambert_heat_surface *surface, double *settled_m2, const lambert_heat *heat,
                     const tile *t) {
    const heat_patch *values = &heat->patches[t->panel.element];
    double area_m2 = tile_area(t), mean_k = *settled_m2 > 0 ? surface->temperature_k : 0;
    surface->heat_flow_w += area_m2 * values->heat_flux;
    if (isnan(values->temperature_k) || area_m2 == 0)
        return;
    *settled_m2 += area_m2;
    surface->temperature_k = mean_k + (values->temperature_k - mean_k) * (area_m2 / *settled_m2);
}

static lambert_status list_surfaces(const lambert_heat *heat, lambert_grouping by,
                                    lambert_heat_surface **surfaces, size_t *count, arena *scratch,
                                    lambert_error *error) {
    panel_list list = heat->panels;
    lambert_radiator *radiators;
    double *settled_m2;
    TRY(ALLOCATE(scratch, list.panels, list.count, error));
    memcpy(list.panels, heat->panels.panels, list.count * sizeof *list.panels);
    TRY(panels_group(heat->scene, by, &list, &radiators, scratch, error));
    TRY(ALLOCATE(scratch, settled_m2, list.element_count, error));
    *surfaces = calloc(list.element_count + 1, sizeof **surfaces);
    if (!*surfaces)
        return FAIL(error, LAMBERT_OUT_OF_MEMORY, "out of memory");
    *count = list.element_count;
    for (size_t i = 0; i < *count; i++)
        (*surfaces)[i] = (lambert_heat_surface){radiators[i].name, radiators[i].face,
                                                radiators[i].area_m2, .temperature_k = NAN};
    for (const tile *t = heat->tiles.tiles; t < heat->tiles.tiles + heat->tiles.count; t++) {
        uint surface = list.panels[t->source].element;
        if (is_listed(t))
            add_tile(&(*surfaces)[surface], &settled_m2[surface], heat, t);
    }
    return LAMBERT_OK;
}

lambert_status lambert_heat_surfaces(const lambert_heat *heat, lambert_grouping by,
                                     lambert_heat_surface **surfaces, size_t *count,
                                     lambert_error *error) {
    arena scratch = {0};
    *surfaces = NULL;
    *count = 0;
    TRY(options_check_choice("grouping", by, LAMBERT_BY_FACE, error));
    TRY(heat_check_solved(heat, error));
    lambert_status status = list_surfaces(heat, by, surfaces, count, &scratch, error);
    arena_release(&scratch);
    return status;
}
