#include "sim/relight/lightings.h"

#include "base/sort.h"
#include "scene/variants.h"

#include <string.h>

void lightings_release(lighting_set *set) {
    arena_release(&set->memory);
    *set = (lighting_set){0};
}

static lambert_status begin(lighting_set *set, const lambert_scene *scene, lambert_error *error) {
    if (set->items)
        return LAMBERT_OK;
    set->channels = scene_is_grey(scene) ? 1 : 3;
    set->component_count = set->channels * scene_color_count(scene);
    TRY(ALLOCATE(&set->memory, set->components, set->component_count, error));
    return ALLOCATE(&set->memory, set->items, set->component_count, error);
}

/* ---- Factors ---- */

static double value_of(const lighting_set *set, const lambert_scene *scene, size_t component) {
    vec3 color = scene_color(scene, component / set->channels);
    return set->channels == 1 ? luminance(color) : vec_axis(color, (int)(component % 3));
}

static double factor_of(const lighting_set *set, const lambert_scene *scene, size_t component) {
    double unit = set->components[component].unit;
    return unit > 0 ? value_of(set, scene, component) / unit : 0;
}

/* Factors are equal if they round to the same 32 bits of mantissa. */
static uint64_t factor_key(double factor) {
    enum { DROPPED_BITS = 20 };
    uint64_t bits;
    factor += 0.0; /* which turns -0 into 0 */
    memcpy(&bits, &factor, sizeof bits);
    return (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS;
}

bool lightings_fit(lighting_set *set, const lambert_scene *scene) {
    for (scaled_lighting *own = set->items; own < set->items + set->count; own++)
        own->factor = factor_of(set, scene, own->first);
    bool fits = set->items != NULL;
    for (size_t i = 0; i < set->component_count && fits; i++) {
        const light_component *own = &set->components[i];
        fits = own->unit > 0 ? factor_key(factor_of(set, scene, i)) ==
                                   factor_key(set->items[own->lighting].factor)
                             : value_of(set, scene, i) == 0;
    }
    return fits;
}

/* ---- Splitting ---- */

/* Components stay together if their classes have the same bytes. */
typedef struct component_class {
    uint64_t lighting, factor, source;
} component_class;

/* A lighting's first component keeps its number, so the others' numbers do not change. */
static void split(lighting_set *set, const uint32_t *first_alike) {
    for (size_t i = 0; i < set->component_count; i++) {
        light_component *own = &set->components[i];
        if (own->unit == 0 || first_alike[i] == set->items[own->lighting].first)
            continue;
        set->items[own->lighting].is_solved = false;
        if (first_alike[i] == i)
            set->items[set->count] = (scaled_lighting){.first = i};
        own->lighting =
            first_alike[i] == i ? (uint32_t)set->count++ : set->components[first_alike[i]].lighting;
    }
}

/* The components that are new form one lighting, whose number is `fresh`. */
static void give_unit(lighting_set *set, size_t component, double unit, size_t fresh) {
    if (set->components[component].unit > 0 || unit == 0)
        return;
    if (set->count == fresh)
        set->items[set->count++] = (scaled_lighting){.first = component};
    set->components[component] = (light_component){unit, (uint32_t)fresh};
}

/* The lamps of an array keep their proportions, which a luminaire's tilt may change. */
static double unit_of_dark(const lambert_scene *scene, size_t color) {
    bool has_rating = color < scene->light_count && scene->lights[color].full_cd > 0;
    return has_rating ? scene->lights[color].full_cd : 1;
}

static lambert_status refine_in(arena *scratch, lighting_set *set, const lambert_scene *scene,
                                const source_list *sources, bool for_edits, lambert_error *error) {
    component_class *classes;
    uint32_t *first_alike;
    TRY(begin(set, scene, error));
    TRY(ALLOCATE(scratch, classes, set->component_count, error));
    TRY(ALLOCATE(scratch, first_alike, set->component_count, error));
    size_t channels = set->channels;
    for (size_t k = 0; k < sources->count; k++) {
        const light_source *own = &sources->items[k];
        for (size_t i = own->first * channels; i < (own->first + own->count) * channels; i++)
            classes[i].source = 1 + k * channels + (for_edits ? i % channels : 0);
    }
    for (size_t i = 0, fresh = set->count; i < set->component_count; i++) {
        double value = value_of(set, scene, i);
        bool may_shine = value == 0 && for_edits && classes[i].source > 0;
        give_unit(set, i, may_shine ? unit_of_dark(scene, i / channels) : value, fresh);
        classes[i].lighting = set->components[i].unit > 0 ? 1 + set->components[i].lighting : 0;
        classes[i].factor = factor_key(factor_of(set, scene, i));
    }
    TRY(find_duplicates(classes, sizeof *classes, set->component_count, first_alike, error));
    split(set, first_alike);
    (void)lightings_fit(set, scene);
    return LAMBERT_OK;
}

lambert_status lightings_split_by_source(lighting_set *set, const lambert_scene *scene,
                                         const source_list *sources, bool for_edits,
                                         lambert_error *error) {
    arena scratch = {0};
    lambert_status status = refine_in(&scratch, set, scene, sources, for_edits, error);
    arena_release(&scratch);
    return status;
}

lambert_status lightings_take_up(lighting_set *set, const lambert_scene *scene,
                                 lambert_error *error) {
    return lightings_fit(set, scene)
               ? LAMBERT_OK
               : lightings_split_by_source(set, scene, &(source_list){0}, false, error);
}

/* ---- A lighting alone ---- */

/* The largest value of a lighting that is solved, in cd, cd/m2 or lx. */
#define SOLVED_PEAK 1000

lambert_status lightings_make_scene(const lighting_set *set, size_t index,
                                    const lambert_scene *scene, lambert_scene **variant,
                                    double *factor, lambert_error *error) {
    arena scratch = {0};
    vec3 *colors;
    TRY(ALLOCATE(&scratch, colors, scene_color_count(scene), error));
    double peak = 0;
    for (size_t i = 0; i < set->component_count; i++)
        if (set->components[i].lighting == index)
            peak = greater(set->components[i].unit, peak);
    *factor = SOLVED_PEAK / peak;
    for (size_t i = 0; i < set->component_count; i++) {
        size_t channel = i % set->channels;
        vec3 mask = {channel == 0, channel == 1 % set->channels, channel == 2 % set->channels};
        if (set->components[i].lighting == index)
            colors[i / set->channels] =
                vec_madd(colors[i / set->channels], mask, set->components[i].unit * *factor);
    }
    lambert_status status = scene_with_colors(scene, colors, variant, error);
    arena_release(&scratch);
    return status;
}
