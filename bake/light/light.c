#include "bake/light/light.h"

#include "base/sort.h"
#include "base/threads.h"
#include "render/irradiance_cache.h"

/* The preset's sample budget is for this many texels, and grows with the root of their number. */
#define REFERENCE_TEXELS 1e6
enum { MAX_SAMPLES = 256 };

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
    texel_filter filter; /* its weights are the samples that each estimate of a texel should get */
    xyz *lux;
    float *noise; /* lx: a sample of the noise that the filters leave */
    size_t block_count;
    texel_block *blocks; /* in the filter's memory */
} light_pass;

gather_plan plan_pilot(const world *w) {
    gather_plan plan = plan_rays(w, GATHER_SKY | GATHER_REFLECTED, 2, STREAM_PILOTS);
    plan.enumerated = has_enumerated_lights(w->lights);
    plan.sampled = has_sampled_lights(w->lights);
    return plan;
}

/* ---- Blocks ----
 * Where the blur is wide, a square of texels takes its samples at one point, which fills the
 * packets of rays and saves the work of starting them. */

/* A block is at most this many widths of the blur wide, and has at most about a packet of rays. */
#define BLOCK_WIDTHS 1.6
#define MAX_BLOCK_SAMPLES (1.5 * CPU_PACKET_RAYS)

typedef struct block_lister {
    const light_pass *pass;
    texel_block *next; /* NULL to count only */
    uint count;
} block_lister;

/* NOLINTNEXTLINE(misc-no-recursion) */
static void list_square(block_lister *b, size_t x, size_t y, size_t side, bool is_open) {
    const texel_filter *f = &b->pass->filter;
    size_t size = f->map->size, first = y * size + x;
    double samples = 0, width = HUGE_VAL;
    if (x >= size || y >= size)
        return;
    for (size_t row = 0; row < side && (is_open || side == 1); row++)
        for (size_t i = first + row * size; i < first + row * size + side; i++) {
            samples += f->weights[i];
            width = lesser(width, f->widths[i]);
        }
    if (side > 1 &&
        (!is_open || (double)side > BLOCK_WIDTHS * width || samples > MAX_BLOCK_SAMPLES)) {
        for (size_t i = 0; i < 4; i++)
            list_square(b, x + i % 2 * side / 2, y + i / 2 * side / 2, side / 2, is_open);
        return;
    }
    if (samples == 0)
        return;
    uint rounded = 1;
    while (rounded < MAX_SAMPLES && rounded * sqrt(2) < samples)
        rounded *= 2;
    if (b->next)
        *b->next++ = (texel_block){(uint)first, (unsigned short)side, (unsigned short)rounded};
    b->count++;
}

static uint list_chunk(block_lister b, size_t chunk) {
    const texel_map *map = b.pass->map;
    FOR_CHUNK (i, tile_count(map), chunk)
        list_square(&b, i % map->tiles_across * TEXEL_TILE, i / map->tiles_across * TEXEL_TILE,
                    TEXEL_TILE, map->is_open[i]);
    return b.count;
}

static lambert_status list_blocks(light_pass *l) {
    size_t chunks = chunk_count(tile_count(l->map));
    uint firsts[MAX_CHUNKS];
    IN_PARALLEL(l->map->count)
    for (size_t i = 0; i < chunks; i++)
        firsts[i] = list_chunk((block_lister){.pass = l}, i);
    l->block_count = exclusive_prefix_sum(firsts, chunks);
    TRY(RESERVE(&l->filter.memory, l->blocks, l->block_count, l->job->error));
    IN_PARALLEL(l->map->count)
    for (size_t i = 0; i < chunks; i++)
        list_chunk((block_lister){l, .next = l->blocks + firsts[i]}, i);
    return LAMBERT_OK;
}

static void fill_block(const light_pass *l, texel_block block, float4 value) {
    for (size_t y = 0; y < block.side; y++)
        for (size_t x = 0; x < block.side; x++)
            l->filter.light[block.first + y * l->map->size + x] = value;
}

/* A GPU needs many receivers to be busy; on a CPU they take the host's memory. */
enum { CPU_BLOCKS_AT_ONCE = 1 << 15, GPU_BLOCKS_AT_ONCE = 1 << 19 };

