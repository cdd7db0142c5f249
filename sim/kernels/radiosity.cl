/* The radiosity solver: sweeps over the links, and around them iterative refinement in single
 * precision with Anderson acceleration (Anderson, 1965). It solves B = rho (E + F B) for the
 * exitance B in lm/m2, which is pi times the luminance.
 *
 * The fourth component solves X = B + rho F X alongside, with the mean of B's colours and the
 * largest of rho's. X / B is the mean number of bounces behind a patch's light, and so the factor
 * by which a residual can still grow. */

/* Neighbouring rows read the same values, and only one work-group shares a GPU's L1 cache. */
#if DEVICE_IS_GPU
#define WIDE_GROUPS                                                                                \
    __attribute__((reqd_work_group_size(WIDEST_GROUP < 1024 ? WIDEST_GROUP : 1024, 1, 1)))
#else
#define WIDE_GROUPS
#endif

static inline float mean_color(float4 color) {
    return (color.x + color.y + color.z) * (1.0F / 3);
}

/* The fourth component counts bounces. */
static inline float4 reflected(float4 reflectance, float4 received) {
    float4 exitance = reflectance * received;
    exitance.w += mean_color(exitance);
    return exitance;
}

static inline __global const uint4 *row_of(__global const uint *links, uint row) {
    return (__global const uint4 *)links + first_quad(row);
}

static inline uint4 load_links(__global const uint4 *row, uint index) {
#if !DEVICE_IS_GPU && (defined(__x86_64__) || defined(__aarch64__))
    /* Amid the gathers, a CPU does not notice that the links are a plain stream. */
    if (index % 4 == 0)
        __builtin_prefetch(row + index + 4 * QUADS_PER_ROW, 0, 0);
#endif
    return row[index * INTERLEAVE];
}

/* ---- The inner loop: Jacobi iteration in bfloat16 ----
 * Sweeps of C = R + rho F C find the correction C to an iterate whose residual is R.
 *
 * A sweep is bound by memory, so corrections are stored as the upper halves of four floats. They
 * keep a float's range, and the next residual makes up for their 8 bits of precision. */

static inline uint2 to_bfloat16(float4 value) {
    uint4 rounded = as_uint4(value) + 0x8000;
    return (rounded.even >> 16) | (rounded.odd & 0xffff0000);
}

static inline float4 from_bfloat16(uint2 halves) {
    uint2 even = halves << 16, odd = halves & 0xffff0000;
    return as_float4((uint4)(even.x, odd.x, even.y, odd.y));
}

/* The values at the ends of four links, less the colours that mirrors have absorbed. */
static inline uint8 linked_halves(__global const uint2 *from, uint4 links) {
    uint4 at = HAS(MIRRORING_FEATURES) ? NODE_OF_LINK(links) : links;
    uint8 halves = (uint8)(from[at.x], from[at.y], from[at.z], from[at.w]);
    if (!HAS(MIRRORING_FEATURES))
        return halves;
    uint8 lost = links.xxyyzzww >> LINK_COLOR_SHIFT;
    int8 keeps_low = (lost & (uint8)(1, 4, 1, 4, 1, 4, 1, 4)) == 0;
    int8 keeps_high = (lost & (uint8)(2, 0, 2, 0, 2, 0, 2, 0)) == 0;
    return halves & as_uint8((keeps_low & 0xffff) | keeps_high << 16);
}

/* Sums the values that a row links to. A GPU is fastest with few registers, a CPU when it converts
 * four values at once. */
static inline float4 sum_row(__global const uint4 *row, __global const uint2 *from) {
#if DEVICE_IS_GPU
    float4 sum = 0;
#pragma unroll 4
    for (uint index = 0; index < QUADS_PER_ROW; index++) {
        uint8 four = linked_halves(from, load_links(row, index));
        sum += (from_bfloat16(four.s01) + from_bfloat16(four.s23)) +
               (from_bfloat16(four.s45) + from_bfloat16(four.s67));
    }
    return sum;
#else
    float8 even = 0, odd = 0;
#pragma unroll 4
    for (uint index = 0; index < QUADS_PER_ROW; index++) {
        uint8 four = linked_halves(from, load_links(row, index));
        even += as_float8(four << 16);
        odd += as_float8(four & 0xffff0000);
    }
    float4 evens = even.lo + even.hi, odds = odd.lo + odd.hi;
    return (float4)(evens.lo + evens.hi, odds.lo + odds.hi).xzyw;
#endif
}

