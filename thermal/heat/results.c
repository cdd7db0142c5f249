/* From radiosities to the patches' temperatures and heat flows, and what is wrong with those. */
#include "thermal/heat/heat.h"

#include <string.h>

#include "thermal/viewfactors/place.h"

/* An emission this far below 0, as a share of the greatest radiosity, is no rounding. */
#define BELOW_ZERO 1e-7

/* A surface with a condition is taken for reversed if over this share of its view is back sides. */
#define MOSTLY_BACKS 0.95

enum { MOST_WARNINGS = 10 };

typedef struct material_total {
    double area_m2, adrift_m2, flow_w;
    double open_m2, to_backs_m2;
    double least_emitted; /* W/m2 of a black body at its coldest patch's temperature, if below 0 */
    const tile *coldest;
} material_total;

typedef struct tally {
    const heat_round *round;
    lambert_heat *heat;
    material_total *totals;
    double peak_radiosity;
    size_t warning_count;
    lambert_error *error;
} tally;

static double to_backs_m2(const heat_round *round, size_t index) {
    const factor_matrix *m = &round->matrix;
    double sum = m->lost_m2[index][LAMBERT_TO_BACK];
    for (size_t link = m->starts[index]; link < m->starts[index + 1]; link++)
        sum += round->first_tiles[m->columns[link]]->kind == TILE_BACK ? m->exchange_m2[link] : 0;
    return sum;
}

static void settle_patch(tally *t, size_t index) {
    const tile *first = t->round->first_tiles[index];
    const network_node *node = &t->round->net.nodes[index];
    uint32_t worn = tile_material(t->heat->scene, first);
    scene_thermal own = is_listed(first) ? t->heat->scene->materials[worn].thermal
                                         : (scene_thermal){.emissivity = 1, .temperature_k = -1};
    heat_patch *values = &t->heat->patches[index];
    values->temperature_k = own.temperature_k >= 0 ? own.temperature_k : NAN;
    if (node->is_adrift)
        return;
    t->peak_radiosity = greater(t->peak_radiosity, node->radiosity);
    if (own.temperature_k >= 0) {
        values->heat_flux = node->outflow_w / t->round->matrix.area_m2[index];
        return;
    }
    double emitted = node->radiosity + own.heat_flux * (1 - own.emissivity) / own.emissivity;
    values->heat_flux = own.heat_flux;
    values->temperature_k = pow(greater(emitted, 0) / STEFAN_BOLTZMANN, 0.25);
    material_total *total = &t->totals[worn];
    if (own.heat_flux < 0 && emitted < total->least_emitted) {
        total->least_emitted = emitted;
        total->coldest = first;
    }
}

static void add_up(const tally *t) {
    const heat_round *round = t->round;
    lambert_heat *heat = t->heat;
    for (const tile *each = heat->tiles.tiles; each < heat->tiles.tiles + heat->tiles.count;
         each++) {
        material_total *total = &t->totals[tile_material(heat->scene, each)];
        const heat_patch *values = &heat->patches[each->panel.element];
        double area_m2 = is_listed(each) ? tile_area(each) : 0;
        total->area_m2 += area_m2;
        total->adrift_m2 += isnan(values->temperature_k) ? area_m2 : 0;
        total->flow_w += area_m2 * values->heat_flux;
    }
    for (size_t i = 0; i < round->matrix.count; i++) {
        const network_node *node = &round->net.nodes[i];
        material_total *total = &t->totals[tile_material(heat->scene, round->first_tiles[i])];
        heat->balance.to_surroundings_w +=
            node->open_m2 * (node->radiosity - round->net.surroundings);
        if (round->first_tiles[i]->kind == TILE_FRONT) {
            total->open_m2 += round->matrix.area_m2[i];
            total->to_backs_m2 += to_backs_m2(round, i);
        }
    }
    for (size_t i = 0; i < heat->scene->material_count; i++) {
        heat->balance.lost_w += greater(t->totals[i].flow_w, 0);
        heat->balance.gained_w += greater(-t->totals[i].flow_w, 0);
    }
}

/* ---- Faults ---- */

