/* The light that arrives at probes, by direction. A probe is the six faces of a small cube, and
 * each face takes the samples that a sensor would. A sample's illuminance, over the sum of the
 * faces' cosines to its direction, is light at normal incidence, and so serves every normal. */
#include <string.h>

#include "bake/gltf/axes.h"
#include "bake/probes/probe.h"
#include "bake/probes/types.h"
#include "bake/raster.h"
#include "base/threads.h"

/* ---- Bins ---- */

/* The mean positive part of cosines that lie evenly within `spread` of `cosine`. */
static double clamped_mean(double cosine, double spread) {
    double within = clamp(cosine + spread, 0, 2 * spread);
    return greater(cosine - spread, 0) + within * within * (0.25 / spread);
}

void incident_lux(const incident_light *light, size_t count, vec3 *normals, vec3 *lux) {
    for (size_t i = 0; i < count; i++) {
        point2 even = lattice_point(i, count);
        normals[i] = cone_direction((vec3){0, 0, 1}, 1 - 2 * even.x, even.y);
        lux[i] = (vec3){0};
    }
    for (const direction_bin *next = light->bins; next < light->bins + BIN_COUNT; next++) {
        direction_bin bin = *next;
        if (!(luminance(bin.lux) > 0))
            continue;
        double spread = sqrt(3 * greater(1 - vec_length(bin.direction), 1e-15));
        for (size_t i = 0; i < count; i++)
            lux[i] =
                vec_madd(lux[i], bin.lux, clamped_mean(vec_dot(bin.direction, normals[i]), spread));
    }
}

static size_t bin_along(double place) {
    return (size_t)clamp((place + 1) * BINS_ACROSS / 2, 0, BINS_ACROSS - 1);
}

void add_to_bin(incident_light *light, bin_layer layer, vec3 lux, vec3 direction) {
    vec3 on = vec_scale(direction, 1 / sum_of_cosines(direction));
    size_t row = (2 * (size_t)layer + (on.y < 0)) * BINS_ACROSS + bin_along(on.x + on.z);
    direction_bin *bin = &light->bins[row * BINS_ACROSS + bin_along(on.x - on.z)];
    bin->lux = vec_add(bin->lux, lux);
    bin->direction = vec_madd(bin->direction, vec_sub(direction, bin->direction),
                              luminance(lux) / luminance(bin->lux));
}

/* ---- Sets of probes ---- */

/* Probes whose caustics are found together. */
typedef struct probe_set {
    job *job;
    const world *world;
    bool direct;
    size_t count;
    light_probe *const *probes;
    receiver *faces;           /* FACES for each, with seeds that count up over all sets */
    uint *spaces;              /* by face */
    caustic_reading *readings; /* by face; NULL without caustics */
    const photon_map *photons;
} probe_set;

/* ---- Rays and samples of lights ----
 * They come in blocks, whose scatter tells when a probe has enough. */

enum { BLOCK_RAYS = 256, GROUP_PROBES = 64, CHECKED_NORMALS = 32 };

/* Fewer blocks could all miss a rare bright path. */
enum { MIN_BLOCKS = 16 };

/* Past as many blocks as a sensor has batches, only a probe whose noise is this many times the
 * usual goes on, with up to LATE_BLOCK_FACTOR times the blocks. */
#define LATE_TOLERANCE 1.5
enum { LATE_BLOCK_FACTOR = 8 };

typedef struct accumulator {
    size_t index;         /* in the set */
    bool is_noisy;        /* and so active */
    incident_light light; /* the sum of the blocks, until the probe is done */
    double sums[CHECKED_NORMALS], squares[CHECKED_NORMALS]; /* of the blocks' illuminance */
} accumulator;

/* The probes that are sampled together. The other arrays are for one block of the active ones. */
typedef struct probe_group {
    accumulator *probes;
    size_t active_count;
    accumulator *active[GROUP_PROBES];
    fit *fits[GROUP_PROBES];
    uint drawn_samples, light_samples; /* for each face; the latter include the former */
    estimate *estimates;
    pilot_sample *rays;
    probe_sample *samples;
} probe_group;

static gather_plan plan_probe_rays(const probe_set *set) {
    const world *w = set->world;
    gather_plan plan =
        plan_rays(w, (set->direct ? GATHER_SKY : 0) | GATHER_REFLECTED, 1, STREAM_SENSORS);
    plan.near = sensor_near_field(w);
    plan.flags &= ~GATHER_CAUSTICS; /* see caustics.c */
    return plan;
}

