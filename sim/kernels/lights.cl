/* Direct light at a point, in lx. */

/* The angle comes from the chord, which stays precise near the sun. */
SHARED float sky_pattern(__global const sky_shape *k, float3 direction, float rise) {
    float gradation = 1 + k->a * exp(k->b / GREATER(rise, 0.005F));
    if (k->c == 0)
        return gradation * k->base;
    float half_chord = LESSER(0.5F * norm(direction - unpack(k->sun)), 1.0F);
    return gradation * (k->base + k->c * exp(2 * k->d * asin(half_chord)) +
                        k->e * square(1 - 2 * square(half_chord)));
}

static inline float3 sky_luminance(const world *w, float3 direction) {
    __global const light_setup *l = w->setup;
    float rise = dot(direction, unpack(l->up));
    if (rise < 0)
        return unpack(l->ground);
    float3 horizon = unpack(l->sky_horizon);
    float3 plain = horizon + (unpack(l->sky_zenith) - horizon) * rise;
    return l->sky.base > 0 ? plain * sky_pattern(&l->sky, direction, rise) : plain;
}

static inline float3 open_sun_light(const world *w, const shading_point *s) {
    return unpack(w->setup->sun_illuminance) *
           positive(dot(s->normal, unpack(w->setup->sun_direction)));
}

/* Light that arrives unless something is in its way. A GPU's compiler copies the whole traversal
 * into each caller, so the sources describe their rays and few places cast them. */
typedef struct light_sample {
    float3 lux;
    float3 way;
    float limit; /* in lengths of the way; 0 if nothing can be in it */
} light_sample;

#define NO_LIGHT_SAMPLE ((light_sample){(float3)(0)})

static inline float3 light_visibility(world *w, const shading_point *s, const light_sample *b) {
    return b->limit > 0 ? transmission(w, s->position, b->way, b->limit) : 1;
}

/* `disc` is the point of the light's disc, in its radii, that decides the shadow. */
static inline light_sample sample_sun(const world *w, const shading_point *s, float2 disc) {
    float3 towards = unpack(w->setup->sun_direction);
    return (light_sample){open_sun_light(w, s),
                          towards + across(towards, disc * w->setup->sun_radius), INFINITY};
}

/* ---- Lamps ---- */

static inline float3 lamp_intensity(__global const lamp *l, float3 direction) {
    float3 off_axis = direction - unpack(l->direction);
    float inside = l->versine - 0.5F * dot(off_axis, off_axis);
    return unpack(l->intensity) * (l->versine < 2 ? square(saturate(inside * l->steepness)) : 1);
}

/* `disc` is the point that will decide the shadow, which an opening turns into a place in it. */
static inline float3 open_lamp_light(const world *w, const shading_point *s, __global const lamp *l,
                                     float2 *disc) {
    if (is_photometric(l))
        return unpack(l->intensity) *
               luminaire_light(w, l, s->position, s->normal, s->patch_area, disc);
    float3 to_lamp = unpack(l->position) - s->position;
    float inverse = rsqrt(dot(to_lamp, to_lamp) + 1e-18F);
    float3 towards = to_lamp * inverse;
    float slant = positive(dot(s->normal, towards)) * inverse * inverse;
    float by_photons = s->patch_area > 0 ? photon_share(w, l, s->patch_area * slant) : 0;
    return lamp_intensity(l, -towards) * (slant * (1 - by_photons));
}

/* A disc or an opening stops short of a surface that it would poke through, so that its size
 * neither loses light nor lets any out. */
static inline float3 short_of_walls(world *w, float3 middle, float3 aside) {
    hit wall = trace(w, middle, aside, 1);
    return middle + aside * (wall.triangle == NONE ? 1 : 0.5F * wall.distance);
}

/* To a lamp's middle, but for the clearance. */
static inline light_sample sample_lamp_centre(const shading_point *s, __global const lamp *l,
                                              float3 lux) {
    float3 to_lamp = unpack(l->position) - s->position;
    float distance = norm(to_lamp);
    return (light_sample){lux, to_lamp * (1 - l->clearance / distance), distance > l->clearance};
}

