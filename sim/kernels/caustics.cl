/* Caustics by photon tracing: the light of the sun, the lamps and the emitters that specular lobes
 * have reflected. Gather rays would find it only by luck. See sim/receivers/caustics.c. */

/* ---- Emission ---- */

/* The last of an ascending list that is at most `value`, or else the first. */
static inline uint find_sorted(__global const uint *list, uint count, uint value) {
    uint low = 0;
    for (uint steps = count; steps > 1; steps -= steps / 2)
        low += list[low + steps / 2] <= value ? steps / 2 : 0;
    return low;
}

/* The interval that holds `*position` among `count` of them, which fill CAUSTIC_RANGE. Rescales the
 * position to the whole range, with `jitter` for the bits that it lacks. */
static inline uint draw_interval(__global const uint *starts, uint count, uint *position,
                                 uint jitter, float *probability) {
    uint low = find_sorted(starts, count, *position);
    uint width = starts[low + 1] - starts[low];
    *position = (uint)(((ulong)(*position - starts[low]) * CAUSTIC_RANGE + jitter / 2) / width);
    *probability = (float)width / CAUSTIC_RANGE;
    return low;
}

static inline uint even_bits(uint x) {
    x &= 0x55555555U;
    x = (x | x >> 1) & 0x33333333U;
    x = (x | x >> 2) & 0x0f0f0f0fU;
    x = (x | x >> 4) & 0x00ff00ffU;
    return (x | x >> 8) & 0xffffU;
}

/* Follows the Z-order curve, so that an interval of positions is a compact part of the square. */
static inline float2 in_square(uint position) {
    return (convert_float2((uint2)(even_bits(position), even_bits(position << 1))) + 0.5F) / 65536;
}

static inline photon emitter_photon(const world *w, __global const emitter *e, float3 point,
                                    float2 u) {
    float3 normal = side_normal(w, e->side);
    return (photon){point + normal * w->attributes[e->side / 2].ray_offset,
                    cosine_direction(normal, u),
                    emission_at(w, e->side, point) * (M_PI_F * e->area)};
}

/* A photon of the sun starts at its first hit, on a specular triangle, which becomes `*first`. Its
 * flux is unshadowed. */
static inline photon sun_photon(const world *w, __global const emitter *e, float3 point, float2 u,
                                surface_hit *first) {
    float3 normal = side_normal(w, e->side);
    shading_point s = {point + normal * w->attributes[e->side / 2].ray_offset, normal, normal, 0};
    light_sample sun = sample_sun(w, &s, in_disc(u));
    float3 direction = -unit(sun.to_light);
    *first = (surface_hit){s.position, normal, 0, e->side, (float3)(1)};
    if (is_glass(w, e->side / 2))
        first->weight = 1 - luminance(pane_response_at(w, e->side / 2, direction).passed);
    return (photon){point, direction, sun.lux * e->area};
}

/* A photon from an emitter or, if `sun_hit` is not null, from a sunlit triangle. Aiming acts on
 * `u`, which gives an emitter's photon its direction and the sun's its position. */
static inline photon surface_photon(const world *w, __global const emitter *e, float2 u, uint seed,
                                    surface_hit *sun_hit) {
    float3 point = unpack(e->corner) +
                   in_triangle(unpack(e->edge[0]), unpack(e->edge[1]), sun_hit ? u : random2(seed));
    photon p =
        sun_hit ? sun_photon(w, e, point, random2(seed), sun_hit) : emitter_photon(w, e, point, u);
    alpha_sample alpha = alpha_sample_of(point, p.direction);
    if (is_exit(w, e->side / 2, -side_normal(w, e->side)) ||
        !is_opaque_at(w, e->side / 2, point, alpha) ||
        visible_side(w, point, e->side, alpha) != e->side)
        p.flux = 0;
    return p;
}

/* ---- Sums ---- */

