/* Lights that are drawn by lot need more samples than a frame can give many sensors. So when such a
 * layer changes, its old light stands in, scaled with its flux, and gives way sample by sample. */
#include "render/preview/sensors/direct.h"

#include "scene/material/surface.h"

/* What a sensor takes in all: for a half shadow, and for drawn lights. */
enum { SHADOW_SAMPLES = 16, DRAWN_SAMPLES = 256 };

/* One step gives a layer at most so many, or else one for each sensor. */
enum { SHADOW_STEP = 1 << 13, DRAWN_STEP = 1 << 15 };

static bool is_drawn(size_t index) {
    return index < LAYER_SUN;
}

static bool is_in_use(const layer_set *set, size_t index) {
    return index != LAYER_SKY && layer_is_lit(&set->layers[index]);
}

static uint samples_wanted(const layer_set *set, size_t index) {
    const scene_light *light = &set->layers[index].light;
    if (is_drawn(index))
        return DRAWN_SAMPLES;
    return index == LAYER_SUN || light->radius_m > 0 || light->luminaire ? SHADOW_SAMPLES : 1;
}

static uint samples_held(const direct_readings *d, const layer_set *set, size_t index) {
    return d->layers[index].edition == set->layers[index].edition ? d->layers[index].samples : 0;
}

static bool is_complete(const direct_readings *d, const layer_set *set, size_t index) {
    return !is_in_use(set, index) || samples_held(d, set, index) >= samples_wanted(set, index);
}

/* In lumens; 0 unless the layer is drawn. */
static double drawn_flux(const layer_set *set, size_t index) {
    const mesh *m = &set->solution->mesh;
    const scene_material *materials = set->solution->scene->materials;
    double flux = 0;
    for (size_t i = 0; index == LAYER_CROWD && i < set->crowd_count; i++)
        flux += luminance(set->crowd[i].intensity) * light_steradians(&set->crowd[i]);
    for (size_t i = 0; index == LAYER_EMITTERS && i < m->count; i++)
        flux += PI * m->triangles[i].area_m2 *
                luminance(material_mean_emission(&materials[m->attributes[i].material]));
    return flux;
}

static lambert_status restart(direct_readings *d, const layer_set *set, size_t index, arena *memory,
                              lambert_error *error) {
    sensor_layer *own = &d->layers[index];
    if (!own->values)
        TRY(ALLOCATE(memory, own->values, d->job.count, error));
    double flux = drawn_flux(set, index), scale = own->flux > 0 ? flux / own->flux : 0;
    for (layer_value *v = own->values; v < own->values + d->job.count; v++)
        v->lux = v->stand_in = pack(vec_scale(unpack(v->lux), scale));
    /* A lamp always starts with the same samples, so its noise stands still while it moves. */
    *own = (sensor_layer){.edition = set->layers[index].edition,
                          .next_sample = scale > 0 ? own->next_sample : 0,
                          .flux = flux,
                          .has_stand_in = scale > 0,
                          .values = own->values};
    return LAMBERT_OK;
}

static lambert_status sample_layer(direct_readings *d, const layer_set *set, size_t index,
                                   estimate *fresh, lambert_error *error) {
    const lambert_solution *s = set->solution;
    sensor_layer *own = &d->layers[index];
    probe_job job = d->job;
    uint wanted = samples_wanted(set, index), more = wanted;
    while (more > 1 && more * job.count > (is_drawn(index) ? DRAWN_STEP : SHADOW_STEP))
        more /= 2;
    TRY(layers_select(set, index, error));
    job.plan = (gather_plan){.enumerated = has_enumerated_lights(s) ? more : 0,
                             .sampled = has_sampled_lights(s) ? more : 0,
                             .seed = solution_seed(s, STREAM_SENSORS)};
    job.first_batch = own->next_sample / more;
    job.batches = 1;
    TRY(probes_gather(s, &job, fresh, error));

    own->samples += more;
    own->next_sample = (own->next_sample + more) % wanted;
    double share = (double)more / (own->has_stand_in ? wanted : own->samples);
    for (layer_value *v = own->values; v < own->values + job.count; v++, fresh++) {
        vec3 replaced = unpack(own->has_stand_in ? v->stand_in : v->lux);
        v->lux = pack(vec_step(unpack(v->lux), vec_sub(unpack(fresh->lux), replaced), share));
    }
    return LAMBERT_OK;
}

lambert_status direct_readings_advance(direct_readings *d, const layer_set *set, arena *memory,
                                       arena *scratch, lambert_error *error) {
    estimate *fresh;
    TRY(ALLOCATE(scratch, fresh, d->job.count, error));
    bool may_soften = true;
    for (size_t i = 0; i < LAYER_COUNT; i++)
        if (!is_complete(d, set, i) && samples_held(d, set, i) == 0) {
            TRY(restart(d, set, i, memory, error));
            may_soften = false;
        }
    for (size_t i = 0; i < LAYER_COUNT; i++)
        if (!is_complete(d, set, i) && (d->layers[i].samples == 0 || is_drawn(i) || may_soften)) {
            TRY(sample_layer(d, set, i, fresh, error));
            may_soften = false;
        }
    return LAMBERT_OK;
}

bool direct_readings_are_complete(const direct_readings *d, const layer_set *set) {
    for (size_t i = 0; i < LAYER_COUNT; i++)
        if (!is_complete(d, set, i))
            return false;
    return true;
}

bool direct_readings_are_noisy(const direct_readings *d, const layer_set *set) {
    for (size_t i = 0; is_drawn(i); i++)
        if (!is_complete(d, set, i) && !d->layers[i].has_stand_in)
            return true;
    return false;
}

void direct_readings_add(const direct_readings *d, const layer_set *set,
                         lambert_reading *readings) {
    for (size_t index = 0; index < LAYER_COUNT; index++) {
        if (!is_in_use(set, index))
            continue;
        const vec3 *tint = set->layers[index].tint;
        vec3 worth = {luminance(tint[0]), luminance(tint[1]), luminance(tint[2])};
        for (size_t i = 0; i < d->job.count; i++)
            readings[i].lux += greater(vec_dot(unpack(d->layers[index].values[i].lux), worth), 0);
    }
}
