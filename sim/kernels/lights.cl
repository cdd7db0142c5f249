/* Direct illuminance in lx from the sun, lamps and emitting triangles, by next-event estimation
 * with multiple importance sampling (MIS; Veach and Guibas, 1995). */

static inline float3 unshadowed_sun_light(const world *w, const shading_point *s) {
    return unpack(w->setup->sun_illuminance) *
           positive(dot(s->normal, unpack(w->setup->sun_direction)));
}

/* Unshadowed illuminance and its shadow ray. A GPU's compiler inlines the whole traversal into each
 * caller, so the lights only describe their rays and few places cast them. */
typedef struct light_sample {
    float3 lux;
    float3 to_light;
    float limit; /* in lengths of `to_light`; 0 if no shadow ray is needed */
} light_sample;

#define NO_LIGHT_SAMPLE ((light_sample){(float3)(0)})

static inline float3 light_visibility(world *w, const shading_point *s,
                                      const light_sample *sample) {
    return sample->limit > 0 ? transmission(w, s->position, sample->to_light, sample->limit) : 1;
}

/* `disc` is the shadow ray's target on the sun's disc, in radii, which a photographed sun maps to
 * its pixels by their light. Such a sun may be so wide that each ray needs its own cosine. A pixel
 * has too few samples for that, unless the sun grazes its surface. */
static inline light_sample sample_sun(const world *w, const shading_point *s, float2 disc) {
    float3 towards = unpack(w->setup->sun_direction);
    light_sample sample = {unshadowed_sun_light(w, s),
                           towards + across(towards, disc * w->setup->sun_radius), INFINITY};
    if (HAS(FEATURE_SKY_IMAGE) && w->setup->sun_pixels.rows > 0) {
        sky_window pixels = w->setup->sun_pixels;
        float2 u = clamp(disc_to_square(disc), 0.0F, BELOW_ONE);
        float3 direction = window_direction(w, &pixels, u);
        sample.to_light = direction / dot(direction, towards);
        if (w->has_many_samples || fabs(dot(s->normal, towards)) < w->setup->sun_radius)
            sample.lux =
                unpack(w->setup->sun_illuminance) * positive(dot(s->normal, sample.to_light));
    }
    return sample;
}

/* ---- Lamps ---- */

static inline float3 lamp_intensity(__global const lamp *l, float3 direction) {
    float3 off_axis = direction - unpack(l->direction);
    float inside = l->versine - 0.5F * dot(off_axis, off_axis);
    return unpack(l->intensity) * (l->versine < 2 ? square(saturate(inside * l->steepness)) : 1);
}

/* `disc` is the shadow ray's target in the unit disc; luminaire_light may change it. */
static inline float3 unshadowed_lamp_light(const world *w, const shading_point *s,
                                           __global const lamp *l, float2 *disc) {
    if (is_photometric(l))
        return unpack(l->intensity) *
               luminaire_light(w, l, s->position, s->normal, s->patch_area, disc);
    float3 to_lamp = unpack(l->position) - s->position;
    float inverse = rsqrt(dot(to_lamp, to_lamp) + 1e-18F);
    float3 towards = to_lamp * inverse;
    float geometry = positive(dot(s->normal, towards)) * inverse * inverse;
    float by_photons = s->patch_area > 0 ? photon_fraction(w, l, s->patch_area * geometry) : 0;
    return lamp_intensity(l, -towards) * (geometry * (1 - by_photons));
}

/* The point `middle` + `aside`, pulled back from any surface in between. A lamp that pokes through
 * a wall then neither loses light nor leaks any. */
static inline float3 clamp_to_surfaces(world *w, float3 middle, float3 aside) {
    hit wall = trace(w, middle, aside, 1);
    return middle + aside * (wall.triangle == NONE ? 1 : 0.5F * wall.distance);
}

