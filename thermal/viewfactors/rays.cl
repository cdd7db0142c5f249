/* Quasi-Monte Carlo rays for view factors. Each takes its origin and its cosine-weighted direction
 * from one point of a four-dimensional Sobol sequence. */

/* Owen scrambling of bit-reversed coordinates, by a hash in which each bit affects only higher ones
 * (Laine and Karras, 2011). */
static inline uint4 owen_scramble(uint4 x, uint4 seeds) {
    x += seeds;
    x ^= x * 0x6c50b47cU;
    x ^= x * 0xb82f1e52U;
    x ^= x * 0xc7afe638U;
    x ^= x * 0x8d22f6e6U;
    return (uint4)(reverse_bits(x.x), reverse_bits(x.y), reverse_bits(x.z), reverse_bits(x.w));
}

static inline uint select_primitive(__global const primitive *primitives,
                                    __global const ray_batch *batch, uint sample) {
    uint low = batch->first_primitive, high = batch->last_primitive;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (primitives[middle].cdf >= sample)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* On a parallelogram each coordinate runs along one edge. Occlusion by a parallel edge then does
 * not depend on that coordinate, and the sequence converges faster. */
static inline float3 point_on_primitive(__global const primitive *p, float2 u) {
    float3 min_weights = unpack(p->min_weights);
    float2 weights = LESSER(GREATER(u, min_weights.xy), 1 - min_weights.xy);
    if (!p->is_parallelogram) {
        float root = sqrt(u.y);
        float3 all = GREATER((float3)(root * (1 - u.x), root * u.x, 1 - root), min_weights);
        weights = all.xy / (all.x + all.y + all.z);
    }
    return unpack(p->corner) + (unpack(p->edges[0]) * weights.x + unpack(p->edges[1]) * weights.y);
}

/* The side that is visible at a hit: a back may lie under a coplanar front. The hit distance is too
 * coarse to tell, so the point is first projected onto the triangle's plane. */
static inline uint side_at_hit(const world *w, uint side, float3 point) {
    if (!UNLIKELY(side & 1))
        return side;
    __global const triangle_attributes *a = w->attributes + side / 2;
    float3 normal = unpack(a->normal);
    return find_visible_side(w, point - normal * (dot(normal, point) - a->offset), side,
                             (alpha_sample){0});
}

/* A ray skips at most this many faces at its origin. */
#define MAX_SKIPS 8

/* The side that a ray hits, or NONE. The usual ray offset would hide a sliver's neighbours, so the
 * ray instead skips faces that are coplanar with its origin. The offset is applied only after a hit
 * on the back of a face that pokes through the origin's plane. */
static inline uint trace_from_primitive(world *w, __global const primitive *p, float3 start,
                                        float3 direction) {
    float3 normal = side_normal(w, 2 * p->triangle);
    float ray_offset = w->attributes[p->triangle].ray_offset;
    any_hit_state state = {w, start + normal * p->start_offset, direction};
    bool is_offset = false;
    for (int skips = 0;; skips++) {
        hit h = traverse_nearest_filtered(&state);
        if (h.triangle == NONE)
            return NONE;
        uint side = side_towards(w, h.triangle, -direction);
        __global const triangle_attributes *a = w->attributes + h.triangle;
        /* The distance to a sliver may be far off, so the planes are compared too. */
        bool is_low = h.distance * dot(direction, normal) < COPLANAR_GAP * ray_offset;
        bool is_coplanar =
            is_low || fabs(dot(unpack(a->normal), start) - a->offset) < COPLANAR_GAP * ray_offset;
        if (is_coplanar && dot(side_normal(w, side), normal) < -PARALLEL_COSINE &&
            skips < MAX_SKIPS) {
            state.behind = h.distance;
        } else if (is_low && side & 1 && !is_offset) {
            state.origin = start + normal * ray_offset;
            state.behind = 0;
            is_offset = true;
        } else {
            return side_at_hit(w, side, state.origin + direction * h.distance);
        }
    }
}

/* One work-item casts one ray, and writes the matrix column in which the ray ends. */
__kernel void cast_factor_rays(INPUT(bvh_node, nodes), INPUT(bvh_leaf, leaves),
                               INPUT(triangle_attributes, attributes), __global uint *ray_counts,
                               INPUT(uint, row_of), INPUT(primitive, primitives),
                               INPUT(sobol_point, steps), INPUT(ray_batch, batches),
                               OUTPUT(uint, columns), uint row_count, xyz up, uint count) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {
        .nodes = nodes, .leaves = leaves, .attributes = attributes, .ray_counts = ray_counts};
    __global const ray_batch *batch = batches + item / BATCH_RAYS;
    uint4 step = vload4(0, steps[batch->first_step + item % BATCH_RAYS].axis);
    uint4 sample = owen_scramble(vload4(0, batch->first.axis) ^ step, vload4(0, batch->seeds.axis));

    uint index = select_primitive(primitives, batch, sample.z);
    __global const primitive *p = primitives + index;
    uint cdf_start = index == batch->first_primitive ? 0 : primitives[index - 1].cdf;
    float remapped = (float)(sample.z - cdf_start) / ((float)(p->cdf - cdf_start) + 1);
    float3 direction = cosine_direction(side_normal(&w, 2 * p->triangle),
                                        (float2)(to_unit(sample.x), to_unit(sample.y)));
    uint side = trace_from_primitive(
        &w, p, point_on_primitive(p, (float2)(remapped, to_unit(sample.w))), direction);

    if (side == NONE)
        columns[item] = row_count + (dot(direction, unpack(up)) > 0 ? TO_SKY : TO_GROUND);
    else if (side & 1 || row_of[side / 2] == NONE)
        columns[item] = row_count + TO_BACK;
    else
        columns[item] = row_of[side / 2];
    w.rays = item % BATCH_RAYS == 0 ? BATCH_RAYS : 0; /* one ray counts for its batch */
    count_rays(&w, item);
}