/* Adds to a fixed-point sum of 64 bits, so that the order does not matter. */
static inline void add_fixed(__global uint *sum, float value) {
    ulong whole = (ulong)(LESSER(value, 0x1p30F) * CAUSTIC_STEPS);
    uint low = (uint)whole, high = (uint)(whole >> 32);
    high += low && atomic_add(sum, low) + low < low;
    if (high)
        atomic_add(sum + 1, high);
}

static inline float fixed_value(__global const uint *sum) {
    return (sum[0] + 0x1p32F * sum[1]) / CAUSTIC_STEPS;
}

static inline void add_colors(__global uint *sums, float3 flux) {
    add_fixed(sums, flux.x);
    add_fixed(sums + 2, flux.y);
    add_fixed(sums + 4, flux.z);
    add_fixed(sums + 6, square(luminance(flux)));
}

/* What decides a photon's weight at sensors. */
typedef struct photon_history {
    image_name name; /* its order is 0 unless the photon is of a sharp image */
    float highlight; /* see sun_highlight; 0 for other sources */
    float density;   /* of its direction, per steradian, if connections share its light; else 0 */
} photon_history;

/* Adds a leg of a photon to the bin of a sensor's disc that it crosses from the front. Returns its
 * importance there, which grows towards the centre. */
static inline float cross_disc(world *w, __global const sensor_disc *disc, __global uint *sums,
                               const photon *p, const photon_history *past,
                               const surface_hit *end) {
    float3 normal = unpack(disc->normal), offset = p->origin - unpack(disc->centre);
    float approach = -dot(p->direction, normal), height = dot(offset, normal);
    if (!(height > 0 && approach > 0 && height <= end->distance * approach))
        return 0;
    offset += p->direction * (height / approach);
    float3 tangent = unpack(disc->tangent);
    float turn = angle_of((float2)(dot(offset, tangent), dot(offset, cross(normal, tangent))));
    float radius = norm(offset);
    uint sector = (uint)(turn * (DISC_SECTORS / 2 * M_1_PI_F)) % DISC_SECTORS;
    if (radius >= disc->reach[sector])
        return 0;
    uint ring = 0;
    for (float inner = disc->radius / 2; radius < inner && ring + 1 < DISC_RINGS; inner /= 2)
        ring++;
    float3 flux = p->flux;
    if (HAS(FEATURE_SPECULAR) && past->highlight > 0)
        flux *= positive(1 - disc->max_highlight / past->highlight);
    if (HAS(FEATURE_SPECULAR) && past->density > 0)
        flux *= positive(1 - disc->max_density * square(height / approach) /
                                 (past->density * approach));
    if (HAS(FEATURE_GLASS) && any(end->weight != 1)) { /* the panes so far have tinted it */
        float3 passed = glass_transmission(w, p->origin, p->direction, height / approach);
        flux *= passed / (luminance(passed) + FLT_MIN);
    }
    sums += BIN_WORDS * (ring * DISC_SECTORS + sector);
    add_fixed(sums, luminance(flux));
    add_fixed(sums + 2, square(luminance(flux)));
    add_fixed(sums + 4, past->name.order > 0 ? luminance(flux) : 0);
    return luminance(flux) * disc->importance * (1 << 2 * ring);
}

/* The discs' boxes form a complete binary tree, whose root is node 1. */
static inline float cross_discs(world *w, __global const disc_bounds *tree,
                                __global const sensor_disc *discs, uint leaves, __global uint *sums,
                                const photon *p, const photon_history *past,
                                const surface_hit *end) {
    float3 inverse = 1 / (fabs(p->direction) < 1e-20F ? (float3)(1e-20F) : p->direction);
    float importance = 0;
    uint node = 1;
    do {
        float3 low = (unpack(tree[node].low) - p->origin) * inverse;
        float3 high = (unpack(tree[node].high) - p->origin) * inverse;
        bool is_hit = positive(largest(inverse < 0 ? high : low)) <=
                      LESSER(-largest(inverse < 0 ? -low : -high), end->distance);
        if (is_hit && node < leaves) {
            node *= 2;
            continue;
        }
        if (is_hit)
            importance += cross_disc(w, discs + (node - leaves),
                                     sums + DISC_WORDS * (node - leaves), p, past, end);
        node++;
        node >>= lowest_bit(node);
    } while (node > 1);
    return importance;
}

