/* Rays for view factors. Each takes its start and its direction from one point of a Sobol sequence
 * in four dimensions. */

/* While the bits are reversed, a hash in which each affects only higher ones is Owen's scrambling
 * (Laine and Karras, 2011). */
static inline uint4 scrambled(uint4 x, uint4 seeds) {
    x += seeds;
    x ^= x * 0x6c50b47cU;
    x ^= x * 0xb82f1e52U;
    x ^= x * 0xc7afe638U;
    x ^= x * 0x8d22f6e6U;
    return (uint4)(reverse_bits(x.x), reverse_bits(x.y), reverse_bits(x.z), reverse_bits(x.w));
}

static inline uint draw_pad(__global const pad *pads, __global const volley *v, uint draw) {
    uint low = v->first_pad, high = v->last_pad;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (pads[middle].last_draw >= draw)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* On a parallelogram each number runs along one edge. Whether a ray passes an edge that is parallel
 * to that does not depend on it, and the sequence converges the faster for that. */
static inline float3 point_on_pad(__global const pad *p, float2 u) {
    float3 least = unpack(p->least_weights);
    float2 weights = LESSER(GREATER(u, least.xy), 1 - least.xy);
    if (!p->is_parallelogram) {
        float reach = sqrt(u.y);
        float3 all = GREATER((float3)(reach * (1 - u.x), reach * u.x, 1 - reach), least);
        weights = all.xy / (all.x + all.y + all.z);
    }
    return unpack(p->corner) + (unpack(p->edges[0]) * weights.x + unpack(p->edges[1]) * weights.y);
}

/* A back may lie under a front. A hit's distance is too coarse to tell, so the point that is
 * searched is put on the plane. */
static inline uint side_shown(const world *w, uint side, float3 point) {
    if (!UNLIKELY(side & 1))
        return side;
    __global const triangle_attributes *f = w->attributes + side / 2;
    float3 normal = unpack(f->normal);
    return find_visible_side(w, point - normal * (dot(normal, point) - f->offset), side,
                             (alpha_sample){0});
}

/* A ray passes at most this many faces at its start. */
#define MOST_SKIPS 8

/* The side that a ray meets, or NONE. Lifting it as lighting does would hide a sliver's neighbours
 * from it. Instead it passes what coincides with its start, as if that were glass. Only if it meets
 * the back of a rim that reaches through there is it lifted. */
static inline uint follow_ray(world *w, __global const pad *p, float3 start, float3 direction) {
    float3 normal = side_normal(w, 2 * p->triangle);
    float ray_offset = w->attributes[p->triangle].ray_offset;
    any_hit_state way = {w, start + normal * p->rise, direction};
    bool is_lifted = false;
    for (int skips = 0;; skips++) {
        hit h = traverse_nearest_filtered(&way);
        if (h.triangle == NONE)
            return NONE;
        uint side = side_towards(w, h.triangle, -direction);
        __global const triangle_attributes *f = w->attributes + h.triangle;
        /* The distance to a sliver may be far off, so the planes are compared too. */
        bool is_low = h.distance * dot(direction, normal) < 0.5F * ray_offset;
        bool is_level =
            is_low || fabs(dot(unpack(f->normal), start) - f->offset) < 0.5F * ray_offset;
        if (is_level && dot(side_normal(w, side), normal) < -PARALLEL_COSINE &&
            skips < MOST_SKIPS) {
            way.behind = h.distance;
        } else if (is_low && side & 1 && !is_lifted) {
            way.origin = start + normal * ray_offset;
            way.behind = 0;
            is_lifted = true;
        } else {
            return side_shown(w, side, way.origin + direction * h.distance);
        }
    }
}

/* One work-item a ray: notes the column in which it ends. */
__kernel void cast_volleys(INPUT(bvh_node, nodes), INPUT(bvh_leaf, leaves),
                           INPUT(triangle_attributes, attributes), __global uint *ray_counts,
                           INPUT(uint, row_of), INPUT(pad, pads), INPUT(sobol_point, steps),
                           INPUT(volley, volleys), OUTPUT(uint, columns), uint row_count, xyz up,
                           uint count) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {
        .nodes = nodes, .leaves = leaves, .attributes = attributes, .ray_counts = ray_counts};
    __global const volley *v = volleys + item / VOLLEY_RAYS;
    uint4 step = vload4(0, steps[v->first_step + item % VOLLEY_RAYS].axis);
    uint4 draw = scrambled(vload4(0, v->first.axis) ^ step, vload4(0, v->seeds.axis));

    uint index = draw_pad(pads, v, draw.z);
    __global const pad *p = pads + index;
    uint first_draw = index == v->first_pad ? 0 : pads[index - 1].last_draw;
    float sweep = (float)(draw.z - first_draw) / ((float)(p->last_draw - first_draw) + 1);
    float3 direction = cosine_direction(side_normal(&w, 2 * p->triangle),
                                        (float2)(to_unit(draw.x), to_unit(draw.y)));
    uint side = follow_ray(&w, p, point_on_pad(p, (float2)(sweep, to_unit(draw.w))), direction);

    if (side == NONE)
        columns[item] = row_count + (dot(direction, unpack(up)) > 0 ? TO_SKY : TO_GROUND);
    else if (side & 1 || row_of[side / 2] == NONE)
        columns[item] = row_count + TO_BACK;
    else
        columns[item] = row_of[side / 2];
    w.rays = item % VOLLEY_RAYS == 0 ? VOLLEY_RAYS : 0; /* one ray reports for its volley */
    count_rays(&w, item);
}
