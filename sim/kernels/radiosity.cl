/* The radiosity solver's outer loop: iterative refinement in single precision, with Anderson
 * acceleration (Anderson, 1965). It solves B = rho (E + F B) for the exitance B in lm/m2, which is
 * pi times the luminance; sweep.cl has the inner loop.
 *
 * The fourth component solves X = B + rho F X alongside, with the mean of B's colours and the
 * largest of rho's. X / B is the mean number of bounces behind a patch's light, and so the factor
 * by which a residual can still grow. */

/* One work-item a cluster of one level: the mean of its members, in a fixed order. */
__kernel void sum_clusters(__global float4 *hierarchy, INPUT(uint, first_members),
                           INPUT(cluster_member, members), row_range level, uint patch_count) {
    uint item = get_global_id(0), cluster = level.first + item;
    if (item >= level.count)
        return;
    float4 sum = 0;
    for (uint i = first_members[cluster]; i < first_members[cluster + 1]; i++)
        sum += members[i].share * hierarchy[members[i].node];
    hierarchy[patch_count + cluster] = sum;
}

/* One work-item a patch: its row of F B, in lx. */
__kernel WIDE_GROUPS void receive(INPUT(float4, exitance), OUTPUT(float4, received),
                                  INPUT(uint, links), row_range rows) {
    uint row = get_global_id(0);
    if (row >= rows.count)
        return;
    float4 a = 0, b = 0, c = 0, d = 0;
#pragma unroll 4
    for (uint quad = 0; quad < QUADS_PER_ROW; quad++) {
        uint4 at = load_links(row_of(links, row), quad);
        a += exitance[at.x];
        b += exitance[at.y];
        c += exitance[at.z];
        d += exitance[at.w];
    }
    received[rows.first + row] = ((a + b) + (c + d)) * (1.0F / LINKS_PER_ROW);
}

/* One work-item a patch: its exitance rho (E + F B), from the F B in `received`. */
__kernel void reflect(INPUT(float4, reflectance), INPUT(float4, source), INPUT(float4, received),
                      uint count, OUTPUT(float4, exitance)) {
    uint i = get_global_id(0);
    if (i < count)
        exitance[i] = reflected(reflectance[i], source[i] + received[i]);
}

/* One work-item every `stride`th patch: stores the iterate and its residual, and sums what the host
 * needs for the error bound and for Anderson acceleration. The sums are relative to each patch's
 * mean exitance plus `exitance_floor`. */
__kernel void find_residual(INPUT(float4, reflectance), INPUT(float4, source),
                            INPUT(float4, received), INPUT(float4, iterate), OUTPUT(float4, kept),
                            OUTPUT(float4, residual), INPUT(float4, older), INPUT(float4, oldest),
                            uint count, uint stride, float exitance_floor,
                            OUTPUT(iterate_sums, partial)) {
    uint item = get_global_id(0);
    if (item >= stride)
        return;
    iterate_sums sums = {0};
    for (uint i = item; i < count; i += stride) {
        float4 next = reflected(reflectance[i], source[i] + received[i]);
        float scale = 1 / (mean_color(next) + exitance_floor);
        kept[i] = iterate[i];
        residual[i] = next - iterate[i];
        float4 r = residual[i] * scale, a = r - older[i] * scale,
               b = (older[i] - oldest[i]) * scale;
        sums.aa += a * a;
        sums.ab += a * b;
        sums.bb += b * b;
        sums.ar += a * r;
        sums.br += b * r;
        sums.residual = fmax(sums.residual, mean_color(fabs(r)));
        sums.order = fmax(sums.order, next.w * scale);
        sums.lag = fmax(sums.lag, r.w);
        sums.peak = fmax(sums.peak, mean_color(next));
    }
    partial[item] = sums;
}

/* One work-item a patch: Anderson's combination of the last three iterates, or of their
 * residuals. */
__kernel void mix_three(INPUT(float4, newest), INPUT(float4, older), INPUT(float4, oldest),
                        float4 a, float4 b, uint count, OUTPUT(float4, mixed)) {
    uint i = get_global_id(0);
    if (i < count)
        mixed[i] = newest[i] - a * (newest[i] - older[i]) - b * (older[i] - oldest[i]);
}
