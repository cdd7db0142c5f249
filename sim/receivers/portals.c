#include "sim/receivers/portals.h"

#include "base/sampling.h"
#include "base/sort.h"
#include "sim/receivers/pilot_photons.h"

/* ---- Fitting boxes ----
 * The places where bright rays are densest are clustered top-down, as in a binned BVH builder. */

enum {
    VOXELS_PER_PATH = 6,
    MAX_STEPS = 96,
    COUNTERS_PER_RAY = 128,
    SPLIT_BINS = 16,
    MIN_BOX_POINTS = 4
};

/* A ray's end counts double, since the surface there leaves half of the voxel empty. */
#define END_WEIGHT 2

/* In log-likelihood. Smaller gains come by chance, and would leave holes between the boxes. */
#define MIN_SPLIT_GAIN 10

typedef struct dense_point {
    vec3 position;
    const pilot_sample *ray; /* on which it lies */
} dense_point;

typedef struct density_grid {
    double voxel_m;
    size_t count;
    uint *counters; /* of rays, by a hash of the voxel */
} density_grid;

static int count_steps(const density_grid *density, const pilot_sample *r) {
    return (int)lesser(r->distance / density->voxel_m, MAX_STEPS) + 1;
}

/* Points a voxel apart; the last is the ray's end, if it has one. */
static vec3 point_at(const density_grid *density, const pilot_sample *r, int step) {
    bool end = step == count_steps(density, r) - 1 && isfinite(r->distance);
    return vec_madd(unpack(r->origin), unpack(r->direction),
                    end ? r->distance : (step + 0.5) * density->voxel_m);
}

static uint *counter_at(const density_grid *density, vec3 point) {
    return &density->counters[hash_bits(morton_code(point, density->voxel_m)) % density->count];
}

static dense_point densest_point(const density_grid *density, const pilot_sample *r) {
    dense_point best = {.ray = r};
    uint max_rays = 0;
    for (int step = 0, steps = count_steps(density, r); step < steps; step++) {
        vec3 point = point_at(density, r, step);
        uint rays = *counter_at(density, point);
        rays *= step == steps - 1 && isfinite(r->distance) ? END_WEIGHT : 1;
        if (rays > max_rays) {
            max_rays = rays;
            best.position = point;
        }
    }
    return best;
}

/* Some points, and the split that lowers their cost most. */
typedef struct point_cluster {
    dense_point *points;
    size_t count;
    box3 box;
    int axis, bin;
    double gain;
} point_cluster;

/* The bounds of `count` points fall short of the region that they came from. */
static box3 pad(box3 box, size_t count, double margin_m) {
    vec3 margin =
        vec_madd((vec3){margin_m, margin_m, margin_m}, box_size(box), 0.02 + 2 / (double)count);
    return (box3){vec_sub(box.min, margin), vec_add(box.max, margin)};
}

/* The negative log-likelihood of rays that cross a box evenly. */
static double cost(box3 box, size_t count, double margin_m) {
    vec3 size = box_size(pad(box, count, margin_m));
    double area = size.x * size.y + size.y * size.z + size.z * size.x;
    return (double)count * log(area / (double)count);
}

static int bin_of(const point_cluster *c, int axis, vec3 point) {
    double offset = vec_axis(vec_sub(point, c->box.min), axis);
    return (int)(offset / (vec_axis(box_size(c->box), axis) + 1e-30) * (SPLIT_BINS - 0.001));
}

static void try_axis(point_cluster *c, int axis, double margin_m) {
    box3 bins[SPLIT_BINS], above[SPLIT_BINS + 1], below = box_empty();
    size_t counts[SPLIT_BINS] = {0}, count = 0;
    for (int i = 0; i < SPLIT_BINS; i++)
        bins[i] = box_empty();
    for (size_t i = 0; i < c->count; i++) {
        int bin = bin_of(c, axis, c->points[i].position);
        bins[bin] = box_include(bins[bin], c->points[i].position);
        counts[bin]++;
    }
    above[SPLIT_BINS] = box_empty();
    for (int i = SPLIT_BINS - 1; i >= 0; i--)
        above[i] = box_join(above[i + 1], bins[i]);
    for (int i = 0; (count += counts[i]) < c->count; i++) {
        below = box_join(below, bins[i]);
        double gain = cost(c->box, c->count, margin_m) - cost(below, count, margin_m) -
                      cost(above[i + 1], c->count - count, margin_m);
        if (gain > c->gain && min_size(count, c->count - count) >= MIN_BOX_POINTS) {
            c->gain = gain;
            c->axis = axis;
            c->bin = i;
        }
    }
}

