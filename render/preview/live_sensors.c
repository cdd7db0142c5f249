#include "render/preview/live_sensors.h"

#include "sim/receivers/buried.h"
#include "sim/receivers/sensors.h"

#include <string.h>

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

/* ---- Before the first estimate ---- */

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
    TRY(lights_upload(j, w->scene, w->geometry, lighting_of(w->scene), w->lights));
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

/* The gather adds a bounce, so where bounces are counted it must read one less than a frame shows.
 */
static const device_buffer *light_before_gather(const progressive *light) {
    int bounces = light->simulation.scene->solver.bounces;
    if (bounces == 0)
        return NULL;
    return light->bounces == bounces ? radiosity_before_last_bounce(&light->interactive)
                                     : light->interactive.illuminance;
}

static lambert_status take_estimates(job *j, live_sensors *s, progressive *light) {
    world w = progressive_world(light, &s->sky);
    TRY(lights_upload(j, w.scene, w.geometry, (lighting){.sky = w.scene->sky}, &s->sky));
    if (!s->is_attached || (has_sky(&s->sky) && !s->indirect.had_sky))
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
    memcpy(s->readings, measured, count * sizeof *measured);
    s->is_measured = true;
    return LAMBERT_OK;
}
