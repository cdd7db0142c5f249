/* What a solution needs to follow edits, and to answer questions about single patches. */

/* One work-item every `stride`th patch: the lumens that they reflect. */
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

/* One work-item a patch. A share of 0 also clears what has overflowed. */
__kernel void scale_light(xyz share, uint count, OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    float4 shares = (float4)(unpack(share), (share.x + share.y + share.z) / 3);
    if (i < count)
        lux[i] = shares > 0 && isfinite(lux[i]) ? lux[i] * shares : (float4)(0);
}

/* One work-item a ray. */
__kernel void query_rays(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(ray, rays), uint count,
                         OUTPUT(ray_result, landings)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY, PATCH_LOOKUP};
    surface_hit s = cast(&w, unpack(rays[item].origin), unpack(rays[item].direction));
    uint found = s.side == NONE ? NONE : find_patch(&w, &s, find_cell(&w, &s));
    landings[item] = (ray_result){{pack(s.position), s.side}, found};
    count_rays(&w, item);
}

/* One work-item a patch, of which only `traced` has work: marks the nodes that its links end in,
 * and lists a point on each. */
__kernel void list_links(INPUT(patch, patches), INPUT(surface_point, points),
                         INPUT(uint, first_members), INPUT(cluster_member, members),
                         INPUT(float4, exitance), uint patch_count, uint sky, uint traced,
                         OUTPUT(uint, marks), OUTPUT(link_end, ends), INPUT(uint, links),
                         row_range rows) {
    uint row = get_global_id(0);
    if (row >= rows.count || rows.first + row != traced)
        return;
    for (uint i = 0; i < LINKS_PER_ROW; i++) {
        uint node = links[4 * (first_quad(row) + i / 4 * INTERLEAVE) + i % 4], draw = hash_bits(i);
        ends[i].lux = node == sky ? -1 : luminance(exitance[node].xyz) / LINKS_PER_ROW;
        if (node == sky)
            continue;
        marks[node] = 1;
        while (node >= patch_count) {
            __global const uint *first = first_members + (node - patch_count);
            node = members[first[0] + draw % (first[1] - first[0])].node;
        }
        patch p = patches[node];
        ends[i].position = points[p.first_point + draw % p.point_count].position;
    }
}
