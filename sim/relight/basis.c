#include "sim/relight/basis.h"

#include "base/clock.h"
#include "scene/changes.h"
#include "sim/receivers/patch_light.h"

static const vec3 white = {1, 1, 1};

static void tint_layer(layer *l, vec3 color) {
    l->tint[0] = (vec3){color.x, 0, 0};
    l->tint[1] = (vec3){0, color.y, 0};
    l->tint[2] = (vec3){0, 0, color.z};
}

bool layer_is_lit(const layer *l) {
    return luminance(vec_add(vec_add(l->tint[0], l->tint[1]), l->tint[2])) > 0;
}

/* ---- Following the sources ---- */

/* Gives a lamp the next layer, or a later one that already holds its beam. */
static void set_apart(layer_set *set, const scene_light *light) {
    layer *own = &set->layers[LAYER_LAMPS + set->lamp_count++], *found = own;
    while (found < set->layers + LAYER_COUNT && !same_beam(&found->light, light))
        found++;
    if (found < set->layers + LAYER_COUNT) {
        layer held = *own;
        *own = *found;
        *found = held;
    } else {
        own->rounds = 0;
    }
    own->light = *light;
    tint_layer(own, light->intensity);
}

/* Whether the sources have all of the crowd, in order, and few enough lamps besides. */
static bool keeps_crowd(const layer_set *set, const sources *now) {
    size_t found = 0;
    for (size_t i = 0; i < now->light_count && found < set->crowd_count; i++)
        found += same_light(&now->lights[i], &set->crowd[found]);
    return found == set->crowd_count && now->light_count - found <= ENUMERATED_LAMPS;
}

static bool was_edited(const sources *now, const sources *before, size_t light) {
    return before && (light >= before->light_count ||
                      !same_light(&now->lights[light], &before->lights[light]));
}

/* The lamps that were just edited stay out of it, if they are few: they will be edited again. */
static lambert_status form_crowd(layer_set *set, const sources *now, const sources *before,
                                 lambert_error *error) {
    size_t count = now->light_count > ENUMERATED_LAMPS ? now->light_count : 0, edited = 0;
    set->layers[LAYER_CROWD].rounds = 0;
    set->crowd_count = 0;
    TRY(RESERVE(&set->solution->kept.host, set->crowd, count + 1, error));
    for (size_t i = 0; i < count; i++)
        edited += was_edited(now, before, i);
    for (size_t i = 0; i < count; i++)
        if (edited > ENUMERATED_LAMPS || !was_edited(now, before, i))
            set->crowd[set->crowd_count++] = now->lights[i];
    return LAMBERT_OK;
}

static lambert_status follow_lamps(layer_set *set, const sources *now, const sources *before,
                                   lambert_error *error) {
    if (!keeps_crowd(set, now) || (set->crowd_count && now->light_count <= ENUMERATED_LAMPS))
        TRY(form_crowd(set, now, before, error));
    tint_layer(&set->layers[LAYER_CROWD], set->crowd_count ? white : (vec3){0});
    set->lamp_count = 0;
    for (size_t i = 0, crowded = 0; i < now->light_count; i++) {
        if (crowded < set->crowd_count && same_light(&now->lights[i], &set->crowd[crowded]))
            set->crowd[crowded++] = now->lights[i]; /* its luminaire may have been read anew */
        else
            set_apart(set, &now->lights[i]);
    }
    for (size_t i = LAYER_LAMPS + set->lamp_count; i < LAYER_COUNT; i++)
        tint_layer(&set->layers[i], (vec3){0});
    return LAMBERT_OK;
}

lambert_status layers_follow(layer_set *set, const sources *now, const sources *before,
                             lambert_error *error) {
    layer *sky = &set->layers[LAYER_SKY], *sun = &set->layers[LAYER_SUN];
    if (!same_pattern(&set->pattern, &now->sky.pattern))
        sky->rounds = 0;
    set->pattern = now->sky.pattern;
    sky->tint[0] = now->sky.zenith;
    sky->tint[1] = now->sky.horizon;
    sky->tint[2] = now->sky.ground;

    if (!same_vec(sun->light.direction, now->sun.direction))
        sun->rounds = 0;
    sun->light.direction = now->sun.direction;
    tint_layer(sun, now->sun.illuminance);

    bool emits = now->emitters && set->solution->emitter_count > 0;
    tint_layer(&set->layers[LAYER_EMITTERS], emits ? white : (vec3){0});
    return follow_lamps(set, now, before, error);
}

/* ---- Casting ---- */

