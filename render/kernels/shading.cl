/* Pixels, in cd/m2, with adaptive supersampling (Whitted, 1980). The picture is first shaded at the
 * pixels' corners. A pixel whose corners agree is their mean, if edges.cl finds nothing between
 * them; the others take many samples. A sample that no cache serves is deferred to the final
 * gather. */

typedef struct picture {
    view view;
    shading shading;
    __global const smooth_triangle *smooth;
    irradiance_cache sampled, bounce;
    __global const upsampling_node *upsampling;
} picture;

#define PICTURE_ARGS                                                                               \
    WORLD_ARGS, INPUT(smooth_triangle, smooth), CACHE_ARGS(sampled), CACHE_ARGS(bounce),           \
        INPUT(upsampling_node, upsampling), view v, shading plan, index_range band
#define PICTURE v, plan, smooth, CACHE(sampled), CACHE(bounce), upsampling

/* Records whose fit leaves this fraction of the light have a sharp shadow between them. */
#define SHARP_RESIDUAL 0.05F

/* The corners of a pixel agree if they differ by less than this fraction. */
#define AGREED_CONTRAST 0.04F

/* A highlight is no narrower than a pixel, so the corners' mean serves up to a steeper contrast. */
#define AGREED_HIGHLIGHT_CONTRAST 0.3F

/* The `surface` of a corner that sees the sky. */
#define SKY_SURFACE (NONE - 1)

/* ---- The light at a camera hit ---- */

/* What the caches give a point, and which of them do not serve it. */
typedef struct cached_light {
    float3 lux;
    bool misses_sampled, misses_bounce;
    float variance; /* lx2 */
} cached_light;

static inline cached_light interpolate_caches(const picture *p, const shading_point *s,
                                              float pixel_size, float2 at) {
    cached_light found = {(float3)(0), false, false};
    for (uint is_sampled = !p->shading.has_bounce; is_sampled <= p->shading.has_sampled;
         is_sampled++) {
        cache_fit f = interpolate(is_sampled ? p->sampled : p->bounce, &p->view, at, s, pixel_size);
        bool misses = f.interpolation_weight < MIN_CACHE_WEIGHT ||
                      (is_sampled && f.residual > SHARP_RESIDUAL * largest(found.lux + f.lux));
        found.misses_sampled |= misses && is_sampled;
        found.misses_bounce |= misses && !is_sampled;
        found.lux += misses ? 0 : f.lux;
        found.variance += f.variance;
    }
    return found;
}

static inline cached_light read_caches(const picture *p, const camera_hit *s, uint surface,
                                       float2 at) {
    cached_light found = {(float3)(0), false, false};
    return upsample(p->upsampling, p->shading.upsampling, at, surface, s->point.normal, &found.lux,
                    &found.variance)
               ? found
               : interpolate_caches(p, &s->point, s->pixel_size, at);
}

/* The radiosity of the patch at a hit, which is black without one. */
static inline float3 patch_light(world *w, const camera_hit *s) {
    uint found = find_patch(w, &s->hit, find_cell(w, &s->hit));
    return found == NONE ? 0 : w->illuminance[found].xyz;
}

/* ---- From that light to the camera ---- */

static inline bool shows_sources(const picture *p) {
    return p->shading.direct && !p->shading.incident && !shows_backs(&p->view);
}

static inline float3 background_luminance(const world *w, const picture *p, float3 direction) {
    return shows_sources(p) ? sky_background(w, direction) : 0;
}

/* How a side responds to light, in a square of the picture that is `pixels` wide. */
static inline surface_response response_of(const world *w, const picture *p, uint side,
                                           float2 middle, float pixels, surface_sample at) {
    if (p->shading.incident)
        return (surface_response){(float3)(1), (float3)(0)};
    return response_in(w, &p->view, side, middle, pixels, at,
                       shows_sources(p) && w->setup->emitter_count > 0);
}

static inline bool is_behind_glass(const picture *p, const camera_hit *s) {
    return HAS(FEATURE_GLASS) && !p->shading.incident && any(s->hit.weight != 1);
}

/* The fraction of a surface's luminance that reaches the camera. */
static inline float3 glass_weight(const picture *p, const camera_hit *s) {
    return is_behind_glass(p, s) ? s->hit.weight : 1;
}

static inline direct_light direct_light_at(world *w, const picture *p, const camera_hit *s,
                                           float pixels, float2 disc, shadows *known) {
    bool is_unlit =
        HAS(FEATURE_SPECULAR) && !has_enumerated_lights(w); /* spares the mirrors' images */
    if (!p->shading.direct || p->shading.patches || is_unlit)
        return (direct_light){(float3)(0)};
    return light_camera_hit(w, &p->view, s, pixels, !p->shading.incident, disc, known);
}

static inline bool is_textured_corner(const world *w, const pixel_corner *c) {
    return c->side != NONE && is_textured(w->attributes + c->side / 2);
}