/* The density, per steradian, with which a rough lobe reflects a photon. It is 0 into the face,
 * from where above_surface turns the photon elsewhere. */
static inline float reflection_density(const bsdf *b, const shading_point *at, float3 from,
                                       float3 to) {
    if (!(dot(to, at->geometric_normal) > 0))
        return 0;
    return ggx_distribution(b->alpha, at->normal, unit(from + to)) *
           ggx_visibility(b->alpha, dot(at->normal, from)) / 2;
}

/* Connects a photon's hit on a rough lobe to some sensors by shadow rays, which blur nothing. Where
 * its reflection would fall denser than a disc's `max_density`, a connection would be noisy, and
 * leaves the excess to the disc. So connections and merges divide a path as in Georgiev and others
 * (2012). Russian roulette keeps about one ray a photon. Returns the importance, as cross_disc. */
static inline float connect_sensors(world *w, __global const sensor_disc *discs, uint count,
                                    __global uint *sums, const bsdf *b, const shading_point *at,
                                    const photon *p, float unit_lm, uint seed) {
    uint chosen = min(count, (uint)MAX_CONNECTIONS), first = seed % count;
    float importance = 0, left = to_unit(hash_bits(seed));
    for (uint i = 0; i < chosen; i++) {
        uint index = (first + i) % count;
        __global const sensor_disc *disc = discs + index;
        float3 offset = unpack(disc->centre) - at->position, to = unit(offset);
        float steradians = -dot(to, unpack(disc->normal)) / dot(offset, offset); /* of a m2 */
        float density = steradians * reflection_density(b, at, -p->direction, to);
        if (!(density > 0))
            continue;
        float3 lux = p->flux * specular_response(b, at->normal, to, -p->direction) *
                     (dot(to, at->normal) * steradians * LESSER(disc->max_density / density, 1.0F) *
                      count / chosen);
        float survival = LESSER(luminance(lux) * unit_lm / (chosen * disc->lux), 1.0F);
        left -= survival;
        if (left >= 0)
            continue;
        left += 1;
        float arrived = luminance(lux * transmission(w, at->position, offset, 1)) / survival;
        add_fixed(sums + DISC_WORDS * (index + 1) - BIN_WORDS, arrived);
        add_fixed(sums + DISC_WORDS * (index + 1) - BIN_WORDS + 2, square(arrived));
        importance += arrived * disc->importance * (M_PI_F * DISC_RINGS) * square(disc->radius);
    }
    return importance;
}

/* Reservoir sampling of a photon's legs, by a uniform number `u`. */
static inline void offer_leg(__global photon_leg *kept, const photon *p, float length, float u) {
    float own = luminance(p->flux), sum = kept->flux + own;
    if (u * sum < own)
        *kept = (photon_leg){pack(p->origin), pack(p->direction), pack(p->flux / own), length};
    kept->flux = sum;
}

/* ---- Photons ---- */

/* The end of a photon's leg. If that is a given `sunlit` hit, the ray goes back towards the sun,
 * and the hit's weight takes its shadow. */
static inline surface_hit cast_leg(world *w, const photon *p, const surface_hit *sunlit) {
    surface_hit end = cast_through(w, sunlit ? sunlit->position : p->origin,
                                   sunlit ? -p->direction : p->direction, sunlit ? 0 : 1);
    if (!sunlit)
        return end;
    surface_hit first = *sunlit;
    first.weight *= end.side == NONE ? end.weight : 0;
    return first;
}