static lambert_status gather_blocks_in(workspace *memory, const light_pass *l, gather_plan plan) {
    const job *j = l->job;
    size_t most = min_size(l->block_count,
                           device_is_gpu(j->device) ? GPU_BLOCKS_AT_ONCE : CPU_BLOCKS_AT_ONCE);
    device_buffer *blocks, *receivers, *estimates;
    estimate *found;
    TRY(BUFFER_CREATE(&memory->device, &blocks, texel_block, most, NULL, j->error));
    TRY(BUFFER_CREATE(&memory->device, &receivers, receiver, 2 * most, NULL, j->error));
    TRY(BUFFER_CREATE(&memory->device, &estimates, estimate, 2 * most, NULL, j->error));
    TRY(ALLOCATE_UNSET(&memory->host, found, 2 * most, j->error));
    for (size_t first = 0; first < l->block_count; first += most) {
        size_t count = min_size(most, l->block_count - first), samples = 0;
        const texel_block *own = l->blocks + first;
        for (size_t i = 0; i < count; i++)
            samples += own[i].samples;
        receiver_set set = {2 * count,
                            receivers,
                            {0, 1},
                            estimates,
                            .mean_factor = (double)samples / (double)count};
        TRY(buffer_write(blocks, 0, count, own, j->error));
        device_launch launch =
            ray_launch(l->map->world->geometry, "list_texel_receivers", set.count, 1);
        launch_texels(&launch, l->map);
        LAUNCH_ARGS(&launch, blocks, VALUE(uint, (uint)set.count), VALUE(uint, plan.seed),
                    receivers);
        TRY(device_run(j->device, &launch, j->error));
        TRY(buffer_clear(estimates, j->error));
        TRY(gather(j, l->map->world, &set, plan));
        TRY(buffer_read(estimates, 0, set.count, found, j->error));
        IN_PARALLEL(count)
        for (size_t i = 0; i < count; i++) {
            vec3 a = unpack(found[2 * i].lux), b = unpack(found[2 * i + 1].lux);
            xyz mean = pack(vec_scale(vec_add(a, b), 0.5));
            fill_block(l, own[i],
                       (float4){mean.x, mean.y, mean.z, (float)luminance(vec_sub(a, b)) / 2});
        }
    }
    return LAMBERT_OK;
}

/* Sets the filter's light as filter_add_denoised takes it, with its weights as samples. */
static lambert_status gather_texels(light_pass *l, gather_plan plan) {
    TRY(list_blocks(l));
    IN_PARALLEL(l->map->count)
    for (size_t i = 0; i < l->map->count; i++)
        l->filter.light[i] = (float4){0};
    workspace memory = workspace_on(l->job->device);
    lambert_status status = gather_blocks_in(&memory, l, plan);
    workspace_release(&memory);
    return status;
}

/* ---- Gathered light ---- */

static lambert_status find_dark_components(light_pass *l) {
    const texel_map *map = l->map;
    for (component *own = map->components; own < map->components + map->component_count; own++)
        own->dark = own->enclosed || (own->narrow && own->has_backs);
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++) {
        const component *own = component_at(map, i);
        bool is_on_chequer = (i + i / map->size) % 2;
        l->filter.weights[i] = !own->dark ? 0 : own->count < 64 ? 8 : (float)is_on_chequer;
    }
    TRY(gather_texels(l, plan_pilot(map->world)));
    for (const texel_block *b = l->blocks; b < l->blocks + l->block_count; b++)
        if (luminance_of(l->filter.light[b->first]) > 0)
            map->components[map->component_of[b->first]].dark = false;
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
    double width = l->filter.widths[index], reach = 1 + 4 * PI * width * width;
    return 1 / (l->map->info[index].covered ? reach : lesser(reach, own->count + 3));
}

/* Divides a budget of samples so that the narrowest blur covers as many everywhere. */
static void divide_budget(const light_pass *l, double budget) {
    size_t count = l->map->count;
    float *weights = l->filter.weights;
    double sums[MAX_CHUNKS] = {0};
    IN_PARALLEL(count)
    for (size_t chunk = 0; chunk < chunk_count(count); chunk++) {
        double sum = 0;
        FOR_CHUNK (i, count, chunk)
            sum += weights[i] = (float)sample_weight(l, i);
        sums[chunk] = sum;
    }
    float scale = (float)(budget / 2 / (sum_chunks(sums) + 1e-9));
    IN_PARALLEL(count)
    for (size_t i = 0; i < count; i++)
        weights[i] *= scale;
}

static lambert_status add_gathered(light_pass *l, gather_plan plan, double budget) {
    divide_budget(l, budget);
    TRY(gather_texels(l, plan));
    return filter_add_denoised(&l->filter, l->lux, l->noise, l->job->error);
}

static void set_widths(const light_pass *l, double width) {
    IN_PARALLEL(l->map->count)
    for (size_t i = 0; i < l->map->count; i++)
        l->filter.widths[i] = (float)width;
}

static void fit_widths_to_surroundings(const light_pass *l) {
    const texel_map *map = l->map;
    value_pair *changes = l->filter.pairs;
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++)
        changes[i] = (value_pair){(float)map->info[i].inverse_distance / DISTANCE_STEPS,
                                  (float)map->info[i].turn * (MAX_TURN / BYTE_STEPS)};
    set_widths(l, DISTANCE_BLUR_WIDTH);
    blur_pairs(&l->filter, 1);
    double narrowest = width_for(map, BOUNCE_SAMPLES, sample_budget(map));
    IN_PARALLEL(map->count)
    for (size_t i = 0; i < map->count; i++) {
        double change = greater(changes[i].x / WIDTH_FRACTION, changes[i].y / WIDTH_TURN);
        l->filter.widths[i] =
            (float)clamp(1 / (change + 1e-9), narrowest, WIDEST_OVER_NARROWEST * narrowest);
    }
}

