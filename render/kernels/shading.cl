/* Pixels, in cd/m2. The picture is first sampled at the pixels' corners. A pixel whose corners
 * agree is their mean; the others, at edges and in half shadow, take many samples. */

typedef struct studio {
    view view;
    shading shading;
    __global const smooth_triangle *smooth;
    irradiance_cache sampled, bounce;
    __global const upsampling_node *upsampling; /* of the bounce field */
} studio;

#define STUDIO_ARGS                                                                                \
    WORLD_ARGS, INPUT(smooth_triangle, smooth), CACHE_ARGS(sampled), CACHE_ARGS(bounce),           \
        INPUT(upsampling_node, upsampling), view v, shading plan
#define STUDIO v, plan, smooth, CACHE(sampled), CACHE(bounce), upsampling

/* Probes that stray by this share of the light have a sharp shadow between them, and do not serve.
 */
#define SHARP_MISFIT 0.05F
/* The corners of a plain pixel differ by less than this share. */
#define PLAIN_CONTRAST 0.04F

/* What the probes give a point, and which kinds of light they cannot. */
typedef struct probed {
    float3 lux;
    bool lacks_soft, lacks_bounce;
} probed;

static inline probed ask_probes(const studio *t, const camera_hit *s, uint surface, float2 at) {
    probed p = {(float3)(0), false, false};
    if (t->shading.bounce.rays &&
        !upsample(t->upsampling, t->shading.upsampling, at, surface, s->point.normal, &p.lux)) {
        cache_fit f = interpolate(t->bounce, &t->view, at, &s->point, s->pixel_size);
        p.lacks_bounce = f.interpolation_weight < MIN_CACHE_WEIGHT;
        p.lux = p.lacks_bounce ? 0 : f.lux;
    }
    if (t->shading.sampled.sampled) {
        cache_fit f = interpolate(t->sampled, &t->view, at, &s->point, s->pixel_size);
        p.lacks_soft = f.interpolation_weight < MIN_CACHE_WEIGHT ||
                       f.residual > SHARP_MISFIT * largest(p.lux + f.lux);
        p.lux += p.lacks_soft ? 0 : f.lux;
    }
    return p;
}

static inline float3 background_luminance(const world *w, const studio *t, float3 direction) {
    return t->shading.direct && !t->shading.incident ? sky_luminance(w, direction) : 0;
}

/* What a square of the picture, `pixels` wide, shows of a side. */
static inline float3 outgoing_light(const world *w, const studio *t, uint side, float2 middle,
                                    float pixels, float3 lux) {
    bool emits = t->shading.direct && w->setup->emitter_count > 0;
    return t->shading.incident ? lux : luminance_in(w, &t->view, side, middle, pixels, lux, emits);
}

static inline bool is_behind_glass(const studio *t, const camera_hit *s) {
    return HAS(FEATURE_GLASS) && !t->shading.incident && any(s->hit.weight != 1);
}

/* What becomes of a surface's luminance on its way to the camera. */
static inline float3 through_glass(world *w, const studio *t, const camera_hit *s, float2 at,
                                   float3 shown) {
    if (!is_behind_glass(t, s))
        return shown;
    shown *= s->hit.weight;
    return t->shading.direct ? shown + glass_reflection(w, &t->view, at, s->hit.distance) : shown;
}

/* Paint is left to the pixels: light is smooth where a texture is not. */
static inline pixel_corner corner_on(const world *w, const studio *t, uint side, float3 lux,
                                     uint surface, shadows found) {
    if (is_textured(w->attributes + side / 2))
        return (pixel_corner){pack(lux), surface, found, 1 + side};
    return (pixel_corner){pack(outgoing_light(w, t, side, 0, 0, lux)), surface, found};
}

/* One flat tile a patch. A nook without a patch is black. */
static inline float3 patch_light(world *w, const camera_hit *s, uint *found) {
    *found = find_patch(w, &s->hit, find_cell(w, &s->hit));
    return *found == NONE ? 0 : w->illuminance[*found].xyz;
}