/* Photons reflect about the vertex normals, if any, or each facet would throw a spot of its own. */
static inline shading_point reflecting_point(__global const smooth_triangle *smooth,
                                             const surface_hit *s, const photon *p) {
    shading_point at = {close_to_hit(s, p->origin, p->direction), s->normal, s->normal, 0};
    if (HAS(FEATURE_SPECULAR) && smooth) {
        float3 normal = smooth_point_at(smooth + s->side / 2, s->position, s->normal).normal;
        at.normal = dot(normal, p->direction) < 0 ? normal : s->normal;
    }
    return at;
}

/* A lamp has sharp images if its size is less than this fraction of its distance from the first
 * mirror. A larger one blurs its beams more than the discs do. */
#define MAX_IMAGED_SIZE 0.05F

/* But the penumbra of any light narrows towards the mirror. So a mirror that stands apart from the
 * light, by more than the discs' radius, has images of lamps and emitters up to this fraction. The
 * edges of a pane's reflection are too faint for that. */
#define MAX_DISTANT_SIZE 0.5F

static inline bool has_sharp_images(const world *w, uint source, const surface_hit *first,
                                    float disc_radius) {
    uint lamp_count = w->setup->lamp_count;
    float size = source < lamp_count ? source_size(w, w->lamps + source)
                                     : emitter_size(w->emitters + (source - lamp_count));
    if (first->side != NONE && first->distance > disc_radius && is_specular(w, first->side / 2))
        return size < MAX_DISTANT_SIZE * first->distance;
    return source < lamp_count && size < MAX_IMAGED_SIZE * first->distance;
}

static inline float3 light_centre(const world *w, uint source) {
    if (source < w->setup->lamp_count)
        return unpack(w->lamps[source].position);
    __global const emitter *e = w->emitters + (source - w->setup->lamp_count);
    return unpack(e->corner) + (unpack(e->edge[0]) + unpack(e->edge[1])) / 3;
}

/* The facet that holds a triangle, or NONE. */
static inline uint find_facet(__global const flat_mirror *facets, __global const uint *starts,
                              uint count, uint triangle) {
    uint found = find_sorted(starts, count, triangle);
    return count > 0 && triangle - starts[found] < facets[found].triangles.count ? found : NONE;
}

/* Writes reflection number `leg` into an image, which starts as its light. */
static inline void describe_image(__global light_image *image, __global uint *sequences,
                                  __global const flat_mirror *facets, uint leg, uint facet) {
    sequences[image->sequence.first + leg] = facet;
    image->source =
        pack(image->light == NONE ? mirrored_direction(facets + facet, unpack(image->source))
                                  : mirrored_point(facets + facet, unpack(image->source)));
}

/* One work-item a photon. Its flux is in units of `unit_lm`, as if it were the only one. Any output
 * may be missing:
 * - the `importance` of each stratum, to the discs or else the patches;
 * - `patch_sums`, of all caustics and then of those that no image light brings;
 * - the hits that those sums have `dropped`, by the photon's number;
 * - `disc_sums` of the latter and of their connections, without the images whose keys are known;
 * - the other images' `names`;
 * - `texel_sums`, of all caustics;
 * - one of the photon's `legs` that no image light brings;
 * - the images that are to be `described`, which also choose the photons, and their `sequences`. */
