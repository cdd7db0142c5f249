#include "render/placement.h"

#include "sim/receivers/gather.h"

enum { LEAST_BATCHES = 2, MOST_BATCHES = 64 };

/* A few probes may seem quiet by chance, so a level spends at least this share of its budget. */
#define LEAST_SPENT_SHARE 0.005

/* A probe's radius, as a share of the harmonic mean distance to its surroundings. Beside a wall
 * that mean is 4.7 times the distance to it, so the radius ends about at the wall. */
#define RADIUS_SHARE 0.18
/* A probe reaches at most this many of its tiles, in the picture and on a slanted surface. */
#define REACH_TILES 3.2
#define SLANTED_REACH_TILES 6
/* And at least this many spacings. */
#define LEAST_REACH 2.5

/* A tile gets a probe where those around it count for less than this many. Many noisy probes are
 * better than few quiet ones: their noise averages out, and the error of a wide reach does not. */
#define ENOUGH_COVER 2.5F

/* Soft light is cheap to sample and has shadows, so less misfit earns it more probes. */
#define SOFT_TOLERANCE_SHARE 0.125F

/* Tiles below the usual spacing get a probe only where there is hardly any, or for this misfit. */
#define GLARING_MISFIT 0.07F

/* A bounce probe with this many times the usual noise has met a stray bright ray, and would show as
 * a spot. */
#define STRAY_NOISE 4

/* The probes that one level adds. */
typedef struct level {
    uint tile; /* sites a side */
    coverage_goal asked;
    double budget; /* samples */
    double quiet;  /* the relative noise at which it takes no more */
    size_t count;
    uint *sites;
    gbuffer_sample *gbuffer;
    receiver *receivers;
    estimate *halves[2]; /* their difference tells the noise */
    uint batches;        /* in both together */
    double noise;        /* relative, over all its probes */
} level;

static lambert_status pick_positions(const studio *t, const irradiance_cache *own,
                                     const irradiance_cache *other, level *l, workspace *scratch,
                                     lambert_error *error) {
    size_t tiles = divide_up(t->view.columns, l->tile) * divide_up(t->view.rows, l->tile);
    device_buffer *picks;
    TRY(BUFFER_CREATE(&scratch->device, &picks, uint, tiles, NULL, error));
    TRY(ALLOCATE(&scratch->host, l->sites, tiles, error));
    device_launch launch = {.kernel = "pick_positions", .items = tiles, .rays_per_item = 32};
    launch_cache(&launch, own);
    launch_cache(&launch, other);
    LAUNCH_ARGS(&launch, t->gbuffer, VALUE(view, t->view), VALUE(uint, l->tile),
                VALUE(coverage_goal, l->asked), picks);
    TRY(run_on_ranks(&launch, picks, error));
    TRY(buffer_read(picks, 0, tiles, l->sites, error));
    for (size_t i = 0; i < tiles; i++)
        if (l->sites[i] != NONE)
            l->sites[l->count++] = l->sites[i];
    return LAMBERT_OK;
}

static lambert_status fetch_gbuffer(const studio *t, level *l, workspace *scratch,
                                    lambert_error *error) {
    device_buffer *sites, *picked;
    TRY(BUFFER_CREATE(&scratch->device, &sites, uint, l->count, l->sites, error));
    TRY(BUFFER_CREATE(&scratch->device, &picked, gbuffer_sample, l->count, NULL, error));
    TRY(ALLOCATE(&scratch->host, l->gbuffer, l->count, error));
    device_launch launch = {.kernel = "fetch_gbuffer", .items = l->count};
    LAUNCH_ARGS(&launch, t->gbuffer, sites, VALUE(uint, (uint)l->count), picked);
    TRY(device_run(t->solution->device, &launch, error));
    return buffer_read(picked, 0, l->count, l->gbuffer, error);
}

static estimate mean_of(estimate a, estimate b) {
    return (estimate){.lux = pack(vec_scale(vec_add(unpack(a.lux), unpack(b.lux)), 0.5)),
                      .inverse_distance = (a.inverse_distance + b.inverse_distance) / 2};
}

