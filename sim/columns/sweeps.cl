/* The product of the matrix with a block of lightings. Each entry is fetched once for them all. */

#define ROW_ARGS                                                                                   \
    INPUT(row_entry, entries), INPUT(segment_sizes, sizes), INPUT(uint, starts), uint count

/* One work-item a row: its lx from 1 cd/m2 in each of some patches of the sky. If they are more
 * than a block has columns, they are added up in those. */
__kernel void sum_sky_entries(ROW_ARGS, index_range sky, uint channels, OUTPUT(float, lux)) {
    uint row = get_global_id(0);
    if (row >= count)
        return;
    size_t start = (size_t)row * BLOCK_FLOATS;
    for (uint i = 0; i < BLOCK_FLOATS; i++)
        lux[start + i] = 0;
    float each = 1.0F / (starts[row + 1] - starts[row]);
    for (size_t segment = starts[row]; segment < starts[row + 1]; segment++) {
        for (uint i = SEGMENT_RAYS - sizes[segment].sky; i < SEGMENT_RAYS; i++) {
            __global const row_entry *e = entries + segment * SEGMENT_RAYS + i;
            uint column = e->target - sky.first;
            if (column >= sky.count)
                continue;
            __global float *to = lux + start + column * channels % BLOCK_FLOATS;
            if (channels == 1)
                *to += e->weight.y * each;
            else
                vstore3(vload3(0, to) + unpack(e->weight) * each, 0, to);
        }
    }
}

#if DEVICE_IS_GPU
#define ITEMS_PER_ROW GPU_ITEMS_PER_ROW
#define REPEATED(weight) (weight)
typedef float4 block_part;
#else
#define ITEMS_PER_ROW 1
#define REPEATED(weight) (float16)(weight, weight, weight, weight)
typedef float16 block_part;
#endif

/* A CPU does not foresee the jumps between segments. PoCL ignores OpenCL's own `prefetch`. */
static inline void prefetch_segment(__global const row_entry *entries, size_t segment) {
#if defined(__x86_64__) || defined(__aarch64__)
    for (uint i = 0; i < SEGMENT_RAYS; i += 64 / sizeof *entries)
        __builtin_prefetch(entries + segment * SEGMENT_RAYS + i);
#endif
}

#define ROWS_AHEAD 6

#define PARTS_PER_ROW (BLOCK_FLOATS / vec_step(block_part))
#define PARTS_PER_ITEM (PARTS_PER_ROW / ITEMS_PER_ROW)

/* ITEMS_PER_ROW work-items a row: adds up `to`, `source`, and what the row's first `most` segments
 * read of `from`. For patches that is one step of the iteration, and for receivers the final
 * gather. In a grey scene an entry's three weights are equal, so the same product serves four
 * lightings. */
__kernel void sweep_columns(INPUT(float, from), OUTPUT(float, to), INPUT(float, source), ROW_ARGS,
                            uint most, sweep_weights weights) {
    uint item = get_global_id(0), row = item / ITEMS_PER_ROW;
    if (row >= count)
        return;
    __global const block_part *own = (__global const block_part *)from + item % ITEMS_PER_ROW;
    prefetch_segment(entries, starts[min(row + ROWS_AHEAD, count - 1)]);
    block_part sum[PARTS_PER_ITEM] = {0};
    uint segments = min(starts[row + 1] - starts[row], most);
    for (size_t segment = starts[row]; segment < starts[row] + segments; segment++) {
        __global const float4 *run = (__global const float4 *)entries + segment * SEGMENT_RAYS;
        for (uint i = 0, size = sizes[segment].patches; i < size; i++) {
            float4 entry = run[i];
            size_t first = (size_t)as_uint(entry.w) * PARTS_PER_ROW;
#pragma unroll
            for (uint k = 0; k < PARTS_PER_ITEM; k++)
                sum[k] += REPEATED(entry.xyzy) * own[first + k];
        }
    }
#pragma unroll
    for (size_t k = 0, at = (size_t)item * PARTS_PER_ITEM; k < PARTS_PER_ITEM; k++) {
        __global block_part *result = (__global block_part *)to + at + k;
        block_part fresh = weights.source * ((__global const block_part *)source)[at + k] +
                           weights.gathered / segments * sum[k];
        *result = weights.previous == 0 ? fresh : fresh + weights.previous * *result;
    }
}

/* One work-item a row: the sum of its block. */
__kernel void sum_columns(INPUT(float, lux), uint count, OUTPUT(float, totals)) {
    uint row = get_global_id(0);
    if (row >= count)
        return;
    float4 sum = 0;
    for (uint i = 0; i < BLOCK_FLOATS / 4; i++)
        sum += vload4((size_t)row * (BLOCK_FLOATS / 4) + i, lux);
    totals[row] = (sum.x + sum.y) + (sum.z + sum.w);
}

/* One work-item a patch: puts its light into a column of a block. In grey, any colour will do. */
__kernel void store_column(INPUT(float4, lux), INPUT(uint, patch_rows), uint count, uint column,
                           uint channels, OUTPUT(float, block)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    __global float *to = block + (size_t)patch_rows[i] * BLOCK_FLOATS + column * channels;
    if (channels == 1)
        *to = lux[i].y;
    else
        vstore3(lux[i].xyz, 0, to);
}

/* One work-item a patch: the reverse. Extrapolated sweeps can leave next to no light below 0. */
__kernel void load_column(OUTPUT(float4, lux), INPUT(uint, patch_rows), uint count, uint column,
                          uint channels, INPUT(float, block)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    __global const float *from = block + (size_t)patch_rows[i] * BLOCK_FLOATS + column * channels;
    float3 found = channels == 1 ? (float3)(*from) : vload3(0, from);
    lux[i] = (float4)(GREATER(found, (float3)(0)), 0);
}
