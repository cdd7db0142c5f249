/* The second pass of shading.cl: the pixels, from their corners or from many samples. */

/* ---- Deferred samples ----
 * A pixel that needs the final gather takes a place in a queue, with a receiver for each of its
 * samples. If the queue is full, the pixel is marked and shaded again in a later attempt. Its place
 * does not change its value. */

#define PENDING_PIXEL ((xyz){-1, 0, 0})

typedef struct deferred_queue {
    __global uint *length; /* may pass the capacity */
    uint capacity;
    __global uint *pixels;
    __global receiver *receivers;
    __global xyz *weights; /* by receiver: the pixel's cd/m2 for each lx there */
    uint place;            /* of this work-item's pixel; NONE until it has asked for one */
} deferred_queue;

/* Returns false if the queue is full. The pixel's receivers start out as taking no samples. */
static inline bool enqueue_pixel(deferred_queue *q, uint pixel, uint samples) {
    if (q->place != NONE)
        return true;
    q->place = atomic_inc(q->length);
    if (q->place >= q->capacity)
        return false;
    q->pixels[q->place] = pixel;
    for (uint i = q->place * samples; i < (q->place + 1) * samples; i++) {
        q->receivers[i].sample_factor = q->receivers[i].ray_factor = 0;
        q->weights[i] = (xyz){0, 0, 0};
    }
    return true;
}

/* One work-item a place in the queue: adds the gathered light to its pixel. */
__kernel void add_deferred_light(INPUT(uint, queued), INPUT(xyz, weights),
                                 INPUT(estimate, estimates), uint count, uint samples,
                                 OUTPUT(xyz, pixels)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    float3 sum = unpack(pixels[queued[item]]);
    for (uint i = item * samples; i < (item + 1) * samples; i++)
        sum += unpack(weights[i]) * unpack(estimates[i].lux);
    pixels[queued[item]] = pack(sum);
}

/* ---- Pixels ---- */

/* Within a pixel the caches are read once for each surface, of the last few. */
#define MEMOIZED_SURFACES 4

typedef struct memoized_light {
    uint surface;
    float3 normal;
    cached_light light;
} memoized_light;

static inline cached_light read_caches_once(const world *w, const picture *p, const camera_hit *s,
                                            float2 middle, memoized_light *memo, uint *count) {
    uint surface = surface_id(w, s->hit.side);
    for (uint i = 0; i < min(*count, (uint)MEMOIZED_SURFACES); i++)
        if (memo[i].surface == surface && dot(memo[i].normal, s->point.normal) > MEMOIZED_COSINE)
            return memo[i].light;
    memoized_light *fresh = memo + (*count)++ % MEMOIZED_SURFACES;
    *fresh = (memoized_light){surface, s->point.normal, read_caches(p, s, surface, middle)};
    return fresh->light;
}

/* The luminance of the luminaires' openings on a camera ray. A resolved surface has none. */
static inline float3 openings_before(world *w, const picture *p, const camera_hit *s, float2 at,
                                     shadow_plan plan) {
    if (!HAS(FEATURE_LUMINAIRES) || !(plan.unresolved & UNRESOLVED_SURFACE) || !shows_sources(p))
        return 0;
    float pixels = rsqrt((float)p->shading.samples);
    return opening_luminance(w, camera_cone(&p->view, at, pixels, s->hit.distance),
                             is_behind_glass(p, s));
}

/* The mean of a pixel's samples, less their deferred light. `corner` is the shadows at any of its
 * corners. Returns false if the queue is full. */