/* Moves the end of that beam to the point of the lamp that `disc` names. */
static inline void spread_over_lamp(world *w, const shading_point *s, __global const lamp *l,
                                    float2 disc, light_sample *b) {
    if (!has_size(l) || b->limit == 0 || largest(b->lux) <= 0)
        return;
    float3 aside =
        has_opening(l) ? opening_offset(l, disc) : across(unit(b->way), disc * l->radius);
    b->way = short_of_walls(w, s->position + b->way, aside) - s->position;
}

static inline light_sample sample_lamp(world *w, const shading_point *s, __global const lamp *l,
                                       float2 disc, bool is_spread) {
    light_sample b = sample_lamp_centre(s, l, open_lamp_light(w, s, l, &disc));
    if (is_spread)
        spread_over_lamp(w, s, l, disc, &b);
    return b;
}

static inline light_sample draw_lamp_sample(world *w, const shading_point *s, branch from, float2 u,
                                            uint *drawn) {
    float choice = u.x, chance;
    *drawn = draw_light(w->lamp_tree, from.node, s, false, &choice, &chance);
    if (*drawn == NONE)
        return NO_LIGHT_SAMPLE;
    light_sample b = sample_lamp(w, s, w->lamps + *drawn, in_disc((float2)(choice, u.y)), true);
    b.lux *= from.share / chance;
    return b;
}

/* ---- Emitting surfaces ----
 * A drawn point and a cosine-distributed ray share the estimate by the power heuristic. Their
 * densities are compared as `pdf_ratio`, the ray's over the point's. */

static inline light_sample draw_emitter_sample(world *w, const shading_point *s, float2 u) {
    float choice = u.x, chance;
    uint drawn = draw_light(w->emitter_tree, 0, s, true, &choice, &chance);
    if (drawn == NONE)
        return NO_LIGHT_SAMPLE;
    __global const emitter *e = w->emitters + drawn;
    float3 point = unpack(e->corner) +
                   in_triangle(unpack(e->edge[0]), unpack(e->edge[1]), (float2)(choice, u.y));
    float3 offset = point - s->position, normal = side_normal(w, 2 * e->triangle);
    float geometry = positive(dot(offset, s->normal)) * positive(-dot(offset, normal)) /
                     square(dot(offset, offset));
    if (!(geometry > 0))
        return NO_LIGHT_SAMPLE;
    float3 emitted = emission_at(w, 2 * e->triangle, point);
    if (has_alpha(w, e->triangle))
        emitted *= opacity_at(w, e->triangle, point);
    if (largest(emitted) <= 0 ||
        visible_side(w, point, 2 * e->triangle, alpha_sample_of(point, offset)) != 2 * e->triangle)
        return NO_LIGHT_SAMPLE;
    float3 target = point + normal * w->attributes[e->triangle].ray_offset;
    float pdf_ratio = geometry * e->area / (M_PI_F * chance);
    return (light_sample){emitted * (M_PI_F / (pdf_ratio + 1 / pdf_ratio)), target - s->position,
                          1};
}

static inline float emitter_chance(const world *w, const shading_point *s, uint leaf) {
    float chance = 1;
    for (uint node = 0; node != leaf;) {
        float p = first_chance(w->emitter_tree, node, s, true);
        uint second = w->emitter_tree[node].second;
        chance *= leaf < second ? p : 1 - p;
        node = leaf < second ? node + 1 : second;
    }
    return chance >= 0 ? chance : 0;
}