/* The sky's lanes are its zenith, horizon and ground, so the sun may change the ground for free. */
static sources unit_sources(const layer_set *set, size_t index, scene_light *lamp_room) {
    switch (index) {
    case LAYER_SKY:
        return (sources){.sky = {.zenith = {1, 0, 0},
                                 .horizon = {0, 1, 0},
                                 .ground = {0, 0, 1},
                                 .pattern = set->pattern}};
    case LAYER_EMITTERS:
        return (sources){.emitters = true};
    case LAYER_CROWD:
        return (sources){.lights = set->crowd, .light_count = set->crowd_count};
    case LAYER_SUN:
        return (sources){.sun = {set->layers[index].light.direction, white}};
    default:
        *lamp_room = set->layers[index].light;
        lamp_room->intensity = white;
        return (sources){.lights = lamp_room, .light_count = 1};
    }
}

lambert_status layers_select(const layer_set *set, size_t index, lambert_error *error) {
    scene_light lamp_room;
    sources unit = unit_sources(set, index, &lamp_room);
    return sources_select(set->solution, &unit, error);
}

static lambert_status cast_rounds(layer_set *set, size_t index, row_range rounds,
                                  workspace *scratch, lambert_error *error) {
    lambert_solution *s = set->solution;
    layer *l = &set->layers[index];
    if (!l->lux)
        TRY(BUFFER_CREATE(&s->kept.device, &l->lux, float4, s->patch_count, NULL, error));
    else if (rounds.first == 0)
        TRY(buffer_clear(l->lux, error));
    if (rounds.first == 0)
        l->edition = ++set->editions;
    TRY(layers_select(set, index, error));
    return direct_add(s, rounds, l->lux, scratch, error);
}

/* As many rounds as took that long the last time. A failure leaves the layer empty. */
static lambert_status advance_layer(layer_set *set, size_t index, double seconds,
                                    lambert_error *error) {
    layer *l = &set->layers[index];
    double affordable = l->round_seconds > 0 ? seconds / l->round_seconds : 1;
    affordable = isinf(seconds) ? CELL_POINTS : affordable;
    row_range rounds = {l->rounds, (uint)clamp(affordable, 1, CELL_POINTS - l->rounds)};
    l->rounds = 0;
    stage step = stage_begin(set->solution, "direct");
    TRY(stage_end(&step, cast_rounds(set, index, rounds, &step.scratch, error), error));
    l->rounds = rounds.first + rounds.count;
    l->round_seconds = (now_s() - step.started_s) / rounds.count;
    return LAMBERT_OK;
}

/* The lit layer with the fewest rounds, or LAYER_COUNT if all are complete. */
static size_t neediest(const layer_set *set, size_t *unfinished) {
    size_t found = LAYER_COUNT;
    *unfinished = 0;
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        const layer *l = &set->layers[i];
        if (!layer_is_lit(l) || l->rounds == CELL_POINTS)
            continue;
        if ((*unfinished)++ == 0 || l->rounds < set->layers[found].rounds)
            found = i;
    }
    return found;
}

uint layers_rounds(const layer_set *set) {
    size_t unfinished, index = neediest(set, &unfinished);
    return unfinished ? set->layers[index].rounds : CELL_POINTS;
}

lambert_status layers_advance(layer_set *set, double until_s, lambert_error *error) {
    for (bool first = true;; first = false) {
        size_t unfinished, index = neediest(set, &unfinished);
        if (unfinished == 0)
            return LAMBERT_OK;
        const layer *l = &set->layers[index];
        double left = until_s - now_s();
        if (!first && l->rounds > 0 && l->round_seconds > left)
            return LAMBERT_OK;
        TRY(advance_layer(set, index, left / (double)unfinished, error));
    }
}

/* ---- Mixing ---- */

static lambert_status add_layer(const lambert_solution *s, const layer *l,
                                const device_buffer *total, lambert_error *error) {
    if (!layer_is_lit(l) || l->rounds == 0)
        return LAMBERT_OK;
    return add_tinted(s, l->lux, l->tint, (double)CELL_POINTS / l->rounds, total, error);
}

lambert_status layers_mix(const layer_set *set, device_buffer *sampled, device_buffer *total,
                          lambert_error *error) {
    TRY(buffer_clear(sampled, error));
    for (size_t i = 0; i < LAYER_SUN; i++)
        TRY(add_layer(set->solution, &set->layers[i], sampled, error));
    TRY(buffer_copy(total, sampled, set->solution->patch_count, error));
    for (size_t i = LAYER_SUN; i < LAYER_COUNT; i++)
        TRY(add_layer(set->solution, &set->layers[i], total, error));
    return LAMBERT_OK;
}

hard_lights layers_hard_lights(const layer_set *set) {
    hard_lights found = {.sun = set->solution->scene->sun};
    for (size_t i = LAYER_LAMPS; i < LAYER_COUNT; i++)
        if (layer_is_lit(&set->layers[i]))
            found.lamps[found.lamp_count++] = set->layers[i].light;
    return found;
}
