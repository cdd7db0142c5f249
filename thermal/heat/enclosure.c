#include "thermal/heat/enclosure.h"

#include "thermal/viewfactors/factors.h"

#define STEFAN_BOLTZMANN 5.670374419e-8

/* ---- Boundary conditions ---- */

/* A black surface would have an infinite conductance. This reflectance errs by a part in 1e6. */
#define MIN_REFLECTANCE 1e-6

/* A scene is closed if no more than these fractions escape, of the radiation of all fronts and of
 * that of any one material. */
#define MAX_TOTAL_LEAK 5e-5
#define MAX_MATERIAL_LEAK 2e-3

double black_body(double temperature_k) {
    return STEFAN_BOLTZMANN * pow(temperature_k, 4);
}

static bool has_fixed_temperature(const lambert_scene *scene) {
    for (size_t i = 0; i < scene->material_count; i++)
        if (scene->materials[i].thermal.temperature_k >= 0)
            return true;
    return false;
}

lambert_status check_boundary_conditions(const lambert_scene *scene, lambert_error *error) {
    if (has_fixed_temperature(scene) || scene->surroundings_k >= 0 || scene->material_count == 0)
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

static double escaping_m2(const enclosure *enc, size_t index) {
    const double *lost_m2 = enc->matrix.lost_m2[index];
    return enc->is_closed ? 0 : lost_m2[LAMBERT_TO_SKY] + lost_m2[LAMBERT_TO_GROUND];
}

static network_node fixed_node(double area_m2, double emissivity, double emitted) {
    return (network_node){.surface_m2 =
                              area_m2 * emissivity / greater(1 - emissivity, MIN_REFLECTANCE),
                          .emissive_power = emitted};
}

lambert_status enclosure_solve_unit(job *j, enclosure *enc) {
    const double tolerance = 1e-6;
    for (size_t i = 0; i < enc->matrix.count; i++) {
        network_node *node = &enc->net.nodes[i];
        *node = has_condition(enc->first_elements[i]) ? fixed_node(enc->matrix.area_m2[i], 1, 1)
                                                      : (network_node){0};
        node->ambient_m2 = escaping_m2(enc, i);
    }
    enc->net.surroundings = 0;
    return network_solve(j, &enc->net, tolerance);
}

typedef struct leakage {
    double area_m2, escaping_m2, max_fraction;
    vec3 worst_point;
} leakage;

static void add_leakage(leakage *sum, const enclosure *enc, size_t index) {
    double area_m2 = enc->matrix.area_m2[index], outflow = enc->net.nodes[index].outflow_w;
    sum->area_m2 += area_m2;
    sum->escaping_m2 += outflow;
    if (outflow > sum->max_fraction * area_m2) {
        sum->max_fraction = outflow / area_m2;
        sum->worst_point = element_centre(enc->first_elements[index]);
    }
}

static double escaped_fraction(const leakage *sum) {
    return sum->area_m2 > 0 ? sum->escaping_m2 / sum->area_m2 : 0;
}

/* The fraction that may leak at sharp corners, from rays that start within a ray offset of them. */
static double seam_leak_fraction(const element_list *list, double ray_offset_m) {
    box3 bounds = box_empty();
    for (size_t i = 0; i < list->count; i++)
        for (int k = 0; k < list->items[i].polygon.corner_count; k++)
            bounds = box_include(bounds, list->items[i].polygon.corner[k]);
    vec3 size = box_size(bounds);
    return 2 * ray_offset_m / greater(lesser(size.x, lesser(size.y, size.z)), ray_offset_m);
}

lambert_status enclosure_check_closed(enclosure *enc, double ray_offset_m, lambert_error *error) {
    const lambert_scene *scene = enc->scene;
    leakage *leaks;
    TRY(ALLOCATE(&enc->memory, leaks, scene->material_count, error));
    leakage all = {0};
    for (size_t i = 0; i < enc->matrix.count; i++)
        if (enc->first_elements[i]->kind == ELEMENT_FRONT) {
            add_leakage(&leaks[element_material(scene, enc->first_elements[i])], enc, i);
            add_leakage(&all, enc, i);
        }
    const leakage *worst = leaks;
    for (size_t i = 0; i < scene->material_count; i++)
        worst = escaped_fraction(&leaks[i]) > escaped_fraction(worst) ? &leaks[i] : worst;
    double allowed = MAX_TOTAL_LEAK + seam_leak_fraction(&enc->elements, ray_offset_m);
    bool is_tight =
        escaped_fraction(&all) <= allowed && escaped_fraction(worst) <= MAX_MATERIAL_LEAK;
    /* A pinhole counts if the surroundings are given, unless no other temperature is fixed. */
    enc->is_closed = is_tight && (scene->surroundings_k < 0 || !has_fixed_temperature(scene));
    if (is_tight || scene->surroundings_k >= 0)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_BAD_INPUT,
                "%s: the scene is open, but its surroundings have no temperature: %.3g %% of what "
                "leaves \"%.100s\" escapes, most near %s; give [sky] a temperature or, "
                "if it should be closed, look for a hole or a reversed face",
                scene->path, 100 * escaped_fraction(worst), scene->materials[worst - leaks].name,
                format_point(worst->worst_point, worst->area_m2).text);
}

