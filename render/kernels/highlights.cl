/* Highlights of all lights, and direct light on a normal map. Over the slopes of its
 * microfacets, GGX is the form factor from a point at height alpha to a plane. So the lobe's mean
 * over a lamp of any size is Lambert's formula for the light's outline in that plane, and has no
 * noise; compare linearly transformed cosines (Heitz and others, 2016). */

/* A specular lobe, as one pixel sees it. */
typedef struct specular_lobe {
    bsdf bsdf;
    float3 normal, to_viewer;
    float spread;   /* radians: the pixel's cone after a reflection */
    bool is_mirror; /* its rays see the luminaires' openings, which therefore make no highlight */
} specular_lobe;

/* An interpolated or mapped normal is bent until the viewer has at least this cosine. */
#define MIN_VIEW_COSINE 0.02F

static inline float3 facing_normal(float3 normal, float3 to_viewer) {
    float lacking = MIN_VIEW_COSINE - dot(normal, to_viewer);
    return lacking > 0 ? unit(normal + to_viewer * lacking) : normal;
}

/* The albedo of a lobe, roughly: a rough one mixes angles of incidence, and loses light to masking.
 */
static inline float3 lobe_albedo(const specular_lobe *s) {
    float alpha2 = square(s->bsdf.alpha);
    float cosine = sqrt(mix(square(dot(s->normal, s->to_viewer)), 1, alpha2));
    return fresnel(&s->bsdf, cosine) / (1 + 1.7F * alpha2);
}

/* A light's outline: an ellipse or a rectangle, relative to the shading point. */
typedef struct light_outline {
    float3 centre, half_side[2];
    bool is_round;
} light_outline;

/* The outline of a lamp or, if `l` is null, the sun. It is at least `spread` radians wide, which
 * antialiases a highlight that would be narrower than a pixel. */
static inline light_outline outline_of(const world *w, __global const lamp *l, float3 position,
                                       float spread) {
    light_outline o = {l ? unpack(l->position) - position : unpack(w->setup->sun_direction),
                       .is_round = true};
    float2 size = l ? l->radius : w->setup->sun_radius;
    tangents(unit(o.centre), &o.half_side[0], &o.half_side[1]);
    if (l && has_opening(l)) {
        o = (light_outline){o.centre, {unpack(l->c0), c90_of(l)}, l->is_round};
        size = half_size_of(l);
    }
    size = sqrt(size * size + square(spread / 2) * dot(o.centre, o.centre));
    o.half_side[0] *= size.x;
    o.half_side[1] *= size.y;
    return o;
}

/* The slope of the microfacet that reflects a direction to the viewer, as a tangent vector. */
static inline float3 facet_slope(const specular_lobe *s, float3 to_light) {
    float3 facet = s->to_viewer + unit(to_light);
    float rise = dot(facet, s->normal);
    return (facet - s->normal * rise) / GREATER(rise, 0.01F);
}

/* A light counts as a point while its slopes span less than this fraction of their distance from
 * the peak, and as an area from twice that. */
#define POINT_LIKE_SIZE 0.1F

/* A regular polygon's radius, for the area of the unit circle or of the square around it. */
#define OCTAGON_RADIUS 1.0539F
#define SQUARE_RADIUS M_SQRT2_F

/* The density of slopes over a light's outline, relative to that at its centre. */
static inline float outline_factor(const specular_lobe *s, const light_outline *o) {
    float3 height = s->normal * s->bsdf.alpha, centre = facet_slope(s, o->centre);
    float distance2 = square(s->bsdf.alpha) + dot(centre, centre);
    float3 sum = s->to_viewer + unit(o->centre);
    float size2 =
        GREATER(dot(o->half_side[0], o->half_side[0]), dot(o->half_side[1], o->half_side[1])) /
        (dot(o->centre, o->centre) * dot(sum, sum));
    float blend = saturate(sqrt(size2 / distance2) / POINT_LIKE_SIZE - 1);
    if (!(blend > 0))
        return 1;
    uint corners = o->is_round ? 8 : 4;
    float form_factor = 0, area = 0;
    float3 last = 0;
    for (uint i = 0; i <= corners; i++) {
        float2 at = on_circle((i % corners + 0.5F) / corners) *
                    (o->is_round ? OCTAGON_RADIUS : SQUARE_RADIUS);
        float3 slope = facet_slope(s, o->centre + o->half_side[0] * at.x + o->half_side[1] * at.y);
        if (i > 0) {
            float3 pole = cross(last + height, slope - last);
            float sine = norm(pole) + FLT_MIN;
            form_factor += angle_of((float2)(dot(last + height, slope + height), sine)) *
                           dot(pole, s->normal) / (2 * M_PI_F * sine);
            area += dot(cross(last - centre, slope - centre), s->normal) / 2;
        }
        last = slope;
    }
    blend *= saturate(fabs(area) / (1e-3F * size2)); /* an opening that is seen edge-on */
    float mean = positive(form_factor * area) / GREATER(square(area), FLT_MIN);
    return mix(1, mean * M_PI_F * square(distance2 / s->bsdf.alpha), blend);
}