__kernel void
trace_caustics(WORLD_ARGS, INPUT(smooth_triangle, smooth), INPUT(emitter, sunlit),
               INPUT(uint, source_starts), INPUT(uint, stratum_starts), caustic_plan plan,
               index_range photons, __global uint *importance, __global uint *patch_sums,
               INPUT(uint, texel_starts), __global uint *texel_sums, photon_lists lengths,
               INPUT(disc_bounds, disc_tree), INPUT(sensor_disc, discs), __global uint *disc_sums,
               INPUT(flat_mirror, facets), INPUT(uint, facet_starts), INPUT(uint, known_keys),
               OUTPUT(image_name, names), OUTPUT(light_image, described), OUTPUT(uint, sequences),
               OUTPUT(photon_leg, legs), OUTPUT(dropped_photon, dropped)) {
    uint item = get_global_id(0);
    if (!HAS(MIRRORING_FEATURES) || item >= photons.count)
        return;
    world w = {WORLD};
    float aimed, drawn;
    uint number = described ? described[item].photon : photons.first + item;
    uint seed = reseed(plan.seed, number), position = (reverse_bits(number) + plan.seed) / 2;
    uint stratum = draw_interval(stratum_starts, CAUSTIC_STRATA, &position, seed, &aimed);
    position = stratum * (CAUSTIC_RANGE / CAUSTIC_STRATA) + position / CAUSTIC_STRATA;
    uint source = draw_interval(source_starts, plan.sources, &position, hash_bits(seed), &drawn);
    uint first_sunlit = setup->lamp_count + setup->emitter_count;
    bool is_lamp = source < setup->lamp_count, is_sun = source >= first_sunlit;
    float2 u = in_square(2 * position);
    float value;
    surface_hit s;
    photon p = is_lamp ? lamp_photon(&w, lamps + source, u, reseed(seed, 2), &value)
                       : surface_photon(&w,
                                        is_sun ? sunlit + (source - first_sunlit)
                                               : emitters + (source - setup->lamp_count),
                                        u, reseed(seed, 2), is_sun ? &s : 0);
    p.flux /= plan.unit_lm * drawn * aimed * CAUSTIC_STRATA;
    if (described) {
        described[item].light = is_sun ? NONE : source;
        described[item].source = is_sun ? setup->sun_direction : pack(light_centre(&w, source));
    }
    photon_history past = {{hash_bits(is_sun ? NONE : source), 0}, 0, 0};
    bool is_imaged = source < setup->enumerated_count || is_sun, is_flat = true;
    bool is_sharp = is_sun;
    float found = 0;
    for (uint leg = 0; leg <= MAX_REFLECTIONS && largest(p.flux) > 0; leg++) {
        s = cast_leg(&w, &p, leg == 0 && is_sun ? &s : 0);
        if (leg == 0 && !is_sun && disc_sums)
            is_sharp = has_sharp_images(&w, source, &s, discs->radius);
        is_imaged &= leg < 2;
        bool is_known =
            is_flat && lengths.known_keys > 0 &&
            known_keys[find_sorted(known_keys, lengths.known_keys, past.name.key)] == past.name.key;
        if (leg > 0 && disc_sums && !is_imaged && !is_known) {
            past.name.order = is_flat && is_sharp ? leg : 0;
            float met =
                cross_discs(&w, disc_tree, discs, lengths.disc_leaves, disc_sums, &p, &past, &s);
            found += met;
            if (met > 0 && past.name.order > 0 && item < lengths.names)
                names[item] = past.name;
        }
        if (leg > 0 && legs && !is_imaged)
            offer_leg(legs + item, &p, s.distance, to_unit(reseed(hash_bits(seed), leg)));
        p.flux *= s.weight;
        if (s.side == NONE || largest(p.flux) <= 0)
            break;
        surface_hit at = s;
        for (uint face = 0; face < 2 && leg > 0 && !disc_sums && !is_glass(&w, s.side / 2);
             face++) {
            if (face > 0 && !move_to_far_face(&w, &at, p.direction))
                break;
            cell c = find_cell(&w, &at);
            uint target =
                face > 0 && is_far_face_hidden(&w, s.side, &at) ? NONE : find_patch(&w, &at, c);
            if (face == 0 && target == NONE && number < lengths.dropped)
                dropped[number] = (dropped_photon){{pack(s.position), s.side},
                                                   dropped[number].flux + luminance(p.flux)};
            found += luminance(p.flux) * square(plan.cell_size / c.size);
            for (uint i = 0; i < 2 - is_imaged && patch_sums && target != NONE; i++)
                add_colors(patch_sums + 8 * (2 * (size_t)target + i), p.flux);
            uint texel = texel_sums && target != NONE ? find_texel(texel_starts, target, c) : NONE;
            if (texel != NONE)
                add_fixed(texel_sums + 2 * (size_t)texel, luminance(p.flux));
        }
        if (!is_mirroring(&w, s.side / 2))
            break;
        is_imaged &= mirror_of(&w, s.side / 2) != NONE;
        uint facet = is_flat ? find_facet(facets, facet_starts, lengths.facets, s.side / 2) : NONE;
        is_flat = facet != NONE;
        past.name.key = reseed(past.name.key, facet);
        if (described && is_flat && leg < described[item].sequence.count)
            describe_image(described + item, sequences, facets, leg, facet);

        bsdf b = bsdf_at_hit(&w, &s, p.origin, p.direction);
        shading_point on = reflecting_point(smooth, &s, &p);
        bool connects =
            is_specular(&w, s.side / 2) && b.alpha >= MIRROR_ALPHA && !is_sun && disc_sums;
        if (connects)
            found += connect_sensors(&w, discs, lengths.discs, disc_sums, &b, &on, &p, plan.unit_lm,
                                     reseed(hash_bits(~seed), leg));
        float3 to_source = -p.direction, specular;
        float3 to =
            sample_specular(&b, on.normal, to_source, random2(reseed(~seed, leg)), &specular);
        past.density = connects ? reflection_density(&b, &on, to_source, to) : 0;
        p = (photon){on.position, above_surface(&on, to), p.flux};
        if (leg == 0 && is_sun && disc_sums)
            past.highlight = sun_highlight(&w, &s, &b, p.direction, to_source);
        /* Russian roulette spares the first reflection, without which there is no caustic. */
        float survival = leg == 0 ? 1 : LESSER(largest(specular), MAX_SURVIVAL);
        p.flux *= to_unit(reseed(seed, 3 + leg)) < survival ? specular / survival : 0;
    }
    if (importance)
        add_fixed(importance + 2 * stratum, found);
    count_rays(&w, item);
}