lambert_status enclosure_solve(job *j, enclosure *enc, double tolerance) {
    const lambert_scene *scene = enc->scene;
    for (size_t i = 0; i < enc->matrix.count; i++) {
        const element *e = enc->first_elements[i];
        scene_thermal own = scene->materials[element_material(scene, e)].thermal;
        double area_m2 = enc->matrix.area_m2[i];
        network_node *node = &enc->net.nodes[i];
        *node = !has_condition(e) ? (network_node){0}
                : own.temperature_k >= 0
                    ? fixed_node(area_m2, own.emissivity, black_body(own.temperature_k))
                    : (network_node){.source_w = own.heat_flux * area_m2};
        node->ambient_m2 = escaping_m2(enc, i);
    }
    enc->net.surroundings = black_body(greater(scene->surroundings_k, 0));
    return network_solve(j, &enc->net, tolerance);
}

/* ---- Shields ---- */

/* A smaller view factor may come from a ray that leaked through a seam. */
#define MIN_SHIELD_VIEW 2e-3

/* Bounds the conductance through a black shield, which would stall the iteration. The flow errs by
 * up to this fraction. */
#define MIN_SHIELD_REFLECTANCE 2e-4

/* The greater of a pair's two view factors counts, so that a wide sheet notices a small front. */
static bool sees_fronts(const enclosure *enc, size_t index) {
    const factor_matrix *m = &enc->matrix;
    double view = 0;
    for (size_t link = m->starts[index]; link < m->starts[index + 1]; link++) {
        uint other = m->columns[link];
        if (enc->first_elements[other]->kind == ELEMENT_FRONT && m->exchange_m2[link] > 0)
            view += m->exchange_m2[link] / lesser(m->area_m2[index], m->area_m2[other]);
    }
    return view > MIN_SHIELD_VIEW;
}

void enclosure_mark_shields(const enclosure *enc) {
    const element_list *list = &enc->elements;
    for (element *e = list->items + 1; e < list->items + list->count; e++)
        if (e->kind == ELEMENT_BACK && e[-1].kind == ELEMENT_FRONT &&
            !has_boundary_condition(enc->scene, element_material(enc->scene, e)) &&
            !is_box_or_room(enc->scene, e->polygon.triangle))
            e[-1].is_shield = e->is_shield = sees_fronts(enc, element_patch(e));
}

