/* Jacobi sweeps of the radiation network. A correction x of the radiosities removes a residual r
 * if, for each patch i, boundary[i] x[i] + sum over j of exchange[i][j] (x[i] - x[j]) = r[i]. */

/* One work-item updates one patch's correction from `from` to `to`, and writes the flow that the
 * old correction sends to other patches to `outflow`. `scaled_residual` is r times
 * `inverse_diagonal`. Differences are taken first, as they may be far smaller than the values. */
__kernel void heat_sweep(__global const float *from, __global float *to, __global float *outflow,
                         __global const float *scaled_residual, __global const float *boundary_m2,
                         __global const float *inverse_diagonal, __global const uint *starts,
                         __global const uint *columns, __global const float *exchange_m2,
                         uint count) {
    uint patch = get_global_id(0);
    if (patch >= count)
        return;
    float own = from[patch];
    float4 sums = 0;
    uint link = starts[patch], end = starts[patch + 1];
    for (; end - link >= 4; link += 4) {
        uint4 other = vload4(0, columns + link);
        float4 others = (float4)(from[other.x], from[other.y], from[other.z], from[other.w]);
        sums += vload4(0, exchange_m2 + link) * (own - others);
    }
    float flow = (sums.x + sums.y) + (sums.z + sums.w);
    for (; link < end; link++)
        flow += exchange_m2[link] * (own - from[columns[link]]);
    outflow[patch] = flow;
    to[patch] =
        own + scaled_residual[patch] - (flow + boundary_m2[patch] * own) * inverse_diagonal[patch];
}
