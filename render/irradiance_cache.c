#include "render/irradiance_cache.h"

#include "base/sort.h"
#include "base/threads.h"

/* Records are first listed by strip of this many rows of bins, which fits one core's cache. */
enum { STRIP_ROWS = 4 };

typedef struct bin_grid {
    const cache_record *records;
    double size; /* pixels */
    size_t columns, rows, strips;
    uint *first_members, *members; /* by strip: its records */
    uint *first_entries, *entries; /* by bin */
} bin_grid;

typedef struct span {
    size_t first, end;
} span;

/* The rows or columns, of `count`, that lie within `radius` pixels of a coordinate. */
static span span_around(const bin_grid *b, double pixels, double radius, size_t count) {
    double last = (double)count - 1, per_pixel = 1 / b->size;
    return (span){(uint)clamp((pixels - radius) * per_pixel, 0, last),
                  (uint)clamp((pixels + radius) * per_pixel, 0, last) + 1};
}

static span rows_of(const bin_grid *b, const cache_record *record) {
    return span_around(b, record->y, record->support, b->rows);
}

static span strips_of(const bin_grid *b, const cache_record *record) {
    span rows = rows_of(b, record);
    return (span){rows.first / STRIP_ROWS, divide_up(rows.end, STRIP_ROWS)};
}

/* The columns of a row that a record's disc touches. */
static span columns_of(const bin_grid *b, const cache_record *record, size_t row) {
    double top = (double)row * b->size, dy = record->y - clamp(record->y, top, top + b->size);
    double radius = sqrt(greater((double)record->support * record->support - dy * dy, 0));
    return span_around(b, record->x, radius, b->columns);
}

/* A counting sort. The offset at [i + 1] advances as list i fills, and ends as the start of the
 * next list. The bins are filled in the same way. */
static lambert_status list_by_strip(bin_grid *b, size_t count, arena *scratch,
                                    lambert_error *error) {
    TRY(ALLOCATE(scratch, b->first_members, b->strips + 1, error));
    uint *next = b->first_members + 1;
    for (uint i = 0; i < count; i++)
        for (span s = strips_of(b, &b->records[i]); s.first < s.end; s.first++)
            next[s.first]++;
    TRY(ALLOCATE(scratch, b->members, exclusive_prefix_sum(next, b->strips), error));
    for (uint i = 0; i < count; i++)
        for (span s = strips_of(b, &b->records[i]); s.first < s.end; s.first++)
            b->members[next[s.first]++] = i;
    return LAMBERT_OK;
}

/* Enters a strip's records in its bins. While `entries` is NULL it only counts them, as the
 * difference between each bin's count and that of the bin to its left. */
static void bin_strip(const bin_grid *b, size_t strip) {
    for (uint i = b->first_members[strip]; i < b->first_members[strip + 1]; i++) {
        uint index = b->members[i];
        span rows = rows_of(b, &b->records[index]);
        size_t end = min_size(rows.end, (strip + 1) * STRIP_ROWS);
        for (size_t row = max_size(rows.first, strip * STRIP_ROWS); row < end; row++) {
            uint *next = b->first_entries + 1 + row * b->columns;
            span s = columns_of(b, &b->records[index], row);
            if (b->entries) {
                for (; s.first < s.end; s.first++)
                    b->entries[next[s.first]++] = index;
            } else {
                next[s.first]++;
                if (s.end < b->columns)
                    next[s.end]--;
            }
        }
    }
}

static void bin_all_strips(const bin_grid *b) {
    IN_PARALLEL(STRIP_ROWS * b->first_members[b->strips])
    for (size_t strip = 0; strip < b->strips; strip++)
        bin_strip(b, strip);
}

static lambert_status bin_and_upload(irradiance_cache *cache, const view *v, arena *scratch,
                                     lambert_error *error) {
    bin_grid b = {.records = cache->records,
                  .size = BIN_POSITIONS * v->step,
                  .columns = divide_up(v->columns, BIN_POSITIONS),
                  .rows = divide_up(v->rows, BIN_POSITIONS),
                  .strips = divide_up(v->rows, BIN_POSITIONS * STRIP_ROWS)};
    size_t count = b.columns * b.rows;
    TRY(list_by_strip(&b, cache->count, scratch, error));
    TRY(ALLOCATE(scratch, b.first_entries, count + 1, error));
    bin_all_strips(&b);
    uint *counts = b.first_entries + 1;
    for (uint *row = counts; row < counts + count; row += b.columns)
        for (size_t column = 1; column < b.columns; column++)
            row[column] += row[column - 1];
    size_t total = exclusive_prefix_sum(counts, count);
    TRY(ALLOCATE_UNSET(scratch, b.entries, total, error));
    bin_all_strips(&b);
    TRY(BUFFER_CREATE(&cache->pool, &cache->device_records, cache_record, cache->count,
                      cache->records, error));
    TRY(BUFFER_CREATE(&cache->pool, &cache->first_entries, uint, count + 1, b.first_entries,
                      error));
    return BUFFER_CREATE(&cache->pool, &cache->entries, uint, total, b.entries, error);
}

lambert_status cache_upload(const job *j, const view *v, irradiance_cache *cache) {
    arena scratch = {0};
    pool_release(&cache->pool);
    cache->pool.device = j->device;
    lambert_status status = bin_and_upload(cache, v, &scratch, j->error);
    arena_release(&scratch);
    return status;
}

/* The steps of smoothing are odd in number, so that with the last the records are back in place. */
enum { SMOOTHING_STEPS = 9 };

/* Smoothing ends at this fraction of the preset's noise of a record. */
#define DENOISED_FRACTION 0.45

lambert_status cache_denoise(job *j, const world *w, const view *v, const irradiance_cache *cache) {
    device_buffer *records[2] = {cache->device_records};
    float goal = (float)(DENOISED_FRACTION * w->preset.record_noise);
    TRY(BUFFER_CREATE(&j->scratch.device, &records[1], cache_record, cache->count, NULL, j->error));
    for (uint i = 0; i <= SMOOTHING_STEPS; i++)
        TRY(RUN_KERNEL(j, "denoise_records", cache->count, records[i % 2], cache->first_entries,
                       cache->entries, VALUE(view, *v), VALUE(uint, (uint)cache->count),
                       VALUE(float, goal), VALUE(uint, i == SMOOTHING_STEPS), records[1 - i % 2]));
    return LAMBERT_OK;
}

void cache_release(irradiance_cache *cache) {
    pool_release(&cache->pool);
    arena_release(&cache->memory);
}

void launch_cache(device_launch *launch, const irradiance_cache *cache) {
    LAUNCH_ARGS(launch, cache->device_records, cache->first_entries, cache->entries);
}
