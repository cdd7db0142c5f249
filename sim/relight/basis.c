#include "sim/relight/basis.h"

#include "base/clock.h"
#include "scene/changes.h"
#include "sim/receivers/patch_light.h"

static const vec3 white = {1, 1, 1};

static void set_color(basis_entry *entry, vec3 color) {
    entry->colors[0] = (vec3){color.x, 0, 0};
    entry->colors[1] = (vec3){0, color.y, 0};
    entry->colors[2] = (vec3){0, 0, color.z};
}

bool basis_entry_is_lit(const basis_entry *entry) {
    return luminance(vec_add(vec_add(entry->colors[0], entry->colors[1]), entry->colors[2])) > 0;
}

void basis_release(basis *b) {
    for (size_t i = 0; i < BASIS_SIZE; i++)
        lights_release(&b->entries[i].unit);
    workspace_release(&b->memory);
}

void basis_forget(basis *b) {
    for (size_t i = 0; i < BASIS_SIZE; i++)
        b->entries[i].batches = 0;
}

/* ---- Taking up a lighting ---- */

/* Gives a lamp the next entry. If a later entry already holds the lamp's beam, the two swap. */
static void give_entry(basis *b, const scene_light *light) {
    basis_entry *own = &b->entries[BASIS_LAMPS + b->lamp_count++], *found = own;
    while (found < b->entries + BASIS_SIZE && !same_light_shape(&found->lamp, light))
        found++;
    if (found < b->entries + BASIS_SIZE) {
        basis_entry held = *own;
        *own = *found;
        *found = held;
    } else {
        own->batches = 0;
    }
    own->lamp = *light;
    set_color(own, light->intensity);
}

/* Whether the lighting has all the remaining lamps, in order, and few enough others. */
static bool keeps_remaining(const basis *b, const lighting *now) {
    size_t found = 0;
    for (size_t i = 0; i < now->lamp_count && found < b->remaining_count; i++)
        found += same_light(&now->lamps[i], &b->remaining[found]);
    return found == b->remaining_count && now->lamp_count - found <= ENUMERATED_LAMPS;
}

static bool was_edited(const lighting *now, const lighting *before, size_t index) {
    return before &&
           (index >= before->lamp_count || !same_light(&now->lamps[index], &before->lamps[index]));
}

/* The lamps that were just edited are left out, if they are few: they will be edited again. */
static lambert_status choose_remaining(basis *b, const lighting *now, const lighting *before,
                                       lambert_error *error) {
    size_t count = now->lamp_count > ENUMERATED_LAMPS ? now->lamp_count : 0, edited = 0;
    b->entries[BASIS_REMAINING_LAMPS].batches = 0;
    b->remaining_count = 0;
    TRY(RESERVE(&b->memory.host, b->remaining, count + 1, error));
    for (size_t i = 0; i < count; i++)
        edited += was_edited(now, before, i);
    for (size_t i = 0; i < count; i++)
        if (edited > ENUMERATED_LAMPS || !was_edited(now, before, i))
            b->remaining[b->remaining_count++] = now->lamps[i];
    return LAMBERT_OK;
}

static lambert_status update_lamps(basis *b, const lighting *now, const lighting *before,
                                   lambert_error *error) {
    if (!keeps_remaining(b, now) || (b->remaining_count && now->lamp_count <= ENUMERATED_LAMPS))
        TRY(choose_remaining(b, now, before, error));
    set_color(&b->entries[BASIS_REMAINING_LAMPS], b->remaining_count ? white : (vec3){0});
    b->lamp_count = 0;
    for (size_t i = 0, next = 0; i < now->lamp_count; i++) {
        if (next < b->remaining_count && same_light(&now->lamps[i], &b->remaining[next]))
            b->remaining[next++] = now->lamps[i]; /* its luminaire may have been read anew */
        else
            give_entry(b, &now->lamps[i]);
    }
    for (size_t i = BASIS_LAMPS + b->lamp_count; i < BASIS_SIZE; i++)
        set_color(&b->entries[i], (vec3){0});
    return LAMBERT_OK;
}

/* Splits a sky into its unit and the entry's colours. A model's three components are its zenith,
 * horizon and ground, so a moving sun changes the ground without rays. An image needs all three
 * for its colours, and with a ground of its own it is no multiple of any unit. */
static scene_sky split_sky(scene_sky sky, basis_entry *entry) {
    if (sky.map.has_ground) {
        set_color(entry, white);
        return sky;
    }
    if (sky.map.image) {
        set_color(entry, sky.zenith);
        return (scene_sky){white, white, white, .map = sky.map};
    }
    entry->colors[0] = sky.zenith;
    entry->colors[1] = sky.horizon;
    entry->colors[2] = sky.ground;
    return (scene_sky){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, .pattern = sky.pattern};
}