static point_cluster cluster_of(dense_point *points, size_t count, double margin_m) {
    point_cluster c = {.points = points, .count = count, .box = box_empty()};
    for (size_t i = 0; i < count; i++)
        c.box = box_include(c.box, points[i].position);
    for (int axis = 0; axis < 3; axis++)
        try_axis(&c, axis, margin_m);
    return c;
}

/* Leaves the lower part in `c` and returns the upper. */
static point_cluster split_cluster(point_cluster *c, double margin_m) {
    size_t below = 0;
    for (size_t i = 0; i < c->count; i++) {
        dense_point swapped = c->points[i];
        c->points[i] = c->points[below];
        c->points[below] = swapped;
        below += bin_of(c, c->axis, swapped.position) <= c->bin;
    }
    point_cluster upper = cluster_of(c->points + below, c->count - below, margin_m);
    *c = cluster_of(c->points, below, margin_m);
    return upper;
}

/* Kernels divide a portal's weight by its squared distance. From the origins of the portal's own
 * rays, the result should be their count. */
static double weight_of(const point_cluster *c, box3 box) {
    double radius2 = vec_dot(box_size(box), box_size(box)) / 4, sum = 0;
    for (size_t i = 0; i < c->count; i++) {
        vec3 offset = vec_sub(unpack(c->points[i].ray->origin), box_centre(box));
        sum += log(vec_dot(offset, offset) + radius2);
    }
    return (double)c->count * exp(sum / (double)c->count);
}

static void store_portal(portal_set *portals, size_t index, box3 box, double weight) {
    for (int axis = 0; axis < 3; axis++) {
        portals->low[axis].s[index] = (float)vec_axis(box.min, axis);
        portals->high[axis].s[index] = (float)vec_axis(box.max, axis);
    }
    portals->weight.s[index] = (float)weight;
}

/* Slides a cluster's points along their rays towards its centre, in the metric of its own spread.
 * They gather at the rays' waist, which may be far narrower than a voxel. */
static void focus_cluster(const point_cluster *c) {
    vec3 mean = {0}, spread = {0};
    for (size_t i = 0; i < c->count; i++)
        mean = vec_madd(mean, c->points[i].position, 1 / (double)c->count);
    for (size_t i = 0; i < c->count; i++) {
        vec3 offset = vec_sub(c->points[i].position, mean);
        spread = vec_madd(spread, vec_mul(offset, offset), 1 / (double)c->count);
    }
    double least = 0.03 * vec_largest(spread) + 1e-30;
    vec3 metric = {1 / (spread.x + least), 1 / (spread.y + least), 1 / (spread.z + least)};
    for (dense_point *p = c->points; p < c->points + c->count; p++) {
        vec3 origin = unpack(p->ray->origin), direction = unpack(p->ray->direction);
        vec3 weighted = vec_mul(direction, metric);
        double along = vec_dot(vec_sub(mean, origin), weighted) / vec_dot(direction, weighted);
        p->position = vec_madd(origin, direction, clamp(along, 0, p->ray->distance));
    }
}

static size_t split_points(dense_point *points, size_t count, double margin_m, size_t most,
                           point_cluster *clusters) {
    clusters[0] = cluster_of(points, count, margin_m);
    size_t used = 1;
    while (used < most) {
        point_cluster *best = clusters;
        for (size_t i = 1; i < used; i++)
            best = clusters[i].gain > best->gain ? &clusters[i] : best;
        if (best->gain <= MIN_SPLIT_GAIN)
            break;
        clusters[used++] = split_cluster(best, margin_m);
    }
    return used;
}

/* A bright ray that misses all boxes has a huge weight. So a few wide boxes take some of the rays,
 * around the tight ones that take the rest. */
enum { WIDE_BOXES = 4, TIGHT_BOXES = PORTAL_COUNT - WIDE_BOXES, FOCUS_ROUNDS = 3, FOCUS_STEPS = 6 };
#define WIDE_FRACTION 0.2