/* One work-item a patch: adds the caustics to its direct light `lux`, and to the two maps. A map's
 * fourth component is the variance times the area, which a cluster can average. */
__kernel void collect_caustics(INPUT(patch, patches), INPUT(uint, sums), float unit_lm, uint count,
                               OUTPUT(float4, lux), OUTPUT(float4, all), OUTPUT(float4, unimaged)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    for (uint i = 0; i < 2; i++) {
        __global const uint *own = sums + 8 * (2 * (size_t)item + i);
        float4 found = (float4)(fixed_value(own), fixed_value(own + 2), fixed_value(own + 4),
                                fixed_value(own + 6) * unit_lm) *
                       (unit_lm / patches[item].area);
        (i ? unimaged : all)[item] += found;
        if (lux && i == 0)
            lux[item].xyz += found.xyz;
    }
}

static inline cell cell_of_point(const world *w, surface_point point) {
    surface_hit at = {unpack(point.position), side_normal(w, point.side), 0, point.side};
    return find_cell(w, &at);
}

/* One work-item a patch: adds to the differences of its texels. If the patch does not fill its
 * cell, its area in a texel is unknown. The mean is then that at its points, so the differences
 * still add no flux. */
__kernel void collect_texels(GEOMETRY_ARGS, PATCH_LOOKUP_ARGS, INPUT(patch, patches),
                             INPUT(surface_point, points), INPUT(uint, starts), INPUT(uint, sums),
                             float unit_lm, uint count, OUTPUT(float, differences)) {
    uint item = get_global_id(0);
    if (!HAS(FEATURE_SPECULAR) || item >= count || starts[item] == starts[item + 1])
        return;
    world w = {GEOMETRY, PATCH_LOOKUP};
    patch own = patches[item];
    points += own.first_point;
    float2 extent = cell_of_point(&w, *points).extent;
    float outline = extent.x * extent.y, mean = 0;
    bool is_whole = own.point_count == CELL_POINTS && fabs(own.area - outline) < 1e-3F * outline;
    uint parts = starts[item + 1] - starts[item], samples = is_whole ? parts : own.point_count;
    for (uint i = 0; i < samples; i++) {
        uint texel =
            is_whole ? starts[item] + i : find_texel(starts, item, cell_of_point(&w, points[i]));
        mean += fixed_value(sums + 2 * texel) / samples;
    }
    for (uint i = starts[item]; i < starts[item + 1]; i++)
        differences[i] +=
            (fixed_value(sums + 2 * i) - mean) * (unit_lm * parts / GREATER(outline, own.area));
}