/* One work-item a patch: the first correction is the residual itself. */
__kernel void start_sweeps(INPUT(float4, exact), uint count, OUTPUT(uint2, residual),
                           OUTPUT(uint2, correction)) {
    uint i = get_global_id(0);
    if (i < count)
        correction[i] = residual[i] = to_bfloat16(exact[i]);
}

/* One work-item a patch: one Jacobi step, or bounce, from one buffer into the other. */
__kernel WIDE_GROUPS void sweep(INPUT(uint2, from), OUTPUT(uint2, to), INPUT(float4, reflectance),
                                INPUT(uint2, residual), INPUT(uint, links), index_range rows) {
    uint row = get_global_id(0), i = rows.first + row;
    if (row >= rows.count)
        return;
    float4 received = sum_row(row_of(links, row), from) * (1.0F / LINKS_PER_ROW);
    to[i] = to_bfloat16(from_bfloat16(residual[i]) + reflected(reflectance[i], received));
}

/* One work-item a cluster of one level: the mean of its members, in a fixed order. */
__kernel void sum_corrections(__global uint2 *hierarchy, INPUT(uint, first_members),
                              INPUT(cluster_member, members), index_range level, uint patch_count) {
    uint item = get_global_id(0), cluster = level.first + item;
    if (item >= level.count)
        return;
    float4 sum = 0;
    for (uint i = first_members[cluster]; i < first_members[cluster + 1]; i++)
        sum += members[i].area_fraction * from_bfloat16(hierarchy[members[i].node]);
    hierarchy[patch_count + cluster] = to_bfloat16(sum);
}

/* One work-item a patch: adds its correction to the iterate. */
__kernel void apply_sweeps(INPUT(uint2, correction), uint count, OUTPUT(float4, iterate)) {
    uint i = get_global_id(0);
    if (i < count)
        iterate[i] += from_bfloat16(correction[i]);
}

/* ---- The outer loop, in single precision ---- */

/* One work-item a cluster of one level: the mean of its members, in a fixed order. */
__kernel void sum_clusters(__global float4 *hierarchy, INPUT(uint, first_members),
                           INPUT(cluster_member, members), index_range level, uint patch_count) {
    uint item = get_global_id(0), cluster = level.first + item;
    if (item >= level.count)
        return;
    float4 sum = 0;
    for (uint i = first_members[cluster]; i < first_members[cluster + 1]; i++)
        sum += members[i].area_fraction * hierarchy[members[i].node];
    hierarchy[patch_count + cluster] = sum;
}

static inline float4 linked_value(__global const float4 *from, uint link) {
    if (!HAS(MIRRORING_FEATURES))
        return from[link];
    return (link >> LINK_COLOR_SHIFT & (uint4)(1, 2, 4, 0)) == 0 ? from[NODE_OF_LINK(link)] : 0;
}

/* One work-item a patch: its row of F B, in lx. */
__kernel WIDE_GROUPS void multiply_links(INPUT(float4, exitance), OUTPUT(float4, received),
                                         INPUT(uint, links), index_range rows) {
    uint row = get_global_id(0);
    if (row >= rows.count)
        return;
    float4 a = 0, b = 0, c = 0, d = 0;
#pragma unroll 4
    for (uint index = 0; index < QUADS_PER_ROW; index++) {
        uint4 at = load_links(row_of(links, row), index);
        a += linked_value(exitance, at.x);
        b += linked_value(exitance, at.y);
        c += linked_value(exitance, at.z);
        d += linked_value(exitance, at.w);
    }
    received[rows.first + row] = ((a + b) + (c + d)) * (1.0F / LINKS_PER_ROW);
}

/* One work-item a patch: its exitance rho (E + F B), from the F B in `received`. */
__kernel void reflect(INPUT(float4, reflectance), INPUT(float4, source_term),
                      INPUT(float4, received), uint count, OUTPUT(float4, exitance)) {
    uint i = get_global_id(0);
    if (i < count)
        exitance[i] = reflected(reflectance[i], source_term[i] + received[i]);
}

/* One work-item every `stride`th patch: sums what the host needs for the error bound and for
 * Anderson acceleration. The sums are relative to each patch's mean exitance plus `exitance_floor`.
 */