/* A sample whose shadow ray runs towards a lamp's centre, and stops short by the clearance. */
static inline light_sample sample_lamp_centre(const shading_point *s, __global const lamp *l,
                                              float3 lux) {
    float3 to_lamp = unpack(l->position) - s->position;
    float distance = norm(to_lamp);
    return (light_sample){lux, to_lamp * (1 - l->clearance / distance), distance > l->clearance};
}

/* Moves the end of a shadow ray from the lamp's centre to the point that `disc` selects. */
static inline void sample_lamp_area(world *w, const shading_point *s, __global const lamp *l,
                                    float2 disc, light_sample *sample) {
    if (!has_size(l) || sample->limit == 0 || largest(sample->lux) <= 0)
        return;
    float3 aside =
        has_opening(l) ? opening_offset(l, disc) : across(unit(sample->to_light), disc * l->radius);
    sample->to_light = clamp_to_surfaces(w, s->position + sample->to_light, aside) - s->position;
}

static inline light_sample sample_lamp(world *w, const shading_point *s, __global const lamp *l,
                                       float2 disc, bool is_spread) {
    light_sample sample = sample_lamp_centre(s, l, unshadowed_lamp_light(w, s, l, &disc));
    if (is_spread)
        sample_lamp_area(w, s, l, disc, &sample);
    return sample;
}

static inline light_sample draw_lamp_sample(world *w, const shading_point *s, light_subtree from,
                                            float2 u, uint *drawn) {
    float choice = u.x, probability;
    *drawn = draw_light(w->lamp_tree, from, s, false, &choice, &probability);
    if (*drawn == NONE)
        return NO_LIGHT_SAMPLE;
    light_sample sample =
        sample_lamp(w, s, w->lamps + *drawn, in_disc((float2)(choice, u.y)), true);
    sample.lux *= from.fraction / probability;
    return sample;
}

/* A photon's `flux` is in lumens, as if it were its source's only one. */
typedef struct photon {
    float3 origin, direction, flux;
} photon;

/* Spreads photons over a lamp's beam by `u`, and over its opening at random. `value` is that of a
 * luminaire's table. */
static inline photon lamp_photon(world *w, __global const lamp *l, float2 u, uint seed,
                                 float *value) {
    float steradians = l->steradians;
    float versine = is_photometric(l) ? draw_versine(w, l, u.x, &steradians) : u.x * l->versine;
    float3 direction =
        unpack(l->direction) * (1 - versine) +
        across(unpack(l->direction), on_circle(u.y) * sqrt(positive(versine * (2 - versine))));
    float3 origin = unpack(l->position) + direction * l->clearance;
    if (has_opening(l))
        origin = clamp_to_surfaces(w, origin, opening_offset(l, random2(seed)));
    *value = is_photometric(l) ? table_value(w, l, in_frame(l, direction)) : 1;
    float3 intensity =
        is_photometric(l) ? unpack(l->intensity) * *value : lamp_intensity(l, direction);
    return (photon){origin, direction, intensity * steradians};
}

/* ---- Emitting surfaces ----
 * A point drawn on an emitter and a cosine-distributed ray are combined by the power heuristic.
 * `pdf_ratio` is the ray's density over the point's. */

/* The sample's `lux` is the point's luminance. `*density` is divided by the solid angle that the
 * point stands for. */
static inline light_sample sample_emitter(world *w, const shading_point *s,
                                          __global const emitter *e, float2 u, float *density) {
    float3 point = unpack(e->corner) + in_triangle(unpack(e->edge[0]), unpack(e->edge[1]), u);
    float3 offset = point - s->position, normal = side_normal(w, e->side);
    float steradians = -dot(unit(offset), normal) * e->area / dot(offset, offset);
    if (!(steradians > 0 && dot(offset, s->normal) > 0))
        return NO_LIGHT_SAMPLE;
    float3 emitted = emission_at(w, e->side, point);
    if (has_alpha(w, e->side / 2))
        emitted *= opacity_at(w, e->side / 2, point);
    if (largest(emitted) <= 0 ||
        visible_side(w, point, e->side, alpha_sample_of(point, offset)) != e->side)
        return NO_LIGHT_SAMPLE;
    /* The shadow ray ends where faces stop being coplanar, so any face in front either has priority
     * or blocks it. */
    float3 target = point + normal * (COPLANAR_GAP * w->attributes[e->side / 2].ray_offset);
    *density /= steradians;
    return (light_sample){emitted, target - s->position, 1};
}

