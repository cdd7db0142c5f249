/* The sun and the listed lamps are traced for every texel. For other light each texel casts a few
 * rays and is then averaged with its neighbours: widely in the open, and less at contacts, on
 * curves and on small parts, which get more rays for it. */
#include "bake/light/light.h"

#include "bake/light/blur.h"
#include "bake/light/seal.h"
#include "bake/light/seams.h"
#include "render/placement.h"
#include "sim/lights/lights.h"
#include "sim/receivers/gather.h"

/* The effort's samples are for this many texels, and grow with the root of their number. */
#define USUAL_TEXELS 1e6
enum { MOST_SAMPLES = 256 };

/* Bounced light is blurred at least over this share of the harmonic mean distance to the
 * surroundings, */
#define WIDTH_SHARE 0.05
/* and over no more than this turn of the normal, in radians. */
#define WIDTH_TURN 0.1

/* The narrowest blur would cover this many samples, were they spread evenly. */
#define BOUNCE_SAMPLES 400
#define SOFT_SAMPLES 100
#define WIDEST_OVER_NARROWEST 3

/* In texels, for the survey's few rays. */
#define NEARNESS_WIDTH 2

typedef struct lighter {
    const texel_map *map;
    workspace *scratch;
    float *widths;
    uint *samples;
    xyz *found[2]; /* independent estimates */
    device_buffer *device_samples, *device_lux;
    lambert_error *error;
} lighter;

gather_plan plan_glance(const lambert_solution *solution) {
    gather_plan plan = plan_rays(solution, GATHER_SKY | GATHER_REFLECTED, 0, STREAM_PILOTS);
    plan.rays = 2; /* even if they bring no light, they find back sides */
    plan.enumerated = has_enumerated_lights(solution);
    plan.sampled = has_sampled_lights(solution);
    return plan;
}

static lambert_status gather(const lighter *l, gather_plan plan, xyz *lux) {
    const texel_map *map = l->map;
    double samples = 0;
    for (size_t i = 0; i < map->count; i++)
        samples += l->samples[i];
    TRY(buffer_write(l->device_samples, 0, map->count, l->samples, l->error));
    TRY(buffer_clear(l->device_lux, l->error));
    device_launch launch = {.kernel = "gather_texels",
                            .items = map->count,
                            .rays_per_item = plan_cost(map->solution, &plan) *
                                             (1 + samples / (double)map->used)};
    launch_world(&launch, map->solution);
    launch_texels(&launch, map);
    LAUNCH_ARGS(&launch, VALUE(gather_plan, plan), l->device_samples, l->device_lux);
    TRY(run_on_ranks(&launch, l->device_lux, l->error));
    return buffer_read(l->device_lux, 0, map->count, lux, l->error);
}

static lambert_status find_dark(const lighter *l) {
    const texel_map *map = l->map;
    for (size_t i = 0; i < map->count; i++) {
        pocket *own = &map->pockets[map->pocket_of[i]];
        own->dark = own->enclosed;
        l->samples[i] = !own->enclosed ? 0 : own->count < 64 ? 16 : 1;
    }
    TRY(gather(l, plan_glance(map->solution), l->found[0]));
    for (size_t i = 0; i < map->count; i++)
        if (vec_largest(unpack(l->found[0][i])) > 0)
            map->pockets[map->pocket_of[i]].dark = false;
    return LAMBERT_OK;
}

static double sample_budget(const texel_map *map) {
    return map->solution->preset.texel_samples * sqrt((double)map->used / USUAL_TEXELS);
}

/* A Gaussian averages as many texels as a disc of twice its deviation holds. */
static double width_for(const texel_map *map, double samples, double budget) {
    return sqrt(samples * (double)map->used / budget / (4 * PI));
}

/* One over the number of texels that a texel will be averaged with. */
static double need_of(const lighter *l, size_t index) {
    const pocket *own = pocket_at(l->map, index);
    if (own->count == 0 || own->dark)
        return 0;
    double reach = 1 + 4 * PI * l->widths[index] * l->widths[index];
    return 1 / (l->map->surveys[index].covered ? reach : lesser(reach, own->count + 3));
}

static lambert_status add_gathered(const lighter *l, gather_plan plan, double budget, xyz *lux) {
    const texel_map *map = l->map;
    double needs = 0;
    for (size_t i = 0; i < map->count; i++)
        needs += need_of(l, i);
    for (size_t i = 0; i < map->count; i++) {
        double need = need_of(l, i);
        double wanted = clamp(budget / 2 * need / needs, 1, MOST_SAMPLES);
        l->samples[i] = need > 0 ? 1U << ilogb(wanted * sqrt(2)) : 0;
    }
    TRY(gather(l, plan, l->found[0]));
    plan.seed = ~plan.seed;
    TRY(gather(l, plan, l->found[1]));
    return texels_add_denoised(map, l->widths, l->found, lux, l->error);
}

