/* Fills an irradiance cache adaptively, level by level. Each tile of the picture, from large ones
 * down to single positions of the G-buffer, gets a record unless the cache serves all of it. */
#include "render/irradiance_cache.h"

enum { LEAST_BATCHES = 2, MOST_BATCHES = 64 };

/* A few records may seem quiet by chance, so a level spends at least this much of its budget. */
#define LEAST_SPENT_FRACTION 0.005

/* A record's radius, as a fraction of the harmonic mean distance to its surroundings. Beside a wall
 * that mean is 4.7 times the distance to the wall, so the radius ends about there. */
#define RADIUS_FRACTION 0.18
/* A record reaches at most this many of its tiles, in the picture and along a slanted surface. */
#define REACH_TILES 3.2
#define SLANTED_REACH_TILES 6
/* A record reaches at least this many spacings. */
#define LEAST_REACH 2.5

/* A tile gets a record where those around it count for less than this many. Many noisy records are
 * better than few quiet ones: their noise averages out, and the error of a wide reach does not. */
#define ENOUGH_COVERAGE 2.5F
/* Sampled lights are cheap and have shadows, so they get this fraction of the tolerance. */
#define SAMPLED_TOLERANCE_FRACTION 0.125F
/* Tiles below the usual spacing get a record only for this little coverage or this error. */
#define FINEST_COVERAGE 0.3F
#define FINEST_TOLERANCE 0.07F
/* A bounce record with this many times the usual noise is an outlier, and would show as a spot. */
#define OUTLIER_NOISE 4

/* Noise is compared among so many regions along each side of the picture. */
enum { REGIONS = 16 };

/* What earlier levels have shown of the noise that specular lobes cause. */
typedef struct noise_map {
    bool is_noisy[REGIONS * REGIONS]; /* by the first level */
    double last;                      /* the relative noise of the last level */
} noise_map;

/* The filling of one cache. */
typedef struct placement {
    const world *world;
    const gbuffer *gbuffer;
    irradiance_cache *cache;
    const irradiance_cache *other; /* the rest of the light */
    gather_plan plan;
    double spacing;         /* the least, in pixels */
    uint largest, smallest; /* tiles, in positions a side */
    noise_map *noise;       /* NULL where no ray meets a specular lobe */
} placement;

/* The records that one size of tile adds. */
typedef struct level {
    uint tile;
    coverage_goal goal;
    double budget;     /* samples */
    double noise_goal; /* relative; below it the level takes no more samples */
    size_t count;
    uint *positions;
    gbuffer_sample *surfaces;
    estimate *halves[2]; /* independent: their difference tells the noise */
    uint batches;        /* in both together */
    double noise;        /* relative, over all its records */
} level;

gather_plan plan_for_records(gather_plan bounce) {
    bounce.rays = BATCH_SAMPLES;
    bounce.cluster_angle = RECORD_CLUSTER_ANGLE;
    bounce.near = PICTURE_NEAR_FIELD;
    return bounce;
}

double min_record_spacing(const world *w, const view *v) {
    return greater(sqrt((double)v->width * v->height / (double)w->preset.picture_records), 1);
}

/* The first level covers the picture. Later ones add to it, so they may be noisier. */
static level plan_level(const placement *p, uint tile) {
    const quality_preset *preset = &p->world->preset;
    double spacings = tile * p->gbuffer->view.step / p->spacing;
    level l = {.tile = tile,
               .goal = {ENOUGH_COVERAGE, (float)preset->record_tolerance, spacings < 1.4},
               .budget = preset->level_samples,
               .noise_goal = preset->record_noise * (tile == p->largest ? 1 : 1.5)};
    if (p->plan.sampled > 0) {
        l.goal =
            (coverage_goal){ENOUGH_COVERAGE, SAMPLED_TOLERANCE_FRACTION * l.goal.tolerance, false};
        l.noise_goal = 0.8 * preset->record_noise;
    }
    if (spacings < 0.7) {
        l.goal = (coverage_goal){FINEST_COVERAGE, FINEST_TOLERANCE, false};
        l.budget /= 4;
    }
    /* Such noise passes for a residual by chance, and smaller records would show it as a spot. */
    l.goal.tolerance += p->noise ? (float)p->noise->last : 0;
    return l;
}

/* ---- Where a level's records stand ---- */