static inline bool supersample(world *w, const picture *p, uint item, uint x, uint y,
                               shadow_plan plan, shadows corner, deferred_queue *q, float3 *mean) {
    uint seed = reseed(reseed(p->shading.seed, x), y), count = p->shading.samples;
    float2 shift = random2(~seed);
    memoized_light memo[MEMOIZED_SURFACES];
    uint memo_count = 0;
    *mean = 0;
    for (uint i = 0; i < count + plan.penumbra_samples; i++) {
        area_sample sample = area_sample_at(i, count, shift, plan, corner);
        float2 at = (float2)(x, y) + sample.position;
        camera_hit s = trace_camera_ray(w, &p->view, p->smooth, at);
        float3 shown;
        if (s.hit.side == NONE) {
            shown = background_luminance(w, p, s.direction);
        } else {
            float pixels = rsqrt((float)sample.count);
            surface_response response =
                response_of(w, p, s.hit.side, at, pixels, surface_sample_of(&s, pixels));
            direct_light direct = direct_light_at(
                w, p, &s, pixels, in_disc(lattice(sample.index, reseed(seed, 1))), &sample.known);
            float3 per_lux = response.per_lux * glass_weight(p, &s);
            if (sample.is_penumbra) {
                *mean += (per_lux * direct.mapped_lux + direct.highlight * glass_weight(p, &s)) /
                         (float)sample.count;
                continue;
            }
            cached_light light =
                p->shading.patches
                    ? (cached_light){patch_light(w, &s)}
                    : read_caches_once(w, p, &s, (float2)(x, y) + 0.5F, memo, &memo_count);
            if ((light.misses_sampled || light.misses_bounce) && largest(per_lux) > 0) {
                if (!enqueue_pixel(q, item, count))
                    return false;
                q->receivers[q->place * count + i] =
                    (receiver){oriented_point_of(&s.point), seed, i, light.misses_sampled,
                               light.misses_bounce};
                q->weights[q->place * count + i] = pack(per_lux / (float)count);
            }
            shown = luminance_under(response, light.lux + direct.mapped_lux) + direct.highlight;
        }
        if (!sample.is_penumbra)
            *mean +=
                (shown * glass_weight(p, &s) + openings_before(w, p, &s, at, plan)) / (float)count;
    }
    return true;
}

static inline bool values_agree(float3 low, float3 high) {
    return largest(high - low) <= AGREED_CONTRAST * largest(high);
}

static inline pixel_corner corner_of(const picture *p, __global const pixel_corner *first,
                                     uint index) {
    return first[index / 2 * (p->view.width + 1) + index % 2];
}

static inline surface_sample surface_between(const picture *p, __global const pixel_corner *first) {
    float3 at[4];
    float cosine = 0;
    for (uint i = 0; i < 4; i++) {
        at[i] = unpack(corner_of(p, first, i).position);
        cosine += corner_of(p, first, i).cosine / 4;
    }
    return (surface_sample){(at[0] + at[1] + at[2] + at[3]) / 4,
                            sqrt(norm(cross(at[1] - at[0], at[2] - at[0]))), cosine};
}

/* Turns the illuminance of an evenly lit, textured pixel into its luminance, without a ray. Returns
 * false if the triangles at its corners would colour it differently, as at a seam. */
static inline bool apply_texture(const world *w, const picture *p,
                                 __global const pixel_corner *first, float2 middle, float3 *value) {
    float3 sum = 0, low = INFINITY, high = 0, shown = 0;
    surface_sample at = surface_between(p, first);
    for (uint i = 0, last = NONE; i < 4; i++) {
        uint side = corner_of(p, first, i).side;
        if (side != last)
            shown = luminance_under(response_of(w, p, side, middle, 1, at), *value);
        last = side;
        sum += shown;
        low = LESSER(low, shown);
        high = GREATER(high, shown);
    }
    *value = sum / 4;
    return values_agree(low, high);
}

/* What a pixel's corners tell of it. */
typedef struct corner_summary {
    float3 mean, highlight;
    float highlight_range;
    bool agree, is_textured;
} corner_summary;

/* A normal map is filtered already, so its contrast calls for no samples. */
static inline corner_summary summarise_corners(const world *w, const picture *p,
                                               __global const pixel_corner *first) {
    float3 sum = 0, low = INFINITY, high = 0, highlight = 0;
    float2 least = INFINITY, most = 0; /* illuminance and highlight */
    uint textured = 0, has_relief = 0;
    for (uint i = 0; i < 4; i++) {
        pixel_corner c = corner_of(p, first, i);
        textured += is_textured_corner(w, &c);
        has_relief |= HAS(FEATURE_TEXTURES) && c.has_relief;
        sum += unpack(c.luminance);
        low = LESSER(low, unpack(c.luminance));
        high = GREATER(high, unpack(c.luminance));
        highlight += HAS(FEATURE_SPECULAR) ? unpack(c.highlight) : 0;
        float2 own = (float2)(c.lux, HAS(FEATURE_SPECULAR) ? largest(unpack(c.highlight)) : 0);
        least = LESSER(least, own);
        most = GREATER(most, own);
    }
    bool agree = has_relief ? values_agree(least.xxx, most.xxx) : values_agree(low, high);
    return (corner_summary){sum / 4, highlight / 4, most.y - least.y, textured % 4 == 0 && agree,
                            textured > 0};
}

