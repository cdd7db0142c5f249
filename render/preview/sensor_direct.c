/* Sampled lights need more samples than one frame can give many sensors. So when such an entry
 * changes, its old light serves as a prior, scaled with its flux, and gives way sample by sample.
 */
#include "render/preview/sensor_direct.h"

#include "scene/material/surface.h"

/* The samples that a sensor takes in all: for a penumbra, and for sampled lights. */
enum { PENUMBRA_SAMPLES = 16, LIGHT_SAMPLES = 256 };
/* One step gives an entry at most so many, or else one for each sensor. */
enum { PENUMBRA_STEP = 1 << 13, LIGHT_STEP = 1 << 15 };

static bool is_sampled(size_t index) {
    return index < BASIS_SUN;
}

static bool is_in_use(const basis *b, size_t index) {
    return index != BASIS_SKY && basis_entry_is_lit(&b->entries[index]);
}

static uint samples_wanted(const basis *b, size_t index) {
    const scene_light *light = &b->entries[index].lamp;
    if (is_sampled(index))
        return LIGHT_SAMPLES;
    return index == BASIS_SUN || light->radius_m > 0 || light->luminaire ? PENUMBRA_SAMPLES : 1;
}

static uint samples_held(const direct_readings *d, const basis *b, size_t index) {
    return d->entries[index].version == b->entries[index].version ? d->entries[index].samples : 0;
}

static bool is_complete(const direct_readings *d, const basis *b, size_t index) {
    return !is_in_use(b, index) || samples_held(d, b, index) >= samples_wanted(b, index);
}

/* The flux of an entry of sampled lights; 0 for any other. */
static double sampled_flux_lm(const progressive *light, size_t index) {
    const basis *b = &light->basis;
    const mesh *m = &light->simulation.geometry.mesh;
    const scene_material *materials = light->simulation.scene->materials;
    double flux = 0;
    for (size_t i = 0; index == BASIS_REMAINING_LAMPS && i < b->remaining_count; i++)
        flux += luminance(b->remaining[i].intensity) * light_steradians(&b->remaining[i]);
    for (size_t i = 0; index == BASIS_EMITTERS && i < m->count; i++)
        flux += PI * m->triangles[i].area_m2 *
                luminance(material_mean_emission(&materials[m->attributes[i].material]));
    return flux;
}

static lambert_status restart(const progressive *light, size_t index, arena *memory,
                              direct_readings *d, lambert_error *error) {
    entry_readings *own = &d->entries[index];
    if (!own->values)
        TRY(ALLOCATE(memory, own->values, d->count, error));
    double flux_lm = sampled_flux_lm(light, index),
           scale = own->flux_lm > 0 ? flux_lm / own->flux_lm : 0;
    for (unit_reading *v = own->values; v < own->values + d->count; v++)
        v->lux = v->prior = pack(vec_scale(unpack(v->lux), scale));
    /* A lamp always starts with the same samples, so its noise stands still while it moves. */
    *own = (entry_readings){.version = light->basis.entries[index].version,
                            .next_sample = scale > 0 ? own->next_sample : 0,
                            .flux_lm = flux_lm,
                            .has_prior = scale > 0,
                            .values = own->values};
    return LAMBERT_OK;
}

static lambert_status sample_entry(const job *j, progressive *light, size_t index, estimate *fresh,
                                   direct_readings *d) {
    world w = progressive_world(light, &light->basis.entries[index].unit);
    entry_readings *own = &d->entries[index];
    uint wanted = samples_wanted(&light->basis, index), more = wanted;
    while (more > 1 && more * d->count > (is_sampled(index) ? LIGHT_STEP : PENUMBRA_STEP))
        more /= 2;
    gather_plan plan = {.enumerated = has_enumerated_lights(w.lights) ? more : 0,
                        .sampled = has_sampled_lights(w.lights) ? more : 0,
                        .seed = stream_seed(w.scene, STREAM_SENSORS)};
    gather_request request = {d->count, d->receivers, plan, own->next_sample / more, .batches = 1};
    TRY(gather_estimates(j, &w, &request, fresh));

    own->samples += more;
    own->next_sample = (own->next_sample + more) % wanted;
    double fraction = (double)more / (own->has_prior ? wanted : own->samples);
    for (unit_reading *v = own->values; v < own->values + d->count; v++, fresh++) {
        vec3 replaced = unpack(own->has_prior ? v->prior : v->lux);
        v->lux = pack(vec_madd(unpack(v->lux), vec_sub(unpack(fresh->lux), replaced), fraction));
    }
    return LAMBERT_OK;
}

lambert_status direct_readings_advance(job *j, progressive *light, arena *memory,
                                       direct_readings *d) {
    const basis *b = &light->basis;
    estimate *fresh;
    TRY(ALLOCATE(&j->scratch.host, fresh, d->count, j->error));
    bool has_spare_time = true;
    for (size_t i = 0; i < BASIS_SIZE; i++)
        if (!is_complete(d, b, i) && samples_held(d, b, i) == 0) {
            TRY(restart(light, i, memory, d, j->error));
            has_spare_time = false;
        }
    for (size_t i = 0; i < BASIS_SIZE; i++)
        if (!is_complete(d, b, i) &&
            (d->entries[i].samples == 0 || is_sampled(i) || has_spare_time)) {
            TRY(sample_entry(j, light, i, fresh, d));
            has_spare_time = false;
        }
    return LAMBERT_OK;
}

bool direct_readings_are_complete(const direct_readings *d, const basis *b) {
    for (size_t i = 0; i < BASIS_SIZE; i++)
        if (!is_complete(d, b, i))
            return false;
    return true;
}

bool direct_readings_are_noisy(const direct_readings *d, const basis *b) {
    for (size_t i = 0; is_sampled(i); i++)
        if (!is_complete(d, b, i) && !d->entries[i].has_prior)
            return true;
    return false;
}

void direct_readings_add(const direct_readings *d, const basis *b, lambert_reading *readings) {
    for (size_t index = 0; index < BASIS_SIZE; index++) {
        if (!is_in_use(b, index))
            continue;
        const vec3 *colors = b->entries[index].colors;
        vec3 weights = {luminance(colors[0]), luminance(colors[1]), luminance(colors[2])};
        for (size_t i = 0; i < d->count; i++)
            readings[i].lux +=
                greater(vec_dot(unpack(d->entries[index].values[i].lux), weights), 0);
    }
}