static double noise_of(const level *l, size_t index) {
    return vec_largest(vec_sub(unpack(l->halves[0][index].lux), unpack(l->halves[1][index].lux))) /
           2;
}

/* The usual relative noise. In deep shadow it counts against a share of the level's mean. */
static double level_noise(const level *l) {
    double floor = 1e-30, sum = 0;
    for (size_t i = 0; i < l->count; i++)
        floor += 0.05 * vec_largest(unpack(l->halves[0][i].lux)) / (double)l->count;
    for (size_t i = 0; i < l->count; i++) {
        double lux = vec_largest(unpack(mean_of(l->halves[0][i], l->halves[1][i]).lux));
        sum += noise_of(l, i) / (lux + floor);
    }
    return sqrt(PI / 2) * sum / (double)l->count; /* a standard deviation, were it normal */
}

/* Doubles the samples until the level is quiet or has spent its budget. All its probes get the same
 * number: letting each decide would favour those that missed something bright. */
static lambert_status gather_level(const studio *t, gather_plan plan, level *l, arena *scratch,
                                   lambert_error *error) {
    TRY(ALLOCATE(scratch, l->receivers, l->count, error));
    TRY(ALLOCATE(scratch, l->halves[0], l->count, error));
    TRY(ALLOCATE(scratch, l->halves[1], l->count, error));
    for (size_t i = 0; i < l->count; i++)
        l->receivers[i] = l->gbuffer[i].surface;
    plan.seed += l->tile;
    probe_job job = {l->count, l->receivers, l->sites, plan, .batches = LEAST_BATCHES / 2};
    TRY(probes_gather(t->solution, &job, l->halves[0], error));
    for (;; job.batches *= 2) {
        job.first_batch = job.batches;
        l->batches = 2 * job.batches;
        TRY(probes_gather(t->solution, &job, l->halves[1], error));
        l->noise = level_noise(l);
        double spent = (double)l->batches * BATCH_SAMPLES * (double)l->count;
        bool quiet = l->noise <= l->quiet && spent > LEAST_SPENT_SHARE * l->budget;
        if (quiet || l->batches == MOST_BATCHES || 2 * spent > l->budget)
            return LAMBERT_OK;
        for (size_t i = 0; i < l->count; i++)
            l->halves[0][i] = mean_of(l->halves[0][i], l->halves[1][i]);
    }
}

/* The middle of a site's pixels along one side of the picture. */
static float site_place(uint site, uint step, uint pixels) {
    return 0.5F * (float)(site * step + min_size(site * step + step, pixels));
}

/* Probes are averaged with their neighbours, so they need fewer contacts than sensors do. */
gather_plan plan_for_probes(gather_plan bounce) {
    bounce.rays = BATCH_SAMPLES;
    bounce.spread = PROBE_SPREAD;
    bounce.near_field_cells /= 2;
    return bounce;
}

double least_spacing(const studio *t) {
    double pixels = (double)t->view.width * t->view.height;
    return greater(sqrt(pixels / (double)t->solution->preset.picture_records), 1);
}

/* A probe of smaller reach stands where wider ones were wrong, and so outvotes them. */
static cache_record probe_of(const studio *t, const level *l, size_t index, double spacing) {
    const view *v = &t->view;
    uint site = l->sites[index];
    estimate e = mean_of(l->halves[0][index], l->halves[1][index]);
    double tile = l->tile * v->step, pixel_m = l->gbuffer[index].pixel_size;
    double radius =
        lesser(RADIUS_SHARE / (e.inverse_distance + 1e-30), SLANTED_REACH_TILES * tile * pixel_m);
    double least = LEAST_REACH * lesser(spacing, 1.5 * tile);
    double reach = greater(lesser(radius / pixel_m, REACH_TILES * tile), least);
    double noise = noise_of(l, index), usual_noise = l->noise * vec_largest(unpack(e.lux));
    double stray = STRAY_NOISE * greater(l->noise, 0.02) * vec_largest(unpack(e.lux));
    double trust = e.inverse_distance > 0 ? 1 / (1 + pow(noise / (stray + 1e-30), 4)) : 1;
    return (cache_record){.x = site_place(site % v->columns, v->step, v->width),
                          .y = site_place(site / v->columns, v->step, v->height),
                          .reach = (float)reach,
                          .radius = (float)radius,
                          .least_reach = (float)least,
                          .weight = (float)(trust * l->batches * pow(spacing / reach, 2)),
                          .surface = l->receivers[index],
                          .lux = e.lux,
                          .variance = (float)(0.65 * (noise * noise + usual_noise * usual_noise)),
                          .batches = l->batches};
}