static void set_widths(const lighter *l, double width) {
    for (size_t i = 0; i < l->map->count; i++)
        l->widths[i] = (float)width;
}

static lambert_status add_bounced_light(const lighter *l, gather_plan plan, xyz *lux) {
    const texel_map *map = l->map;
    xyz *changes = l->found[0];
    for (size_t i = 0; i < map->count; i++)
        changes[i] = (xyz){map->surveys[i].inverse_distance, map->surveys[i].turn, 0};
    set_widths(l, NEARNESS_WIDTH);
    TRY(texels_blur(map, l->widths, changes, l->error));
    double least = width_for(map, BOUNCE_SAMPLES, sample_budget(map));
    for (size_t i = 0; i < map->count; i++) {
        double change = greater(changes[i].x / WIDTH_SHARE, changes[i].y / WIDTH_TURN);
        l->widths[i] = (float)clamp(1 / (change + 1e-9), least, WIDEST_OVER_NARROWEST * least);
    }
    plan.spread = PROBE_SPREAD;
    return add_gathered(l, plan, sample_budget(map), lux);
}

/* Shadows have finer detail than bounced light, and one of these samples takes two rays. */
static lambert_status add_soft_light(const lighter *l, xyz *lux) {
    double budget = sample_budget(l->map) / 2;
    set_widths(l, width_for(l->map, SOFT_SAMPLES, budget));
    gather_plan plan = {.sampled = 1,
                        .seed = solution_seed(l->map->solution, STREAM_SAMPLED_LIGHTS)};
    return add_gathered(l, plan, budget, lux);
}

static lambert_status add_hard_light(const lighter *l, xyz *lux) {
    const lambert_solution *solution = l->map->solution;
    gather_plan plan = {.enumerated = 4 * solution->preset.edge_samples,
                        .seed = solution_seed(solution, STREAM_DIRECT)};
    device_launch launch = {.kernel = "light_texels",
                            .items = l->map->count,
                            .rays_per_item =
                                8 * plan_cost(solution, &(gather_plan){.enumerated = 1})};
    TRY(buffer_write(l->device_lux, 0, l->map->count, lux, l->error));
    launch_world(&launch, solution);
    launch_texels(&launch, l->map);
    LAUNCH_ARGS(&launch, VALUE(gather_plan, plan), l->device_lux);
    TRY(run_on_ranks(&launch, l->device_lux, l->error));
    return buffer_read(l->device_lux, 0, l->map->count, lux, l->error);
}

static lambert_status light(lighter *l, bool direct, xyz *lux) {
    const lambert_solution *solution = l->map->solution;
    size_t count = l->map->count;
    TRY(ALLOCATE(&l->scratch->host, l->widths, count, l->error));
    TRY(ALLOCATE(&l->scratch->host, l->samples, count, l->error));
    TRY(ALLOCATE(&l->scratch->host, l->found[0], count, l->error));
    TRY(ALLOCATE(&l->scratch->host, l->found[1], count, l->error));
    TRY(BUFFER_CREATE(&l->scratch->device, &l->device_samples, uint, count, NULL, l->error));
    TRY(BUFFER_CREATE(&l->scratch->device, &l->device_lux, xyz, count, NULL, l->error));
    TRY(find_dark(l));
    gather_plan bounce =
        plan_rays(solution, (direct ? GATHER_SKY : 0) | GATHER_REFLECTED, 1, STREAM_BOUNCED_LIGHT);
    if (direct && has_sampled_lights(solution))
        TRY(add_soft_light(l, lux));
    report_progress(&solution->options.listener, "texels", 0.25);
    if (bounce.rays)
        TRY(add_bounced_light(l, bounce, lux));
    TRY(texels_stitch(l->map, l->widths, lux, l->error));
    report_progress(&solution->options.listener, "texels", 0.75);
    if (direct && has_enumerated_lights(solution))
        TRY(add_hard_light(l, lux));
    return texels_seal(l->map, lux, &l->scratch->host, l->error);
}

lambert_status texels_light(const texel_map *map, bool direct, xyz *lux, lambert_error *error) {
    stage step = stage_begin(map->solution, "texels");
    lighter l = {.map = map, .scratch = &step.scratch, .error = error};
    return stage_end(&step, light(&l, direct, lux), error);
}