/* The same for any emitter; `density` is that of the point's direction. */
static inline light_sample draw_emitter_point(world *w, const shading_point *s, float2 u,
                                              float *density) {
    float choice = u.x, probability;
    uint drawn =
        draw_light(w->emitter_tree, whole_tree(w->own_emitters), s, true, &choice, &probability);
    if (drawn == NONE)
        return NO_LIGHT_SAMPLE;
    *density = probability;
    return sample_emitter(w, s, w->emitters + drawn, (float2)(choice, u.y), density);
}

static inline light_sample draw_emitter_sample(world *w, const shading_point *s, float2 u) {
    float density = 1;
    light_sample sample = draw_emitter_point(w, s, u, &density);
    if (sample.limit > 0) {
        float pdf_ratio = dot(unit(sample.to_light), s->normal) / (M_PI_F * density);
        sample.lux *= M_PI_F / (pdf_ratio + 1 / pdf_ratio);
    }
    return sample;
}

/* The probability that draw_light reaches `leaf` of the emitters' tree. */
static inline float emitter_probability(const world *w, const shading_point *s, uint leaf) {
    float probability = 1;
    for (light_subtree at = whole_tree(w->own_emitters); at.node != leaf;) {
        light_choice c = choice_at(w->emitter_tree, at, s, true);
        probability *= descend(&c, ways_to(&c, leaf), &at);
    }
    return probability >= 0 ? probability : 0;
}

/* The leaf of the emitters' tree at a point of a side. */
static inline uint emitter_leaf(const world *w, uint side, float3 point) {
    uint entry = w->emitter_leaves[side];
    if (entry < EMITTER_SUBDIVIDED)
        return entry;
    __global const uint *table = w->emitter_leaves + (entry - EMITTER_SUBDIVIDED);
    uint cuts = table[0];
    float2 at = barycentrics_of(w->mappings + w->attributes[side / 2].mapping, point) * (float)cuts;
    uint y = min((uint)positive(at.y), cuts - 1), x = min((uint)positive(at.x), cuts - 1 - y);
    bool is_upside_down = x + y + 1 < cuts && at.x + at.y > x + y + 1;
    return table[1 + 2 * (y * cuts + x) + is_upside_down];
}

/* The density, per steradian, with which draw_emitter_point finds a point on an emitting side. */
static inline float emitter_density(const world *w, const shading_point *s, uint side,
                                    float3 point) {
    uint leaf = emitter_leaf(w, side, point);
    float3 offset = point - s->position;
    float steradians = -dot(unit(offset), side_normal(w, side)) *
                       w->emitters[w->emitter_tree[leaf].light].area / dot(offset, offset);
    return emitter_probability(w, s, leaf) / GREATER(steradians, FLT_MIN);
}

static inline bool may_hit_bounds(__global const light_node *node, float3 origin,
                                  float3 direction) {
    float3 offset = unpack(node->centre) - origin;
    float3 aside = offset - direction * positive(dot(offset, direction));
    return dot(aside, aside) <= square(node->radius);
}

/* The MIS-weighted illuminance from the emitter that a cosine-distributed ray hits. */
static inline float3 trace_emitter_ray(world *w, const shading_point *s, float2 u) {
    float3 direction = cosine_direction(s->normal, u);
    if (!may_hit_bounds(w->emitter_tree, s->position, direction))
        return 0;
    surface_hit found = cast_through(w, s->position, direction, 0);
    if (found.side == NONE)
        return 0;
    float3 point = s->position + direction * found.distance;
    float3 emitted = found.weight * emission_at(w, found.side, point);
    if (largest(emitted) <= 0)
        return 0;
    float inverse_ratio = M_PI_F * emitter_density(w, s, found.side, point) /
                          GREATER(dot(direction, s->normal), FLT_MIN);
    return emitted * (M_PI_F / (1 + square(inverse_ratio)));
}