static lambert_status check_material(const tally *t, size_t index) {
    const lambert_scene *scene = t->heat->scene;
    const scene_material *own = &scene->materials[index];
    const material_total *total = &t->totals[index];
    double flux = own->thermal.heat_flux;
    if (flux != 0 && total->area_m2 > 0 && total->adrift_m2 == total->area_m2)
        return FAIL(t->error, LAMBERT_BAD_INPUT,
                    "%s: \"%.100s\" has a heat flux, but its radiation reaches no known "
                    "temperature; give one to a surface of its enclosure",
                    scene->path, own->name);
    if (total->least_emitted >= -BELOW_ZERO * t->peak_radiosity)
        return LAMBERT_OK;
    place_text place = place_format(tile_middle(total->coldest), total->area_m2);
    return FAIL(
        t->error, LAMBERT_BAD_INPUT,
        "%s: \"%.100s\" would have to be below 0 K to take in %g W/m2: too little radiation "
        "reaches it, least near %s; raise its heat_flux, or give it a "
        "temperature",
        scene->path, own->name, -flux, place.text);
}

static void warn_of_material(tally *t, size_t index) {
    const lambert_listener *listener = &t->round->solution->options.listener;
    const char *path = t->heat->scene->path;
    const scene_material *own = &t->heat->scene->materials[index];
    const material_total *total = &t->totals[index];
    bool has_flux = own->thermal.heat_flux != 0;
    if (has_flux && total->adrift_m2 > 0)
        report_warning(listener,
                       "%s: %.4g of the %.4g m2 of \"%.100s\" are covered or sealed off, and pass "
                       "no heat flux",
                       path, total->adrift_m2, total->area_m2, own->name);
    else if (total->area_m2 > 0 && total->adrift_m2 == total->area_m2)
        report_warning(listener,
                       "%s: \"%.100s\" is sealed off from every known temperature, and gets none",
                       path, own->name);
    else if ((has_flux || own->thermal.temperature_k >= 0) &&
             total->to_backs_m2 > MOSTLY_BACKS * total->open_m2)
        report_warning(listener,
                       "%s: \"%.100s\" sees little but back sides, which are insulated; if its "
                       "enclosure faces outward, give that model flip = true",
                       path, own->name);
    else
        return;
    t->warning_count++;
}

static lambert_status settle(tally *t) {
    const lambert_scene *scene = t->heat->scene;
    size_t settled = 0;
    for (size_t i = 0; i < t->round->matrix.count; i++) {
        settle_patch(t, i);
        settled += is_listed(t->round->first_tiles[i]) && !isnan(t->heat->patches[i].temperature_k);
    }
    add_up(t);
    for (size_t i = 0; i < scene->material_count; i++)
        TRY(check_material(t, i));
    if (settled == 0)
        return FAIL(t->error, LAMBERT_BAD_INPUT,
                    "%s: no temperature is known: \"%.100s\" and the other surfaces are insulated, "
                    "and do not see the surroundings; give a [material] a temperature",
                    scene->path, scene->materials->name);
    for (size_t i = 0; i < scene->material_count && t->warning_count < MOST_WARNINGS; i++)
        warn_of_material(t, i);
    return LAMBERT_OK;
}

lambert_status results_gather(const heat_round *round, lambert_heat *heat, lambert_error *error) {
    const factor_matrix *m = &round->matrix;
    tally t = {.round = round, .heat = heat, .error = error};
    heat->tiles = round->tiles;
    TRY(ALLOCATE(&heat->memory, heat->tiles.tiles, round->tiles.count, error));
    memcpy(heat->tiles.tiles, round->tiles.tiles, round->tiles.count * sizeof(tile));
    TRY(ALLOCATE(&heat->memory, heat->patches, m->count, error));
    TRY(ALLOCATE(&heat->memory, t.totals, heat->scene->material_count, error));
    for (size_t i = 0; i < m->count; i++) {
        double sky_m2 = m->lost_m2[i][LAMBERT_TO_SKY];
        heat->patches[i] =
            (heat_patch){.temperature_k = NAN, .sky_view = sky_m2 > 0 ? sky_m2 / m->area_m2[i] : 0};
    }
    return heat->has_only_sky_view ? LAMBERT_OK : settle(&t);
}

lambert_status heat_check_solved(const lambert_heat *heat, lambert_error *error) {
    return heat->has_only_sky_view ? FAIL(error, LAMBERT_BAD_INPUT,
                                          "%s: only the sky view was solved for", heat->scene->path)
                                   : LAMBERT_OK;
}
