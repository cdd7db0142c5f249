/* Walks ray packets through specular lobes and translucent sheets. A ray draws one lobe at each
 * hit, and ends on the side whose illuminance it takes diffusely. A link is not `weighted`: each
 * colour survives a reflection whole or not at all, and the patch supplies the diffuse albedo; see
 * link_reflectance. */

/* Between perfect mirrors a ray must end too. */
#define MAX_REFLECTIONS 512
#define MAX_SURVIVAL 0.995F

static inline bool is_mirroring(const world *w, uint triangle) {
    return is_specular(w, triangle) || is_glass(w, triangle);
}

static inline bool has_lobes(const world *w, uint triangle) {
    return is_mirroring(w, triangle) || is_translucent(w, triangle);
}

/* The lobes of any side, for the rays that stop there. */
static inline bsdf lobes_at(const world *w, uint side, float3 point, float width, float cosine) {
    return is_glass(w, side / 2) ? pane_bsdf(glazing_of(w, side / 2), cosine)
                                 : bsdf_at(w, side, point, width, cosine);
}

static inline bsdf bsdf_at_hit(const world *w, const surface_hit *s, float3 origin,
                               float3 direction) {
    return lobes_at(w, s->side, origin + direction * s->distance, RAY_WIDTH * s->distance,
                    -dot(direction, s->normal));
}

static inline float reflection_probability(const bsdf *b, float3 specular, bool weighted) {
    float most = largest(specular), rest = largest(b->reflectance + b->transmittance);
    return LESSER(weighted ? most / (most + GREATER(1 - most, rest)) : most, MAX_SURVIVAL);
}

/* The light on a cell, by any of its patches: only good enough to guide a choice. */
static inline float lux_near(const world *w, cell c) {
    uint patch = any_patch_of(w, c);
    return patch == NONE ? 0 : luminance(w->illuminance[patch].xyz);
}

/* That guidance leaves either side of a sheet at least this fraction of its rays. */
#define MIN_SIDE_FRACTION 0.1F

/* Draws the side of a translucent sheet whose light a hit takes: by the lobes and, if `weighted`,
 * by that light too. Returns the albedo over the probability. */
static inline float3 draw_side(const world *w, const bsdf *b, float u, bool weighted,
                               surface_hit *s) {
    surface_hit other = other_side(w, s);
    float near = luminance(b->reflectance), far = luminance(b->transmittance);
    float probability = far / (near + far + FLT_MIN);
    if (weighted) {
        near *= lux_near(w, find_cell(w, s)) + FLT_MIN;
        far *= lux_near(w, find_cell(w, &other)) + FLT_MIN;
        probability =
            near + far > 0 ? mix(far / (near + far), probability, MIN_SIDE_FRACTION) : probability;
    }
    if (u >= probability)
        return b->reflectance / (1 - probability);
    *s = other;
    return b->transmittance / probability;
}

/* Whether the far face to which a photon has moved is coplanar with its `near` side, as in a sheet
 * that is modelled twice. Patches leave out that hidden area, so they must not take its flux. */
static inline bool is_far_face_hidden(const world *w, uint near, const surface_hit *far) {
    __global const triangle_attributes *f = w->attributes + near / 2;
    float ray_offset = w->attributes[far->side / 2].ray_offset;
    float height = dot(unpack(f->normal), far->position - far->normal * ray_offset) - f->offset;
    return fabs(height) <= COPLANAR_GAP * ray_offset;
}

/* The luminance of the unshadowed sun in a flat, rough lobe; 0 in any other. A sensor's rays bring
 * it up to a limit, which bounds their noise, and photons bring the rest. This is the clamping and
 * compensation of Kollig and Keller (2006). */
static inline float sun_highlight(const world *w, const surface_hit *s, const bsdf *b,
                                  float3 to_viewer, float3 to_sun) {
    if (!is_specular(w, s->side / 2) || w->attributes[s->side / 2].lobes & LOBE_CURVED ||
        b->alpha < MIRROR_ALPHA)
        return 0;
    return luminance(specular_response(b, s->normal, to_viewer, to_sun)) * dot(s->normal, to_sun) *
           luminance(unpack(w->setup->sun_illuminance));
}

/* Adds the sun's highlight at the hit of lane `i`, up to `limit`. */
static inline void add_highlight(world *w, ray_packet *packet, uint i, const bsdf *b, float limit,
                                 uint seed) {
    const surface_hit *s = &packet->hit[i];
    shading_point at = {s->position, s->normal, s->normal, 0};
    light_sample sun = sample_sun(w, &at, in_disc(random2(seed)));
    float3 to_viewer = -packet->direction[i], to_sun = unit(sun.to_light);
    float whole = sun_highlight(w, s, b, to_viewer, to_sun);
    if (whole > 0)
        packet->highlight[i] +=
            LESSER(limit / whole, 1.0F) *
            luminance(s->weight * specular_response(b, s->normal, to_viewer, to_sun) * sun.lux *
                      light_visibility(w, &at, &sun));
}