static void store_boxes(const point_cluster *clusters, size_t used, index_range slots,
                        double margin_m, double fraction, portal_set *portals) {
    for (size_t i = 0; i < slots.count; i++) {
        const point_cluster *c = &clusters[i < used ? i : 0];
        box3 box = pad(c->box, c->count, margin_m);
        store_portal(portals, slots.first + i, box, i < used ? fraction * weight_of(c, box) : 0);
    }
}

static void fit_boxes(dense_point *points, size_t count, double margin_m, portal_set *portals) {
    point_cluster clusters[TIGHT_BOXES];
    size_t used = split_points(points, count, margin_m, WIDE_BOXES, clusters);
    store_boxes(clusters, used, (index_range){TIGHT_BOXES, WIDE_BOXES}, 4 * margin_m, WIDE_FRACTION,
                portals);
    used = split_points(points, count, margin_m, TIGHT_BOXES, clusters);
    for (int round = 0; round < FOCUS_ROUNDS; round++) {
        for (size_t i = 0; i < FOCUS_STEPS * used; i++)
            focus_cluster(&clusters[i % used]);
        used = split_points(points, count, margin_m, TIGHT_BOXES, clusters);
    }
    store_boxes(clusters, used, (index_range){0, TIGHT_BOXES}, margin_m, 1 - WIDE_FRACTION,
                portals);
}

/* Counts the rays in each voxel, on the scale of the mean free path. */
static lambert_status measure_density(job *j, const transport *t, const pilot_sample *rays,
                                      size_t count, density_grid *density) {
    *density = (density_grid){t->mean_free_path_m / VOXELS_PER_PATH,
                              .count = COUNTERS_PER_RAY * count + 1};
    TRY(ALLOCATE(&j->scratch.host, density->counters, density->count, j->error));
    for (size_t i = 0; i < count; i++)
        for (int step = 0, steps = count_steps(density, &rays[i]); step < steps; step++)
            ++*counter_at(density, point_at(density, &rays[i], step));
    return LAMBERT_OK;
}

/* ---- Bright rays ---- */

enum { PILOT_RAYS = 64, REVERSE_RAYS_PER_PILOT = 4, MOST_COPIES = 4, MIN_PILOTS = 16 };

/* A ray is bright at this many times the mean luminance that its pilot sees. */
#define BRIGHT_CONTRAST 4

typedef struct space_tally {
    size_t lit_pilots, viewed_pilots, patches;
    size_t bright_rays;
    double contrasts; /* of those rays */
    double flux_lm;   /* that the patches reflect */
} space_tally;

/* The bright rays of one round. Each stands for the light of one pilot. */
typedef struct bright_rays {
    size_t count;
    size_t lit_pilots; /* in all spaces */
    pilot_sample *rays;
    keyed *order; /* the key is the ray's space */
    space_tally *tallies;
} bright_rays;

static lambert_status add_bright_ray(job *j, uint space, pilot_sample sample, bright_rays *b) {
    TRY(RESERVE(&j->scratch.host, b->order, b->count + 1, j->error));
    b->order[b->count] = (keyed){space, (uint)b->count};
    b->tallies[space].bright_rays++;
    b->tallies[space].contrasts += sample.contrast;
    return APPEND(&j->scratch.host, b->rays, b->count, j->error, sample);
}

static lambert_status trace_from_pilots(job *j, const world *w, gather_plan plan, bright_rays *b) {
    const transport *t = w->transport;
    const uint *spaces = t->pilot_spaces;
    pilot_sample *samples;
    *b = (bright_rays){0};
    TRY(ALLOCATE(&j->scratch.host, b->tallies, t->space_count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, samples, t->pilot_count, j->error));
    TRY(gather_pilots(j, w, plan, t->pilots, t->pilot_count, NULL, samples));
    for (size_t i = 0; i < t->pilot_count; i++) {
        b->tallies[spaces[i]].lit_pilots += samples[i].contrast > 0;
        b->lit_pilots += samples[i].contrast > 0;
        b->tallies[spaces[i]].viewed_pilots += i < t->viewed_pilots;
        if (samples[i].contrast > BRIGHT_CONTRAST)
            TRY(add_bright_ray(j, spaces[i], samples[i], b));
    }
    return LAMBERT_OK;
}

/* ---- Rays from the bright end ----
 * Pilots hit a small bright surface only by luck. So rays also leave the patches, in proportion to
 * their flux within each space, and count in reverse where they land on a far darker patch. If
 * no pilot has found any light, so do those that escape from a small spot, for the receivers of
 * space 0. */