lambert_status basis_update(basis *b, const lighting *now, const lighting *before,
                            lambert_error *error) {
    basis_entry *sky = &b->entries[BASIS_SKY], *sun = &b->entries[BASIS_SUN];
    scene_sky unit_sky = split_sky(now->sky, sky);
    if (!same_sky(b->unit_sky, unit_sky))
        sky->batches = 0;
    b->unit_sky = unit_sky;

    scene_sun unit_sun = now->sun;
    unit_sun.illuminance = white;
    if (!same_sun(b->unit_sun, unit_sun))
        sun->batches = 0;
    b->unit_sun = unit_sun;
    set_color(sun, now->sun.illuminance);

    set_color(&b->entries[BASIS_EMITTERS], now->has_emitters ? white : (vec3){0});
    return update_lamps(b, now, before, error);
}

/* ---- Casting rays ---- */

/* A single lamp is copied to `unit_lamp`. */
static lighting unit_lighting(const basis *b, size_t index, scene_light *unit_lamp) {
    switch (index) {
    case BASIS_SKY:
        return (lighting){.sky = b->unit_sky};
    case BASIS_EMITTERS:
        return (lighting){.has_emitters = true};
    case BASIS_REMAINING_LAMPS:
        return (lighting){
            .lamps = b->remaining, .lamp_count = b->remaining_count, .is_for_patches = true};
    case BASIS_SUN:
        return (lighting){.sun = b->unit_sun};
    default:
        *unit_lamp = b->entries[index].lamp;
        unit_lamp->intensity = white;
        return (lighting){.lamps = unit_lamp, .lamp_count = 1};
    }
}

static lambert_status restart_entry(job *j, const world *w, basis *b, size_t index) {
    basis_entry *entry = &b->entries[index];
    entry->version = ++b->versions;
    b->memory.device.device = j->device;
    TRY(entry->lux ? buffer_clear(entry->lux, j->error)
                   : BUFFER_CREATE(&b->memory.device, &entry->lux, float4,
                                   w->transport->patch_count, NULL, j->error));
    scene_light unit_lamp;
    return lights_upload(j, w->scene, w->geometry, w->transport,
                         unit_lighting(b, index, &unit_lamp), &entry->unit);
}

static lambert_status cast_batches(job *j, world w, basis *b, size_t index, index_range batches) {
    if (batches.first == 0)
        TRY(restart_entry(j, &w, b, index));
    w.lights = &b->entries[index].unit;
    return direct_light_add(j, &w, batches, b->entries[index].lux);
}

/* Casts as many batches as took that long the last time. A failure leaves the entry empty. */
static lambert_status advance_entry(job *j, const world *w, basis *b, size_t index,
                                    double seconds) {
    basis_entry *entry = &b->entries[index];
    double affordable = isinf(seconds)             ? CELL_POINTS
                        : entry->batch_seconds > 0 ? seconds / entry->batch_seconds
                                                   : 1;
    index_range batches = {entry->batches,
                           (uint)clamp(affordable, 1, CELL_POINTS - entry->batches)};
    entry->batches = 0;
    TRY(STAGE(j, "direct", cast_batches(j, *w, b, index, batches)));
    entry->batches = batches.first + batches.count;
    entry->batch_seconds = j->stage_seconds / batches.count;
    return LAMBERT_OK;
}

/* The lit entry with the fewest batches, among the `unfinished` ones. */
static size_t least_advanced(const basis *b, size_t *unfinished) {
    size_t found = BASIS_SIZE;
    *unfinished = 0;
    for (size_t i = 0; i < BASIS_SIZE; i++) {
        const basis_entry *entry = &b->entries[i];
        if (!basis_entry_is_lit(entry) || entry->batches == CELL_POINTS)
            continue;
        if ((*unfinished)++ == 0 || entry->batches < b->entries[found].batches)
            found = i;
    }
    return found;
}

uint basis_batches(const basis *b) {
    size_t unfinished, index = least_advanced(b, &unfinished);
    return unfinished ? b->entries[index].batches : CELL_POINTS;
}

lambert_status basis_advance(job *j, const world *w, double deadline_s, basis *b) {
    for (bool is_first = true;; is_first = false) {
        size_t unfinished, index = least_advanced(b, &unfinished);
        if (unfinished == 0)
            return LAMBERT_OK;
        const basis_entry *entry = &b->entries[index];
        double left_s = deadline_s - now_s();
        if (!is_first && entry->batches > 0 && entry->batch_seconds > left_s)
            return LAMBERT_OK;
        TRY(advance_entry(j, w, b, index, left_s / (double)unfinished));
    }
}

/* ---- Summing ---- */

lambert_status basis_add(const job *j, const transport *t, const basis *b, size_t first, size_t end,
                         const device_buffer *lux) {
    for (const basis_entry *entry = b->entries + first; entry < b->entries + end; entry++)
        if (basis_entry_is_lit(entry) && entry->batches > 0)
            TRY(add_light(j, t, entry->lux, entry->colors, (double)CELL_POINTS / entry->batches,
                          lux));
    return LAMBERT_OK;
}

enumerated_lights basis_enumerated_lights(const basis *b, const lambert_scene *scene) {
    enumerated_lights found = {.sun = scene->sun};
    for (size_t i = BASIS_LAMPS; i < BASIS_SIZE; i++)
        if (basis_entry_is_lit(&b->entries[i]))
            found.lamps[found.lamp_count++] = b->entries[i].lamp;
    return found;
}
