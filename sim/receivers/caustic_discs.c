/* Density estimation at sensors: photons count where they cross a disc in the sensor's plane, which
 * ends at any wall. A wide disc blurs and a narrow one is noisy, so each sensor has several, and
 * reads the one whose error is estimated to be least.
 *
 * The photons come in rounds. Each round starts afresh, and uses what the last has shown: where to
 * aim, which images to evaluate exactly, which of the sun's highlights to leave to rays, and how
 * much of a rough lobe's light to leave to connections. */
#include "sim/receivers/caustic_images.h"

#include <float.h>

#include "base/sampling.h"
#include "scene/material/surface.h"

/* The radius of the widest disc, over the mean free path. */
#define RADIUS_PER_FREE_PATH 0.4

/* Sums over the photons in part of a disc, in units of their plan. */
typedef struct tally {
    double flux, squares;
    double named_flux; /* of those that name an image */
} tally;

static void add_tally(tally *sum, const tally *part) {
    *sum = (tally){sum->flux + part->flux, sum->squares + part->squares,
                   sum->named_flux + part->named_flux};
}

typedef struct disc_sums {
    tally bins[DISC_RINGS][DISC_SECTORS]; /* from the outermost ring */
    tally connections;                    /* for each m2 */
} disc_sums;

typedef struct disc_set {
    const receiver *sensors;
    caustic_reading *readings;
    sensor_disc *discs;
    double *photon_lux; /* by sensor: what a lone photon would bring, as its disc's error tells */
    double *least_area_m2; /* by sensor: of the discs that it has read */
    image_set images;
    bool has_highlights; /* see sun_highlight */
    size_t active_count;
    uint *active; /* the sensors that need more photons */
    device_buffer *strata, *importance;
} disc_set;

/* ---- Discs ---- */

/* How far a sector may reach, by what the ray along one of its sides has hit. */
static double reach_before(surface_point wall, xyz centre) {
    if (wall.side == NONE)
        return HUGE_VAL;
    return vec_length(vec_sub(unpack(wall.position), unpack(centre))) * cos(PI / DISC_SECTORS);
}

/* A sector reaches as far as a flat wall allows that the rays along its two sides have hit. */
static lambert_status lay_out_discs(job *j, const world *w, const receiver *sensors, size_t count,
                                    sensor_disc *discs) {
    ray *rays;
    ray_result *hits;
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, DISC_SECTORS * count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, hits, DISC_SECTORS * count, j->error));
    for (size_t i = 0; i < DISC_SECTORS * count; i++) {
        const oriented_point *at = &sensors[i / DISC_SECTORS].point;
        double turn = (double)(i % DISC_SECTORS) / DISC_SECTORS;
        rays[i] = (ray){at->position, pack(cone_direction(unpack(at->normal), 0, turn))};
    }
    TRY(query_rays(j, w->geometry, w->transport, rays, DISC_SECTORS * count, hits));
    float radius_m = (float)(RADIUS_PER_FREE_PATH * w->transport->mean_free_path_m);
    for (size_t i = 0; i < count; i++) {
        const oriented_point *at = &sensors[i].point;
        discs[i] = (sensor_disc){at->position, at->normal, rays[DISC_SECTORS * i].direction,
                                 .radius = radius_m};
        const ray_result *own = hits + DISC_SECTORS * i;
        for (size_t k = 0; k < DISC_SECTORS; k++) {
            double reach_m = lesser(reach_before(own[k].point, at->position),
                                    reach_before(own[(k + 1) % DISC_SECTORS].point, at->position));
            discs[i].reach[k] = (float)lesser(reach_m, radius_m);
        }
    }
    return LAMBERT_OK;
}

static box3 bounds_of(const sensor_disc *disc) {
    vec3 n = unpack(disc->normal), centre = unpack(disc->centre);
    vec3 sines = {hypot(n.y, n.z), hypot(n.z, n.x), hypot(n.x, n.y)};
    return box_grow(
        (box3){vec_madd(centre, sines, -disc->radius), vec_madd(centre, sines, disc->radius)},
        1e-3 * disc->radius + 4 * FLT_EPSILON * vec_length(centre));
}

typedef struct bin_shape {
    double area_m2;
    vec3 middle; /* about its centroid, in the disc's plane */
} bin_shape;

