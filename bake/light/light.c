#include "bake/light/light.h"

#include "render/irradiance_cache.h"

/* The preset's sample budget is for this many texels, and grows with the root of their number. */
#define REFERENCE_TEXELS 1e6
enum { MAX_SAMPLES = 256, TEXELS_AT_ONCE = 1 << 19 };

/* The width of the blur of bounced light: this fraction of the harmonic mean distance to the
 * surroundings, and at most this turn of the normal, in radians. */
#define WIDTH_FRACTION 0.05
#define WIDTH_TURN 0.1

/* The samples that the narrowest blur would cover if they were spread evenly: of bounced light, and
 * of the sampled lights. */
#define BOUNCE_SAMPLES 400
#define LIGHT_SAMPLES 100
#define WIDEST_OVER_NARROWEST 3

/* The width in texels of the blur that smooths the noisy distances in texel_info. */
#define DISTANCE_BLUR_WIDTH 2

typedef struct light_pass {
    job *job;
    const texel_map *map;
    float *widths;
    float *noise; /* lx: a sample of the noise that the filters leave */
    uint *samples;
    xyz *estimates[2]; /* independent estimates */
    device_buffer *device_samples;
    device_buffer *receivers, *device_estimates; /* for some texels at a time */
    estimate *gathered;                          /* a copy of the latter */
} light_pass;

gather_plan plan_pilot(const world *w) {
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, 2, STREAM_PILOTS);
    plan.enumerated = has_enumerated_lights(w->lights);
    plan.sampled = has_sampled_lights(w->lights);
    return plan;
}

static lambert_status gather_texels(const light_pass *l, gather_plan plan, xyz *lux) {
    const texel_map *map = l->map;
    const job *j = l->job;
    receiver_set set = {
        .points = l->receivers, .batches = {0, 1}, .estimates = l->device_estimates};
    for (size_t i = 0; i < map->count; i++)
        set.mean_factor += l->samples[i] / (double)map->used;
    TRY(buffer_write(l->device_samples, 0, map->count, l->samples, j->error));
    for (size_t first = 0; first < map->count; first += set.count) {
        set.count = min_size(l->receivers->count, map->count - first);
        index_range range = {(uint)first, (uint)set.count};
        device_launch launch =
            ray_launch(map->world->geometry, "list_texel_receivers", set.count, 1);
        launch_texels(&launch, map);
        LAUNCH_ARGS(&launch, l->device_samples, VALUE(index_range, range), VALUE(uint, plan.seed),
                    l->receivers);
        TRY(device_run(j->device, &launch, j->error));
        TRY(buffer_clear(l->device_estimates, j->error));
        TRY(gather(j, map->world, &set, plan));
        TRY(buffer_read(l->device_estimates, 0, set.count, l->gathered, j->error));
        for (size_t i = 0; i < set.count; i++)
            lux[first + i] = l->gathered[i].lux;
    }
    return LAMBERT_OK;
}

static lambert_status find_dark_components(const light_pass *l) {
    const texel_map *map = l->map;
    for (size_t i = 0; i < map->count; i++) {
        component *own = &map->components[map->component_of[i]];
        own->dark = own->enclosed || (own->narrow && own->has_backs);
        l->samples[i] = !own->dark ? 0 : own->count < 64 ? 16 : 1;
    }
    TRY(gather_texels(l, plan_pilot(map->world), l->estimates[0]));
    for (size_t i = 0; i < map->count; i++)
        if (vec_largest(unpack(l->estimates[0][i])) > 0)
            map->components[map->component_of[i]].dark = false;
    return LAMBERT_OK;
}

static double sample_budget(const texel_map *map) {
    return map->world->preset.texel_samples * sqrt((double)map->used / REFERENCE_TEXELS);
}

/* The blur width that covers a number of samples. A Gaussian averages as many texels as a disc of
 * twice its standard deviation holds. */
static double width_for(const texel_map *map, double samples, double budget) {
    return sqrt(samples * (double)map->used / budget / (4 * PI));
}

/* A texel's claim on the sample budget: one over the number of texels it will be averaged with. */
static double sample_weight(const light_pass *l, size_t index) {
    const component *own = component_at(l->map, index);
    if (own->count == 0 || own->dark)
        return 0;
    double reach = 1 + 4 * PI * l->widths[index] * l->widths[index];
    return 1 / (l->map->info[index].covered ? reach : lesser(reach, own->count + 3));
}

static lambert_status add_gathered(const light_pass *l, gather_plan plan, double budget, xyz *lux) {
    const texel_map *map = l->map;
    double total_weight = 0;
    for (size_t i = 0; i < map->count; i++)
        total_weight += sample_weight(l, i);
    for (size_t i = 0; i < map->count; i++) {
        double weight = sample_weight(l, i);
        double wanted = clamp(budget / 2 * weight / total_weight, 1, MAX_SAMPLES);
        l->samples[i] = weight > 0 ? 1U << ilogb(wanted * sqrt(2)) : 0;
    }
    TRY(gather_texels(l, plan, l->estimates[0]));
    plan.seed = ~plan.seed;
    TRY(gather_texels(l, plan, l->estimates[1]));
    return texels_add_denoised(map, l->widths, l->estimates, lux, l->noise, l->job->error);
}

static void set_widths(const light_pass *l, double width) {
    for (size_t i = 0; i < l->map->count; i++)
        l->widths[i] = (float)width;
}