/* The two sides' surface resistances lie in series, with the shield's emissive power between. */
lambert_status enclosure_link_shields(enclosure *enc, lambert_error *error) {
    size_t count = 0;
    keyed *entries;
    double *through_m2; /* by the patch of the front */
    TRY(ALLOCATE(&enc->memory, entries, enc->matrix.count, error));
    TRY(ALLOCATE(&enc->memory, through_m2, enc->matrix.count, error));
    for (uint front = 0; front < enc->matrix.count; front++) {
        const element *e = enc->first_elements[front];
        if (!e->is_shield || is_shield_back(e))
            continue;
        uint back = element_patch(shield_other_side(e));
        double emissivity =
            enc->scene->materials[element_material(enc->scene, e)].thermal.emissivity;
        through_m2[front] = enc->matrix.area_m2[front] * emissivity /
                            (2 * greater(1 - emissivity, MIN_SHIELD_REFLECTANCE));
        entries[count++] = (keyed){(uint64_t)front << 32 | back, front};
        entries[count++] = (keyed){(uint64_t)back << 32 | front, front};
    }
    return matrix_add_entries(&enc->matrix, entries, count, through_m2, &enc->memory, error);
}

/* ---- Temperatures and heat flows ---- */

/* An emissive power below 0 by this fraction of the greatest radiosity is no rounding error. */
#define BELOW_ZERO 1e-7

/* A surface with a condition is taken for reversed if over this fraction of its view is backs. */
#define MOSTLY_BACKS 0.95

enum { MAX_WARNINGS = 10 };

typedef struct material_total {
    double area_m2, floating_m2, flow_w;
    double front_m2, to_backs_m2;
    double min_emitted; /* the emissive power of the coldest patch in W/m2, if below 0 */
    const element *coldest;
} material_total;

typedef struct evaluation {
    const job *job;
    const enclosure *enc;
    heat_patch *patches;
    material_total *totals;
    double peak_radiosity;
    size_t warning_count;
} evaluation;

static double to_backs_m2(const enclosure *enc, size_t index) {
    const factor_matrix *m = &enc->matrix;
    double sum = m->lost_m2[index][LAMBERT_TO_BACK];
    for (size_t link = m->starts[index]; link < m->starts[index + 1]; link++) {
        const element *seen = enc->first_elements[m->columns[link]];
        sum += seen->kind == ELEMENT_BACK && !seen->is_shield ? m->exchange_m2[link] : 0;
    }
    return sum;
}

static void evaluate_patch(evaluation *v, size_t index) {
    const element *first = v->enc->first_elements[index];
    const network_node *node = &v->enc->net.nodes[index];
    uint32_t material_index = element_material(v->enc->scene, first);
    scene_thermal own = has_condition(first)
                            ? v->enc->scene->materials[material_index].thermal
                            : (scene_thermal){.emissivity = 1, .temperature_k = -1};
    heat_patch *values = &v->patches[index];
    values->temperature_k = own.temperature_k >= 0 ? own.temperature_k : NAN;
    if (node->is_floating)
        return;
    v->peak_radiosity = greater(v->peak_radiosity, node->radiosity);
    if (own.temperature_k >= 0) {
        values->heat_flux = node->outflow_w / v->enc->matrix.area_m2[index];
        return;
    }
    double emitted = node->radiosity + own.heat_flux * (1 - own.emissivity) / own.emissivity;
    if (first->is_shield)
        emitted =
            (emitted + v->enc->net.nodes[element_patch(shield_other_side(first))].radiosity) / 2;
    values->heat_flux = own.heat_flux;
    values->temperature_k = pow(greater(emitted, 0) / STEFAN_BOLTZMANN, 0.25);
    material_total *total = &v->totals[material_index];
    if (own.heat_flux < 0 && emitted < total->min_emitted) {
        total->min_emitted = emitted;
        total->coldest = first;
    }
}

static void sum_by_material(const evaluation *v, lambert_balance *balance) {
    const enclosure *enc = v->enc;
    const element_list *list = &enc->elements;
    for (const element *each = list->items; each < list->items + list->count; each++) {
        material_total *total = &v->totals[element_material(enc->scene, each)];
        const heat_patch *values = &v->patches[element_patch(each)];
        double area_m2 = has_condition(each) ? element_area(each) : 0;
        total->area_m2 += area_m2;
        total->floating_m2 += isnan(values->temperature_k) ? area_m2 : 0;
        total->flow_w += area_m2 * values->heat_flux;
    }
    for (size_t i = 0; i < enc->matrix.count; i++) {
        const network_node *node = &enc->net.nodes[i];
        material_total *total = &v->totals[element_material(enc->scene, enc->first_elements[i])];
        balance->to_surroundings_w += node->ambient_m2 * (node->radiosity - enc->net.surroundings);
        if (enc->first_elements[i]->kind == ELEMENT_FRONT) {
            total->front_m2 += enc->matrix.area_m2[i];
            total->to_backs_m2 += to_backs_m2(enc, i);
        }
    }
    for (size_t i = 0; i < enc->scene->material_count; i++) {
        balance->lost_w += greater(v->totals[i].flow_w, 0);
        balance->gained_w += greater(-v->totals[i].flow_w, 0);
    }
}

