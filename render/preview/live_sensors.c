#include "render/preview/live_sensors.h"

#include <string.h>

#include "scene/changes.h"
#include "scene/material/surface.h"
#include "sim/receivers/sensors.h"

/* ---- Direct light ----
 * Sampled lights need more samples than one frame can give many sensors. When such an entry
 * changes, its old light, scaled with its flux, is a prior that gives way sample by sample. */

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
    double flux = 0;
    for (size_t i = 0; index == BASIS_REMAINING_LAMPS && i < b->remaining_count; i++)
        flux += luminance(b->remaining[i].intensity) * light_steradians(&b->remaining[i]);
    for (uint side = 0; index == BASIS_EMITTERS && side < 2 * m->count; side++)
        flux += mesh_side_flux(light->simulation.scene, m, side);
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

/* Samples each entry that has changed or has sampled lights; if none has, the penumbras of one. */
static lambert_status direct_readings_advance(job *j, progressive *light, arena *memory,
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

static bool direct_readings_are_complete(const direct_readings *d, const basis *b) {
    for (size_t i = 0; i < BASIS_SIZE; i++)
        if (!is_complete(d, b, i))
            return false;
    return true;
}

/* Whether some sampled lights have too few samples for a minimum or a maximum to mean much. */
static bool direct_readings_are_noisy(const direct_readings *d, const basis *b) {
    for (size_t i = 0; is_sampled(i); i++)
        if (!is_complete(d, b, i) && !d->entries[i].has_prior)
            return true;
    return false;
}

static void direct_readings_add(const direct_readings *d, const basis *b,
                                lambert_reading *readings) {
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

/* ---- Sky and reflected light ----
 * Gather points store their rays, so a new lighting takes a pass over memory. Every sensor is a
 * gather point, unless there are many: then those of a grid are some cells apart, and the smooth
 * light between them is interpolated. */

/* Grids have about so many gather points, and all points share at most so many batches of rays. */
enum { GRID_POINTS = 1024, ALL_BATCHES = 24000, MOST_BATCHES = 128 };

/* One axis of a section's sensors. Every `stride`th is a gather point, and so is the last. */
typedef struct grid_axis {
    size_t cells, stride, points;
} grid_axis;

static grid_axis axis_of(size_t cells, size_t stride) {
    return (grid_axis){cells, stride, cells ? divide_up(cells - 1, stride) + 1 : 0};
}

static size_t cell_of(grid_axis axis, size_t point) {
    return min_size(point * axis.stride, axis.cells - 1);
}

/* A list counts as one row, whose points need not be neighbours. */
static grid_axis along_rows(const indirect_readings *in, const scene_grid *section) {
    return section->columns ? axis_of(section->columns, in->stride) : axis_of(section->count, 1);
}

static grid_axis across_rows(const indirect_readings *in, const scene_grid *section) {
    return axis_of(max_size(section->rows, 1), in->stride);
}

static void choose_points(const lambert_scene *scene, indirect_readings *in) {
    size_t in_grids = 0;
    for (size_t i = 0; i < scene->grid_count; i++)
        in_grids += scene->grids[i].columns * scene->grids[i].rows;
    in->stride = max_size((size_t)ceil(sqrt((double)in_grids / GRID_POINTS)), 1);
    for (const scene_grid *section = scene->grids; section < scene->grids + scene->grid_count;
         section++) {
        grid_axis u = along_rows(in, section), v = across_rows(in, section);
        for (size_t i = 0; i < u.points * v.points; i++)
            in->sensors[in->count++] =
                section->first + cell_of(v, i / u.points) * u.cells + cell_of(u, i % u.points);
    }
}

/* `receivers` are those of all the scene's sensors. */
static lambert_status indirect_readings_create(job *j, const world *w, const receiver *receivers,
                                               workspace *memory, indirect_readings *in) {
    *in = (indirect_readings){.had_sky = has_sky(w->lights), .sky_map = w->scene->sky.map};
    TRY(ALLOCATE(&memory->host, in->sensors, w->scene->sensor_count, j->error));
    choose_points(w->scene, in);

    receiver *chosen;
    TRY(ALLOCATE(&j->scratch.host, chosen, in->count, j->error));
    for (size_t i = 0; i < in->count; i++)
        chosen[i] = receivers[in->sensors[i]];

    /* No near field: a stored hit there would keep a reflectance that an edit may change. */
    gather_plan plan = {.flags = mirroring_flag(w->scene) | GATHER_SKY | GATHER_REFLECTED |
                                 GATHER_MULTIPLE_BOUNCES | guiding_flag(w->lights),
                        .cluster_angle = LINK_CLUSTER_ANGLE,
                        .seed = stream_seed(w->scene, STREAM_SENSORS)};
    gather_request request = {in->count, chosen, plan, .batches = MOST_BATCHES};
    while (request.batches > 1 && request.batches * in->count > ALL_BATCHES)
        request.batches /= 2;
    return gather_store_rays(j, w, &request, &memory->device, &in->stored);
}

/* The cells of the gather points on either side of a cell, and their weights. */
typedef struct linear_taps {
    size_t cells[2];
    double weights[2];
} linear_taps;

static linear_taps taps_at(grid_axis axis, size_t cell) {
    size_t before = cell_of(axis, cell / axis.stride),
           after = cell_of(axis, cell / axis.stride + 1);
    double fraction = after > before ? (double)(cell - before) / (double)(after - before) : 0;
    return (linear_taps){{before, after}, {1 - fraction, fraction}};
}

/* Bilinear. A sensor whose gather points are all buried takes the light of the sensor before it. */
static void interpolate(grid_axis u, grid_axis v, lambert_reading *cells) {
    double last = 0;
    for (size_t i = 0; i < u.cells * v.cells; i++) {
        linear_taps x = taps_at(u, i % u.cells), y = taps_at(v, i / u.cells);
        double lux = 0, total = 0;
        for (int corner = 0; corner < 4; corner++) {
            const lambert_reading *point =
                &cells[y.cells[corner / 2] * u.cells + x.cells[corner % 2]];
            bool counts = !point->buried || point == &cells[i];
            double weight = counts ? x.weights[corner % 2] * y.weights[corner / 2] : 0;
            lux += weight * point->lux;
            total += weight;
        }
        cells[i].lux = total > 0 ? lux / total : last;
        last = cells[i].buried ? last : cells[i].lux;
    }
}

/* Sets each reading's lux, with `illuminance` as in stored_rays_evaluate. A buried gather point
 * counts only for itself. */
static lambert_status indirect_readings_evaluate(job *j, const world *w,
                                                 const indirect_readings *in,
                                                 const device_buffer *illuminance,
                                                 lambert_reading *readings) {
    estimate *means;
    TRY(ALLOCATE(&j->scratch.host, means, in->count, j->error));
    TRY(stored_rays_evaluate(j, w, illuminance, &in->stored));
    TRY(buffer_read(in->stored.means, 0, in->count, means, j->error));
    for (size_t i = 0; i < in->count; i++)
        readings[in->sensors[i]].lux = luminance(unpack(means[i].lux));
    for (const scene_grid *section = w->scene->grids;
         section < w->scene->grids + w->scene->grid_count; section++)
        interpolate(along_rows(in, section), across_rows(in, section), readings + section->first);
    return LAMBERT_OK;
}

/* ---- Attaching to a solution ---- */

/* Enough to hit the back sides around a buried sensor, and to see that it is dark. */
enum { BURIAL_RAYS = 16 };

void live_sensors_detach(live_sensors *s) {
    lights_release(&s->sky);
    workspace_release(&s->attachment);
    s->is_attached = false;
}

bool live_sensors_update(live_sensors *s, const lambert_scene *scene) {
    if (scene && (scene->sensor_count == 0 || scene->sensor_count > LAMBERT_MAX_PREVIEW_SENSORS))
        scene = NULL;
    if (scene == s->scene || (scene && s->scene && scene->sensors == s->scene->sensors))
        return false;
    live_sensors_detach(s);
    arena_release(&s->memory);
    scene_release(&s->scene);
    *s = (live_sensors){.scene = scene_retain(scene)};
    return true;
}

/* The kept rays are guided by the sky's portals, if it shines. */
static lambert_status attach(job *j, live_sensors *s, progressive *light) {
    basis_entry *sky = &light->basis.entries[BASIS_SKY];
    world w = progressive_world(light, basis_entry_is_lit(sky) ? &sky->unit : &s->sky);
    size_t count = s->scene->sensor_count;
    receiver *receivers;
    workspace_release(&s->attachment);
    s->attachment = workspace_on(j->device);
    TRY(ALLOCATE(&s->attachment.host, receivers, count, j->error));
    TRY(sensors_place(j, &w, s->scene->sensors, count, 0, receivers));
    s->direct = (direct_readings){.count = count, .receivers = receivers};
    TRY(indirect_readings_create(j, &w, receivers, &s->attachment, &s->indirect));
    s->is_attached = true;
    return LAMBERT_OK;
}

/* Makes the readings, with a rough verdict on which are buried. */
static lambert_status start_readings(job *j, live_sensors *s, const world *w) {
    TRY(lights_upload(j, w->scene, w->geometry, w->transport, lighting_of(w->scene), w->lights));
    gather_request request = {
        s->direct.count, s->direct.receivers,
        plan_rays(w, GATHER_SKY | GATHER_REFLECTED, BURIAL_RAYS, STREAM_SENSORS), .batches = 1};
    request.plan.rays = BURIAL_RAYS;
    request.plan.enumerated = has_enumerated_lights(w->lights);
    request.plan.sampled = has_sampled_lights(w->lights) ? BURIAL_RAYS / 4 : 0;
    estimate *rough;
    lambert_reading *readings;
    TRY(ALLOCATE(&j->scratch.host, rough, request.count, j->error));
    TRY(ALLOCATE(&s->memory, readings, request.count, j->error));
    TRY(gather_estimates(j, w, &request, rough));
    for (size_t i = 0; i < request.count; i++) {
        readings[i] = reading_of(&s->scene->sensors[i]);
        readings[i].lux = luminance(unpack(rough[i].lux));
        readings[i].buried = rough[i].back_fraction > 0;
    }
    TRY(confirm_buried(j, w, request.plan, readings, request.count));
    s->readings = readings;
    return LAMBERT_OK;
}

/* ---- Estimates and measurements ---- */

/* The gather adds a bounce, so with counted bounces it must read one less than a frame shows. */
static const device_buffer *light_before_gather(const progressive *light) {
    int bounces = light->simulation.scene->solver.bounces;
    if (bounces == 0)
        return NULL;
    return light->bounces == bounces ? radiosity_before_last_bounce(&light->interactive)
                                     : light->interactive.illuminance;
}

static lambert_status take_estimates(job *j, live_sensors *s, progressive *light) {
    world w = progressive_world(light, &s->sky);
    TRY(lights_upload(j, w.scene, w.geometry, w.transport, (lighting){.sky = w.scene->sky},
                      &s->sky));
    if (!s->is_attached || (has_sky(&s->sky) && !s->indirect.had_sky) ||
        !same_sky_map(&w.scene->sky.map, &s->indirect.sky_map))
        TRY(attach(j, s, light));
    if (!s->readings) {
        lights all = {0};
        world lit = progressive_world(light, &all);
        lambert_status status = start_readings(j, s, &lit);
        lights_release(&all);
        TRY(status);
    }
    if (!s->is_measured)
        TRY(indirect_readings_evaluate(j, &w, &s->indirect, light_before_gather(light),
                                       s->readings));
    TRY(direct_readings_advance(j, light, &s->attachment.host, &s->direct));
    if (!s->is_measured)
        direct_readings_add(&s->direct, &light->basis, s->readings);
    s->can_be_shown |= !direct_readings_are_noisy(&s->direct, &light->basis);
    return LAMBERT_OK;
}

lambert_status live_sensors_estimate(job *j, live_sensors *s, progressive *light) {
    if (!s->scene || light->interactive.steps == 0)
        return LAMBERT_OK;
    lambert_status status = STAGE(j, "sensors", take_estimates(j, s, light));
    if (status != LAMBERT_OK)
        live_sensors_update(s, NULL);
    return status;
}

bool live_sensors_have_converged(const live_sensors *s, const progressive *light) {
    return !s->scene || (s->is_attached && direct_readings_are_complete(&s->direct, &light->basis));
}

lambert_status live_sensors_measure(job *j, live_sensors *s, const world *w) {
    size_t count = s->scene->sensor_count;
    lambert_reading *measured;
    TRY(ALLOCATE(&j->scratch.host, measured, count, j->error));
    TRY(sensors_measure(j, w, s->scene->sensors, count, measured));
    warn_of_readings(j, w->scene, measured, w->radiosity->verdict.sensors.bias);
    memcpy(s->readings, measured, count * sizeof *measured);
    s->is_measured = true;
    return LAMBERT_OK;
}
