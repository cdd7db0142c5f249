/* The temperatures and heat flows of materials, objects and faces, and the errors of those flows.
 */
#include <stdlib.h>
#include <string.h>

#include "base/api.h"
#include "sim/geometry/groups.h"
#include "thermal/heat/heat.h"
#include "thermal/heat/refine.h"

/* An error is bounded by these multiples of the replicas' mean and standard deviation. The mean is
 * only the first order of the bias. */
#define BIAS_FACTOR 1.3
#define SCATTER_FACTOR 2.5

/* Flows below this fraction of the radiation that is emitted are rounding error. */
#define ROUNDING 1e-9

typedef struct surface_totals {
    double known_m2; /* that has a temperature */
    double emitted_w;
    double errors_w[ERROR_REPLICAS];
} surface_totals;

typedef struct surface_table {
    size_t count;
    lambert_heat_surface *surfaces;
    surface_totals *totals;
} surface_table;

/* The temperature is a running mean, which stays exact for an isothermal surface. */
static void add_element(lambert_heat_surface *surface, surface_totals *totals,
                        const lambert_heat *heat, const element *e) {
    const heat_patch *values = &heat->patches[element_patch(e)];
    double area_m2 = element_area(e), mean_k = totals->known_m2 > 0 ? surface->temperature_k : 0;
    surface->heat_flow_w += area_m2 * values->heat_flux;
    for (int i = 0; i < ERROR_REPLICAS; i++)
        totals->errors_w[i] += area_m2 * values->flux_errors[i];
    if (isnan(values->temperature_k) || area_m2 == 0)
        return;
    totals->known_m2 += area_m2;
    totals->emitted_w += area_m2 * black_body(values->temperature_k);
    surface->temperature_k =
        mean_k + (values->temperature_k - mean_k) * (area_m2 / totals->known_m2);
}

static lambert_status list_surfaces(const lambert_heat *heat, lambert_grouping by, surface_table *t,
                                    arena *owner, lambert_error *error) {
    TRY(options_check_choice("grouping", by, LAMBERT_BY_FACE, error));
    TRY(heat_check_solved(heat, error));
    polygon_list list = heat->polygons;
    lambert_radiator *groups;
    TRY(ALLOCATE(owner, list.items, list.count, error));
    memcpy(list.items, heat->polygons.items, list.count * sizeof *list.items);
    TRY(polygons_group(heat->scene, by, &list, &groups, owner, error));
    t->count = list.surface_count;
    TRY(ALLOCATE(owner, t->surfaces, t->count, error));
    TRY(ALLOCATE(owner, t->totals, t->count, error));
    for (size_t i = 0; i < t->count; i++)
        t->surfaces[i] = (lambert_heat_surface){groups[i].name, groups[i].face, groups[i].area_m2,
                                                .temperature_k = NAN};
    for (size_t i = 0; i < heat->elements.count; i++) {
        const element *e = &heat->elements.items[i];
        uint surface = list.items[e->source].surface;
        if (has_condition(e))
            add_element(&t->surfaces[surface], &t->totals[surface], heat, e);
    }
    return LAMBERT_OK;
}

static double error_bound_w(const surface_totals *totals) {
    double mean = 0, squares = 0;
    for (int i = 0; i < ERROR_REPLICAS; i++)
        mean += totals->errors_w[i] / ERROR_REPLICAS;
    for (int i = 0; i < ERROR_REPLICAS; i++)
        squares += pow(totals->errors_w[i] - mean, 2);
    return hypot(BIAS_FACTOR * mean, SCATTER_FACTOR * sqrt(squares / (ERROR_REPLICAS - 1)));
}

lambert_status flow_errors_find(const lambert_heat *heat, lambert_grouping by, flow_errors *errors,
                                arena *owner, lambert_error *error) {
    surface_table t;
    TRY(list_surfaces(heat, by, &t, owner, error));
    *errors = (flow_errors){t.count, .surfaces = t.surfaces};
    TRY(ALLOCATE(owner, errors->percents, t.count, error));
    double total_w = 0, flows = 0;
    for (size_t i = 0; i < t.count; i++) {
        total_w += fabs(t.surfaces[i].heat_flow_w);
        flows += t.surfaces[i].heat_flow_w != 0;
    }
    for (size_t i = 0; i < t.count && flows > 0; i++) {
        double bound_w = error_bound_w(&t.totals[i]);
        if (bound_w == 0) /* the flow is given */
            continue;
        double floor_w =
            greater(MIN_FLOW_FRACTION * total_w / flows, ROUNDING * t.totals[i].emitted_w);
        double relative = hypot(bound_w / greater(fabs(t.surfaces[i].heat_flow_w), floor_w),
                                heat->stats.residual);
        errors->percents[i] = 100 * relative;
        errors->missed += relative > heat->promised_error;
        errors->worst = errors->percents[i] > errors->percents[errors->worst] ? i : errors->worst;
    }
    return LAMBERT_OK;
}

/* ---- The public interface ---- */

/* A copy that lambert_free releases, or NULL if there is no memory. */
static void *copy_list(const void *items, size_t count, size_t size) {
    void *copy = calloc(count + 1, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

lambert_status lambert_heat_surfaces(const lambert_heat *heat, lambert_grouping by,
                                     lambert_heat_surface **surfaces, size_t *count,
                                     lambert_error *error) {
    arena scratch = {0};
    surface_table t;
    lambert_status status = list_surfaces(heat, by, &t, &scratch, error);
    *surfaces = status == LAMBERT_OK ? copy_list(t.surfaces, t.count, sizeof **surfaces) : NULL;
    *count = *surfaces ? t.count : 0;
    arena_release(&scratch);
    if (status == LAMBERT_OK && !*surfaces)
        return OUT_OF_MEMORY(error);
    return status;
}

static void warn_of_parts(const lambert_heat *heat, const flow_errors *errors,
                          const lambert_listener *listener) {
    const lambert_heat_surface *worst = &errors->surfaces[errors->worst];
    report_warning(
        listener,
        "%s: %zu of %zu rows miss the promised error of %g %%, most of all %s with %.2g %%; "
        "refinement follows materials, so give a part that matters one of its own",
        heat->scene->path, errors->missed, errors->count, 100 * heat->promised_error,
        surface_label_of(worst->name, worst->face).text, errors->percents[errors->worst]);
}

lambert_status lambert_heat_errors(const lambert_heat *heat, lambert_grouping by,
                                   const lambert_listener *listener, double **percents,
                                   lambert_error *error) {
    arena scratch = {0};
    flow_errors errors;
    lambert_status status = flow_errors_find(heat, by, &errors, &scratch, error);
    *percents =
        status == LAMBERT_OK ? copy_list(errors.percents, errors.count, sizeof **percents) : NULL;
    if (*percents && listener && by != LAMBERT_BY_MATERIAL && errors.missed > 0)
        warn_of_parts(heat, &errors, listener);
    arena_release(&scratch);
    if (status == LAMBERT_OK && !*percents)
        return OUT_OF_MEMORY(error);
    return status;
}