/* Draws a lobe at the hit of lane `i`. Returns true if that reflects the ray. */
static inline bool draw_lobe(world *w, ray_packet *packet, uint i, bool weighted,
                             float max_highlight) {
    surface_hit *s = &packet->hit[i];
    uint seed = hash_bits(alpha_sample_of(packet->origin[i], packet->direction[i]).seed);
    bsdf b = bsdf_at_hit(w, s, packet->origin[i], packet->direction[i]);
    if (HAS(FEATURE_SPECULAR) && max_highlight > 0)
        add_highlight(w, packet, i, &b, max_highlight, hash_bits(seed));
    float2 u = random2(~seed);
    float probability = 0;
    if (is_mirroring(w, s->side / 2)) {
        float3 specular;
        float3 to = sample_specular(&b, s->normal, -packet->direction[i], random2(seed), &specular);
        probability = reflection_probability(&b, specular, weighted);
        if (u.x < probability) {
            bool is_first = !is_reflected(packet, i);
            uint3 lost = as_uint3(specular <= u.x) & (uint3)(1, 2, 4);
            packet->absorbed[i] = (is_first ? 0 : packet->absorbed[i]) | lost.x | lost.y | lost.z;
            packet->first_leg[i] = is_first ? s->distance : packet->first_leg[i];
            packet->earlier_legs[i] = walk_length(packet, i);
            packet->reflected |= 1U << i;
            s->weight *= specular / probability;
            packet->origin[i] = close_to_hit(s, packet->origin[i], packet->direction[i]);
            packet->direction[i] = to;
            return true;
        }
    }
    packet->albedo[i] =
        (is_translucent(w, s->side / 2) ? draw_side(w, &b, u.y, weighted, s) : b.reflectance) /
        (1 - probability);
    packet->with_albedo |= 1U << i;
    return false;
}

/* As cast_packet, but each ray goes on until it ends diffusely, and becomes the last leg of its
 * walk. The hit's weight is that of the whole walk. Returns the rays that hit. */
static inline lane_mask walk_packet(world *w, ray_packet *packet, lane_mask which,
                                    float glass_stop_scale, bool weighted, float max_highlight) {
    lane_mask ended = 0;
    float3 weights[PACKET_RAYS];
    packet->first_backs = packet->with_albedo = packet->reflected = 0;
    FOR_LANES (i, max_highlight > 0 ? which : 0)
        packet->highlight[i] = 0;
    for (uint leg = 0; which; leg++) {
        lane_mask hits = cast_packet(w, packet, which, glass_stop_scale), going_on = 0;
        FOR_LANES (i, leg == 0 ? hits : 0)
            packet->first_backs |= (packet->hit[i].side & 1) << i;
        if (!HAS(LOBE_FEATURES))
            return hits;
        FOR_LANES (i, leg > 0 ? which : 0)
            packet->hit[i].weight *= weights[i];
        FOR_LANES (i, hits) {
            if (!has_lobes(w, packet->hit[i].side / 2) ||
                !draw_lobe(w, packet, i, weighted, max_highlight))
                continue;
            weights[i] = packet->hit[i].weight;
            going_on |= 1U << i;
        }
        ended |= hits & ~going_on;
        which = HAS(MIRRORING_FEATURES) && leg < MAX_REFLECTIONS ? going_on : 0;
        FOR_LANES (i, going_on & ~which)
            packet->hit[i].weight = 0;
    }
    return ended;
}

/* The diffuse albedo at the end of a walk. */
static inline float3 albedo_at_end(const world *w, const ray_packet *packet, uint i) {
    return HAS(LOBE_FEATURES) && packet->with_albedo >> i & 1
               ? packet->albedo[i]
               : reflectance_at_hit(w, &packet->hit[i], packet->origin[i], packet->direction[i]);
}

/* ---- Caustics within a patch ----
 * The part of a fine patch that a room sees can get far less of a caustic than its mean. So a grid
 * of texels covers its cell. */

typedef struct caustic_texels {
    __global const uint *starts;       /* by node, and the end: each has 0 or a power of four */
    __global const float *differences; /* lx of luminance, from the patch's mean */
} caustic_texels;

/* The texel of a node at a hit in cell `c`, or NONE. */
static inline uint find_texel(__global const uint *starts, uint node, cell c) {
    uint count = HAS(FEATURE_SPECULAR) && starts ? starts[node + 1] - starts[node] : 0;
    if (count == 0)
        return NONE;
    uint side = 1U << lowest_bit(count) / 2;
    uint2 at = convert_uint2(clamp(c.within * (float)side, 0.0F, side - 1.0F));
    return starts[node] + at.y * side + at.x;
}

/* The caustics at such a hit, given the node's `mean`. */
static inline float3 caustics_at(caustic_texels texels, uint node, cell c, float3 mean) {
    uint texel = find_texel(texels.starts, node, c);
    return texel == NONE ? mean
                         : mean + mean / (luminance(mean) + FLT_MIN) * texels.differences[texel];
}
