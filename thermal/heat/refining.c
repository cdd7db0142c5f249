/* Patches become finer where what falls on them varies. That is where they see something near
 * whose radiosity is unlike the rest of their view. */
#include "thermal/heat/heat.h"

#include "base/threads.h"

/* A round cuts a patch into at most this many parts each way. */
enum { MOST_PARTS = 4 };

typedef struct patch_form {
    vec3 middle;
    double span_m;
    double need; /* of parts, in proportion */
} patch_form;

static void measure_forms(const heat_round *round, patch_form *forms) {
    for (const tile *t = round->tiles.tiles; t < round->tiles.tiles + round->tiles.count; t++) {
        patch_form *form = &forms[t->panel.element];
        vec3 middle = tile_middle(t);
        bool is_first = t == round->first_tiles[t->panel.element];
        if (is_first)
            form->middle = middle;
        double reach_m = tile_longest_edge(t) + vec_length(vec_sub(middle, form->middle));
        form->span_m = lesser(greater(form->span_m, reach_m), t->size_m);
    }
}

/* About how much the irradiation changes from one end of a patch to the other. */
static double variation(const heat_round *round, const patch_form *forms, size_t index) {
    const factor_matrix *m = &round->matrix;
    const network_node *nodes = round->net.nodes;
    double incident = nodes[index].radiosity - nodes[index].outflow_w / m->area_m2[index];
    double sum = 0, span_m = forms[index].span_m;
    for (size_t link = m->starts[index]; link < m->starts[index + 1]; link++) {
        uint other = m->columns[link];
        double distance_m = vec_length(vec_sub(forms[other].middle, forms[index].middle));
        sum += m->exchange_m2[link] * fabs(nodes[other].radiosity - incident) * span_m /
               greater(distance_m, span_m);
    }
    return sum / m->area_m2[index];
}

/* For so many parts in all, area times variation squared adds up to least if each patch gets parts
 * in proportion to the root of its own. */
static double weigh_needs(const heat_round *round, patch_form *forms) {
    const factor_matrix *m = &round->matrix;
    IN_PARALLEL(m->starts[m->count])
    for (size_t i = 0; i < round->tiles.open_count; i++)
        if (m->area_m2[i] > 0 && !round->net.nodes[i].is_adrift)
            forms[i].need = sqrt(m->area_m2[i]) * variation(round, forms, i);
    double total = 0;
    for (size_t i = 0; i < m->count; i++)
        total += forms[i].need;
    return total;
}

lambert_status refine_sizes(heat_round *round, double target, double widest_m,
                            lambert_error *error) {
    patch_form *forms;
    TRY(ALLOCATE(&round->memory, forms, round->matrix.count, error));
    measure_forms(round, forms);
    double total_need = weigh_needs(round, forms);
    for (tile *t = round->tiles.tiles; t < round->tiles.tiles + round->tiles.count; t++) {
        const patch_form *form = &forms[t->panel.element];
        double share = total_need > 0 ? form->need / total_need : 0;
        double parts = lesser(floor(sqrt(share * target) + 0.5), MOST_PARTS);
        double size_m = parts > 1 ? form->span_m / parts : t->size_m;
        t->size_m = (float)(t->kind == TILE_BACK ? size_m : lesser(size_m, widest_m));
    }
    return LAMBERT_OK;
}