/* The lamp that has bit `index` in `shadows`, or null for the sun. */
static inline __global const lamp *enumerated_lamp(const world *w, uint index) {
    return index < w->setup->enumerated_count ? w->lamps + index : 0;
}

/* ---- Image lights ----
 * The method of images: flat mirrors show a point the light that the point's image would get. */

static inline uint mirror_of(const world *w, uint triangle) {
    return HAS(FEATURE_MIRRORS) ? w->attributes[triangle].lobes / LOBE_MIRROR - 1U : NONE;
}

static inline float3 mirrored_direction(__global const flat_mirror *m, float3 direction) {
    return direction - unpack(m->normal) * (2 * dot(direction, unpack(m->normal)));
}

static inline float3 mirrored_point(__global const flat_mirror *m, float3 point) {
    return mirrored_direction(m, point) + unpack(m->normal) * (2 * m->offset);
}

static inline shading_point mirrored_shading_point(__global const flat_mirror *m,
                                                   const shading_point *s) {
    float3 normal = mirrored_direction(m, s->normal);
    return (shading_point){mirrored_point(m, s->position), normal, normal, 0};
}

/* The distance to a mirror's plane, in lengths of `direction`. */
static inline float distance_to_mirror(__global const flat_mirror *m, float3 origin,
                                       float3 direction) {
    return (m->offset - dot(unpack(m->normal), origin)) / dot(unpack(m->normal), direction);
}

static inline bool is_within_mirror(__global const flat_mirror *m, float3 point, float margin) {
    return largest(GREATER(unpack(m->low) - point, point - unpack(m->high))) <= margin;
}

/* A bound on a lamp's radius or, if `l` is null, the sun's at a distance of 1. */
static inline float source_size(const world *w, __global const lamp *l) {
    return l ? l->radius + l->half_size[0] + l->half_size[1] : w->setup->sun_radius;
}

/* The same for an emitter, about its centroid. */
static inline float emitter_size(__global const emitter *e) {
    return (norm(unpack(e->edge[0])) + norm(unpack(e->edge[1]))) * (2.0F / 3);
}

/* The way from a light to a receiver, by one or more mirrors. */
typedef struct image_path {
    __global const lamp *lamp; /* null for the sun or an emitter */
    __global const flat_mirror *mirrors;
    __global const uint *sequence; /* of `mirrors`, from the light on; null for the first alone */
    uint order;
    float3 receiver;
    shading_point mirrored; /* the receiver's image, which sees the light */
    __global const emitter *emitter;
} image_path;

static inline bool is_from_sun(const image_path *p) {
    return !p->lamp && !p->emitter;
}

static inline float size_at_start(const world *w, const image_path *p) {
    return p->emitter ? emitter_size(p->emitter) : source_size(w, p->lamp);
}

static inline __global const flat_mirror *mirror_at(const image_path *p, uint index) {
    return p->mirrors + (p->sequence ? p->sequence[index] : 0);
}

/* Whether the rays from the receiver to the light's image, at `source`, may meet every mirror. */
static inline bool may_reach(const world *w, const image_path *p, float3 source) {
    float3 at = p->receiver, direction = is_from_sun(p) ? source : source - at;
    float spread = size_at_start(w, p) / norm(direction), travelled = 0;
    direction = unit(direction);
    for (uint i = p->order; i-- > 0;) {
        __global const flat_mirror *m = mirror_at(p, i);
        float distance = distance_to_mirror(m, at, direction);
        travelled += distance;
        at += direction * distance;
        float widening = 2 * spread / fabs(dot(unpack(m->normal), direction));
        if (widening > 1) /* some rays may graze the plane, so no margin holds them all */
            return true;
        float margin = widening * fabs(travelled);
        if (!(distance >= -margin && is_within_mirror(m, at, margin)))
            return false;
        direction = mirrored_direction(m, direction);
    }
    return true;
}