/* A batch is one ray, so its pilot tells the direction of its estimate. */
static lambert_status cast_rays(const probe_set *set, const probe_group *g, uint block,
                                const device_buffer *faces, device_pool *pool) {
    const job *j = set->job;
    size_t count = faces->count * BLOCK_RAYS;
    device_buffer *estimates, *rays;
    TRY(BUFFER_CREATE(pool, &estimates, estimate, count, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &rays, pilot_sample, count, NULL, j->error));
    receiver_set receivers = {
        faces->count, faces, {block * BLOCK_RAYS, BLOCK_RAYS}, estimates, .pilots = rays};
    TRY(gather(j, set->world, &receivers, plan_probe_rays(set)));
    TRY(buffer_read(estimates, 0, count, g->estimates, j->error));
    return buffer_read(rays, 0, count, g->rays, j->error);
}

static lambert_status sample_block(const probe_set *set, const probe_group *g, uint block,
                                   device_pool *pool) {
    const job *j = set->job;
    receiver faces[FACES * GROUP_PROBES];
    uint spaces[FACES * GROUP_PROBES], count = FACES * (uint)g->active_count;
    for (size_t i = 0; i < count; i++) {
        faces[i] = set->faces[FACES * g->active[i / FACES]->index + i % FACES];
        spaces[i] = set->spaces[FACES * g->active[i / FACES]->index + i % FACES];
    }
    device_buffer *sent_faces, *sent_spaces, *samples;
    TRY(BUFFER_CREATE(pool, &sent_faces, receiver, count, faces, j->error));
    TRY(cast_rays(set, g, block, sent_faces, pool));
    if (g->light_samples == 0)
        return LAMBERT_OK;
    device_launch launch =
        world_launch(set->world, "sample_probe_lights", (size_t)count * g->light_samples, 2);
    TRY(BUFFER_CREATE(pool, &sent_spaces, uint, count, spaces, j->error));
    TRY(BUFFER_CREATE(pool, &samples, probe_sample, launch.items, NULL, j->error));
    LAUNCH_ARGS(&launch, sent_faces, sent_spaces, VALUE(uint, count), VALUE(uint, g->light_samples),
                VALUE(uint, g->drawn_samples), VALUE(uint, block),
                VALUE(uint, stream_seed(set->world->scene, STREAM_DIRECT)), samples);
    TRY(run_on_ranks(&launch, samples, j->error));
    return buffer_read(samples, 0, launch.items, g->samples, j->error);
}

static void add_sample(incident_light *light, bin_layer layer, const transform *to_gltf, vec3 lux,
                       xyz towards) {
    if (!(luminance(lux) > 0))
        return;
    vec3 direction = vec_unit(transform_vector(to_gltf, unpack(towards)));
    add_to_bin(light, layer, vec_scale(lux, 1 / sum_of_cosines(direction)), direction);
}

/* Counts the latest block. Returns the largest relative standard error of any normal. */
static double update_noise(accumulator *own, uint blocks, double dark_lux) {
    vec3 normals[CHECKED_NORMALS], lux[CHECKED_NORMALS];
    double worst = 0;
    incident_lux(&own->light, CHECKED_NORMALS, normals, lux);
    for (size_t i = 0; i < CHECKED_NORMALS; i++) {
        double sum = luminance(lux[i]);
        own->squares[i] += pow(sum - own->sums[i], 2);
        own->sums[i] = sum;
        worst = greater(worst, (own->squares[i] - sum * sum / blocks) /
                                   pow(greater(sum, blocks * dark_lux + 1e-30), 2));
    }
    return sqrt(worst);
}

static bool needs_more(const quality_preset *preset, uint blocks, double noise) {
    if (blocks < preset->most_batches)
        return blocks < MIN_BLOCKS || noise > preset->sensor_promise;
    return blocks < LATE_BLOCK_FACTOR * preset->most_batches &&
           noise > LATE_TOLERANCE * preset->sensor_promise;
}

/* Adds the samples of the active probe in `slot`, and fits it if that is its last block. */
static void add_block(const probe_set *set, const probe_group *g, size_t slot, uint blocks) {
    const quality_preset *preset = &set->world->preset;
    accumulator *own = g->active[slot];
    transform to_gltf = to_gltf_axes(set->world->scene);
    size_t rays = (size_t)FACES * BLOCK_RAYS, samples = (size_t)FACES * g->light_samples;
    for (size_t i = slot * rays; i < (slot + 1) * rays; i++)
        add_sample(&own->light, GATHERED_LAYER, &to_gltf,
                   vec_scale(unpack(g->estimates[i].lux), 1.0 / BLOCK_RAYS), g->rays[i].direction);
    for (size_t i = slot * samples; i < (slot + 1) * samples; i++)
        add_sample(&own->light, DIRECT_LAYER, &to_gltf, unpack(g->samples[i].lux),
                   g->samples[i].direction);
    double noise = update_noise(own, blocks, set->world->radiosity->verdict.sensors.dark_lux);
    own->is_noisy = needs_more(preset, blocks, noise);
    if (own->is_noisy)
        return;
    for (direction_bin *bin = own->light.bins; bin < own->light.bins + BIN_COUNT; bin++)
        bin->lux = vec_scale(bin->lux, 1.0 / blocks);
    light_probe *probe = set->probes[own->index];
    if (set->readings)
        noise = hypot(noise, add_caustics(set->photons,
                                          unpack(set->faces[FACES * own->index].point.position),
                                          set->readings + FACES * own->index, &own->light));
    probe->error = hypot(probe_fit(g->fits[slot], &own->light, preset->picture_promise, probe),
                         error_percent_of(set->world, noise) / 100);
}

