#include "sim/receivers/portals.h"

#include "base/sampling.h"
#include "base/sort.h"

/* ---- Fitting boxes ----
 * The places where bright rays are densest are clustered top-down, as in a binned BVH builder. */

enum { VOXELS_PER_PATH = 6, MAX_STEPS = 96, COUNTERS = 1 << 18, SPLIT_BINS = 16 };

/* A ray's end counts double, since the surface there leaves half of the voxel empty. */
#define END_WEIGHT 2

typedef struct dense_point {
    vec3 position, origin;
} dense_point;

typedef struct density_grid {
    double voxel_m;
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
    return &density->counters[hash_bits(morton_code(point, density->voxel_m)) % COUNTERS];
}

static dense_point densest_point(const density_grid *density, const pilot_sample *r) {
    dense_point best = {.origin = unpack(r->origin)};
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

static box3 pad(box3 box, double margin_m) {
    vec3 margin = vec_madd((vec3){margin_m, margin_m, margin_m}, box_size(box), 0.03);
    return (box3){vec_sub(box.min, margin), vec_add(box.max, margin)};
}

/* The negative log-likelihood of rays that cross a box evenly. */
static double cost(box3 box, size_t count, double margin_m) {
    vec3 size = box_size(pad(box, margin_m));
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
        if (gain > c->gain) {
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
        vec3 offset = vec_sub(c->points[i].origin, box_centre(box));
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

static void fit_boxes(dense_point *points, size_t count, double margin_m, portal_set *portals) {
    point_cluster clusters[PORTAL_COUNT] = {cluster_of(points, count, margin_m)};
    size_t used = 1;
    while (used < PORTAL_COUNT) {
        point_cluster *best = clusters;
        for (size_t i = 1; i < used; i++)
            best = clusters[i].gain > best->gain ? &clusters[i] : best;
        if (best->gain <= 0)
            break;
        clusters[used++] = split_cluster(best, margin_m);
    }
    for (size_t i = 0; i < PORTAL_COUNT; i++) {
        box3 box = pad(clusters[i < used ? i : 0].box, margin_m);
        store_portal(portals, i, box, i < used ? weight_of(&clusters[i], box) : 0);
    }
}

/* `count` is at least 1. Ray density is measured on the scale of the mean free path, and no box is
 * thinner than a fraction of a cell. */
static lambert_status portals_fit(const pilot_sample *rays, size_t count, double mean_free_path_m,
                                  double cell_size_m, portal_set *portals, arena *scratch,
                                  lambert_error *error) {
    density_grid density = {.voxel_m = mean_free_path_m / VOXELS_PER_PATH};
    dense_point *points;
    TRY(ALLOCATE(scratch, density.counters, COUNTERS, error));
    TRY(ALLOCATE(scratch, points, count, error));
    for (size_t i = 0; i < count; i++)
        for (int step = 0, steps = count_steps(&density, &rays[i]); step < steps; step++)
            ++*counter_at(&density, point_at(&density, &rays[i], step));
    for (size_t i = 0; i < count; i++)
        points[i] = densest_point(&density, &rays[i]);
    fit_boxes(points, count, cell_size_m / 4, portals);
    return LAMBERT_OK;
}

/* ---- Pilot rays ---- */

enum { PILOT_RAYS = 64 };

/* A ray is bright at this many times the mean luminance that its pilot sees. */
#define BRIGHT_CONTRAST 4
/* Another pass over all patches is slow, so after the first bounce only what links would miss
 * counts: this contrast, in this fraction of the light. */
#define HIGHER_ORDER_CONTRAST 100
#define HIGHER_ORDER_FRACTION 0.01
/* Guiding takes half the rays. It pays once bright rays bring this fraction of the light, and add
 * this much to the relative variance of a ray. A pass for bounced light alone needs more. */
#define WORTHWHILE_FRACTION 0.08
#define WORTHWHILE_VARIANCE 1.5
#define BOUNCE_VARIANCE 4
/* Unguided pilots usually miss a small bright spot, so this fraction earns a guided round. */
#define FIRST_ROUND_FRACTION 0.003

/* Pilot samples are drawn by their light, so the mean of their contrasts is a ray's variance. */
static bool is_worth_guiding(const pilot_sample *bright, size_t count, size_t lit, uint flags) {
    if (!(flags & GATHER_GUIDED))
        return (double)count > FIRST_ROUND_FRACTION * (double)lit;
    if (flags & GATHER_HIGHER_ORDER)
        return (double)count > HIGHER_ORDER_FRACTION * (double)lit;
    double contrasts = 0, variance = flags & GATHER_SKY ? WORTHWHILE_VARIANCE : BOUNCE_VARIANCE;
    for (size_t i = 0; i < count; i++)
        contrasts += bright[i].contrast;
    return (double)count > WORTHWHILE_FRACTION * (double)lit && contrasts > variance * (double)lit;
}

static lambert_status draw_pilot_samples(job *j, const world *w, gather_plan plan,
                                         pilot_sample *samples) {
    const device_buffer *pilots = w->transport->pilots;
    device_buffer *drawn;
    TRY(BUFFER_CREATE(&j->scratch.device, &drawn, pilot_sample, pilots->count, NULL, j->error));
    TRY(gather(j, w, &(receiver_set){pilots->count, pilots, {0, 1}, .pilots = drawn}, plan));
    return buffer_read(drawn, 0, pilots->count, samples, j->error);
}

static lambert_status find_in_one_round(job *j, const world *w, gather_plan plan) {
    const transport *t = w->transport;
    pilot_sample *samples;
    TRY(ALLOCATE(&j->scratch.host, samples, t->pilots->count, j->error));
    TRY(draw_pilot_samples(j, w, plan, samples));

    size_t lit = 0, bright = 0;
    bool is_higher_order = plan.flags & GATHER_GUIDED && plan.flags & GATHER_HIGHER_ORDER;
    for (size_t i = 0; i < t->pilots->count; i++) {
        lit += samples[i].contrast > 0;
        if (samples[i].contrast > (is_higher_order ? HIGHER_ORDER_CONTRAST : BRIGHT_CONTRAST))
            samples[bright++] = samples[i];
    }
    w->lights->has_portals = is_worth_guiding(samples, bright, lit, plan.flags);
    if (!w->lights->has_portals)
        return LAMBERT_OK;
    portal_set portals;
    TRY(portals_fit(samples, bright, t->mean_free_path_m, t->cell_size_m, &portals,
                    &j->scratch.host, j->error));
    return buffer_write(w->lights->portals, 0, 1, &portals, j->error);
}

/* The first round reads clusters, in which even the smallest bright spot is wide enough to be hit.
 * The second is guided by what the first found, and reads patches. */
lambert_status portals_find(job *j, const world *w, uint flags) {
    gather_plan plan = {.rays = PILOT_RAYS,
                        .flags = flags,
                        .cluster_angle = LINK_CLUSTER_ANGLE,
                        .seed = stream_seed(w->scene, STREAM_PILOTS)};
    TRY(find_in_one_round(j, w, plan));
    if (!w->lights->has_portals)
        return LAMBERT_OK;
    plan.flags |= GATHER_GUIDED;
    plan.cluster_angle = 0;
    plan.seed++;
    return find_in_one_round(j, w, plan);
}

lambert_status portals_find_for_receivers(job *j, const world *w) {
    uint flags = GATHER_SKY | (w->scene->solver.bounces != 0 ? GATHER_REFLECTED : 0);
    if (w->radiosity->has_fine_geometry)
        flags |= GATHER_COARSE | GATHER_FINE | GATHER_MULTIPLE_BOUNCES;
    return portals_find(j, w, flags);
}