static bin_shape shape_of(const sensor_disc *disc, int ring, int sector) {
    double outer = ldexp(disc->radius, -ring), inner = ring + 1 < DISC_RINGS ? outer / 2 : 0;
    double angle = 2 * PI * (sector + 0.5) / DISC_SECTORS;
    outer = clamp(disc->reach[sector], inner, outer);
    return (bin_shape){(outer * outer - inner * inner) * PI / DISC_SECTORS,
                       vec_scale((vec3){cos(angle), sin(angle), 0}, hypot(outer, inner) / sqrt(2))};
}

/* ---- Photons ---- */

/* Gives a run the active sensors' discs, their tree and their sums. */
static lambert_status upload_discs(const job *j, const disc_set *set, workspace *memory,
                                   photon_run *run) {
    size_t leaves = 2, count = set->active_count;
    while (leaves < count)
        leaves *= 2;
    sensor_disc *discs;
    disc_bounds *tree;
    TRY(ALLOCATE_UNSET(&memory->host, discs, count, j->error));
    TRY(ALLOCATE(&memory->host, tree, 2 * leaves, j->error));
    for (size_t i = 0; i < count; i++)
        discs[i] = set->discs[set->active[i]];
    for (size_t node = 2 * leaves - 1; node > 0; node--) {
        box3 box = node >= leaves && node < leaves + count ? bounds_of(&discs[node - leaves])
                                                           : box_empty();
        for (size_t child = 2 * node; child < 2 * node + 2 && node < leaves; child++)
            box = box_join(box, (box3){unpack(tree[child].low), unpack(tree[child].high)});
        tree[node] = (disc_bounds){pack(box.min), pack(box.max)};
    }
    device_buffer *sent_discs, *sent_tree, *sums;
    TRY(BUFFER_CREATE(&memory->device, &sent_discs, sensor_disc, count, discs, j->error));
    TRY(BUFFER_CREATE(&memory->device, &sent_tree, disc_bounds, 2 * leaves, tree, j->error));
    TRY(BUFFER_CREATE(&memory->device, &sums, uint, DISC_WORDS * count, NULL, j->error));
    run->discs = sent_discs;
    run->disc_tree = sent_tree;
    run->disc_sums = sums;
    return LAMBERT_OK;
}

static tally read_tally(const uint *words) {
    return (tally){fixed_value(words), fixed_value(words + 2), fixed_value(words + 4)};
}

static disc_sums read_sums(const uint *words) {
    disc_sums sums;
    for (int ring = 0; ring < DISC_RINGS; ring++)
        for (int sector = 0; sector < DISC_SECTORS; sector++, words += BIN_WORDS)
            sums.bins[ring][sector] = read_tally(words);
    sums.connections = read_tally(words);
    return sums;
}

/* ---- Estimates ---- */

/* The flux density in the rings from one inward, in the sums' units. */
typedef struct density {
    double mean, noise;
    double named;  /* the part of the mean whose photons name an image */
    double spread; /* the root mean square by which its bins are shown to differ from a plane */
    double area_m2;
} density;

/* In standard errors: a smaller difference between bins may be noise. */
#define SPREAD_SIGNIFICANCE 2

/* The least-squares gradient of the flux density, from sums over the bins. */
typedef struct gradient_fit {
    vec3 position, flux_position; /* area times position; flux times position */
    double xx, xy, yy;            /* area times the products of the coordinates */
} gradient_fit;

/* A gradient does not blur the mean at the centroid, but an edge does. So this returns the mean
 * square of the fitted gradient, less the square of its change from there to the sensor. */
static double harmless_spread(gradient_fit fit, double area_m2, double mean) {
    vec3 c = vec_scale(fit.position, 1 / area_m2);
    vec3 moment = vec_scale(vec_madd(fit.flux_position, fit.position, -mean), 1 / area_m2);
    double xx = fit.xx / area_m2 - c.x * c.x, xy = fit.xy / area_m2 - c.x * c.y,
           yy = fit.yy / area_m2 - c.y * c.y, determinant = xx * yy - xy * xy;
    if (!(determinant > 1e-6 * pow(xx + yy, 2)))
        return 0;
    vec3 gradient = vec_scale(
        (vec3){yy * moment.x - xy * moment.y, xx * moment.y - xy * moment.x, 0}, 1 / determinant);
    return vec_dot(gradient, moment) - pow(vec_dot(gradient, c), 2);
}