/* `y` counts from the top of the band. */
static inline shadow_plan plan_of_pixel(__global const tile_edges *tiles, const view *v, uint x,
                                        uint y) {
    uint tile = y / EDGE_TILE * ((v->width + EDGE_TILE - 1) / EDGE_TILE) + x / EDGE_TILE;
    return tiles[tile].pixels[y % EDGE_TILE * EDGE_TILE + x % EDGE_TILE];
}

/* One work-item a pixel in a band. After the first attempt, only pending pixels have work. */
__kernel void shade_pixels(PICTURE_ARGS, INPUT(pixel_corner, corners), INPUT(tile_edges, tiles),
                           __global uint *queue_length, uint capacity, OUTPUT(uint, queued),
                           OUTPUT(receiver, receivers), OUTPUT(xyz, weights), OUTPUT(xyz, pixels),
                           uint attempt) {
    uint item = get_global_id(0), x = item % v.width, y = item / v.width;
    if (y >= band.count)
        return;
    deferred_queue queue = {queue_length, capacity, queued, receivers, weights, NONE};
    if (attempt > 0 &&
        (pixels[item].x != PENDING_PIXEL.x || !enqueue_pixel(&queue, item, plan.samples)))
        return;
    picture p = {PICTURE};
    __global const pixel_corner *first = corners + y * (v.width + 1) + x;
    world w = {WORLD};
    corner_summary summary = summarise_corners(&w, &p, first);
    shadow_plan needs = plan_of_pixel(tiles, &v, x, y);
    float3 value = summary.mean;
    y += band.first;
    bool is_done =
        summary.agree && !needs.needs_samples &&
        (!summary.is_textured || apply_texture(&w, &p, first, (float2)(x, y) + 0.5F, &value));
    value += summary.highlight;
    is_done &= summary.highlight_range <= AGREED_HIGHLIGHT_CONTRAST * largest(value);
    if (is_done || supersample(&w, &p, item, x, y, needs, first->shadows, &queue, &value)) {
        pixels[item] = pack(value);
        count_rays(&w, item);
    } else {
        pixels[item] = PENDING_PIXEL;
    }
}

/* One work-item a row of a band: estimates its pixels' noise from their corners. The samples of a
 * pixel add that of an edge as strong as the corners' range; see plan_shadows. A corner that the
 * caches do not serve stands for `deferred_noise`. */
__kernel void estimate_noise(INPUT(pixel_corner, corners), INPUT(tile_edges, tiles), view v,
                             uint rows, uint samples, float deferred_noise,
                             OUTPUT(row_noise, noise)) {
    uint y = get_global_id(0);
    if (y >= rows)
        return;
    row_noise row = {0};
    for (uint x = 0; x < v.width; x++) {
        float cached = 0, low = INFINITY, high = 0, mean = 0;
        for (uint i = 0; i < 4; i++) {
            __global const pixel_corner *c = corners + (y + i / 2) * (v.width + 1) + x + i % 2;
            bool is_unknown = c->side == NONE && c->surface == NONE;
            cached += (is_unknown ? deferred_noise : c->noise) / 4;
            if (c->side != NONE) {
                low = LESSER(low, c->lux);
                high = GREATER(high, c->lux);
                mean += c->lux / 4;
            }
        }
        if (cached == 0 && mean == 0)
            continue;
        shadow_plan plan = plan_of_pixel(tiles, &v, x, y);
        float rays = max(samples, plan.penumbra_samples);
        float edge = plan.needs_samples && mean > 0 ? square((high - low) / mean / 2) : 0;
        float relative = sqrt(square(cached) + edge / (rays * sqrt(rays)));
        row.sum += relative;
        row.noise_lux += relative * mean;
        row.lux += mean;
        row.count++;
    }
    noise[y] = row;
}