static lambert_status light_group(const probe_set *set, size_t first, probe_group *g) {
    g->active_count = min_size(GROUP_PROBES, set->count - first);
    for (size_t i = 0; i < g->active_count; i++) {
        memset(&g->probes[i], 0, sizeof g->probes[i]);
        g->probes[i].index = first + i;
        g->active[i] = &g->probes[i];
    }
    for (uint block = 0; g->active_count > 0; block++) {
        device_pool pool = {.device = set->job->device};
        lambert_status status = sample_block(set, g, block, &pool);
        pool_release(&pool);
        TRY(status);
        IN_PARALLEL(g->active_count * BIN_COUNT * CHECKED_NORMALS)
        for (size_t i = 0; i < g->active_count; i++)
            add_block(set, g, i, block + 1);
        size_t kept = 0;
        for (size_t i = 0; i < g->active_count; i++)
            if (g->active[i]->is_noisy)
                g->active[kept++] = g->active[i];
        g->active_count = kept;
    }
    return LAMBERT_OK;
}

static lambert_status allocate_group(const probe_set *set, size_t probes, probe_group *g) {
    job *j = set->job;
    const world *w = set->world;
    const light_setup *header = &w->lights->header;
    *g = (probe_group){0};
    if (set->direct && has_sampled_lights(w->lights))
        g->light_samples = g->drawn_samples = PROBE_DRAWN_KINDS * PROBE_DRAWN_SAMPLES;
    if (set->direct && has_enumerated_lights(w->lights))
        g->light_samples +=
            PROBE_ENUMERATED_SAMPLES * (header->enumerated_count + 1) * (header->mirror_count + 1);
    for (size_t i = 0; i < probes; i++)
        TRY(fit_create(&j->scratch.host, &g->fits[i], j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, g->probes, probes, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, g->estimates, probes * FACES * BLOCK_RAYS, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, g->rays, probes * FACES * BLOCK_RAYS, j->error));
    return ALLOCATE_UNSET(&j->scratch.host, g->samples, probes * FACES * g->light_samples,
                          j->error);
}

/* ---- All probes ---- */

enum { SET_PROBES = 2048 };

/* `first` and `all` count the probes of all sets. */
static lambert_status light_set(probe_set *set, size_t first, size_t all) {
    job *j = set->job;
    const world *w = set->world;
    transform to_scene = from_gltf_axes(w->scene);
    size_t count = FACES * set->count;
    probe_group group;
    TRY(allocate_group(set, min_size(set->count, GROUP_PROBES), &group));
    TRY(ALLOCATE(&j->scratch.host, set->faces, count, j->error));
    for (size_t i = 0; i < count; i++)
        set->faces[i] = receiver_at(
            pack(mesh_point(&w->geometry->mesh, set->probes[i / FACES]->position)),
            pack(transform_vector(&to_scene, cube_normal(i % FACES))), (uint)(FACES * first + i));
    TRY(spaces_of_receivers(j, w->geometry, w->transport, set->faces, count, &set->spaces));
    if (set->direct && has_caustics(w)) {
        TRY(read_caustics(j, w, set->faces, count, &set->readings));
        TRY(photon_map_build(j, w, &set->photons));
    }
    for (size_t done = 0; done < set->count; done += GROUP_PROBES) {
        job_progress(j, (double)(first + done) / (double)all);
        TRY(light_group(set, done, &group));
    }
    return LAMBERT_OK;
}

lambert_status probes_light(job *j, const world *w, bool direct, light_probe *const *probes,
                            size_t count) {
    for (size_t first = 0; first < count; first += SET_PROBES) {
        probe_set set = {j, w, direct, min_size(SET_PROBES, count - first),
                         .probes = probes + first};
        TRY(light_set(&set, first, count));
        workspace_release(&j->scratch);
    }
    return LAMBERT_OK;
}
