/* The sweeps of radiant heat: a correction x of the radiosities answers an imbalance r if, for each
 * patch, anchor x + sum of exchange (x - x of the other patch) = r. */

/* One work-item takes a patch's correction from `from`, and writes the next to `to` and what the
 * old one sends to other patches to `sent`. `first` is r times `inverse`, which is one over the
 * patch's anchor and exchanges. Differences are taken first, as they may be far below the values.
 */
__kernel void heat_sweep(__global const float *from, __global float *to, __global float *sent,
                         __global const float *first, __global const float *anchor_m2,
                         __global const float *inverse, __global const uint *starts,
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
        float4 theirs = (float4)(from[other.x], from[other.y], from[other.z], from[other.w]);
        sums += vload4(0, exchange_m2 + link) * (own - theirs);
    }
    float flow = (sums.x + sums.y) + (sums.z + sums.w);
    for (; link < end; link++)
        flow += exchange_m2[link] * (own - from[columns[link]]);
    sent[patch] = flow;
    to[patch] = own + first[patch] - (flow + anchor_m2[patch] * own) * inverse[patch];
}
