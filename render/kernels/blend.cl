/* Smooth shading of the patches' own values for the preview: a binomial blur over neighbouring
 * patches, then bilinear interpolation between patch corners. */

/* The step, along a chart's u and v, to neighbour number `index`. */
static inline float2 neighbour_offset(uint index) {
    uint slot = index + (index >= NEIGHBOURS / 2);
    return (float2)(slot % 3, slot / 3) - 1;
}

/* A neighbour is sought this fraction of a cell beyond the border. */
#define SEARCH_DEPTH 0.3F
/* Neighbours face the same way within about 40 degrees. */
#define NEIGHBOUR_COSINE 0.75F

/* The patch about `offset` away along the surface, or NONE. Two rays, one rising and one falling,
 * cross charts and follow curves but pass no wall. */
static inline uint find_adjacent_patch(world *w, surface_point from, float3 offset) {
    float3 normal = side_normal(w, from.side), start = unpack(from.position);
    float3 half_way = 0.5F * (offset - normal * dot(offset, normal));
    float3 rise = normal * (0.4F * norm(half_way)), apex = start + half_way + rise;
    if (!(norm(half_way) > 0) || !sees(w, start, apex))
        return NONE;
    surface_hit s = cast(w, apex, unit(half_way - rise));
    if (s.distance > 2.5F * norm(half_way) || dot(s.normal, normal) < NEIGHBOUR_COSINE)
        return NONE;
    return find_patch(w, &s, find_cell(w, &s));
}

/* One work-item a neighbour of a patch: finds it from the patch's nearest sample point. */
__kernel void find_neighbours(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(patch, patches),
                              INPUT(surface_point, points), uint count, OUTPUT(uint, neighbours)) {
    uint item = get_global_id(0);
    if (item / NEIGHBOURS >= count)
        return;
    world w = {GEOMETRY, PATCH_LOOKUP};
    patch p = patches[item / NEIGHBOURS];
    __global const surface_point *own = points + p.first_point;
    surface_hit middle = {(float3)(0), side_normal(&w, own->side), 0, own->side};
    for (uint i = 0; i < p.point_count; i++)
        middle.position += unpack(own[i].position) / (float)p.point_count;
    cell c = find_cell(&w, &middle);
    __global const chart *frame = charts + attributes[own->side / 2].chart;
    float3 u = unpack(frame->u) * c.extent.x, v = unpack(frame->v) * c.extent.y;

    float2 step = neighbour_offset(item % NEIGHBOURS);
    float2 goal = step == 0 ? c.within : 0.5F + step * (0.5F + SEARCH_DEPTH),
           nearest_offset = INFINITY;
    uint nearest = 0;
    for (uint i = 0; i < p.point_count; i++) {
        float3 offset = unpack(own[i].position) - middle.position;
        float2 left =
            goal - c.within - (float2)(dot(offset, u), dot(offset, v)) / (c.extent * c.extent);
        if (dot(left, left) < dot(nearest_offset, nearest_offset)) {
            nearest_offset = left;
            nearest = i;
        }
    }
    neighbours[item] =
        find_adjacent_patch(&w, own[nearest], u * nearest_offset.x + v * nearest_offset.y);
    count_rays(&w, item);
}

/* One work-item a patch: a binomial mean of three by three. */
__kernel void blur_patches(INPUT(uint, neighbours), INPUT(float4, from), uint count,
                           OUTPUT(float4, to)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    float4 sum = 4 * from[item];
    float total = 4;
    for (uint i = 0; i < NEIGHBOURS; i++) {
        uint other = neighbours[item * NEIGHBOURS + i];
        float2 step = neighbour_offset(i);
        float weight = other == NONE ? 0 : step.x * step.y == 0 ? 2 : 1;
        sum += weight * from[other == NONE ? item : other];
        total += weight;
    }
    to[item] = sum / total;
}

/* One work-item a patch: replaces the bounced light in `lux` with a weighted sum of bounced and
 * sampled light. The fourth component is the illuminance of both, unweighted. */
__kernel void combine_light(INPUT(float4, sampled), float sampled_weight, float bounced_weight,
                            uint count, OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    if (i < count)
        lux[i] = (float4)(sampled_weight * sampled[i].xyz + bounced_weight * lux[i].xyz,
                          luminance(sampled[i].xyz + lux[i].xyz));
}

/* One work-item a corner of a patch, u fastest: the mean of the patches that meet there. */
__kernel void blend_corners(INPUT(uint, neighbours), INPUT(float4, blurred), uint count,
                            OUTPUT(float4, corners)) {
    uint item = get_global_id(0), own = item / 4, x = item & 1, y = item >> 1 & 1;
    if (own >= count)
        return;
    uint around[3] = {3 + x, 1 + 5 * y, 2 * x + 5 * y};
    float4 sum = blurred[own];
    float total = 1;
    for (int i = 0; i < 3; i++) {
        uint other = neighbours[own * NEIGHBOURS + around[i]];
        if (other != NONE) {
            sum += blurred[other];
            total++;
        }
    }
    corners[item] = sum / total;
}
