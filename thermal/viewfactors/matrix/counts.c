#include "thermal/viewfactors/matrix/counts.h"

#include <string.h>
#include <unistd.h>

#include "base/sampling.h"
#include "base/threads.h"
#include "thermal/viewfactors/matrix/sobol.h"

_Static_assert(TO_SKY == LAMBERT_TO_SKY && TO_GROUND == LAMBERT_TO_GROUND &&
                   TO_BACK == LAMBERT_TO_BACK,
               "the kernel's columns are the public ones");
_Static_assert(FEW_PANELS <= VOLLEY_RAYS, "a row has room for as many columns as it has rays");

/* Rows are cast in batches of this many rays, unless one has more. */
enum { BATCH_RAYS = 1 << 22 };

/* Each counts some of a batch's rows. */
enum { COUNTERS = 32 };

/* At the peak, for each column that a row's rays meet: its count, that transposed, and the two
 * factors. */
enum { BYTES_PER_COUNT = 4 * sizeof(column_count) };

/* Rays by column, with a bit for each column that has some, and one for each word of those bits:
 * reading them out in order then takes no longer than the row is. All zero between rows. */
typedef struct counter {
    uint *rays;
    uint64_t *met, *words;
} counter;

typedef struct caster {
    lambert_solution *solution;
    const layout *layout;
    row_counts *rows;
    arena *owner;
    lambert_error *error;
    workspace scratch;

    size_t capacity; /* in rays */
    device_launch launch;
    device_buffer *volley_buffer, *column_buffer;
    counter counters[COUNTERS];
    sobol_net nets[SOBOL_BITS + 1];

    /* One batch */
    size_t *places; /* of each row in the last two */
    volley *volleys;
    uint *columns;
    column_count *met;
} caster;

/* ---- Setting up ---- */

/* For each size of net, the points of its first volley. */
static lambert_status upload_steps(caster *c, device_buffer **buffer) {
    size_t count = COUNT_OF(c->nets) * VOLLEY_RAYS;
    sobol_point *steps;
    TRY(ALLOCATE(&c->scratch.host, steps, count, c->error));
    for (int bits = 0; bits <= SOBOL_BITS; bits++)
        c->nets[bits] = sobol_net_of(bits);
    for (uint i = 0; i < count; i++)
        steps[i] = sobol_point_of(&c->nets[i / VOLLEY_RAYS], i % VOLLEY_RAYS);
    return BUFFER_CREATE(&c->scratch.device, buffer, sobol_point, count, steps, c->error);
}

static lambert_status upload(caster *c) {
    const layout *l = c->layout;
    const bvh *tree = &l->world.tree;
    device_pool *pool = &c->scratch.device;
    device_buffer *nodes, *leaves, *attributes, *row_of, *pads, *steps;
    TRY(BUFFER_CREATE(pool, &nodes, bvh_node, tree->node_count, tree->nodes, c->error));
    TRY(BUFFER_CREATE(pool, &leaves, bvh_leaf, tree->leaf_count, tree->leaves, c->error));
    TRY(BUFFER_CREATE(pool, &attributes, triangle_attributes, l->mesh.count, l->mesh.attributes,
                      c->error));
    TRY(BUFFER_CREATE(pool, &row_of, uint, l->mesh.count, l->row_of, c->error));
    TRY(BUFFER_CREATE(pool, &pads, pad, l->pad_count, l->pads, c->error));
    TRY(upload_steps(c, &steps));
    TRY(BUFFER_CREATE(pool, &c->volley_buffer, volley, c->capacity / VOLLEY_RAYS, NULL, c->error));
    TRY(BUFFER_CREATE(pool, &c->column_buffer, uint, c->capacity, NULL, c->error));
    c->launch = (device_launch){.kernel = "cast_volleys", .rays_per_item = 1};
    LAUNCH_ARGS(&c->launch, nodes, leaves, attributes, c->solution->ray_counts, row_of, pads, steps,
                c->volley_buffer, c->column_buffer, VALUE(uint, (uint)l->row_count),
                VALUE(xyz, pack(c->solution->scene->up)));
    return LAMBERT_OK;
}

static lambert_status allocate(caster *c) {
    arena *host = &c->scratch.host;
    size_t columns = c->layout->row_count + LAMBERT_LOSSES, words = divide_up(columns, 64);
    for (counter *each = c->counters; each < c->counters + COUNTERS; each++) {
        TRY(ALLOCATE(host, each->rays, columns + 16, c->error)); /* a cache line apart */
        TRY(ALLOCATE(host, each->met, words + 8, c->error));
        TRY(ALLOCATE(host, each->words, divide_up(words, 64) + 8, c->error));
    }
    TRY(ALLOCATE(host, c->places, c->layout->row_count, c->error));
    TRY(ALLOCATE(host, c->volleys, c->capacity / VOLLEY_RAYS, c->error));
    TRY(ALLOCATE(host, c->columns, c->capacity, c->error));
    return ALLOCATE(host, c->met, c->capacity, c->error);
}

/* ---- Counting ---- */

static void mark(const counter *k, uint column) {
    k->met[column / 64] |= 1ULL << column % 64;
    k->words[column / 4096] |= 1ULL << column / 64 % 64;
}

/* Clears the lowest bit that is set, and gives its place. */
static uint take_lowest(uint64_t *bits) {
    uint place = (uint)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return place;
}

