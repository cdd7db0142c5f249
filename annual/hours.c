#include "annual/hours.h"

extern const device_source hour_kernels;

/* Sensors times steps in one batch. */
enum { BATCH_VALUES = 1 << 20 };

static size_t step_tiles(const year_skies *skies) {
    return divide_up(skies->count, TILE_STEPS);
}

lambert_status batch_create(job *j, const year_skies *skies, size_t sensor_count, hour_batch *b) {
    size_t patches = ground_patch(&skies->patches), steps = step_tiles(skies) * TILE_STEPS;
    size_t wanted = min_size(BATCH_VALUES / (skies->sun_count + patches) + 1, sensor_count);
    size_t count = divide_up(wanted, TILE_SENSORS) * TILE_SENSORS;
    device_pool *pool = &j->scratch.device;
    *b = (hour_batch){skies, .capacity = count};
    TRY(ALLOCATE_UNSET(&j->scratch.host, b->points, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, b->sun, count * skies->sun_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, b->sky, count * steps, j->error));
    TRY(BUFFER_CREATE(pool, &b->device.points, oriented_point, count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->device.suns, xyz, skies->sun_count, skies->suns, j->error));
    TRY(BUFFER_CREATE(pool, &b->device.sun, float, count * skies->sun_count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->device.coefficients, float, (patches + 1) * count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &b->device.skies, float, (steps * patches), skies->luminance,
                      j->error));
    return BUFFER_CREATE(pool, &b->device.sky, float, (count * steps), NULL, j->error);
}

lambert_status suns_launch(const job *j, const geometry *g, size_t items, device_launch *launch) {
    *launch = ray_launch(g, "trace_suns", items, SUN_RUN);
    return device_prepare(j->device, &hour_kernels, g->features, j->error);
}

lambert_status batch_trace_suns(const job *j, const daylight_coefficients *c, sensor_range sensors,
                                hour_batch *b) {
    size_t count = sensors.count * b->skies->sun_count;
    b->coefficients = c;
    b->sensors = sensors;
    for (size_t i = 0; i < sensors.count; i++)
        b->points[i] = c->sensors[sensors.first + i].point;
    TRY(buffer_write(b->device.points, 0, sensors.count, b->points, j->error));
    device_launch launch;
    TRY(suns_launch(j, &c->simulation.geometry, count / SUN_RUN, &launch));
    LAUNCH_ARGS(&launch, b->device.points, b->device.suns,
                VALUE(uint, (uint)b->skies->sun_count / SUN_RUN), VALUE(uint, (uint)launch.items),
                b->device.sun);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, b->device.sun, SUN_RUN, NULL, j->error));
    return buffer_read(b->device.sun, 0, count, b->sun, j->error);
}

lambert_status batch_evaluate(const job *j, const daylight_coefficients *c, sensor_range sensors,
                              hour_batch *b) {
    TRY(batch_trace_suns(j, c, sensors, b));
    TRY(buffer_write(b->device.coefficients, 0, sensors.count * c->columns,
                     c->all + sensors.first * c->columns, j->error));
    size_t tiles = divide_up(sensors.count, TILE_SENSORS) * step_tiles(b->skies);
    size_t tile_values = (size_t)TILE_SENSORS * TILE_STEPS;
    device_launch launch = {"sum_skies", .items = tiles, .rays_per_item = (double)c->columns / 16};
    LAUNCH_ARGS(&launch, b->device.coefficients, b->device.skies, VALUE(uint, (uint)c->columns - 1),
                VALUE(uint, (uint)step_tiles(b->skies)), VALUE(uint, (uint)tiles), b->device.sky);
    TRY(run_rank_part(j->device, &launch, j->error));
    TRY(all_gather_output(&launch, b->device.sky, tile_values, NULL, j->error));
    return buffer_read(b->device.sky, 0, tiles * tile_values, b->sky, j->error);
}

void batch_read(const hour_batch *b, size_t slot, step_light *steps) {
    const year_skies *skies = b->skies;
    const daylight_coefficients *c = b->coefficients;
    size_t row = (b->sensors.first + slot) * c->columns;
    size_t first_tile = slot / TILE_SENSORS * step_tiles(skies);
    const float *straight_sun = b->sun + slot * skies->sun_count, *reflected = c->reflected + row;
    float ground = c->all[row + c->columns - 1];
    float sun_factor = (float)coefficients_sun_factor(c, b->sensors.first + slot, &skies->mean);
    for (size_t i = 0; i < skies->count; i++) {
        const lit_step *step = &skies->steps[i];
        size_t tile_row = (first_tile + i / TILE_STEPS) * TILE_SENSORS + slot % TILE_SENSORS;
        float sky = b->sky[tile_row * TILE_STEPS + i % TILE_STEPS];
        float sun = straight_sun[i] + sun_factor * weighted_sum(&step->sun, reflected);
        steps[i] = (step_light){
            sun * step->light.direct + sky * step->light.diffuse + ground * step->light.ground,
            sun * step->energy.direct + sky * step->energy.diffuse + ground * step->energy.ground};
    }
}