/* The fraction of a light's illuminance at a shading point that another normal would get. */
static inline float tilt_factor(const shading_point *p, float3 normal, float3 to_light) {
    return positive(dot(normal, to_light)) / GREATER(dot(p->normal, to_light), MIN_VIEW_COSINE);
}

/* The cd/m2 of the highlight of a lamp, or the sun if `l` is null, for each lx that it gives `p`.
 */
OUT_OF_LINE float3 highlight_per_lux(const world *w, const specular_lobe *s, const shading_point *p,
                                     __global const lamp *l) {
    if (s->bsdf.alpha == 0 || (s->is_mirror && l && opening_area(l) > 0))
        return 0;
    light_outline o = outline_of(w, l, p->position, s->spread);
    float3 to_light = unit(o.centre);
    return specular_response(&s->bsdf, s->normal, s->to_viewer, to_light) *
           (tilt_factor(p, s->normal, to_light) * outline_factor(s, &o));
}

/* ---- Enumerated lights ---- */

static inline bool has_enumerated_lights(const world *w) {
    return w->setup->enumerated_count > 0 || largest(unpack(w->setup->sun_illuminance)) > 0;
}

/* What the enumerated lights give a point. */
typedef struct direct_light {
    float3 lux, mapped_lux; /* the second as the diffuse lobe takes it; see shade_lights */
    float3 highlight;       /* cd/m2 */
} direct_light;

/* Applies the normal map and the top layer to the diffuse light, and adds the highlights. The
 * lobe's normal is the mapped one. `each` is the illuminance from each enumerated light. */
static inline void shade_lights(const world *w, const specular_lobe *s, const shading_point *p,
                                const float3 *each, bool has_highlights, direct_light *light) {
    for (uint i = 0; i <= w->setup->enumerated_count; i++) {
        if (largest(each[i]) <= 0)
            continue;
        __global const lamp *l = enumerated_lamp(w, i);
        float3 to_light =
            l ? unit(unpack(l->position) - p->position) : unpack(w->setup->sun_direction);
        float tilt = any(s->normal != p->normal) ? tilt_factor(p, s->normal, to_light) : 1;
        light->mapped_lux +=
            each[i] * (tilt * beam_factor(s->bsdf.top, dot(s->normal, to_light)) - 1);
        if (has_highlights)
            light->highlight += each[i] * highlight_per_lux(w, s, p, l);
    }
    light->mapped_lux = GREATER(light->mapped_lux, (float3)(0));
}

/* The enumerated lights at a camera hit, for a square of the picture that is `pixels` wide. Unless
 * the hit `is_shaded`, only the illuminance is wanted. */
static inline direct_light light_camera_hit(world *w, const view *v, const camera_hit *s,
                                            float pixels, bool is_shaded, float2 disc,
                                            shadows *known) {
    float3 each[ENUMERATED_LAMPS + 1];
    bool has_detail = HAS(FEATURE_SPECULAR | FEATURE_TEXTURES) && is_shaded;
    float3 lux = enumerated_lights(w, &s->point, disc, known, has_detail ? each : 0);
    direct_light light = {lux, lux};
    if (!has_detail || largest(lux) <= 0)
        return light;
    surface_sample at = surface_sample_of(s, pixels);
    specular_lobe lobe = {.normal = s->point.normal, .to_viewer = -s->direction};
    if (!shows_backs(v))
        lobe.normal = mapped_normal(w, s->hit.side, at.position, at.width, lobe.normal);
    bool has_lobe = is_specular(w, s->hit.side / 2), has_highlights = has_lobe && !shows_backs(v);
    if (has_lobe)
        lobe.bsdf = bsdf_at(w, s->hit.side, at.position, at.width, at.cosine);
    if (has_highlights) {
        lobe.normal = facing_normal(lobe.normal, lobe.to_viewer);
        lobe.spread =
            pixels * reflected_spread((ray_cone){s->pixel_size, pixel_angle(v)}, s->curvature);
        lobe.is_mirror = lobe.bsdf.alpha < v->max_mirror_alpha;
    }
    if (has_lobe || any(lobe.normal != s->point.normal))
        shade_lights(w, &lobe, &s->point, each, has_highlights, &light);
    return light;
}