__kernel void find_residual(INPUT(float4, reflectance), INPUT(float4, source_term),
                            INPUT(float4, received), INPUT(float4, iterate), INPUT(float4, older),
                            INPUT(float4, oldest), uint count, uint stride, float exitance_floor,
                            OUTPUT(iterate_sums, partial)) {
    uint item = get_global_id(0);
    if (item >= stride)
        return;
    iterate_sums sums = {0};
    for (uint i = item; i < count; i += stride) {
        float4 next = reflected(reflectance[i], source_term[i] + received[i]);
        float4 size = reflectance[i] * (fabs(source_term[i]) + fabs(received[i]));
        float scale = 1 / (mean_color(size) + exitance_floor);
        float4 r = (next - iterate[i]) * scale, a = r - older[i] * scale,
               b = (older[i] - oldest[i]) * scale;
        sums.aa += a * a;
        sums.ab += a * b;
        sums.bb += b * b;
        sums.ar += a * r;
        sums.br += b * r;
        sums.residual = fmax(sums.residual, mean_color(fabs(r)));
        sums.bounces = fmax(sums.bounces, next.w * scale);
        sums.bounce_residual = fmax(sums.bounce_residual, r.w);
        sums.peak = fmax(sums.peak, mean_color(next));
    }
    partial[item] = sums;
}

/* Anderson's combination of three values. The newest then takes the oldest one's place. */
static inline float4 mix_history(float4 newest, float4 older, __global float4 *oldest, float4 a,
                                 float4 b) {
    float4 mixed = newest - a * (newest - older) - b * (older - *oldest);
    *oldest = newest;
    return mixed;
}

/* One work-item a patch: mixes the last three iterates, and leaves their mixed residual in place of
 * the received light. */
__kernel void anderson_mix(INPUT(float4, reflectance), INPUT(float4, source_term),
                           OUTPUT(float4, received), OUTPUT(float4, iterate),
                           INPUT(float4, older_iterate), OUTPUT(float4, oldest_iterate),
                           INPUT(float4, older_residual), OUTPUT(float4, oldest_residual), float4 a,
                           float4 b, uint count) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    float4 residual = reflected(reflectance[i], source_term[i] + received[i]) - iterate[i];
    received[i] = mix_history(residual, older_residual[i], oldest_residual + i, a, b);
    iterate[i] = mix_history(iterate[i], older_iterate[i], oldest_iterate + i, a, b);
}

/* One work-item a patch: its illuminance. Noise in a corrected source term can take that below 0.
 * Only this result is clamped, since the sweeps converge only on a linear system. */
__kernel void sum_light(INPUT(float4, source_term), INPUT(float4, received), uint count,
                        OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    if (i < count)
        lux[i] = (float4)(fmax(source_term[i] + received[i], (float4)(0)).xyz, 0);
}

/* One work-item a patch: turns the light that rays have gathered for it into its source term,
 * which is its direct light plus what the links miss of that. */
__kernel void correct_source(INPUT(patch, patches), uint skips_fine, INPUT(float4, direct),
                             INPUT(float4, received), uint count, OUTPUT(float4, source_term)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    bool is_skipped = skips_fine && patches[i].is_fine;
    source_term[i].xyz = direct[i].xyz + (is_skipped ? 0 : source_term[i].xyz - received[i].xyz);
}

/* One work-item a patch: adds light whose three components count units of three colours. The
 * fourth is a variance, if any. */
__kernel void add_light(INPUT(float4, more), xyz first, xyz second, xyz third, uint count,
                        OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    if (i >= count)
        return;
    float scale = luminance(unpack(first) + unpack(second) + unpack(third));
    lux[i] +=
        (float4)(more[i].x * unpack(first) + more[i].y * unpack(second) + more[i].z * unpack(third),
                 more[i].w * scale * scale);
}

/* ---- The warm start ---- */

/* One work-item every `stride`th patch: the lumens that those patches reflect. */
__kernel void sum_flux(INPUT(patch, patches), INPUT(float4, reflectance), INPUT(float4, lux),
                       uint count, uint stride, OUTPUT(xyz, sums)) {
    uint item = get_global_id(0);
    if (item >= stride)
        return;
    float4 sum = 0;
    for (uint i = item; i < count; i += stride)
        sum += patches[i].area * reflectance[i] * lux[i];
    sums[item] = pack(sum.xyz);
}

/* One work-item a patch: scales its light. Light that has overflowed is cleared. */
__kernel void scale_light(xyz factor, uint count, OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    float4 factors = (float4)(unpack(factor), (factor.x + factor.y + factor.z) / 3);
    if (i < count)
        lux[i] = factors > 0 && isfinite(lux[i]) ? lux[i] * factors : (float4)(0);
}
