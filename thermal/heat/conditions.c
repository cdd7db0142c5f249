/* From the materials' temperatures and fluxes to the network. */
#include "thermal/heat/heat.h"

#include "thermal/viewfactors/place.h"

/* A black surface would have a conductance without bound. This one is off by a part in 1e6. */
#define LEAST_REFLECTANCE 1e-6

/* A scene is closed if no more escapes: of all that its fronts give off, and of any material's. */
#define ESCAPE_IN_ALL 5e-5
#define ESCAPE_OF_ONE 2e-3

static double black_body(double temperature_k) {
    return STEFAN_BOLTZMANN * pow(temperature_k, 4);
}

static bool holds_any_material(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->material_count; i++)
        if (scene->materials[i].thermal.temperature_k >= 0)
            return true;
    return false;
}

lambert_status conditions_check(const lambert_scene *scene, lambert_error *error) {
    if (holds_any_material(scene) || scene->surroundings_k >= 0 || scene->material_count == 0)
        return LAMBERT_OK;
    const scene_material *named = scene->materials;
    for (size_t i = scene->material_count; i-- > 0;)
        named = scene->materials[i].thermal.heat_flux != 0 ? &scene->materials[i] : named;
    return FAIL(
        error, LAMBERT_BAD_INPUT,
        "%s: no temperature is known, of \"%.100s\" or any other surface, and fluxes alone "
        "fix none; give a [material] a temperature, or the surroundings a [sky] temperature",
        scene->path, named->name);
}

static double escaping_m2(const heat_round *round, size_t index) {
    const double *lost_m2 = round->matrix.lost_m2[index];
    return round->is_closed ? 0 : lost_m2[LAMBERT_TO_SKY] + lost_m2[LAMBERT_TO_GROUND];
}

static network_node held_node(double area_m2, double emissivity, double emitted) {
    return (network_node){.held_m2 =
                              area_m2 * emissivity / greater(1 - emissivity, LEAST_REFLECTANCE),
                          .held = emitted};
}

lambert_status solve_shining(heat_round *round, lambert_error *error) {
    const double tolerance = 1e-6;
    for (size_t i = 0; i < round->matrix.count; i++) {
        network_node *node = &round->net.nodes[i];
        *node = is_listed(round->first_tiles[i]) ? held_node(round->matrix.area_m2[i], 1, 1)
                                                 : (network_node){0};
        node->open_m2 = escaping_m2(round, i);
    }
    round->net.surroundings = 0;
    return network_solve(round->solution, &round->net, tolerance, error);
}

typedef struct escape {
    double area_m2, escaping_m2, most_share;
    vec3 worst_place;
} escape;

static void add_escape(escape *sum, const heat_round *round, size_t index) {
    double area_m2 = round->matrix.area_m2[index], outflow = round->net.nodes[index].outflow_w;
    sum->area_m2 += area_m2;
    sum->escaping_m2 += outflow;
    if (outflow > sum->most_share * area_m2) {
        sum->most_share = outflow / area_m2;
        sum->worst_place = tile_middle(round->first_tiles[index]);
    }
}

static double share_of(const escape *sum) {
    return sum->area_m2 > 0 ? sum->escaping_m2 / sum->area_m2 : 0;
}

/* Rays that start within a lift of a sharp corner may slip out there. */
static double share_through_seams(const tile_list *list, double ray_offset_m) {
    box3 bounds = box_empty();
    for (size_t i = 0; i < list->count; i++)
        for (int k = 0; k < list->tiles[i].panel.corner_count; k++)
            bounds = box_include(bounds, list->tiles[i].panel.corner[k]);
    vec3 size = box_size(bounds);
    return 2 * ray_offset_m / greater(lesser(size.x, lesser(size.y, size.z)), ray_offset_m);
}

lambert_status judge_openness(heat_round *round, double ray_offset_m, lambert_error *error) {
    const lambert_scene *scene = round->solution->scene;
    escape *escapes;
    TRY(ALLOCATE(&round->memory, escapes, scene->material_count, error));
    escape all = {0};
    for (size_t i = 0; i < round->matrix.count; i++)
        if (round->first_tiles[i]->kind == TILE_FRONT) {
            add_escape(&escapes[tile_material(scene, round->first_tiles[i])], round, i);
            add_escape(&all, round, i);
        }
    const escape *worst = escapes;
    for (size_t i = 0; i < scene->material_count; i++)
        worst = share_of(&escapes[i]) > share_of(worst) ? &escapes[i] : worst;
    double allowed = ESCAPE_IN_ALL + share_through_seams(&round->tiles, ray_offset_m);
    bool is_tight = share_of(&all) <= allowed && share_of(worst) <= ESCAPE_OF_ONE;
    /* A pinhole counts if its surroundings are given, but must not be all that fixes the level. */
    round->is_closed = is_tight && (scene->surroundings_k < 0 || !holds_any_material(scene));
    if (is_tight || scene->surroundings_k >= 0)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: the scene is open, but its surroundings have no temperature: %.3g %% of what "
                "leaves \"%.100s\" escapes, most near %s; give [sky] a temperature or, "
                "if it should be closed, look for a hole or a reversed face",
                scene->path, 100 * share_of(worst), scene->materials[worst - escapes].name,
                place_format(worst->worst_place, worst->area_m2).text);
}

lambert_status solve_conditions(heat_round *round, double tolerance, lambert_error *error) {
    const lambert_scene *scene = round->solution->scene;
    for (size_t i = 0; i < round->matrix.count; i++) {
        const tile *t = round->first_tiles[i];
        scene_thermal own = scene->materials[tile_material(scene, t)].thermal;
        double area_m2 = round->matrix.area_m2[i];
        network_node *node = &round->net.nodes[i];
        *node = !is_listed(t) ? (network_node){0}
                : own.temperature_k >= 0
                    ? held_node(area_m2, own.emissivity, black_body(own.temperature_k))
                    : (network_node){.source_w = own.heat_flux * area_m2};
        node->open_m2 = escaping_m2(round, i);
    }
    round->net.surroundings = black_body(greater(scene->surroundings_k, 0));
    return network_solve(round->solution, &round->net, tolerance, error);
}