static lambert_status add_bounced_light(const light_pass *l, gather_plan plan, xyz *lux) {
    const texel_map *map = l->map;
    xyz *changes = l->estimates[0];
    for (size_t i = 0; i < map->count; i++)
        changes[i] = (xyz){map->info[i].inverse_distance, map->info[i].turn, 0};
    set_widths(l, DISTANCE_BLUR_WIDTH);
    TRY(texels_blur(map, l->widths, changes, l->job->error));
    double narrowest = width_for(map, BOUNCE_SAMPLES, sample_budget(map));
    for (size_t i = 0; i < map->count; i++) {
        double change = greater(changes[i].x / WIDTH_FRACTION, changes[i].y / WIDTH_TURN);
        l->widths[i] =
            (float)clamp(1 / (change + 1e-9), narrowest, WIDEST_OVER_NARROWEST * narrowest);
    }
    plan.cluster_angle = RECORD_CLUSTER_ANGLE;
    return add_gathered(l, plan, sample_budget(map), lux);
}

/* Shadows have finer detail than bounced light, and a light sample takes two rays. */
static lambert_status add_sampled_lights(const light_pass *l, xyz *lux) {
    double budget = sample_budget(l->map) / 2;
    set_widths(l, width_for(l->map, LIGHT_SAMPLES, budget));
    gather_plan plan = {.sampled = 1,
                        .seed = stream_seed(l->map->world->scene, STREAM_SAMPLED_LIGHTS)};
    return add_gathered(l, plan, budget, lux);
}

static lambert_status add_enumerated_lights(const light_pass *l, xyz *lux) {
    const world *w = l->map->world;
    device_launch launch = world_launch(w, "light_texels", l->map->count,
                                        8 * plan_cost(w, &(gather_plan){.enumerated = 1}));
    device_buffer *device_lux, *corners;
    TRY(BUFFER_CREATE(&l->job->scratch.device, &device_lux, xyz, l->map->count, lux,
                      l->job->error));
    TRY(BUFFER_CREATE(&l->job->scratch.device, &corners, texel_corners, l->map->count, NULL,
                      l->job->error));
    launch_texels(&launch, l->map);
    LAUNCH_ARGS(&launch, VALUE(uint, w->preset.edge_samples),
                VALUE(float, (float)w->preset.record_tolerance),
                VALUE(uint, stream_seed(w->scene, STREAM_DIRECT)), corners, device_lux);
    device_launch at_corners = launch;
    LAUNCH_ARGS(&at_corners, VALUE(uint, true));
    TRY(run_on_ranks(&at_corners, corners, l->job->error));
    LAUNCH_ARGS(&launch, VALUE(uint, false));
    TRY(run_on_ranks(&launch, device_lux, l->job->error));
    return buffer_read(device_lux, 0, l->map->count, lux, l->job->error);
}

static double visible_lux(const light_pass *l, const xyz *lux, size_t index) {
    return l->map->info[index].covered ? 0 : luminance(unpack(lux[index]));
}

/* The mean relative standard error of the lit texels, if their noise is normal. As for sensors, a
 * texel's is relative to at least DARKNESS_FRACTION of their mean. */
static double mean_noise(const light_pass *l, const xyz *lux) {
    double sum_lux = 0, sum = 0, count = 0;
    for (size_t i = 0; i < l->map->count; i++) {
        sum_lux += visible_lux(l, lux, i);
        count += visible_lux(l, lux, i) > 0;
    }
    for (size_t i = 0; i < l->map->count; i++)
        if (visible_lux(l, lux, i) > 0)
            sum += fabsf(l->noise[i]) /
                   greater(visible_lux(l, lux, i), DARKNESS_FRACTION * sum_lux / count);
    return sqrt(PI / 2) * sum / greater(count, 1);
}

lambert_status texels_light(job *j, const texel_map *map, bool direct, xyz *lux,
                            double *error_percent) {
    light_pass pass = {.job = j, .map = map}, *l = &pass;
    const world *w = map->world;
    size_t count = map->count;
    TRY(ALLOCATE(&j->scratch.host, l->widths, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->noise, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->samples, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->estimates[0], count, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->estimates[1], count, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &l->device_samples, uint, count, NULL, j->error));
    size_t at_once = min_size(count, TEXELS_AT_ONCE);
    TRY(BUFFER_CREATE(&j->scratch.device, &l->receivers, receiver, at_once, NULL, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &l->device_estimates, estimate, at_once, NULL, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->gathered, at_once, j->error));
    TRY(find_dark_components(l));
    gather_plan bounce =
        plan_rays(w, (direct ? GATHER_SKY : 0) | GATHER_REFLECTED, 1, STREAM_BOUNCED_LIGHT);
    if (direct && has_sampled_lights(w->lights))
        TRY(add_sampled_lights(l, lux));
    job_progress(j, 0.25);
    if (bounce.rays)
        TRY(add_bounced_light(l, bounce, lux));
    TRY(texels_stitch(map, l->widths, lux, j->error));
    job_progress(j, 0.75);
    if (direct && has_enumerated_lights(w->lights))
        TRY(add_enumerated_lights(l, lux));
    *error_percent = error_percent_of(w, mean_noise(l, lux));
    return texels_fix_leaks(map, lux, &j->scratch.host, j->error);
}