/* What is being filled. */
typedef struct filling {
    irradiance_cache *own;
    const irradiance_cache *other; /* the rest of the light, against which errors are judged */
    gather_plan plan;
    double spacing;         /* the least, in pixels */
    uint largest, smallest; /* tiles */
} filling;

/* The first level covers the picture. Later ones add to it, so they may be noisier. */
static level plan_level(const studio *t, const filling *f, uint tile) {
    const quality_preset *e = &t->solution->preset;
    double spacings = tile * t->view.step / f->spacing;
    bool is_soft = f->plan.sampled > 0;
    level l = {.tile = tile,
               .asked = {ENOUGH_COVER, (float)e->record_tolerance, spacings < 1.4},
               .budget = e->level_samples,
               .quiet = e->record_noise * (tile == f->largest ? 1 : 1.5)};
    if (is_soft) {
        l.asked = (coverage_goal){ENOUGH_COVER, SOFT_TOLERANCE_SHARE * l.asked.tolerance, false};
        l.quiet = 0.8 * e->record_noise;
    }
    if (spacings < 0.7) {
        l.asked = (coverage_goal){0.3F, GLARING_MISFIT, false};
        l.budget /= 4;
    }
    return l;
}

static lambert_status add_level(studio *t, const filling *f, uint tile, workspace *scratch,
                                lambert_error *error) {
    level l = plan_level(t, f, tile);
    TRY(pick_positions(t, f->own, f->other, &l, scratch, error));
    if (l.count == 0)
        return LAMBERT_OK;
    TRY(fetch_gbuffer(t, &l, scratch, error));
    TRY(gather_level(t, f->plan, &l, &scratch->host, error));
    TRY(RESERVE(&t->memory.host, f->own->records, f->own->count + l.count, error));
    for (size_t i = 0; i < l.count; i++)
        f->own->records[f->own->count++] = probe_of(t, &l, i, f->spacing);
    return cache_upload(f->own, t, error);
}

/* The power of two nearest to a number of pixels, counted in sites. */
static uint tile_of(const studio *t, double pixels) {
    return 1U << (int)greater(round(log2(pixels / t->view.step)), 0);
}

static lambert_status fill(studio *t, const filling *f, lambert_error *error) {
    for (uint tile = f->largest; tile >= f->smallest; tile /= 2) {
        workspace scratch = {.device = {.device = t->solution->device}};
        lambert_status status = add_level(t, f, tile, &scratch, error);
        workspace_release(&scratch);
        TRY(status);
        report_progress(&t->solution->options.listener, "probes",
                        log2(2.0 * f->largest / tile) / log2(4.0 * f->largest / f->smallest));
    }
    return LAMBERT_OK;
}

lambert_status place_bounce_probes(studio *t, gather_plan plan, irradiance_cache *bounce,
                                   const irradiance_cache *sampled, lambert_error *error) {
    double spacing = least_spacing(t);
    plan = plan_for_probes(plan);
    return fill(t, &(filling){bounce, sampled, plan, spacing, tile_of(t, 2 * spacing), 1}, error);
}

/* Shadows have finer detail than bounced light; a part too small for a probe is cheap to light. */
lambert_status place_soft_probes(studio *t, gather_plan plan, irradiance_cache *sampled,
                                 const irradiance_cache *bounce, lambert_error *error) {
    double spacing = greater(least_spacing(t) / 2, t->view.step);
    plan.sampled = BATCH_SAMPLES;
    return fill(
        t, &(filling){sampled, bounce, plan, spacing, tile_of(t, 2 * spacing), tile_of(t, spacing)},
        error);
}