static lambert_status pick_positions(job *j, const placement *p, level *l) {
    const view *v = &p->gbuffer->view;
    size_t tiles = divide_up(v->columns, l->tile) * divide_up(v->rows, l->tile);
    device_buffer *picks;
    TRY(BUFFER_CREATE(&j->scratch.device, &picks, uint, tiles, NULL, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->positions, tiles, j->error));
    device_launch launch = {.kernel = "pick_positions", .items = tiles, .rays_per_item = 32};
    launch_cache(&launch, p->cache);
    launch_cache(&launch, p->other);
    LAUNCH_ARGS(&launch, p->gbuffer->samples, VALUE(view, *v), VALUE(uint, l->tile),
                VALUE(coverage_goal, l->goal), picks);
    TRY(run_on_ranks(&launch, picks, j->error));
    TRY(buffer_read(picks, 0, tiles, l->positions, j->error));
    for (size_t i = 0; i < tiles; i++)
        if (l->positions[i] != NONE)
            l->positions[l->count++] = l->positions[i];
    return LAMBERT_OK;
}

static lambert_status fetch_gbuffer(job *j, const placement *p, level *l) {
    device_buffer *positions, *picked;
    TRY(BUFFER_CREATE(&j->scratch.device, &positions, uint, l->count, l->positions, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &picked, gbuffer_sample, l->count, NULL, j->error));
    TRY(ALLOCATE(&j->scratch.host, l->surfaces, l->count, j->error));
    TRY(RUN_KERNEL(j, "fetch_gbuffer", l->count, p->gbuffer->samples, positions,
                   VALUE(uint, (uint)l->count), picked));
    return buffer_read(picked, 0, l->count, l->surfaces, j->error);
}

/* ---- Their light ---- */

static estimate mean_of(const level *l, size_t index) {
    estimate a = l->halves[0][index], b = l->halves[1][index];
    return (estimate){.lux = pack(vec_scale(vec_add(unpack(a.lux), unpack(b.lux)), 0.5)),
                      .inverse_distance = (a.inverse_distance + b.inverse_distance) / 2};
}

/* Distributed as the error of mean_of. */
static vec3 half_difference(const level *l, size_t index) {
    return vec_scale(vec_sub(unpack(l->halves[0][index].lux), unpack(l->halves[1][index].lux)),
                     0.5);
}

/* In deep shadow, noise counts against this light: a fraction of the level's mean. */
static double shadow_lux(const level *l) {
    double lux = 1e-30;
    for (size_t i = 0; i < l->count; i++)
        lux += 0.05 * vec_largest(unpack(l->halves[0][i].lux)) / (double)l->count;
    return lux;
}

/* Its mean over records is their relative standard deviation, if that is normal. */
static double relative_noise(const level *l, size_t index, double shadow) {
    return sqrt(PI / 2) * vec_largest(half_difference(l, index)) /
           (vec_largest(unpack(mean_of(l, index).lux)) + shadow);
}

static double level_noise(const level *l, bool by_importance) {
    double shadow = shadow_lux(l), sum = 0;
    for (size_t i = 0; i < l->count; i++)
        sum += (by_importance ? l->surfaces[i].importance : 1) * relative_noise(l, i, shadow);
    return sum / (double)l->count;
}

static double spent_samples(const level *l) {
    return (double)l->batches * BATCH_SAMPLES * (double)l->count;
}

/* Gathers one half from fresh batches: as many as the level has had, or its first. */
static lambert_status gather_half(job *j, const placement *p, level *l, int half) {
    receiver *receivers;
    TRY(ALLOCATE(&j->scratch.host, receivers, l->count, j->error));
    for (size_t i = 0; i < l->count; i++)
        receivers[i] = receiver_of(l->surfaces[i].point, l->positions[i]);
    gather_request request = {l->count, receivers, p->plan, l->batches,
                              .batches = l->batches ? l->batches : LEAST_BATCHES / 2};
    request.plan.seed += l->tile;
    l->batches += request.batches;
    return gather_estimates(j, p->world, &request, l->halves[half]);
}

/* Doubles the samples until the level is quiet or has spent its budget. All its records get the
 * same number: letting each decide would favour those that missed something bright. */
static lambert_status refine_level(job *j, const placement *p, level *l, double budget) {
    for (;;) {
        l->noise = level_noise(l, false);
        double spent = spent_samples(l);
        bool is_quiet =
            level_noise(l, true) <= l->noise_goal && spent > LEAST_SPENT_FRACTION * l->budget;
        if (is_quiet || l->batches == MOST_BATCHES || 2 * spent > budget)
            return LAMBERT_OK;
        for (size_t i = 0; i < l->count; i++)
            l->halves[0][i] = mean_of(l, i);
        TRY(gather_half(j, p, l, 1));
    }
}

/* Paths through fine geometry may spend more, since their rare bright ones show as spots. */
#define FINE_BUDGET_FACTOR 4

static lambert_status gather_level(job *j, const placement *p, level *l) {
    for (int half = 0; half < 2; half++) {
        TRY(ALLOCATE(&j->scratch.host, l->halves[half], l->count, j->error));
        TRY(gather_half(j, p, l, half));
    }
    double overrun = p->plan.flags & GATHER_PAST_FINE ? FINE_BUDGET_FACTOR : 1;
    return refine_level(j, p, l, overrun * l->budget);
}