typedef struct patch_levels {
    double lux, exitance;
} patch_levels;

static lambert_status read_patch_light(job *j, const world *w, patch_levels **light) {
    size_t count = w->transport->patch_count;
    float4 *lux, *reflectance;
    TRY(ALLOCATE_UNSET(&j->scratch.host, lux, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, reflectance, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, *light, count, j->error));
    TRY(buffer_read(w->radiosity->illuminance, 0, count, lux, j->error));
    TRY(buffer_read(w->transport->reflectance, 0, count, reflectance, j->error));
    for (size_t i = 0; i < count; i++)
        (*light)[i] = (patch_levels){luminance(rgb_of(lux[i])),
                                     luminance(vec_mul(rgb_of(lux[i]), rgb_of(reflectance[i])))};
    return LAMBERT_OK;
}

/* Systematic sampling: each space gets `each` sources, or none if it is dark. */
static size_t draw_sources(const transport *t, const patch_levels *light, size_t each,
                           space_tally *tallies, uint *sources) {
    for (size_t i = 0; i < t->patch_count; i++) {
        tallies[t->host_patches[i].space].flux_lm += light[i].exitance * t->host_patches[i].area;
        tallies[t->host_patches[i].space].patches++;
    }
    size_t count = 0;
    double due = 0.5;
    for (uint i = 0; i < t->patch_count; i++) {
        const patch *own = &t->host_patches[i];
        if (light[i].exitance > 0)
            due += (double)each * light[i].exitance * own->area / tallies[own->space].flux_lm;
        while (count < min_size((size_t)due, each * t->space_count))
            sources[count++] = i;
    }
    return count;
}

static lambert_status trace_sources(job *j, const world *w, const uint *sources, size_t count,
                                    ray *rays, ray_result *ends) {
    surface_point *points;
    uint64_t random = (uint64_t)stream_seed(w->scene, STREAM_PILOTS) << 32;
    TRY(draw_patch_points(j, w->transport, sources, count, &points));
    for (size_t i = 0; i < count; i++)
        rays[i] = draw_diffuse_ray(w, points[i], &random);
    return query_rays(j, w->geometry, w->transport, rays, count, ends);
}

/* Patches above this exitance cover less of all surfaces than one of a pilot's rays stands for. */
static double spot_exitance(const transport *t, const patch_levels *light) {
    double flux_lm = 0, area_m2 = 1e-30;
    for (size_t i = 0; i < t->patch_count; i++) {
        flux_lm += light[i].exitance * t->host_patches[i].area;
        area_m2 += t->host_patches[i].area;
    }
    return PILOT_RAYS * flux_lm / area_m2;
}

static pilot_sample reversed_escape(const transport *t, ray r) {
    vec3 direction = unpack(r.direction);
    return (pilot_sample){pack(vec_madd(unpack(r.origin), direction, t->mean_free_path_m)),
                          pack(vec_scale(direction, -1)), .distance = (float)t->mean_free_path_m};
}

static lambert_status trace_from_patches(job *j, const world *w, bright_rays *b) {
    const transport *t = w->transport;
    size_t each = divide_up((size_t)REVERSE_RAYS_PER_PILOT * t->pilot_count, t->space_count);
    patch_levels *light;
    uint *sources;
    ray *rays;
    ray_result *ends;
    TRY(read_patch_light(j, w, &light));
    TRY(ALLOCATE_UNSET(&j->scratch.host, sources, each * t->space_count, j->error));
    size_t count = draw_sources(t, light, each, b->tallies, sources);
    TRY(ALLOCATE_UNSET(&j->scratch.host, rays, count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, ends, count, j->error));
    TRY(trace_sources(j, w, sources, count, rays, ends));
    double due = 0.5, least_escaping = b->lit_pilots == 0 ? spot_exitance(t, light) : HUGE_VAL;
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        uint from = sources[i], to = ends[i].patch;
        if (ends[i].point.side == NONE && light[from].exitance > least_escaping)
            TRY(add_bright_ray(j, 0, reversed_escape(t, rays[i]), b));
        if (to == NONE || !(light[from].exitance > BRIGHT_CONTRAST * light[to].lux))
            continue;
        const patch *lit = &t->host_patches[to];
        const space_tally *there = &b->tallies[lit->space];
        double flux_lm = b->tallies[t->host_patches[from].space].flux_lm / (double)each;
        double fraction = flux_lm / (lit->area * light[to].lux + 1e-30) / (double)there->patches;
        vec3 back = vec_sub(unpack(rays[i].origin), unpack(ends[i].point.position));
        pilot_sample reversed = {ends[i].point.position, pack(vec_unit(back)),
                                 .distance = (float)vec_length(back)};
        due += lesser(fraction * (double)max_size(there->lit_pilots, 1), MOST_COPIES);
        for (; added < (size_t)due; added++)
            TRY(add_bright_ray(j, lit->space, reversed, b));
    }
    return LAMBERT_OK;
}

