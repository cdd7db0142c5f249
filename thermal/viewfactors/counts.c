/* Quasi-Monte Carlo ray casting: counts the columns in which each row's rays end. */
#include <string.h>
#include <unistd.h>

#include "base/sampling.h"
#include "base/threads.h"
#include "thermal/viewfactors/matrix.h"

_Static_assert(TO_SKY == LAMBERT_TO_SKY && TO_GROUND == LAMBERT_TO_GROUND &&
                   TO_BACK == LAMBERT_TO_BACK,
               "the kernel's columns are the public ones");
_Static_assert(FEW_POLYGONS <= BATCH_RAYS, "a row has room for as many columns as it has rays");

/* A launch casts whole rows with up to this many rays together, or one row that has more. */
enum { LAUNCH_RAYS = 1 << 22 };

/* The rows of a launch are counted in parallel, in this many histograms. */
enum { HISTOGRAMS = 32 };

/* Peak host memory for each column that a row hits: the count, its transpose, and two entries. */
enum { BYTES_PER_COUNT = 4 * sizeof(column_count) };

/* ---- Sample points ----
 * Sobol's sequence in four dimensions, reordered so that successive points are neighbours and their
 * rays traverse the BVH coherently. All coordinates have their bits reversed. */

enum { SOBOL_BITS = 24 };

/* Direction numbers: a point is the exclusive or of one vector for each set bit of its index. */
typedef struct sobol_net {
    sobol_point vectors[SOBOL_BITS];
} sobol_net;

/* The sort order takes this many binary digits of the direction before any of the origin. */
enum { DIRECTION_DIGITS = 3 };

static void add_point(sobol_point *sum, sobol_point term) {
    for (int axis = 0; axis < 4; axis++)
        sum->axis[axis] ^= term.axis[axis];
}

/* One step of Gaussian elimination over GF(2). Leaves a digit set in only the last of the first
 * `count` vectors, so that the highest index bit decides it. Returns how many remain unsorted. */
static int sort_by_digit(sobol_point *vectors, int count, int axis, int digit) {
    int found = 0;
    while (found < count && !(vectors[found].axis[axis] >> digit & 1))
        found++;
    if (found == count)
        return count;
    sobol_point pivot = vectors[found];
    vectors[found] = vectors[--count];
    vectors[count] = pivot;
    for (int i = 0; i < count; i++)
        if (vectors[i].axis[axis] >> digit & 1)
            add_point(&vectors[i], pivot);
    return count;
}

/* The net of the first 2^bits points. */
static sobol_net sobol_net_of(int bits) {
    /* The primitive polynomials are none, x + 1, x^2 + x + 1 and x^3 + x + 1. */
    sobol_net net = {{{{1, 1, 1, 1}}, {{2, 3, 3, 3}}, {{4, 5, 6, 4}}}};
    for (int i = 3; i < bits; i++) {
        const uint *last = net.vectors[i - 1].axis, *second = net.vectors[i - 2].axis,
                   *third = net.vectors[i - 3].axis;
        net.vectors[i] = (sobol_point){{last[0] << 1, last[1] ^ last[1] << 1,
                                        last[2] ^ second[2] ^ second[2] << 2,
                                        second[3] ^ third[3] ^ third[3] << 3}};
    }
    for (int digit = 0, left = bits; left > 0; digit++)
        for (int axis = 0; axis < (digit < DIRECTION_DIGITS ? 2 : 4); axis++)
            left =
                sort_by_digit(net.vectors, left, axis, axis < 2 ? digit : digit - DIRECTION_DIGITS);
    return net;
}

static sobol_point sobol_point_of(const sobol_net *net, uint number) {
    sobol_point point = {{0}};
    for (int bit = 0; number >> bit; bit++)
        if (number >> bit & 1)
            add_point(&point, net->vectors[bit]);
    return point;
}

/* ---- Setting up ---- */

/* Hit counts by column, with a two-level bitmap of the nonzero columns, so that reading them in
 * order costs only the row's length. All zero between rows. */
typedef struct histogram {
    uint *rays;
    uint64_t *nonzero, *words;
} histogram;