/* A disc that few photons have crossed may have missed one more, of the flux `typical`. The spread
 * is the excess of a chi-squared statistic. */
static density density_within(const sensor_disc *disc, const disc_sums *sums, int first_ring,
                              double typical) {
    tally all = {0, typical * typical, 0};
    gradient_fit fit = {0};
    double area_m2 = 1e-30, flux_density = 0, freedom = -1;
    for (int ring = first_ring; ring < DISC_RINGS; ring++)
        for (int sector = 0; sector < DISC_SECTORS; sector++) {
            const tally *own = &sums->bins[ring][sector];
            bin_shape bin = shape_of(disc, ring, sector);
            if (bin.area_m2 <= 0)
                continue;
            add_tally(&all, own);
            area_m2 += bin.area_m2;
            flux_density += (own->flux * own->flux - own->squares) / bin.area_m2;
            freedom++;
            vec3 weighted = vec_scale(bin.middle, bin.area_m2);
            fit = (gradient_fit){
                vec_add(fit.position, weighted), vec_madd(fit.flux_position, bin.middle, own->flux),
                fit.xx + weighted.x * bin.middle.x, fit.xy + weighted.x * bin.middle.y,
                fit.yy + weighted.y * bin.middle.y};
        }
    double mean = all.flux / area_m2, variance = all.squares / (area_m2 * area_m2);
    double spread = flux_density / area_m2 - (mean * mean - variance) -
                    (harmless_spread(fit, area_m2, mean) - 2 * variance);
    double doubt = SPREAD_SIGNIFICANCE * sqrt(2 * greater(freedom, 0)) * variance;
    return (density){mean, sqrt(variance), all.named_flux / area_m2,
                     sqrt(greater(spread - doubt, 0)), area_m2};
}

/* A disc's blur is a third of its difference from the next wider one where the light is smooth, and
 * all of it beside a wall. */
#define BLUR_PER_DIFFERENCE 0.5

/* Where the light has a pattern, as under a faceted reflector, the means of wide discs agree though
 * the centre is as far from them as any bin. So the spread counts as blur too, in its disc and in
 * all wider ones. The result's `noise` is its whole error. If no photon has come, one of the flux
 * `unseen` may have been missed. */
static density estimate_disc(const sensor_disc *disc, const disc_sums *sums, double unseen) {
    tally all = {0};
    for (int ring = 0; ring < DISC_RINGS; ring++)
        for (int sector = 0; sector < DISC_SECTORS; sector++)
            add_tally(&all, &sums->bins[ring][sector]);
    double typical = all.flux > 0 ? all.squares / all.flux : unseen, spread = 0;
    density own = density_within(disc, sums, DISC_RINGS - 1, typical), best = {.noise = HUGE_VAL};
    for (int ring = DISC_RINGS - 1; ring > 0; ring--) {
        density wider = density_within(disc, sums, ring - 1, typical);
        spread = greater(own.spread, spread);
        double blur = greater(BLUR_PER_DIFFERENCE * fabs(own.mean - wider.mean), spread);
        double error = hypot(greater(own.noise, wider.noise), blur);
        if (error <= best.noise)
            best = (density){own.mean, error, .named = own.named, .area_m2 = own.area_m2};
        own = wider;
    }
    return best;
}

/* ---- The sun's highlights ---- */

enum { HIGHLIGHT_BATCH_RAYS = 64 };

static bool has_highlights(const world *w) {
    bool is_rough = false;
    for (size_t i = 0; i < w->scene->material_count; i++)
        is_rough |= material_is_specular(&w->scene->materials[i]) &&
                    !material_is_mirror(&w->scene->materials[i]);
    return is_rough && w->lights->caustics.sunlit->count > 0;
}

/* The active sensors share about as many rays as there are photons. */
static uint highlight_batches(const disc_set *set, uint photons) {
    uint batches = REPLICAS;
    while (2 * set->active_count * batches * HIGHLIGHT_BATCH_RAYS <= photons)
        batches *= 2;
    return batches;
}