static lambert_status add_bounced_light(light_pass *l, gather_plan plan) {
    plan.cluster_angle = RECORD_CLUSTER_ANGLE;
    fit_widths_to_surroundings(l);
    return add_gathered(l, plan, sample_budget(l->map));
}

/* Shadows have finer detail than bounced light, and a light sample takes two rays. */
static lambert_status add_sampled_lights(light_pass *l) {
    double budget = sample_budget(l->map) / 2;
    set_widths(l, width_for(l->map, LIGHT_SAMPLES, budget));
    gather_plan plan = {.sampled = 1,
                        .seed = stream_seed(l->map->world->scene, STREAM_SAMPLED_LIGHTS)};
    return add_gathered(l, plan, budget);
}

static lambert_status add_filtered_light(light_pass *l, bool direct) {
    const world *w = l->map->world;
    TRY(filter_init(&l->filter, l->map, l->job->error));
    TRY(find_dark_components(l));
    gather_plan bounce =
        plan_rays(w, (direct ? GATHER_SKY : 0) | GATHER_REFLECTED, 1, STREAM_BOUNCED_LIGHT);
    if (direct && has_sampled_lights(w->lights))
        TRY(add_sampled_lights(l));
    job_progress(l->job, 0.25);
    if (bounce.rays)
        TRY(add_bounced_light(l, bounce));
    return filter_stitch(&l->filter, l->lux, l->job->error);
}

/* ---- The enumerated lights ---- */

static lambert_status add_enumerated_lights(const light_pass *l) {
    job *j = l->job;
    const world *w = l->map->world;
    size_t count = l->map->count;
    device_buffer *tiles, *corners, *lux;
    TRY(BUFFER_CREATE(&j->scratch.device, &tiles, texel_corners, tile_count(l->map), NULL,
                      j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &corners, texel_corners, count, NULL, j->error));
    TRY(BUFFER_CREATE(&j->scratch.device, &lux, xyz, count, l->lux, j->error));
    const device_buffer *outputs[] = {
        [AT_TILE_CORNERS] = tiles, [AT_TEXEL_CORNERS] = corners, [WITHIN_TEXELS] = lux};
    for (uint run = 0; run < COUNT_OF(outputs); run++) {
        device_launch launch = world_launch(w, "light_texels", outputs[run]->count,
                                            8 * plan_cost(w, &(gather_plan){.enumerated = 1}));
        launch_texels(&launch, l->map);
        LAUNCH_ARGS(&launch, VALUE(uint, w->preset.edge_samples),
                    VALUE(float, (float)w->preset.record_tolerance),
                    VALUE(uint, stream_seed(w->scene, STREAM_DIRECT)), l->map->device_open, tiles,
                    corners, lux, VALUE(uint, run));
        TRY(run_on_ranks(&launch, outputs[run], j->error));
    }
    return buffer_read(lux, 0, count, l->lux, j->error);
}

/* ---- All light ---- */

static double visible_lux(const light_pass *l, size_t index) {
    return l->map->info[index].covered ? 0 : luminance(unpack(l->lux[index]));
}

/* The mean of the lit texels' light or, with a `dark_lux`, of their noise relative to their light
 * or at least to that. */
static double mean_over_lit(const light_pass *l, double dark_lux) {
    double sums[MAX_CHUNKS] = {0}, counts[MAX_CHUNKS] = {0};
    IN_PARALLEL(l->map->count)
    for (size_t chunk = 0; chunk < chunk_count(l->map->count); chunk++) {
        double sum = 0, count = 0;
        FOR_CHUNK (i, l->map->count, chunk) {
            double lux = visible_lux(l, i);
            sum += lux > 0 && dark_lux > 0 ? fabsf(l->noise[i]) / greater(lux, dark_lux) : lux;
            count += lux > 0;
        }
        sums[chunk] = sum;
        counts[chunk] = count;
    }
    return sum_chunks(sums) / greater(sum_chunks(counts), 1);
}

/* The mean relative standard error of the lit texels, if their noise is normal. As for sensors, a
 * texel's is relative to at least DARKNESS_FRACTION of their mean. */
static double mean_noise(const light_pass *l) {
    return sqrt(PI / 2) * mean_over_lit(l, DARKNESS_FRACTION * mean_over_lit(l, 0));
}

lambert_status texels_light(job *j, const texel_map *map, bool direct, xyz *lux,
                            double *error_percent) {
    light_pass l = {j, map, .lux = lux};
    TRY(ALLOCATE(&j->scratch.host, l.noise, map->count, j->error));
    lambert_status status = add_filtered_light(&l, direct);
    arena_release(&l.filter.memory);
    TRY(status);
    job_progress(j, 0.75);
    if (direct && has_enumerated_lights(map->world->lights))
        TRY(add_enumerated_lights(&l));
    *error_percent = error_percent_of(map->world, mean_noise(&l));
    return texels_fix_leaks(map, lux, &j->scratch.host, j->error);
}