typedef struct ray_caster {
    job *job;
    const lambert_scene *scene;
    const layout *layout;
    row_counts *rows;
    arena *owner;
    workspace scratch;

    size_t capacity; /* in rays */
    device_launch launch;
    device_buffer *batch_buffer, *column_buffer;
    histogram histograms[HISTOGRAMS];
    sobol_net nets[SOBOL_BITS + 1];

    /* The current launch */
    size_t *offsets; /* of each row in `columns` and `hits` */
    ray_batch *batches;
    uint *columns;
    column_count *hits;
} ray_caster;

/* Uploads, for each size of Sobol net, the points of its first batch. */
static lambert_status upload_steps(ray_caster *c, device_buffer **buffer) {
    size_t count = COUNT_OF(c->nets) * BATCH_RAYS;
    sobol_point *steps;
    TRY(ALLOCATE(&c->scratch.host, steps, count, c->job->error));
    for (int bits = 0; bits <= SOBOL_BITS; bits++)
        c->nets[bits] = sobol_net_of(bits);
    for (uint i = 0; i < count; i++)
        steps[i] = sobol_point_of(&c->nets[i / BATCH_RAYS], i % BATCH_RAYS);
    return BUFFER_CREATE(&c->scratch.device, buffer, sobol_point, count, steps, c->job->error);
}

static lambert_status upload(ray_caster *c) {
    const layout *l = c->layout;
    const bvh *tree = &l->host.tree;
    device_pool *pool = &c->scratch.device;
    device_buffer *nodes, *leaves, *attributes, *row_of, *primitives, *steps;
    TRY(BUFFER_CREATE(pool, &nodes, bvh_node, tree->node_count, tree->nodes, c->job->error));
    TRY(BUFFER_CREATE(pool, &leaves, bvh_leaf, tree->leaf_count, tree->leaves, c->job->error));
    TRY(BUFFER_CREATE(pool, &attributes, triangle_attributes, l->mesh.count, l->mesh.attributes,
                      c->job->error));
    TRY(BUFFER_CREATE(pool, &row_of, uint, l->mesh.count, l->row_of, c->job->error));
    TRY(BUFFER_CREATE(pool, &primitives, primitive, l->primitive_count, l->primitives,
                      c->job->error));
    TRY(upload_steps(c, &steps));
    TRY(BUFFER_CREATE(pool, &c->batch_buffer, ray_batch, c->capacity / BATCH_RAYS, NULL,
                      c->job->error));
    TRY(BUFFER_CREATE(pool, &c->column_buffer, uint, c->capacity, NULL, c->job->error));
    c->launch = (device_launch){.kernel = "cast_factor_rays", .rays_per_item = 1};
    LAUNCH_ARGS(&c->launch, nodes, leaves, attributes, device_ray_counters(c->job->device), row_of,
                primitives, steps, c->batch_buffer, c->column_buffer,
                VALUE(uint, (uint)l->row_count), VALUE(xyz, pack(c->scene->up)));
    return LAMBERT_OK;
}

static lambert_status allocate(ray_caster *c) {
    arena *host = &c->scratch.host;
    size_t columns = c->layout->row_count + LAMBERT_LOSSES, words = divide_up(columns, 64);
    for (histogram *each = c->histograms; each < c->histograms + HISTOGRAMS; each++) {
        TRY(ALLOCATE(host, each->rays, columns + 16, c->job->error)); /* a cache line apart */
        TRY(ALLOCATE(host, each->nonzero, words + 8, c->job->error));
        TRY(ALLOCATE(host, each->words, divide_up(words, 64) + 8, c->job->error));
    }
    TRY(ALLOCATE(host, c->offsets, c->layout->row_count, c->job->error));
    TRY(ALLOCATE(host, c->batches, c->capacity / BATCH_RAYS, c->job->error));
    TRY(ALLOCATE(host, c->columns, c->capacity, c->job->error));
    return ALLOCATE(host, c->hits, c->capacity, c->job->error);
}

/* ---- Counting ---- */

static void mark(const histogram *h, uint column) {
    h->nonzero[column / 64] |= 1ULL << column % 64;
    h->words[column / 4096] |= 1ULL << column / 64 % 64;
}

/* Clears the lowest set bit, and returns its index. */
static uint pop_lowest_bit(uint64_t *bits) {
    uint index = (uint)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return index;
}