/* Adds the highlights up to each disc's limit. */
static lambert_status add_highlights(const job *j, const world *w, const disc_set *set,
                                     const photon_run *run, arena *scratch) {
    receiver *receivers;
    estimate *found;
    TRY(ALLOCATE_UNSET(scratch, receivers, set->active_count, j->error));
    TRY(ALLOCATE_UNSET(scratch, found, REPLICAS * set->active_count, j->error));
    for (size_t i = 0; i < set->active_count; i++) {
        receivers[i] = set->sensors[set->active[i]];
        receivers[i].max_highlight = set->discs[set->active[i]].max_highlight;
    }
    gather_plan plan = {.rays = HIGHLIGHT_BATCH_RAYS,
                        .flags = GATHER_HIGHLIGHTS | guiding_flag(w->lights),
                        .seed = w->lights->caustics.plan.seed + run->stream};
    TRY(gather_estimates(j, w,
                         &(gather_request){set->active_count, receivers, plan,
                                           .batches = highlight_batches(set, run->photons.count),
                                           .in_replicas = true},
                         found));
    for (size_t i = 0; i < set->active_count; i++) {
        double lux[REPLICAS];
        for (size_t k = 0; k < REPLICAS; k++)
            lux[k] = luminance(unpack(found[REPLICAS * i + k].lux));
        caustic_reading *own = &set->readings[set->active[i]];
        own->lux += replica_mean(lux);
        own->error_lux = hypot(own->error_lux, replica_error(lux));
    }
    return LAMBERT_OK;
}

/* ---- Rounds ---- */

/* In the patches' photons: the first round has half as many, and the last at most so many. */
enum { MAX_PHOTON_FACTOR = 32 };

/* See image_plan. */
enum { PHOTONS_PER_IMAGE_SAMPLE = 256, MIN_IMAGE_SAMPLES = 256 };

/* The tolerance widens as the work grows. */
static double tolerance_factor(const world *w, uint photons) {
    return photons < caustic_photons(w) ? 1 : photons < 4 * caustic_photons(w) ? 1.3 : 1.7;
}

/* Reads the discs and the images. The photons of an image that was not yet known stand for its
 * light, and their difference from that light is an error. */
static lambert_status read_round(job *j, const world *w, disc_set *set, const photon_run *run,
                                 uint round, workspace *memory) {
    uint *words;
    image_sum *images;
    TRY(ALLOCATE_UNSET(&memory->host, words, run->disc_sums->count, j->error));
    TRY(ALLOCATE(&memory->host, images, set->active_count, j->error));
    TRY(buffer_read(run->disc_sums, 0, run->disc_sums->count, words, j->error));
    TRY(images_add_named(j, w, run, memory, &set->images));
    TRY(images_sum(j, w, &set->images, run->discs,
                   (uint)max_size(run->photons.count / PHOTONS_PER_IMAGE_SAMPLE, MIN_IMAGE_SAMPLES),
                   memory, images));
    double unit_lm = w->lights->caustics.plan.unit_lm, photon_lm = unit_lm / run->photons.count;
    for (size_t i = 0; i < set->active_count; i++) {
        disc_sums sums = read_sums(words + DISC_WORDS * i);
        density found =
            estimate_disc(&set->discs[set->active[i]], &sums, set->has_highlights && round == 0);
        caustic_reading *own = &set->readings[set->active[i]];
        own->lux = photon_lm * (found.mean + sums.connections.flux) + images[i].known_lux;
        own->error_lux =
            sqrt(photon_lm * photon_lm * (found.noise * found.noise + sums.connections.squares) +
                 images[i].variance + pow(photon_lm * found.named - images[i].new_lux, 2));
        set->least_area_m2[set->active[i]] =
            lesser(found.area_m2, set->least_area_m2[set->active[i]]);
        set->photon_lux[set->active[i]] =
            found.mean > 0 ? unit_lm * found.noise * found.noise / found.mean : HUGE_VAL;
    }
    return LAMBERT_OK;
}

static lambert_status run_round(job *j, const world *w, disc_set *set, uint round, uint photons,
                                workspace *memory) {
    photon_run run = {{0, photons}, set->strata, 1 + round, .importance = set->importance};
    TRY(upload_discs(j, set, memory, &run));
    TRY(images_prepare_run(j, &set->images, memory, &run));
    TRY(caustics_trace(j, w, &run));
    TRY(read_round(j, w, set, &run, round, memory));
    return set->has_highlights && round > 0 ? add_highlights(j, w, set, &run, &memory->host)
                                            : LAMBERT_OK;
}