/* ---- The search ---- */

/* Guiding takes half the rays. It pays once bright rays bring this fraction of the light, and a
 * ray's relative variance is above what guiding leaves. */
#define WORTHWHILE_FRACTION 0.08
/* Unguided pilots usually miss a small bright spot, so this fraction earns a guided round. */
#define FIRST_ROUND_FRACTION 0.003

/* Pilot samples are drawn by their light, so the mean of their contrasts is a ray's variance. */
static bool is_worth_guiding(const space_tally *s, uint flags) {
    double bright = (double)s->bright_rays, lit = (double)s->lit_pilots;
    if (!(flags & GATHER_GUIDED))
        return bright > FIRST_ROUND_FRACTION * lit;
    return bright > WORTHWHILE_FRACTION * lit && s->contrasts > GUIDED_VARIANCE * lit;
}

/* No box is thinner than a fraction of a cell. A space whose pilots have found no light keeps the
 * `portals` of the round before. */
static lambert_status fit_portals(job *j, const world *w, uint flags, const bright_rays *b,
                                  portal_set *portals) {
    const transport *t = w->transport;
    density_grid density;
    dense_point *points;
    TRY(measure_density(j, t, b->rays, b->count, &density));
    TRY(sort_keyed(b->order, b->count, j->error));
    TRY(ALLOCATE_UNSET(&j->scratch.host, points, b->count, j->error));
    for (size_t i = 0; i < b->count; i++)
        points[i] = densest_point(&density, &b->rays[b->order[i].value]);
    w->lights->has_portals = false;
    w->lights->unguided_variance = 0;
    for (size_t space = 0; space < t->space_count; points += b->tallies[space++].bright_rays) {
        const space_tally *own = &b->tallies[space];
        if (is_worth_guiding(own, flags))
            fit_boxes(points, own->bright_rays, t->cell_size_m / 4, &portals[space]);
        else if (own->lit_pilots > 0)
            portals[space] = (portal_set){0};
        if (portals[space].weight.s[0] == 0)
            continue;
        w->lights->has_portals = true;
        if (own->viewed_pilots >= MIN_PILOTS && own->lit_pilots > 0)
            w->lights->unguided_variance =
                greater(own->contrasts / (double)own->lit_pilots, w->lights->unguided_variance);
    }
    return buffer_write(w->lights->portals, 0, t->space_count, portals, j->error);
}

/* The first round reads clusters, in which a small bright spot is wider. The second is guided by
 * what the first found, and reads patches. */
lambert_status portals_find(job *j, const world *w, uint flags) {
    gather_plan plan = {.rays = PILOT_RAYS,
                        .flags = flags,
                        .cluster_angle = LINK_CLUSTER_ANGLE,
                        .seed = stream_seed(w->scene, STREAM_PILOTS)};
    bright_rays bright;
    portal_set *portals;
    TRY(ALLOCATE(&j->scratch.host, portals, w->transport->space_count, j->error));
    TRY(trace_from_pilots(j, w, plan, &bright));
    if (flags & GATHER_REFLECTED)
        TRY(trace_from_patches(j, w, &bright));
    TRY(fit_portals(j, w, plan.flags, &bright, portals));
    if (!w->lights->has_portals)
        return LAMBERT_OK;
    plan.flags |= GATHER_GUIDED;
    plan.cluster_angle = 0;
    plan.seed++;
    TRY(trace_from_pilots(j, w, plan, &bright));
    return fit_portals(j, w, plan.flags, &bright, portals);
}

lambert_status portals_find_for_receivers(job *j, const world *w) {
    return portals_find(j, w, GATHER_SKY | (w->scene->solver.bounces != 0 ? GATHER_REFLECTED : 0));
}