/* ---- Errors and warnings ---- */

static lambert_status check_material(const evaluation *v, size_t index) {
    const lambert_scene *scene = v->enc->scene;
    const scene_material *own = &scene->materials[index];
    const material_total *total = &v->totals[index];
    double flux = own->thermal.heat_flux;
    if (flux != 0 && total->area_m2 > 0 && total->floating_m2 == total->area_m2)
        return FAIL(v->job->error, LAMBERT_BAD_INPUT,
                    "%s: \"%.100s\" has a heat flux, but its radiation reaches no known "
                    "temperature; give one to a surface of its enclosure",
                    scene->path, own->name);
    if (total->min_emitted >= -BELOW_ZERO * v->peak_radiosity)
        return LAMBERT_OK;
    point_text point = format_point(element_centre(total->coldest), total->area_m2);
    return FAIL(
        v->job->error, LAMBERT_BAD_INPUT,
        "%s: \"%.100s\" would have to be below 0 K to take in %g W/m2: too little "
        "radiation reaches it, least near %s; raise its heat_flux, or give it a temperature",
        scene->path, own->name, -flux, point.text);
}

static void warn_of_material(evaluation *v, size_t index) {
    const lambert_listener *listener = &v->job->listener;
    const char *path = v->enc->scene->path;
    const scene_material *own = &v->enc->scene->materials[index];
    const material_total *total = &v->totals[index];
    bool has_flux = own->thermal.heat_flux != 0;
    if (has_flux && total->floating_m2 > 0)
        report_warning(listener,
                       "%s: %.4g of the %.4g m2 of \"%.100s\" are covered or sealed off, and pass "
                       "no heat flux",
                       path, total->floating_m2, total->area_m2, own->name);
    else if (total->area_m2 > 0 && total->floating_m2 == total->area_m2)
        report_warning(listener,
                       "%s: \"%.100s\" is sealed off from every known temperature, and gets none",
                       path, own->name);
    else if ((has_flux || own->thermal.temperature_k >= 0) &&
             total->to_backs_m2 > MOSTLY_BACKS * total->front_m2)
        report_warning(listener,
                       "%s: \"%.100s\" sees little but back sides, which are insulated; if its "
                       "enclosure faces outward, give that model flip = true",
                       path, own->name);
    else
        return;
    v->warning_count++;
}

lambert_status enclosure_evaluate(const job *j, enclosure *enc, heat_patch *patches,
                                  lambert_balance *balance) {
    const lambert_scene *scene = enc->scene;
    evaluation v = {j, enc, .patches = patches};
    TRY(ALLOCATE(&enc->memory, v.totals, scene->material_count, j->error));
    size_t known = 0;
    for (size_t i = 0; i < enc->matrix.count; i++) {
        evaluate_patch(&v, i);
        known += has_condition(enc->first_elements[i]) && !isnan(patches[i].temperature_k);
    }
    sum_by_material(&v, balance);
    for (size_t i = 0; i < scene->material_count; i++)
        TRY(check_material(&v, i));
    if (known == 0)
        return FAIL(j->error, LAMBERT_BAD_INPUT,
                    "%s: no temperature is known: \"%.100s\" and the other surfaces are insulated, "
                    "and do not see the surroundings; give a [material] a temperature",
                    scene->path, scene->materials->name);
    for (size_t i = 0; i < scene->material_count && v.warning_count < MAX_WARNINGS; i++)
        warn_of_material(&v, i);
    return LAMBERT_OK;
}
