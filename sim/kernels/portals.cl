/* Portal guiding: half of the gather rays are cosine-distributed and half go towards the boxes of a
 * portal_set, combined by the balance heuristic of multiple importance sampling. A sky image with
 * bright spots takes half of the guided rays, or all of them where no portal is in view.
 *
 * A guided ray goes to a point on a face through which it leaves a box, each face weighted by its
 * distance from the shading point. The density of that direction is then the cube of the distance
 * to the exit over three times the volume swept, from outside the box or within. */

typedef struct guiding_distribution {
    float16 density; /* of each box, per steradian and cubed metre to its exit */
    float probability[PORTAL_COUNT];
    float sky_fraction; /* of the guided rays */
    bool any;
} guiding_distribution;

static inline float sum16(float16 a) {
    float8 eight = a.lo + a.hi;
    return sum4(eight.lo + eight.hi);
}

/* Gives each portal a probability, by its weight, distance and elevation at a shading point. */
static inline void guiding_at(const world *w, const shading_point *s, uint flags,
                              guiding_distribution *guide) {
    guide->any = false;
    guide->sky_fraction = 0;
    if (!(flags & GATHER_GUIDED))
        return;
    float at[3] = {s->position.x, s->position.y, s->position.z};
    float normal[3] = {s->normal.x, s->normal.y, s->normal.z};
    float16 volume = 1, swept = 0, rise = 0, distance2 = 0;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        float16 low = w->portals->low[axis] - at[axis], high = w->portals->high[axis] - at[axis];
        volume *= high - low;
        swept += (GREATER(high, (float16)(0)) - LESSER(low, (float16)(0))) / (high - low);
        rise += normal[axis] * (normal[axis] > 0 ? high : low);
        distance2 += 0.5F * (low * low + high * high);
    }
    float16 probability =
        w->portals->weight * GREATER(rise, (float16)(0)) / (distance2 * sqrt(distance2));
    float total = sum16(probability);
    guide->any = total > 0 && total < INFINITY;
    guide->density = probability / total / (volume * swept);
    vstore16(probability / total, 0, guide->probability);
    if (HAS(FEATURE_SKY_IMAGE) && flags & GATHER_SKY && sky_guides_rays(w)) {
        guide->sky_fraction = guide->any ? 0.5F : 1;
        guide->any = true;
    }
}

/* The density of rays to portals in direction `d`, per steradian. */
static inline float portal_density(const world *w, const shading_point *s,
                                   const guiding_distribution *guide, float3 d) {
    float at[3] = {s->position.x, s->position.y, s->position.z};
    float3 inverse = 1 / (fabs(d) < 1e-12F ? (float3)(1e-12F) : d);
    float slope[3] = {inverse.x, inverse.y, inverse.z};
    float16 in = 0, out = INFINITY;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        float16 low = (w->portals->low[axis] - at[axis]) * slope[axis];
        float16 high = (w->portals->high[axis] - at[axis]) * slope[axis];
        in = GREATER(in, LESSER(low, high));
        out = LESSER(out, GREATER(low, high));
    }
    return sum16(in <= out * 1.00001F ? guide->density * (out * out * out) : (float16)(0));
}

/* Draws an index by its weight. Rescales `u` to 0..1 for the caller to reuse. */
static inline int draw_index(const float *weights, int count, float total, float *u) {
    int drawn = 0;
    float left = *u * total, within = 0;
    for (int i = 0; i < count && left >= 0; left -= weights[i++])
        if (weights[i] > 0) {
            drawn = i;
            within = left;
        }
    *u = LESSER(within / weights[drawn], BELOW_ONE);
    return drawn;
}

static inline float3 portal_direction(const world *w, const shading_point *s,
                                      const guiding_distribution *guide, float2 u) {
    float choice = u.x;
    __global const float *box = (__global const float *)w->portals +
                                draw_index(guide->probability, PORTAL_COUNT, 1, &choice);
    float3 low = (float3)(box[0], box[PORTAL_COUNT], box[2 * PORTAL_COUNT]) - s->position;
    float3 high =
        (float3)(box[3 * PORTAL_COUNT], box[4 * PORTAL_COUNT], box[5 * PORTAL_COUNT]) - s->position;
    float3 size = high - low;
    float3 up = GREATER(high, (float3)(0)) / size, down = GREATER(-low, (float3)(0)) / size;
    float faces[6] = {down.x, down.y, down.z, up.x, up.y, up.z};
    int face = draw_index(faces, 6, dot(up + down, (float3)(1)), &choice);
    float3 within = (float3)(face / 3, choice, u.y);
    return unit(low + size * (face % 3 == 0 ? within : face % 3 == 1 ? within.zxy : within.yzx));
}

static inline float3 guided_direction(const world *w, const shading_point *s,
                                      const guiding_distribution *guide, float2 u) {
    float to_sky = HAS(FEATURE_SKY_IMAGE) ? guide->sky_fraction : 0;
    if (u.x < to_sky)
        return sky_direction(w, (float2)(u.x / to_sky, u.y));
    return portal_direction(w, s, guide, (float2)((u.x - to_sky) / (1 - to_sky), u.y));
}

static inline float guided_density(const world *w, const shading_point *s,
                                   const guiding_distribution *guide, float3 d) {
    float to_sky = HAS(FEATURE_SKY_IMAGE) ? guide->sky_fraction : 0;
    float density = to_sky < 1 ? portal_density(w, s, guide, d) : 0;
    return to_sky > 0 ? mix(density, sky_density(w, d), to_sky) : density;
}

/* Sample `index` in the unit square. With guiding, odd indices are for the guided rays and have a
 * lattice of their own. */
static inline float2 sequence_point(const guiding_distribution *guide, uint index, uint seed) {
    return lattice(index >> guide->any, seed + (index & guide->any));
}

/* The cosine over the combined density: times a ray's luminance, an estimate of the illuminance. */
static inline float direction_weight(const world *w, const shading_point *s,
                                     const guiding_distribution *guide, float3 d) {
    if (!guide->any)
        return M_PI_F;
    float cosine = positive(dot(d, s->normal));
    return 2 * cosine / (cosine * M_1_PI_F + guided_density(w, s, guide, d) + FLT_MIN);
}

/* Mirrors a direction that points under the surface, as one about an interpolated normal may. */
static inline float3 above_surface(const shading_point *s, float3 d) {
    return d + s->geometric_normal * (2 * positive(-dot(d, s->geometric_normal)));
}

/* A guided or a cosine-distributed direction. `weight` is 0 below the horizon. */
static inline float3 direction_at(const world *w, const shading_point *s,
                                  const guiding_distribution *guide, bool is_guided, float2 u,
                                  float *weight) {
    float3 d = is_guided ? guided_direction(w, s, guide, u) : cosine_direction(s->normal, u);
    *weight = direction_weight(w, s, guide, d);
    return above_surface(s, d);
}

/* Direction `index` of a shading point's sequence. */
static inline float3 draw_direction(const world *w, const shading_point *s,
                                    const guiding_distribution *guide, uint index, uint seed,
                                    float *weight) {
    return direction_at(w, s, guide, index & guide->any, sequence_point(guide, index, seed),
                        weight);
}