/* The node of the emitter at a point of a triangle. */
static inline uint emitter_leaf(const world *w, uint triangle, float3 point) {
    uint entry = w->emitter_leaves[triangle];
    if (entry < EMITTER_CUT)
        return entry;
    __global const uint *table = w->emitter_leaves + (entry - EMITTER_CUT);
    uint cuts = table[0];
    float2 at = barycentrics_of(w->mappings + w->attributes[triangle].mapping, point) * (float)cuts;
    uint y = min((uint)positive(at.y), cuts - 1), x = min((uint)positive(at.x), cuts - 1 - y);
    bool is_upside_down = x + y + 1 < cuts && at.x + at.y > x + y + 1;
    return table[1 + 2 * (y * cuts + x) + is_upside_down];
}

static inline bool may_meet(__global const light_node *node, float3 origin, float3 direction) {
    float3 offset = unpack(node->centre) - origin;
    float3 aside = offset - direction * positive(dot(offset, direction));
    return dot(aside, aside) <= square(node->radius);
}

static inline float3 met_emitter_light(world *w, const shading_point *s, float2 u) {
    float3 direction = cosine_direction(s->normal, u);
    if (!may_meet(w->emitter_tree, s->position, direction))
        return 0;
    surface_hit met = cast_through(w, s->position, direction, 0);
    if (met.side == NONE)
        return 0;
    float3 point = s->position + direction * met.distance;
    float3 emitted = met.weight * emission_at(w, met.side, point);
    if (largest(emitted) <= 0)
        return 0;
    uint leaf = emitter_leaf(w, met.side / 2, point);
    float geometry = dot(direction, s->normal) * -dot(direction, met.normal) / square(met.distance);
    float area = w->emitters[w->emitter_tree[leaf].light].area;
    float against = M_PI_F * emitter_chance(w, s, leaf) / GREATER(geometry * area, FLT_MIN);
    return emitted * (M_PI_F / (1 + square(against)));
}

/* ---- All of them ---- */

/* The sun and the listed lamps: exact but for the one point of each disc. Casts rays only for those
 * that `known` does not settle, and adds what it learns. */
SHARED float3 enumerated_light(world *w, const shading_point *s, float2 disc, shadows *known) {
    uint listed = w->setup->lamp_count <= ENUMERATED_LAMPS ? w->setup->lamp_count : 0;
    float3 sum = 0;
    for (uint i = 0; i <= listed; i++) {
        uint bit = 1U << i;
        if (known->hidden & bit)
            continue;
        bool is_seen = known->seen & bit;
        light_sample b =
            i == listed ? sample_sun(w, s, disc) : sample_lamp(w, s, w->lamps + i, disc, !is_seen);
        if (largest(b.lux) <= 0)
            continue;
        float3 share = is_seen ? (float3)(1) : light_visibility(w, s, &b);
        known->hidden |= largest(share) == 0 ? bit : 0;
        known->seen |= largest(1 - share) == 0 ? bit : 0;
        sum += b.lux * share;
    }
    return sum;
}

#define SAMPLE_SUN 1U
#define SAMPLE_LAMPS 2U
#define SAMPLE_EMITTERS 4U

/* One sample of each of those kinds of source. A lamp is drawn from `lamps` by `lamp_u`. */
static inline float3 sample_sources(world *w, const shading_point *s, uint kinds, float2 u,
                                    branch lamps, float2 lamp_u) {
    kinds &= SAMPLE_SUN | (w->setup->lamp_count && lamps.share > 0 ? SAMPLE_LAMPS : 0) |
             (w->setup->emitter_count ? SAMPLE_EMITTERS : 0);
    float3 lux = kinds & SAMPLE_EMITTERS ? met_emitter_light(w, s, u) : 0;
    for (uint drawn; kinds; kinds &= kinds - 1) {
        light_sample b = kinds & SAMPLE_SUN     ? sample_sun(w, s, in_disc(u))
                         : kinds & SAMPLE_LAMPS ? draw_lamp_sample(w, s, lamps, lamp_u, &drawn)
                                                : draw_emitter_sample(w, s, u);
        if (largest(b.lux) > 0)
            lux += b.lux * light_visibility(w, s, &b);
    }
    return lux;
}