/* Sets the light to which the discs' errors are relative. */
static void update_lux(const disc_set *set, size_t count) {
    double sum_lux = 0;
    for (size_t i = 0; i < count; i++)
        sum_lux += set->readings[i].lux;
    for (size_t i = 0; i < count; i++)
        set->discs[i].lux = (float)greater(set->readings[i].other_lux + set->readings[i].lux,
                                           DARKNESS_FRACTION * sum_lux / (double)count);
}

/* Keeps the sensors whose relative error is above the tolerance. Returns the largest error. */
static double keep_uncertain(disc_set *set, double tolerance) {
    size_t kept = 0;
    double worst = 0;
    for (const uint *i = set->active; i < set->active + set->active_count; i++) {
        double error = set->readings[*i].error_lux / set->discs[*i].lux;
        worst = greater(error, worst);
        if (error > tolerance)
            set->active[kept++] = *i;
    }
    set->active_count = kept;
    return worst;
}

/* A connection has no blur, so it may bring this many times as much as a photon in the least disc
 * that its sensor has read. That is at first the disc with this fraction of the radius. */
#define CONNECTION_FACTOR 4
#define FIRST_RADIUS_FRACTION 0.25

/* A photon matters to a sensor by the fraction of its light that it brings. The limit on highlights
 * lets one ray bring as much as one photon does. */
static void weigh_discs(const disc_set *set, uint photons) {
    double least_lux = HUGE_VAL, rays = HIGHLIGHT_BATCH_RAYS * highlight_batches(set, photons);
    double connected = lesser(MAX_CONNECTIONS / (double)set->active_count, 1);
    for (const uint *i = set->active; i < set->active + set->active_count; i++)
        least_lux = lesser(set->discs[*i].lux, least_lux);
    for (const uint *i = set->active; i < set->active + set->active_count; i++) {
        set->discs[*i].importance = (float)(least_lux / set->discs[*i].lux);
        set->discs[*i].max_density =
            (float)(CONNECTION_FACTOR * connected / set->least_area_m2[*i]);
        if (set->has_highlights)
            set->discs[*i].max_highlight =
                (float)lesser(set->photon_lux[*i] / photons * rays / PI, FLT_MAX);
    }
}

/* The first round is aimed at the patches, and each later one where the last has met the discs. */
lambert_status caustics_at_sensors(job *j, const world *w, const receiver *sensors, size_t count,
                                   double tolerance, caustic_reading *readings) {
    const caustics *c = &w->lights->caustics;
    if (c->plan.sources == 0)
        return LAMBERT_OK;
    disc_set set = {sensors, readings, .has_highlights = has_highlights(w), .active_count = count};
    device_pool *pool = &j->scratch.device;
    TRY(ALLOCATE_UNSET(&j->scratch.host, set.discs, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.photon_lux, count, j->error));
    TRY(ALLOCATE(&j->scratch.host, set.least_area_m2, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, set.active, count, j->error));
    TRY(BUFFER_CREATE(pool, &set.importance, uint, 2 * CAUSTIC_STRATA, NULL, j->error));
    TRY(BUFFER_CREATE(pool, &set.strata, uint, c->strata->count, NULL, j->error));
    TRY(buffer_copy(set.strata, c->strata, c->strata->count, j->error));
    TRY(lay_out_discs(j, w, sensors, count, set.discs));
    TRY(images_begin(j, w, &set.images));
    for (uint i = 0; i < count; i++) {
        set.active[i] = i;
        set.least_area_m2[i] = PI * pow(FIRST_RADIUS_FRACTION * set.discs[i].radius, 2);
    }
    update_lux(&set, count);
    uint photons = caustic_photons(w) / 2, most = MAX_PHOTON_FACTOR * caustic_photons(w);
    for (uint round = 0; set.active_count > 0 && photons <= most; round++) {
        weigh_discs(&set, photons);
        workspace memory = workspace_on(j->device);
        lambert_status status = run_round(j, w, &set, round, photons, &memory);
        workspace_release(&memory);
        TRY(status);
        update_lux(&set, count);
        double worst = keep_uncertain(&set, tolerance_factor(w, photons) * tolerance);
        /* Aiming and twice the photons will about halve the errors. */
        bool is_near = worst < 2 * tolerance_factor(w, 2 * photons) * tolerance;
        photons *= is_near || 2 * photons == most ? 2 : 4;
        TRY(caustics_aim(j, set.importance, set.strata));
        TRY(buffer_clear(set.importance, j->error));
    }
    return LAMBERT_OK;
}