/* ---- Sampled lights ---- */

/* The density of sample_specular's directions, per steradian. */
static inline float lobe_density(const specular_lobe *s, float3 direction) {
    return ggx_distribution(s->bsdf.alpha, s->normal, unit(s->to_viewer + direction)) *
           ggx_visibility(s->bsdf.alpha, dot(s->normal, s->to_viewer)) / 2;
}

/* About the mean of a lobe over a node's lamps. */
static inline float lobe_over(__global const light_node *node, const specular_lobe *s,
                              const shading_point *p) {
    float3 offset = unpack(node->centre) - p->position, slope = facet_slope(s, offset);
    float width2 = square(s->bsdf.alpha) + square(s->spread / 4) +
                   square(node->radius / 2) / dot(offset, offset);
    return width2 / square(width2 + dot(slope, slope));
}

/* A highlight of one of the lamps that are not enumerated, drawn in proportion to it. */
static inline light_sample sample_lamp_highlight(world *w, const specular_lobe *s,
                                                 const shading_point *p, float2 u) {
    __global const light_node *tree = w->lamp_tree;
    light_subtree at = sampled_lamps(w);
    float probability = 1, choice = u.x;
    while (tree[at.node].second != NONE) {
        light_choice c = weigh_grandchildren(tree, at.node, p, false);
        c.weights *= (float4)(lobe_over(tree + c.nodes.x, s, p), lobe_over(tree + c.nodes.y, s, p),
                              lobe_over(tree + c.nodes.z, s, p), lobe_over(tree + c.nodes.w, s, p));
        c.weights /= sum4(c.weights);
        probability *= descend(&c, draw_of_four(c.weights, &choice), &at);
        if (!(probability > 0))
            return NO_LIGHT_SAMPLE;
    }
    __global const lamp *l = w->lamps + tree[at.node].light;
    light_sample sample = sample_lamp(w, p, l, in_disc((float2)(choice, u.y)), true);
    if (largest(sample.lux) > 0)
        sample.lux *= highlight_per_lux(w, s, p, l) / probability;
    return sample;
}

/* A highlight of a point on an emitter, with its weight against the lobe's own rays. */
static inline light_sample sample_emitter_highlight(world *w, const specular_lobe *s,
                                                    const shading_point *p, float2 u) {
    float density;
    light_sample sample = draw_emitter_point(w, p, u, &density);
    if (largest(sample.lux) <= 0)
        return sample;
    float3 direction = unit(sample.to_light);
    sample.lux *= specular_response(&s->bsdf, s->normal, s->to_viewer, direction) *
                  positive(dot(s->normal, direction)) /
                  (density + square(lobe_density(s, direction)) / density);
    return sample;
}

/* The highlights of the sampled lights, in cd/m2. */
static inline float3 sample_highlights(world *w, const specular_lobe *s, const shading_point *p,
                                       float2 u) {
    uint kinds =
        (w->setup->lamp_count > w->setup->enumerated_count && s->bsdf.alpha > 0 ? SAMPLE_LAMPS
                                                                                : 0) |
        (w->setup->emitter_count && !s->is_mirror ? SAMPLE_EMITTERS : 0);
    float3 sum = 0;
    for (; kinds; kinds &= kinds - 1) {
        light_sample sample = kinds & SAMPLE_LAMPS ? sample_lamp_highlight(w, s, p, u)
                                                   : sample_emitter_highlight(w, s, p, u);
        if (largest(sample.lux) > 0)
            sum += sample.lux * light_visibility(w, p, &sample);
    }
    return sum;
}