/* ---- Noisy regions ----
 * Guiding does not lead a ray through a specular lobe. So where a glossy floor shows a window, as
 * it does to the ceiling, a few rays bring much of the light, and the level's samples are too few.
 */

/* A region is noisy from this many times the noise of the whole picture. */
#define NOISY_RATIO 1.4
/* A few records may seem noisy by chance, so each region also counts so many usual ones. */
#define PRIOR_RECORDS 4
/* The samples of a level's noisy regions may grow to this fraction of those that it has taken. */
#define NOISY_BUDGET_FRACTION 0.75

static uint region_of(const view *v, uint position) {
    return position / v->columns * REGIONS / v->rows * REGIONS +
           position % v->columns * REGIONS / v->columns;
}

static void find_noisy_regions(const placement *p, const level *l) {
    double shadow = shadow_lux(l), excess[REGIONS * REGIONS] = {0};
    for (size_t i = 0; i < l->count; i++)
        excess[region_of(&p->gbuffer->view, l->positions[i])] +=
            relative_noise(l, i, shadow) - NOISY_RATIO * l->noise;
    for (size_t i = 0; i < COUNT_OF(excess); i++)
        p->noise->is_noisy[i] = excess[i] > PRIOR_RECORDS * (NOISY_RATIO - 1) * l->noise;
}

/* Copies those of a level's records that stand in noisy regions, or the others. */
static lambert_status select_records(job *j, const placement *p, const level *l, bool are_noisy,
                                     level *part) {
    *part = *l;
    part->count = 0;
    TRY(ALLOCATE(&j->scratch.host, part->positions, l->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, part->surfaces, l->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, part->halves[0], l->count, j->error));
    TRY(ALLOCATE(&j->scratch.host, part->halves[1], l->count, j->error));
    for (size_t i = 0; i < l->count; i++) {
        if (p->noise->is_noisy[region_of(&p->gbuffer->view, l->positions[i])] != are_noisy)
            continue;
        part->positions[part->count] = l->positions[i];
        part->surfaces[part->count] = l->surfaces[i];
        part->halves[0][part->count] = l->halves[0][i];
        part->halves[1][part->count++] = l->halves[1][i];
    }
    return LAMBERT_OK;
}

/* ---- Records ---- */

/* The middle of a position's pixels along one side of the picture. */
static float middle_of(uint position, uint step, uint pixels) {
    return 0.5F * (float)(position * step + min_size(position * step + step, pixels));
}

/* A record of smaller reach stands where wider ones were wrong, and so has more weight. */
static cache_record record_of(const placement *p, const level *l, size_t index) {
    const view *v = &p->gbuffer->view;
    uint position = l->positions[index];
    estimate e = mean_of(l, index);
    double tile = l->tile * v->step, pixel_m = l->surfaces[index].pixel_size;
    double radius = lesser(RADIUS_FRACTION / (e.inverse_distance + 1e-30),
                           SLANTED_REACH_TILES * tile * pixel_m);
    double least = LEAST_REACH * lesser(p->spacing, 1.5 * tile);
    double support = greater(lesser(radius / pixel_m, REACH_TILES * tile), least);

    double noise = vec_largest(half_difference(l, index));
    double usual_noise = l->noise * vec_largest(unpack(e.lux));
    double outlier = OUTLIER_NOISE * greater(l->noise, 0.02) * vec_largest(unpack(e.lux));
    double variance = 0.65 * (noise * noise + usual_noise * usual_noise);
    double trust = e.inverse_distance > 0 ? 1 / (1 + pow(noise / (outlier + 1e-30), 4)) : 1;
    return (cache_record){.x = middle_of(position % v->columns, v->step, v->width),
                          .y = middle_of(position / v->columns, v->step, v->height),
                          .support = (float)support,
                          .radius = (float)radius,
                          .min_support = (float)least,
                          .weight = (float)(trust * l->batches * pow(p->spacing / support, 2)),
                          .point = l->surfaces[index].point,
                          .pixel_size = (float)pixel_m,
                          .lux = e.lux,
                          .noise_sample = (float)luminance(half_difference(l, index)),
                          .variance = (float)variance,
                          .batches = l->batches,
                          .relative_variance =
                              (float)(variance / (pow(vec_largest(unpack(e.lux)), 2) + 1e-30))};
}

/* ---- Levels ---- */

static lambert_status add_records(const job *j, const placement *p, const level *l) {
    irradiance_cache *cache = p->cache;
    TRY(RESERVE(&cache->memory, cache->records, cache->count + l->count, j->error));
    for (size_t i = 0; i < l->count; i++)
        cache->records[cache->count++] = record_of(p, l, i);
    return LAMBERT_OK;
}