/* One work-item a patch: adds the differences of other lights, whose `means` have three components
 * with these luminances; see add_light. */
__kernel void add_texels(INPUT(uint, starts), INPUT(float4, means), INPUT(float, more),
                         xyz luminances, uint count, OUTPUT(float, differences)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    float scale = dot(means[item].xyz, unpack(luminances)) / (luminance(means[item].xyz) + FLT_MIN);
    for (uint i = starts[item]; i < starts[item + 1]; i++)
        differences[i] += scale * more[i];
}

/* ---- Reading the map ---- */

/* Photons' noise may be this fraction of the light, where a receiver reads their map. */
#define CAUSTIC_NOISE 0.02F

typedef struct map_texel {
    float3 lux;
    float area; /* m2 */
} map_texel;

/* A patch's caustics, or a cluster's if its members would be too noisy. That choice rests on the
 * cluster alone, and so keeps the flux. */
static inline map_texel caustics_of(const world *w, __global const float4 *map, uint node,
                                    float area) {
    map_texel chosen = {map[node].xyz, area};
    for (parent_link above = w->parent_links[node]; above.parent != NONE;
         above = w->parent_links[above.parent]) {
        float allowed = CAUSTIC_NOISE * luminance(w->illuminance[above.parent].xyz);
        bool is_noisy = map[above.parent].w > area * square(allowed);
        area = square(above.parent_width) / 2;
        if (is_noisy)
            chosen = (map_texel){map[above.parent].xyz, area};
    }
    return chosen;
}

/* One work-item a receiver: if it lies on the patch `behind` it, adds the caustics there to each of
 * its batches. The map is filtered with `taps` points over its own resolution, never across a wall,
 * unless the plan asks for the texels of `all` caustics. */
__kernel void read_caustics(WORLD_ARGS, RECEIVER_ARGS, INPUT(float4, map), uint taps,
                            INPUT(float4, all), INPUT(uint, texel_starts),
                            INPUT(float, differences)) {
    uint item = get_global_id(0);
    if (!HAS(MIRRORING_FEATURES) || item >= count || behind[item].patch == NONE ||
        receivers[item].ray_factor == 0)
        return;
    world w = {WORLD};
    ray_result at = behind[item];
    float3 position = unpack(at.point.position), normal = side_normal(&w, at.point.side), sum = 0;
    if (square(norm(position - unpack(receivers[item].point.position))) > patches[at.patch].area)
        return;
    map_texel own = caustics_of(&w, map, at.patch, patches[at.patch].area);
    uint seed = reseed(reseed(plan.seed, receivers[item].seed),
                       batches.first + receivers[item].first_batch);
    if (plan.flags & GATHER_UNFILTERED) { /* the texels hold the image lights' part too */
        float3 mean = all[at.patch].xyz;
        sum = caustics_at((caustic_texels){texel_starts, differences}, at.patch,
                          cell_of_point(&w, at.point), mean) *
              map[at.patch].xyz / (mean + FLT_MIN);
        taps = 0;
    }
    for (uint i = 0; i < taps; i++) {
        float3 aside = across(normal, in_disc(lattice(i, seed)) * sqrt(own.area));
        surface_hit tap = {position + aside, normal, 0, at.point.side};
        uint found =
            sees(&w, position, tap.position) ? find_patch(&w, &tap, find_cell(&w, &tap)) : NONE;
        sum += found == NONE ? own.lux : caustics_of(&w, map, found, patches[found].area).lux;
    }
    for (uint i = item * batches.count; i < (item + 1) * batches.count; i++)
        add_batches(i, sum / (float)max(taps, 1U), estimates, 0);
    count_rays(&w, item);
}