/* The four corners of any pixel look at the four corners of a square around each light's disc. So
 * they disagree wherever the pixel lies in half shadow, at one shadow ray each. */
static inline pixel_corner light_corner(world *w, const studio *t, camera_hit s, uint x, uint y) {
    float2 at = (float2)(x, y);
    if (s.hit.side == NONE)
        return (pixel_corner){pack(background_luminance(w, t, s.direction)), NONE - 1};
    shadows found = {0, 0};
    if (t->shading.patches) {
        uint tile;
        float3 lux = patch_light(w, &s, &tile);
        return corner_on(w, t, s.hit.side, lux, tile, found);
    }
    probed p = ask_probes(t, &s, surface_id(w, s.hit.side), at);
    if (p.lacks_soft || p.lacks_bounce)
        return (pixel_corner){{0, 0, 0}, NONE};
    if (t->shading.direct)
        p.lux += enumerated_light(w, &s.point, (float2)(x & 1 ? 1 : -1, y & 1 ? 1 : -1), &found);
    return corner_on(w, t, s.hit.side, p.lux, surface_id(w, s.hit.side), found);
}

/* A painted corner carries no luminance that glass could change, so its pixels take samples. */
static inline pixel_corner shade_corner(world *w, const studio *t, uint x, uint y) {
    camera_hit s = trace_camera_ray(w, &t->view, t->smooth, (float2)(x, y));
    pixel_corner corner = light_corner(w, t, s, x, y);
    if (corner.painted && is_behind_glass(t, &s))
        corner.surface = NONE;
    else
        corner.luminance = pack(through_glass(w, t, &s, (float2)(x, y), unpack(corner.luminance)));
    return corner;
}

/* One work-item a corner in a band of rows. Behind a cut-out or in its shadow, corners may agree by
 * chance. */
__kernel void shade_corners(STUDIO_ARGS, row_range band, OUTPUT(pixel_corner, corners)) {
    uint item = get_global_id(0), x = item % (v.width + 1), y = item / (v.width + 1);
    if (y > band.count)
        return;
    world w = {WORLD};
    studio t = {STUDIO};
    corners[item] = shade_corner(&w, &t, x, band.first + y);
    if (w.hit_alpha)
        corners[item].surface = NONE;
    count_rays(&w, item);
}

/* Within a pixel the probes are asked once for each surface, of the last few. */
#define CACHED_LOOKUPS 4

typedef struct cached_lookup {
    uint surface;
    float3 normal;
    probed answer;
} cached_lookup;

static inline probed recall(const world *w, const studio *t, const camera_hit *s, float2 middle,
                            cached_lookup *lookups, uint *count) {
    uint surface = surface_id(w, s->hit.side);
    for (uint i = 0; i < min(*count, (uint)CACHED_LOOKUPS); i++)
        if (lookups[i].surface == surface && dot(lookups[i].normal, s->point.normal) > 0.995F)
            return lookups[i].answer;
    cached_lookup *fresh = lookups + (*count)++ % CACHED_LOOKUPS;
    *fresh = (cached_lookup){surface, s->point.normal, ask_probes(t, s, surface, middle)};
    return fresh->answer;
}