static row_counts read_out(const counter *k, size_t row_count, column_count *room) {
    row_counts row = {.met = room};
    for (uint top = 0; top < divide_up(row_count + LAMBERT_LOSSES, 4096); top++)
        while (k->words[top]) {
            uint word = 64 * top + take_lowest(&k->words[top]);
            for (uint64_t bits = k->met[word]; bits;) {
                uint column = 64 * word + take_lowest(&bits);
                if (column < row_count)
                    row.met[row.met_count++] = (column_count){column, k->rays[column]};
                else
                    row.lost[column - row_count] = k->rays[column];
                k->rays[column] = 0;
            }
            k->met[word] = 0;
        }
    return row;
}

static void count_row(const caster *c, const counter *k, size_t row) {
    const layout *l = c->layout;
    const uint *first = c->columns + c->places[row], *end = first + l->rows[row].rays;
    for (const uint *column = first; column < end; column++)
        if (k->rays[*column]++ == 0)
            mark(k, *column);
    for (uint column = 0; l->has_few_panels && column < l->row_count; column++)
        mark(k, column);
    c->rows[row] = read_out(k, l->row_count, c->met + c->places[row]);
}

/* Moves the counts of a batch's rows into an array that just holds them, and adds its length. */
static lambert_status keep_counts(caster *c, size_t first, size_t end, double *total) {
    row_counts *rows = c->rows;
    size_t count = 0;
    for (size_t row = first; row < end; row++) {
        c->places[row] = count;
        count += rows[row].met_count;
    }
    column_count *kept;
    TRY(ALLOCATE(c->owner, kept, count, c->error));
    IN_PARALLEL(count)
    for (size_t row = first; row < end; row++)
        rows[row].met =
            memcpy(kept + c->places[row], rows[row].met, rows[row].met_count * sizeof *kept);
    *total += (double)count;
    return LAMBERT_OK;
}

/* ---- Batches ---- */

static void plan_row(const caster *c, size_t row, volley *volleys) {
    const layout_row *own = &c->layout->rows[row];
    uint bits = own->rays > 0 ? (uint)__builtin_ctz(own->rays) : 0;
    volley each = {.first_step = bits * VOLLEY_RAYS,
                   .first_pad = own->first_pad,
                   .last_pad = own->first_pad + own->pad_count - 1};
    uint64_t seed = hash_bits((uint64_t)c->solution->scene->solver.seed << 32 | (row + 1));
    for (uint axis = 0; axis < 4; axis++)
        each.seeds.axis[axis] = (uint)hash_bits(seed + axis);
    for (uint number = 0; number < own->rays; number += VOLLEY_RAYS) {
        each.first = sobol_point_of(&c->nets[bits], number);
        volleys[number / VOLLEY_RAYS] = each;
    }
}

/* Plans as many rows from `first` on as fit, and moves `end` back to there. Gives their rays. */
static size_t plan_batch(caster *c, size_t first, size_t *end) {
    size_t rays = 0, row = first;
    for (; row < *end && rays + c->layout->rows[row].rays <= c->capacity; row++) {
        c->places[row] = rays;
        plan_row(c, row, c->volleys + rays / VOLLEY_RAYS);
        rays += c->layout->rows[row].rays;
    }
    *end = row;
    return rays;
}

static lambert_status cast_batch(caster *c, size_t first, size_t end, size_t rays) {
    device_launch launch = c->launch;
    launch.items = rays;
    LAUNCH_ARGS(&launch, VALUE(uint, (uint)rays));
    TRY(buffer_write(c->volley_buffer, 0, rays / VOLLEY_RAYS, c->volleys, c->error));
    TRY(device_run(c->solution->device, &launch, c->error));
    TRY(buffer_read(c->column_buffer, 0, rays, c->columns, c->error));
    IN_PARALLEL(rays)
    for (size_t i = 0; i < COUNTERS; i++)
        for (size_t row = first + i; row < end; row += COUNTERS)
            count_row(c, &c->counters[i], row);
    return LAMBERT_OK;
}

static lambert_status check_room(double counts, lambert_error *error) {
    double bytes = counts * BYTES_PER_COUNT;
    double room = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (bytes <= room || room <= 0)
        return LAMBERT_OK;
    return FAIL(error, LAMBERT_OUT_OF_MEMORY,
                "these view factors would take about %.1f GiB of the host's %.1f; use a lower "
                "--quality, or fewer surfaces",
                bytes / (1 << 30), room / (1 << 30));
}

static lambert_status cast_range(caster *c, row_range range) {
    size_t stop = (size_t)range.first + range.count, all_rays = 0, longest = 0, cast = 0;
    for (size_t row = range.first; row < stop; row++) {
        all_rays += c->layout->rows[row].rays;
        longest = max_size(longest, c->layout->rows[row].rays);
    }
    c->capacity = min_size(max_size(longest, BATCH_RAYS), all_rays);
    TRY(upload(c));
    TRY(allocate(c));
    double counted = 0;
    for (size_t first = range.first, end = stop; cast < all_rays; first = end, end = stop) {
        size_t rays = plan_batch(c, first, &end);
        TRY(cast_batch(c, first, end, rays));
        TRY(keep_counts(c, first, end, &counted));
        cast += rays;
        TRY(check_room(counted * (double)all_rays / (double)max_size(cast, 1), c->error));
        report_progress(&c->solution->options.listener, "rays", (double)cast / (double)all_rays);
    }
    return LAMBERT_OK;
}

lambert_status counts_cast(lambert_solution *solution, const layout *l, row_range range,
                           row_counts *rows, arena *owner, lambert_error *error) {
    caster c = {solution, l, rows, owner, error, .scratch.device.device = solution->device};
    lambert_status status = cast_range(&c, range);
    workspace_release(&c.scratch);
    return status;
}
