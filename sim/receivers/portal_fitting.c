#include "sim/receivers/portal_fitting.h"

#include "base/morton.h"
#include "base/sampling.h"

enum { VOXELS_PER_PATH = 6, MAX_STEPS = 96, COUNTERS = 1 << 18, SPLIT_BINS = 16 };

/* The surface at a ray's end leaves half of that voxel empty. */
#define END_BONUS 2

typedef struct focal_point {
    vec3 position, origin;
} focal_point;

typedef struct crowd {
    double voxel_m;
    uint *counters; /* of rays, by a hash of the voxel */
} crowd;

static int count_steps(const crowd *c, const pilot_sample *r) {
    return (int)lesser(r->distance / c->voxel_m, MAX_STEPS) + 1;
}

/* Points a voxel apart; the last is the ray's end, if it has one. */
static vec3 point_at(const crowd *c, const pilot_sample *r, int step) {
    bool end = step == count_steps(c, r) - 1 && isfinite(r->distance);
    return vec_step(unpack(r->origin), unpack(r->direction),
                    end ? r->distance : (step + 0.5) * c->voxel_m);
}

static uint *counter_at(const crowd *c, vec3 point) {
    return &c->counters[hash_bits(morton_code(point, c->voxel_m)) % COUNTERS];
}

/* The most crowded point on a ray. */
static focal_point focus_of(const crowd *c, const pilot_sample *r) {
    focal_point best = {.origin = unpack(r->origin)};
    uint most = 0;
    for (int step = 0, steps = count_steps(c, r); step < steps; step++) {
        vec3 point = point_at(c, r, step);
        uint rays = *counter_at(c, point);
        rays *= step == steps - 1 && isfinite(r->distance) ? END_BONUS : 1;
        if (rays > most) {
            most = rays;
            best.position = point;
        }
    }
    return best;
}

/* A run of points, and the best way to halve it. */
typedef struct group {
    focal_point *points;
    size_t count;
    box3 box;
    int axis, bin;
    double gain;
} group;

static box3 pad(box3 box, double margin_m) {
    vec3 margin = vec_step((vec3){margin_m, margin_m, margin_m}, box_size(box), 0.03);
    return (box3){vec_sub(box.min, margin), vec_add(box.max, margin)};
}

/* The negative log-likelihood of rays that cross a box evenly. */
static double cost(box3 box, size_t count, double margin_m) {
    vec3 size = box_size(pad(box, margin_m));
    double area = size.x * size.y + size.y * size.z + size.z * size.x;
    return (double)count * log(area / (double)count);
}

static int bin_of(const group *g, int axis, vec3 point) {
    double offset = vec_axis(vec_sub(point, g->box.min), axis);
    return (int)(offset / (vec_axis(box_size(g->box), axis) + 1e-30) * (SPLIT_BINS - 0.001));
}

static void try_axis(group *g, int axis, double margin_m) {
    box3 bins[SPLIT_BINS], above[SPLIT_BINS + 1], below = box_empty();
    size_t counts[SPLIT_BINS] = {0}, count = 0;
    for (int i = 0; i < SPLIT_BINS; i++)
        bins[i] = box_empty();
    for (size_t i = 0; i < g->count; i++) {
        int bin = bin_of(g, axis, g->points[i].position);
        bins[bin] = box_include(bins[bin], g->points[i].position);
        counts[bin]++;
    }
    above[SPLIT_BINS] = box_empty();
    for (int i = SPLIT_BINS - 1; i >= 0; i--)
        above[i] = box_join(above[i + 1], bins[i]);
    for (int i = 0; (count += counts[i]) < g->count; i++) {
        below = box_join(below, bins[i]);
        double gain = cost(g->box, g->count, margin_m) - cost(below, count, margin_m) -
                      cost(above[i + 1], g->count - count, margin_m);
        if (gain > g->gain) {
            g->gain = gain;
            g->axis = axis;
            g->bin = i;
        }
    }
}

static group group_of(focal_point *points, size_t count, double margin_m) {
    group g = {.points = points, .count = count, .box = box_empty()};
    for (size_t i = 0; i < count; i++)
        g.box = box_include(g.box, points[i].position);
    for (int axis = 0; axis < 3; axis++)
        try_axis(&g, axis, margin_m);
    return g;
}

/* Leaves the lower half in `g` and returns the upper. */
static group halve(group *g, double margin_m) {
    size_t below = 0;
    for (size_t i = 0; i < g->count; i++) {
        focal_point held = g->points[i];
        g->points[i] = g->points[below];
        g->points[below] = held;
        below += bin_of(g, g->axis, held.position) <= g->bin;
    }
    group upper = group_of(g->points + below, g->count - below, margin_m);
    *g = group_of(g->points, below, margin_m);
    return upper;
}

/* Kernels divide the weight by the squared distance; for its own rays that should give their count.
 */
static double weight_of(const group *g, box3 box) {
    double radius2 = vec_dot(box_size(box), box_size(box)) / 4, sum = 0;
    for (size_t i = 0; i < g->count; i++) {
        vec3 offset = vec_sub(g->points[i].origin, box_centre(box));
        sum += log(vec_dot(offset, offset) + radius2);
    }
    return (double)g->count * exp(sum / (double)g->count);
}

static void store(portal_set *portals, size_t index, box3 box, double weight) {
    for (int axis = 0; axis < 3; axis++) {
        portals->low[axis].s[index] = (float)vec_axis(box.min, axis);
        portals->high[axis].s[index] = (float)vec_axis(box.max, axis);
    }
    portals->weight.s[index] = (float)weight;
}

static void fit_boxes(focal_point *points, size_t count, double margin_m, portal_set *portals) {
    group groups[PORTAL_COUNT] = {group_of(points, count, margin_m)};
    size_t used = 1;
    while (used < PORTAL_COUNT) {
        group *best = groups;
        for (size_t i = 1; i < used; i++)
            best = groups[i].gain > best->gain ? &groups[i] : best;
        if (best->gain <= 0)
            break;
        groups[used++] = halve(best, margin_m);
    }
    for (size_t i = 0; i < PORTAL_COUNT; i++) {
        box3 box = pad(groups[i < used ? i : 0].box, margin_m);
        store(portals, i, box, i < used ? weight_of(&groups[i], box) : 0);
    }
}

lambert_status portals_fit(const pilot_sample *rays, size_t count, double mean_free_path_m,
                           double cell_size_m, portal_set *portals, arena *scratch,
                           lambert_error *error) {
    crowd c = {.voxel_m = mean_free_path_m / VOXELS_PER_PATH};
    focal_point *points;
    TRY(ALLOCATE(scratch, c.counters, COUNTERS, error));
    TRY(ALLOCATE(scratch, points, count, error));
    for (size_t i = 0; i < count; i++)
        for (int step = 0, steps = count_steps(&c, &rays[i]); step < steps; step++)
            ++*counter_at(&c, point_at(&c, &rays[i], step));
    for (size_t i = 0; i < count; i++)
        points[i] = focus_of(&c, &rays[i]);
    fit_boxes(points, count, cell_size_m / 4, portals);
    return LAMBERT_OK;
}