/* What a mirror reflects at a point of its plane: 0 beside the mirror, or where a face hides it.
 * The point is seen from `above`, along the normal. */
static inline float3 mirror_reflectance(world *w, __global const flat_mirror *f, float3 point,
                                        float3 above, float cosine) {
    hit h = trace(w, point + above, -above, 2);
    if (h.triangle == NONE)
        return 0;
    uint side =
        visible_side(w, point, side_towards(w, h.triangle, above), alpha_sample_of(point, above));
    if (side / 2 - f->triangles.first >= f->triangles.count ||
        mirror_of(w, side / 2) != mirror_of(w, f->triangles.first) || is_exit(w, side / 2, -above))
        return 0;
    if (!HAS(FEATURE_SPECULAR) || is_glass(w, side / 2)) {
        __global const glazing *pane = glazing_of(w, side / 2);
        return glazing_response(pane, cosine).reflected - unpack(pane->opaque_reflectance);
    }
    bsdf b = bsdf_at(w, side, point, 0, cosine);
    return fresnel(&b, cosine) * (has_alpha(w, side / 2) ? opacity_at(w, side / 2, point) : 1);
}

/* A mirror's triangles lie within one ray offset of its plane, so the shadow rays keep two. */
#define MIRROR_CLEARANCE 2

/* What is left of a sample at the receiver's image, on the way from the light to the receiver. */
static inline float3 along_path(world *w, const image_path *p, const light_sample *sample) {
    float3 lux = sample->lux, direction = unit(sample->to_light);
    float3 at = p->receiver, from = at;
    float left = sample->limit * norm(sample->to_light);
    for (uint i = 0; i < p->order; i++)
        direction = mirrored_direction(mirror_at(p, i), direction);
    for (int i = (int)p->order - 1; i >= -1 && largest(lux) > 0; i--) {
        float3 leg = sample->to_light + (is_from_sun(p) ? 0 : p->mirrored.position - from);
        if (i >= 0) {
            __global const flat_mirror *f = mirror_at(p, i);
            float distance = distance_to_mirror(f, at, direction);
            float cosine = dot(unpack(f->normal), direction);
            left -= distance;
            if (!(distance > 0 && left > 0))
                return 0;
            float clearance = MIRROR_CLEARANCE * w->attributes[f->triangles.first].ray_offset;
            float3 above = unpack(f->normal) * (cosine < 0 ? clearance : -clearance);
            at += direction * distance;
            lux *= mirror_reflectance(w, f, at, above, fabs(cosine));
            direction = mirrored_direction(f, direction);
            leg = at + above - from;
        }
        if (largest(lux) > 0)
            lux *= transmission(w, from, leg, i >= 0 ? 1 : sample->limit);
        from += leg;
    }
    return lux;
}

/* A sample of the light at the receiver's image; `disc` is as for sample_sun. */
static inline light_sample sample_at_image(world *w, const image_path *p, float2 disc) {
    return p->lamp ? sample_lamp(w, &p->mirrored, p->lamp, disc, true)
                   : sample_sun(w, &p->mirrored, disc);
}

/* Illuminance from the sun and the enumerated lamps by way of one listed mirror. Patches get it
 * from photons instead, since their few points could miss a narrow beam. */