static row_counts drain_histogram(const histogram *h, size_t row_count, column_count *storage) {
    row_counts row = {.hits = storage};
    for (uint top = 0; top < divide_up(row_count + LAMBERT_LOSSES, 4096); top++)
        while (h->words[top]) {
            uint word = 64 * top + pop_lowest_bit(&h->words[top]);
            for (uint64_t bits = h->nonzero[word]; bits;) {
                uint column = 64 * word + pop_lowest_bit(&bits);
                if (column < row_count)
                    row.hits[row.hit_count++] = (column_count){column, h->rays[column]};
                else
                    row.lost[column - row_count] = h->rays[column];
                h->rays[column] = 0;
            }
            h->nonzero[word] = 0;
        }
    return row;
}

static void count_row(const ray_caster *c, const histogram *h, size_t row) {
    const layout *l = c->layout;
    const uint *first = c->columns + c->offsets[row], *end = first + l->rows[row].rays;
    for (const uint *column = first; column < end; column++)
        if (h->rays[*column]++ == 0)
            mark(h, *column);
    for (uint column = 0; l->has_few_polygons && column < l->row_count; column++)
        mark(h, column);
    c->rows[row] = drain_histogram(h, l->row_count, c->hits + c->offsets[row]);
}

/* Moves the counts of a launch's rows to an array of just their size, which `total` gains. */
static lambert_status keep_counts(ray_caster *c, size_t first, size_t end, double *total) {
    row_counts *rows = c->rows;
    size_t count = 0;
    for (size_t row = first; row < end; row++) {
        c->offsets[row] = count;
        count += rows[row].hit_count;
    }
    column_count *kept;
    TRY(ALLOCATE(c->owner, kept, count, c->job->error));
    IN_PARALLEL(count)
    for (size_t row = first; row < end; row++)
        rows[row].hits =
            memcpy(kept + c->offsets[row], rows[row].hits, rows[row].hit_count * sizeof *kept);
    *total += (double)count;
    return LAMBERT_OK;
}

/* ---- Launches ---- */

static void plan_row(const ray_caster *c, size_t row, ray_batch *batches) {
    const layout_row *own = &c->layout->rows[row];
    uint bits = own->rays > 0 ? (uint)__builtin_ctz(own->rays) : 0;
    ray_batch each = {.first_step = bits * BATCH_RAYS,
                      .first_primitive = own->first_primitive,
                      .last_primitive = own->first_primitive + own->primitive_count - 1};
    uint64_t seed = hash_bits((uint64_t)c->scene->solver.seed << 32 | (row + 1));
    for (uint axis = 0; axis < 4; axis++)
        each.seeds.axis[axis] = (uint)hash_bits(seed + axis);
    for (uint number = 0; number < own->rays; number += BATCH_RAYS) {
        each.first = sobol_point_of(&c->nets[bits], number);
        batches[number / BATCH_RAYS] = each;
    }
}

/* Plans as many rows from `first` on as fit in a launch, and lowers `end` to the first row left
 * out. Returns the number of rays. */
static size_t plan_launch(ray_caster *c, size_t first, size_t *end) {
    size_t rays = 0, row = first;
    for (; row < *end && rays + c->layout->rows[row].rays <= c->capacity; row++) {
        c->offsets[row] = rays;
        plan_row(c, row, c->batches + rays / BATCH_RAYS);
        rays += c->layout->rows[row].rays;
    }
    *end = row;
    return rays;
}

static lambert_status cast_launch(ray_caster *c, size_t first, size_t end, size_t rays) {
    device_launch launch = c->launch;
    launch.items = rays;
    LAUNCH_ARGS(&launch, VALUE(uint, (uint)rays));
    TRY(buffer_write(c->batch_buffer, 0, rays / BATCH_RAYS, c->batches, c->job->error));
    TRY(device_run(c->job->device, &launch, c->job->error));
    TRY(buffer_read(c->column_buffer, 0, rays, c->columns, c->job->error));
    IN_PARALLEL(rays)
    for (size_t i = 0; i < HISTOGRAMS; i++)
        for (size_t row = first + i; row < end; row += HISTOGRAMS)
            count_row(c, &c->histograms[i], row);
    return LAMBERT_OK;
}

static lambert_status check_memory(double counts, lambert_error *error) {
    double bytes = counts * BYTES_PER_COUNT;
    double physical = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes <= physical || physical <= 0)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                "these view factors would take about %.1f GiB of the host's %.1f; use a lower "
                "--quality, or fewer surfaces",
                bytes / (1 << 30), physical / (1 << 30));
}

