/* The product of the matrix with a block of lightings. Each entry is fetched once for them all. */

#define ROW_ARGS INPUT(row_entry, entries), INPUT(segment_sizes, sizes), uint count, uint segments

/* One work-item a row: its lx from 1 cd/m2 in each of a block's patches of the sky. */
__kernel void sum_sky_entries(ROW_ARGS, index_range block, OUTPUT(float, lux)) {
    uint row = get_global_id(0), channels = BLOCK_FLOATS / block.count;
    if (row >= count)
        return;
    size_t start = (size_t)row * BLOCK_FLOATS;
    for (uint i = 0; i < BLOCK_FLOATS; i++)
        lux[start + i] = 0;
    for (size_t segment = row * segments; segment < (row + 1) * segments; segment++) {
        for (uint i = SEGMENT_RAYS - sizes[segment].sky; i < SEGMENT_RAYS; i++) {
            __global const row_entry *e = entries + segment * SEGMENT_RAYS + i;
            uint column = e->target - block.first;
            if (column >= block.count)
                continue;
            __global float *to = lux + start + column * channels;
            if (channels == 1)
                *to += e->weight.y / segments;
            else
                vstore3(vload3(0, to) + unpack(e->weight) / (float)segments, 0, to);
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

#define PARTS_PER_ROW (BLOCK_FLOATS / vec_step(block_part))
#define PARTS_PER_ITEM (PARTS_PER_ROW / ITEMS_PER_ROW)

/* ITEMS_PER_ROW work-items a row: `source`, plus what its entries read of `from`. For patches that
 * is one Jacobi step, and for receivers the final gather. In a grey scene an entry's three weights
 * are equal, so the same product serves four lightings. */
__kernel void sweep_columns(INPUT(float, from), OUTPUT(float, to), INPUT(float, source), ROW_ARGS) {
    uint item = get_global_id(0), row = item / ITEMS_PER_ROW;
    if (row >= count)
        return;
    __global const block_part *own = (__global const block_part *)from + item % ITEMS_PER_ROW;
    block_part sum[PARTS_PER_ITEM] = {0};
    for (size_t segment = row * segments; segment < (row + 1) * segments; segment++) {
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
    for (size_t k = 0, at = (size_t)item * PARTS_PER_ITEM; k < PARTS_PER_ITEM; k++)
        ((__global block_part *)to)[at + k] =
            ((__global const block_part *)source)[at + k] + sum[k] * (1.0F / segments);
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