static lambert_status add_records_by_region(job *j, const placement *p, const level *l) {
    level usual, noisy;
    if (l->tile == p->largest)
        find_noisy_regions(p, l);
    p->noise->last = l->noise;
    TRY(select_records(j, p, l, false, &usual));
    TRY(select_records(j, p, l, true, &noisy));
    if (noisy.count > 0)
        TRY(refine_level(j, p, &noisy, NOISY_BUDGET_FRACTION * spent_samples(l)));
    TRY(add_records(j, p, &usual));
    return add_records(j, p, &noisy);
}

static lambert_status add_level(job *j, const placement *p, uint tile) {
    level l = plan_level(p, tile);
    TRY(pick_positions(j, p, &l));
    if (l.count == 0)
        return LAMBERT_OK;
    TRY(fetch_gbuffer(j, p, &l));
    TRY(gather_level(j, p, &l));
    TRY(p->noise ? add_records_by_region(j, p, &l) : add_records(j, p, &l));
    return cache_upload(j, &p->gbuffer->view, p->cache);
}

static lambert_status fill(job *j, const placement *p) {
    for (uint tile = p->largest; tile >= p->smallest; tile /= 2) {
        TRY(add_level(j, p, tile));
        workspace_release(&j->scratch);
        job_progress(j, log2(2.0 * p->largest / tile) / log2(4.0 * p->largest / p->smallest));
    }
    return LAMBERT_OK;
}

/* The power of two that is nearest to a number of pixels, counted in positions. */
static uint tile_of(const gbuffer *g, double pixels) {
    return 1U << (int)greater(round(log2(pixels / g->view.step)), 0);
}

lambert_status place_bounce_records(job *j, const world *w, gather_plan plan,
                                    picture_layer *layer) {
    const gbuffer *g = &layer->gbuffer;
    double spacing = min_record_spacing(w, &g->view);
    noise_map noise = {0};
    TRY(fill(j, &(placement){w, g, &layer->bounce, &layer->sampled, plan_for_records(plan), spacing,
                             tile_of(g, 2 * spacing), 1,
                             w->geometry->features & FEATURE_SPECULAR ? &noise : NULL}));
    return cache_denoise(j, w, &g->view, &layer->bounce);
}

/* A wider spot (5 degrees from its axis) can fall between records only beside its own lamp. */
#define MAX_NARROW_VERSINE 0.004

/* Whether a spot's beam is narrower than a `tile` of pixels, and passes within a record's reach. */
static bool is_near_narrow_beam(const cache_record *r, const lamp *spot, double tile) {
    vec3 offset = vec_sub(unpack(r->point.position), unpack(spot->position));
    double along = greater(vec_dot(offset, unpack(spot->direction)), 0);
    double aside = vec_length(vec_madd(offset, unpack(spot->direction), -along));
    double tile_m = tile * r->pixel_size;
    return along * sqrt(2.0 * spot->versine) < tile_m && aside < (SLANTED_REACH_TILES + 2) * tile_m;
}

/* Records may all miss such a beam. Without them, the pixels around it gather their own light. */
static lambert_status uncache_narrow_beams(job *j, const placement *p) {
    const light_setup *setup = &p->world->lights->header;
    irradiance_cache *cache = p->cache;
    size_t count = setup->lamp_count - setup->enumerated_count, before = cache->count;
    if (count == 0)
        return LAMBERT_OK;
    lamp *lamps;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lamps, count, j->error));
    TRY(buffer_read(p->world->lights->lamps, setup->enumerated_count, count, lamps, j->error));
    double tile = p->largest * p->gbuffer->view.step;
    for (const lamp *spot = lamps; spot < lamps + count; spot++) {
        if (spot->versine > MAX_NARROW_VERSINE)
            continue;
        size_t kept = 0;
        for (size_t i = 0; i < cache->count; i++)
            if (!is_near_narrow_beam(&cache->records[i], spot, tile))
                cache->records[kept++] = cache->records[i];
        cache->count = kept;
    }
    return cache->count < before ? cache_upload(j, &p->gbuffer->view, cache) : LAMBERT_OK;
}

/* No tile is below the spacing here, since parts too small for a record cost little. */
lambert_status place_sampled_records(job *j, const world *w, gather_plan plan,
                                     picture_layer *layer) {
    const gbuffer *g = &layer->gbuffer;
    double spacing =
        greater(SAMPLED_SPACING_FRACTION * min_record_spacing(w, &g->view), g->view.step);
    plan.sampled = BATCH_SAMPLES;
    placement p = {w,    g,       &layer->sampled,         &layer->bounce,
                   plan, spacing, tile_of(g, 2 * spacing), tile_of(g, spacing),
                   NULL};
    TRY(fill(j, &p));
    return uncache_narrow_beams(j, &p);
}