static lambert_status cast_range(ray_caster *c, index_range range) {
    size_t stop = (size_t)range.first + range.count, all_rays = 0, longest = 0, cast = 0;
    for (size_t row = range.first; row < stop; row++) {
        all_rays += c->layout->rows[row].rays;
        longest = max_size(longest, c->layout->rows[row].rays);
    }
    c->capacity = min_size(max_size(longest, LAUNCH_RAYS), all_rays);
    TRY(upload(c));
    TRY(allocate(c));
    double counted = 0;
    for (size_t first = range.first, end = stop; cast < all_rays; first = end, end = stop) {
        size_t rays = plan_launch(c, first, &end);
        TRY(cast_launch(c, first, end, rays));
        TRY(keep_counts(c, first, end, &counted));
        cast += rays;
        TRY(check_memory(counted * (double)all_rays / (double)max_size(cast, 1), c->job->error));
        job_progress(c->job, (double)cast / (double)all_rays);
    }
    return LAMBERT_OK;
}

/* ---- All ranks ---- */

lambert_status partition_rows(job *j, const size_t *work_before, size_t row_count,
                              row_partition *p) {
    const lambert_crew *ranks = device_ranks(j->device);
    TRY(ALLOCATE(&j->scratch.host, p->first_rows, (size_t)ranks->size + 1, j->error));
    TRY(ALLOCATE(&j->scratch.host, p->starts, (size_t)ranks->size + 1, j->error));
    for (size_t r = 1, row = 0; r < ranks->size; r++) {
        while (work_before[row] < work_before[row_count] / ranks->size * r)
            row++;
        p->first_rows[r] = row;
    }
    p->first_rows[ranks->size] = row_count;
    const size_t *own = p->first_rows + ranks->rank;
    p->own = (index_range){(uint)own[0], (uint)(own[1] - own[0])};
    return LAMBERT_OK;
}

lambert_status partition_all_gather(const job *j, const row_partition *p, const size_t *row_starts,
                                    void *entries, size_t entry_bytes) {
    for (size_t r = 0; r <= device_ranks(j->device)->size; r++)
        p->starts[r] = row_starts[p->first_rows[r]];
    return all_gather_host(j->device, entries, entry_bytes, p->starts, j->error);
}

/* `offsets` starts with a zero, and has room for a number for each row after it. */
static lambert_status all_gather_counts(const ray_caster *c, const row_partition *p,
                                        size_t *offsets) {
    const job *j = c->job;
    row_counts *rows = c->rows;
    size_t row_count = c->layout->row_count;
    TRY(all_gather_host(j->device, rows, sizeof *rows, p->first_rows, j->error));
    for (size_t row = 0; row < row_count; row++)
        offsets[row + 1] = offsets[row] + rows[row].hit_count;
    column_count *hits;
    TRY(ALLOCATE(c->owner, hits, offsets[row_count], j->error));
    for (size_t row = 0; row < row_count; row++) {
        if (row - p->own.first < p->own.count && rows[row].hit_count > 0)
            memcpy(hits + offsets[row], rows[row].hits, rows[row].hit_count * sizeof *hits);
        rows[row].hits = hits + offsets[row];
    }
    return partition_all_gather(j, p, offsets, hits, sizeof *hits);
}

lambert_status counts_cast(job *j, const lambert_scene *scene, const layout *l, row_counts **rows,
                           arena *owner) {
    size_t *sums;
    row_partition p;
    TRY(ALLOCATE(owner, *rows, l->row_count, j->error));
    TRY(ALLOCATE(&j->scratch.host, sums, l->row_count + 1, j->error));
    for (size_t row = 0; row < l->row_count; row++)
        sums[row + 1] = sums[row] + l->rows[row].rays;
    TRY(partition_rows(j, sums, l->row_count, &p));
    ray_caster c = {j, scene, l, *rows, owner, .scratch = workspace_on(j->device)};
    lambert_status status = cast_range(&c, p.own);
    workspace_release(&c.scratch);
    TRY(status);
    /* A single rank is spared the copy of all counts. */
    return device_ranks(j->device)->size > 1 ? all_gather_counts(&c, &p, sums) : LAMBERT_OK;
}