/* `enumerated` is the number of samples of the hard lights for each sample of the pixel. */
static inline float3 sample_pixel(world *w, const studio *t, uint x, uint y, uint enumerated,
                                  shadows known) {
    uint seed = reseed(reseed(t->shading.bounce.seed, x), y), count = t->shading.samples;
    cached_lookup lookups[CACHED_LOOKUPS];
    uint lookup_count = 0;
    float3 sum = 0;
    for (uint i = 0; i < count; i++) {
        float2 within = (float2)((i + 0.5F) / count, fraction(i * GOLDEN_FRACTION + 0.5F / count));
        float2 at = (float2)(x, y) + within;
        camera_hit s = trace_camera_ray(w, &t->view, t->smooth, at);
        if (s.hit.side == NONE) {
            sum += through_glass(w, t, &s, at, background_luminance(w, t, s.direction));
            continue;
        }
        float3 lux;
        if (t->shading.patches) {
            uint tile;
            lux = patch_light(w, &s, &tile);
        } else {
            probed p = recall(w, t, &s, (float2)(x, y) + 0.5F, lookups, &lookup_count);
            gather_plan rest = t->shading.bounce;
            rest.rays *= p.lacks_bounce;
            rest.sampled = p.lacks_soft ? t->shading.sampled.sampled : 0;
            rest.enumerated = t->shading.direct ? enumerated : 0;
            rest.known = known;
            lux = p.lux + unpack(gather(w, &s.point, &rest, i, seed).lux);
        }
        sum += through_glass(w, t, &s, at,
                             outgoing_light(w, t, s.hit.side, at, rsqrt((float)count), lux));
    }
    return sum / (float)count;
}

static inline bool is_plain(float3 low, float3 high) {
    return largest(high - low) <= PLAIN_CONTRAST * largest(high);
}

/* Turns the illuminance of an evenly lit pixel into what it shows, without a ray. That fails if the
 * triangles at its corners would fill it differently: there is a seam between them. */
static inline bool paint_pixel(const world *w, const studio *t, __global const pixel_corner *first,
                               float2 middle, float3 *value) {
    float3 sum = 0, low = INFINITY, high = 0, shown = 0;
    for (uint i = 0, last = 0; i < 4; i++) {
        uint painted = first[i / 2 * (t->view.width + 1) + i % 2].painted;
        if (painted != last)
            shown = outgoing_light(w, t, painted - 1, middle, 1, *value);
        last = painted;
        sum += shown;
        low = LESSER(low, shown);
        high = GREATER(high, shown);
    }
    *value = sum / 4;
    return is_plain(low, high);
}

/* One work-item a pixel in a band of rows. */
__kernel void shade_pixels(STUDIO_ARGS, row_range band, INPUT(pixel_corner, corners),
                           OUTPUT(xyz, pixels)) {
    uint item = get_global_id(0), x = item % v.width, y = item / v.width;
    if (y >= band.count)
        return;
    __global const pixel_corner *first = corners + y * (v.width + 1) + x;
    float3 sum = 0, low = INFINITY, high = 0;
    bool one_surface = first->surface != NONE;
    shadows agreed = first->shadows;
    uint doubted = 0;
    for (int i = 0; i < 4; i++) {
        pixel_corner c = first[i / 2 * (v.width + 1) + i % 2];
        one_surface &= c.surface == first->surface && !c.painted == !first->painted;
        agreed = (shadows){agreed.seen & c.shadows.seen, agreed.hidden & c.shadows.hidden};
        doubted |= c.shadows.seen | c.shadows.hidden;
        sum += unpack(c.luminance);
        low = LESSER(low, unpack(c.luminance));
        high = GREATER(high, unpack(c.luminance));
    }
    bool is_even = one_surface && is_plain(low, high);
    float3 mean = sum / 4;
    if (is_even && !first->painted) {
        pixels[item] = pack(mean);
        return;
    }
    world w = {WORLD};
    studio t = {STUDIO};
    if (HAS(FEATURE_TEXTURES) && is_even &&
        paint_pixel(&w, &t, first, (float2)(x, band.first + y) + 0.5F, &mean)) {
        pixels[item] = pack(mean);
        return;
    }
    bool half_shadow = one_surface && doubted & ~(agreed.seen | agreed.hidden);
    pixels[item] = pack(sample_pixel(&w, &t, x, band.first + y, half_shadow ? 4 : 1,
                                     one_surface ? agreed : (shadows){0, 0}));
    count_rays(&w, item);
}