OUT_OF_LINE float3 image_light(world *w, const shading_point *s, float2 disc) {
    float3 sum = 0;
    for (uint i = 0; i < w->setup->mirror_count; i++) {
        __global const flat_mirror *m = w->setup->mirrors + i;
        image_path p = {0, m, 0, 1, s->position, mirrored_shading_point(m, s)};
        for (uint k = 0; k <= w->setup->enumerated_count; k++) {
            p.lamp = enumerated_lamp(w, k);
            if (!may_reach(w, &p,
                           p.lamp ? mirrored_point(m, unpack(p.lamp->position))
                                  : mirrored_direction(m, unpack(w->setup->sun_direction))))
                continue;
            light_sample sample = sample_at_image(w, &p, disc);
            sum += along_path(w, &p, &sample);
        }
    }
    return sum;
}

/* ---- All sources ---- */

/* Illuminance from the sun, the enumerated lamps and their images, each with one shadow ray towards
 * `disc`. Skips the rays whose result is in `known`, and adds new results to `known`. */
OUT_OF_LINE float3 enumerated_lights(world *w, const shading_point *s, float2 disc, shadows *known,
                                     float3 *each) {
    uint enumerated = w->setup->enumerated_count;
    float3 sum = 0;
    for (uint i = 0; i <= enumerated; i++) {
        uint bit = 1U << i;
        if (each)
            each[i] = 0;
        if (known->occluded & bit)
            continue;
        bool is_visible = known->visible & bit;
        light_sample sample = i == enumerated ? sample_sun(w, s, disc)
                                              : sample_lamp(w, s, w->lamps + i, disc, !is_visible);
        if (largest(sample.lux) <= 0)
            continue;
        float3 visibility = is_visible ? (float3)(1) : light_visibility(w, s, &sample);
        known->occluded |= largest(visibility) == 0 ? bit : 0;
        known->visible |= largest(1 - visibility) == 0 ? bit : 0;
        known->filtered |= HAS(NON_OPAQUE_FEATURES) ? bit & ~(known->occluded | known->visible) : 0;
        sum += sample.lux * visibility;
        if (each)
            each[i] = sample.lux * visibility;
    }
    return HAS(FEATURE_MIRRORS) && !(known->occluded & IMAGE_LIGHTS) ? sum + image_light(w, s, disc)
                                                                     : sum;
}

/* The same without `each`, the illuminance from each light by its bit in `shadows`. */
static inline float3 enumerated_light(world *w, const shading_point *s, float2 disc,
                                      shadows *known) {
    return enumerated_lights(w, s, disc, known, 0);
}

/* One batch of `count` such samples, over the lights' discs. */
static inline float3 sample_enumerated_lights(world *w, const shading_point *s, uint batch,
                                              uint count, uint seed, shadows known) {
    float3 lux = 0;
    for (uint i = batch * count; i < (batch + 1) * count; i++) {
        shadows found = known;
        lux += enumerated_light(w, s, in_disc(lattice(i, reseed(seed, 1))), &found) / (float)count;
    }
    return lux;
}

#define SAMPLE_SUN 1U
#define SAMPLE_LAMPS 2U
#define SAMPLE_EMITTERS 4U

/* One sample of each kind of source in `kinds`. A lamp is drawn from `lamps` by `lamp_u`. */
static inline float3 sample_sources(world *w, const shading_point *s, uint kinds, float2 u,
                                    light_subtree lamps, float2 lamp_u) {
    kinds &= SAMPLE_SUN | (w->setup->lamp_count && lamps.fraction > 0 ? SAMPLE_LAMPS : 0) |
             (w->setup->emitter_count ? SAMPLE_EMITTERS : 0);
    float3 lux = kinds & SAMPLE_EMITTERS ? trace_emitter_ray(w, s, u) : 0;
    for (uint drawn; kinds; kinds &= kinds - 1) {
        light_sample sample = kinds & SAMPLE_SUN     ? sample_sun(w, s, in_disc(u))
                              : kinds & SAMPLE_LAMPS ? draw_lamp_sample(w, s, lamps, lamp_u, &drawn)
                                                     : draw_emitter_sample(w, s, u);
        if (largest(sample.lux) > 0)
            lux += sample.lux * light_visibility(w, s, &sample);
    }
    return lux;
}
