#include "render/preview/live_sensors.h"

#include <string.h>

#include "sim/receivers/buried.h"
#include "sim/receivers/patch_light.h"
#include "sim/receivers/sensor_offset.h"
#include "sim/receivers/sensors.h"
#include "sim/transport/clusters.h"

/* Enough to meet the back sides around a buried sensor, and to see that it is dark. */
enum { BURIAL_RAYS = 16 };

void gauges_unwire(gauges *g) {
    workspace_release(&g->wiring);
    g->is_wired = false;
}

bool gauges_follow(gauges *g, const lambert_scene *scene) {
    if (scene && (scene->sensor_count == 0 || scene->sensor_count > LAMBERT_MAX_PREVIEW_SENSORS))
        scene = NULL;
    if (scene == g->scene || (scene && g->scene && scene->sensors == g->scene->sensors))
        return false;
    gauges_unwire(g);
    arena_release(&g->memory);
    scene_release(&g->scene);
    *g = (gauges){.scene = scene_retain(scene)};
    return true;
}

/* ---- Before the first estimate ---- */

static lambert_status wire(gauges *g, const lambert_solution *s, workspace *scratch,
                           lambert_error *error) {
    size_t count = g->scene->sensor_count;
    receiver *receivers;
    uint *seeds;
    gauges_unwire(g);
    g->wiring = (workspace){.device = {.device = s->device}};
    TRY(ALLOCATE(&g->wiring.host, receivers, count, error));
    TRY(ALLOCATE(&g->wiring.host, seeds, count, error));
    TRY(footing_find(s, g->scene->sensors, count, receivers, error));
    for (size_t i = 0; i < count; i++)
        seeds[i] = (uint)i;
    g->direct = (direct_readings){.job = {.count = count, .receivers = receivers, .seeds = seeds}};
    TRY(stations_create(&g->stations, s, receivers, &g->wiring, scratch, error));
    g->is_wired = true;
    return LAMBERT_OK;
}

/* Probes read a pyramid that is otherwise filled only at rest. */
static lambert_status expose_light(const live *light, lambert_error *error) {
    const lambert_solution *s = light->solution;
    if (light->is_finished)
        return LAMBERT_OK;
    TRY(buffer_copy(s->illuminance, light->source, s->patch_count, error));
    TRY(add_light(s, light->solver.received, 1, s->illuminance, error));
    return clusters_sum(s, s->illuminance, error);
}

/* Makes the readings, with a rough verdict on which are buried. */
static lambert_status start_readings(gauges *g, const live *light, arena *scratch,
                                     lambert_error *error) {
    const lambert_solution *s = light->solution;
    probe_job job = g->direct.job;
    job.batches = 1;
    job.plan = plan_rays(s, GATHER_SKY | GATHER_REFLECTED, BURIAL_RAYS, STREAM_SENSORS);
    job.plan.rays = BURIAL_RAYS;
    job.plan.enumerated = has_enumerated_lights(s);
    job.plan.sampled = has_sampled_lights(s) ? BURIAL_RAYS / 4 : 0;
    estimate *rough;
    lambert_reading *readings;
    TRY(ALLOCATE(scratch, rough, job.count, error));
    TRY(ALLOCATE(&g->memory, readings, job.count, error));
    TRY(expose_light(light, error));
    TRY(probes_gather(s, &job, rough, error));
    for (size_t i = 0; i < job.count; i++) {
        const scene_sensor *sensor = &g->scene->sensors[i];
        readings[i] = (lambert_reading){.sensor = sensor->name,
                                        .lux = luminance(unpack(rough[i].lux)),
                                        .buried = rough[i].back_share > 0};
        vec_store(sensor->position, readings[i].position);
        vec_store(sensor->normal, readings[i].normal);
    }
    TRY(burial_confirm(s, job.plan, readings, job.count, error));
    g->readings = readings;
    return LAMBERT_OK;
}

/* ---- Estimates and measurements ---- */

static lambert_status take_estimates(gauges *g, const live *light, workspace *scratch,
                                     lambert_error *error) {
    lambert_solution *s = light->solution;
    bool is_ready = g->is_wired && g->readings;
    sources chosen = is_ready ? (sources){.sky = s->scene->sky} : sources_of(s->scene);
    TRY(sources_select(s, &chosen, error));
    if (!g->is_wired || (has_sky(s) && !g->stations.knew_sky))
        TRY(wire(g, s, scratch, error));
    if (!g->readings)
        TRY(start_readings(g, light, &scratch->host, error));
    if (!g->is_measured)
        TRY(stations_read(&g->stations, light, g->readings, &scratch->host, error));
    TRY(direct_readings_advance(&g->direct, &light->layers, &g->wiring.host, &scratch->host,
                                error));
    if (!g->is_measured)
        direct_readings_add(&g->direct, &light->layers, g->readings);
    g->are_fit |= !direct_readings_are_noisy(&g->direct, &light->layers);
    return LAMBERT_OK;
}

lambert_status gauges_estimate(gauges *g, const live *light, lambert_error *error) {
    if (!g->scene || !live_is_linked(light) || light->passes == 0)
        return LAMBERT_OK;
    stage step = stage_begin(light->solution, "sensors");
    lambert_status status = stage_end(&step, take_estimates(g, light, &step.scratch, error), error);
    if (status != LAMBERT_OK)
        gauges_follow(g, NULL);
    return status;
}

bool gauges_are_settled(const gauges *g, const live *light) {
    return !g->scene || (g->is_wired && direct_readings_are_complete(&g->direct, &light->layers));
}

static lambert_status measure(gauges *g, live *light, arena *scratch, lambert_error *error) {
    size_t count = g->scene->sensor_count;
    lambert_reading *measured;
    TRY(ALLOCATE(scratch, measured, count, error));
    TRY(live_finish(light, error));
    TRY(sensors_read(light->solution, g->scene->sensors, count, measured, error));
    memcpy(g->readings, measured, count * sizeof *measured);
    g->is_measured = true;
    return LAMBERT_OK;
}

lambert_status gauges_measure(gauges *g, live *light, lambert_error *error) {
    arena scratch = {0};
    lambert_status status = measure(g, light, &scratch, error);
    arena_release(&scratch);
    return status;
}
