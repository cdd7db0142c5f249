/* Mipmapped, anisotropic texture filtering, vertex colours and stochastic alpha testing. `bary` is
 * the barycentric coordinates of a triangle's second and third corner. */

static inline bool is_textured(__global const triangle_attributes *f) {
    return HAS(FEATURE_TEXTURES) && f->mapping != NONE;
}

static inline float2 barycentric_step(__global const texture_mapping *p, float3 offset) {
    return (float2)(dot(unpack(p->gradient[0]), offset), dot(unpack(p->gradient[1]), offset));
}

static inline float2 barycentrics_of(__global const texture_mapping *p, float3 point) {
    return barycentric_step(p, point - unpack(p->corner));
}

/* Converts a step in barycentric coordinates to one in a layout's texture coordinates. */
static inline float2 uv_step(__global const texture_mapping *p, uint layout, float2 step) {
    return vload2(1, p->uv[layout]) * step.x + vload2(2, p->uv[layout]) * step.y;
}

static inline float2 uv_at(__global const texture_mapping *p, uint layout, float2 bary) {
    return vload2(0, p->uv[layout]) + uv_step(p, layout, bary);
}

static inline float4 vertex_color_at(__global const texture_mapping *p, float2 bary) {
    float4 first = convert_float4(vload4(0, p->vertex_colors));
    float4 color = first + (convert_float4(vload4(1, p->vertex_colors)) - first) * bary.x +
                   (convert_float4(vload4(2, p->vertex_colors)) - first) * bary.y;
    return LESSER(GREATER(color / VERTEX_COLOR_STEPS, (float4)(0)), (float4)(1));
}

/* ---- Images ---- */

/* Two neighbouring columns or rows, and the weight of the second. */
typedef struct bilinear_taps {
    uint first, second;
    float weight;
} bilinear_taps;

static inline bilinear_taps bilinear_taps_at(float t, uint size, uint wrap, bool is_nearest) {
    if (wrap == TEXTURE_MIRRORS)
        t = 1 - fabs(t - 2 * floor(0.5F * t) - 1);
    float x = saturate(wrap == TEXTURE_REPEATS ? t - floor(t) : t) * size + 0.5F;
    uint next = (uint)x, last = size - 1;
    bool repeats = wrap == TEXTURE_REPEATS;
    float weight = x - next;
    return (bilinear_taps){next > 0 ? next - 1 : repeats * last,
                           next <= last ? next : !repeats * last,
                           is_nearest ? weight >= 0.5F : weight};
}

static inline float3 texel_color(uint texel) {
    int3 roots = (int3)(texel, texel >> TEXEL_BITS, texel >> 2 * TEXEL_BITS) & TEXEL_STEPS;
    return convert_float3(roots * roots);
}

/* A bilinear lookup in one mip level. */
OUT_OF_LINE float3 texture_at(__global const uint *texels, __global const texture_map *t, float2 at,
                              uint level) {
    uint width = max(t->width >> level, 1U), height = max(t->height >> level, 1U);
    bilinear_taps x = bilinear_taps_at(at.x, width, t->wrap[0], t->is_nearest && level == 0);
    bilinear_taps y = bilinear_taps_at(at.y, height, t->wrap[1], t->is_nearest && level == 0);
    __global const uint *upper = texels + t->levels[level] + y.first * width;
    __global const uint *lower = texels + t->levels[level] + y.second * width;
    float3 a = texel_color(upper[x.first]), b = texel_color(lower[x.first]);
    a += (texel_color(upper[x.second]) - a) * x.weight;
    b += (texel_color(lower[x.second]) - b) * x.weight;
    return (a + (b - a) * y.weight) * TEXEL_UNIT;
}

/* The coarsest mip level whose texels are at most `texels` texels of level 0 wide. */
static inline uint level_for(__global const texture_map *t, float texels) {
    return clamp((as_int(texels) >> 23) - 127, 0, (int)t->level_count - 1);
}

static inline float2 texture_size(__global const texture_map *t) {
    return (float2)(t->width, t->height);
}

static inline float spanned_area(float2 a, float2 b) {
    return fabs(a.x * b.y - a.y * b.x);
}

/* ---- Maps ---- */

static inline __global const texture_map *map_of(const world *w, __global const texture_mapping *p,
                                                 int map) {
    return w->textures[p->material].maps + map;
}

static inline bool is_uniform(__global const texture_map *t, __global const texture_mapping *p,
                              int map) {
    return t->level_count == 0 || p->unmapped >> map & 1;
}

/* A map's value at a point, filtered over about `width` times the triangle's width. */
static inline float3 sample_map(const world *w, __global const texture_mapping *p, int map,
                                float2 bary, float width) {
    __global const texture_map *t = map_of(w, p, map);
    if (is_uniform(t, p, map))
        return unpack(t->mean);
    float texels = spanned_area(vload2(1, p->uv[t->layout]), vload2(2, p->uv[t->layout])) *
                   t->width * t->height;
    return texture_at(w->texels, t, uv_at(p, t->layout, bary),
                      width > 0 ? level_for(t, width * sqrt(texels)) : 0);
}

/* An anisotropic lookup takes two taps a texel, and at most this many. */
#define MAX_TAPS 16
/* An anisotropic lookup reads a level with at least this many texels across the footprint. */
#define TEXELS_ACROSS 1.5F

/* A map's mean over the parallelogram that two barycentric steps span around a point. */
static inline float3 sample_map_anisotropic(const world *w, __global const texture_mapping *p,
                                            int map, float2 bary, float2 step_a, float2 step_b) {
    __global const texture_map *t = map_of(w, p, map);
    if (is_uniform(t, p, map))
        return unpack(t->mean);
    float2 a = uv_step(p, t->layout, step_a), b = uv_step(p, t->layout, step_b);
    float2 texels_a = a * texture_size(t), texels_b = b * texture_size(t);
    float a2 = dot(texels_a, texels_a), b2 = dot(texels_b, texels_b);
    float2 along = a2 > b2 ? a : b, aside = a2 > b2 ? b : a;
    float length = sqrt(GREATER(a2, b2)), area = spanned_area(texels_a, texels_b);
    float finest = GREATER(area / (length + FLT_MIN) / TEXELS_ACROSS, 2 * length / MAX_TAPS);
    uint level = level_for(t, finest);
    float texel = 1 << level, wanted = GREATER(length / texel, 2 * area / (texel * texel));
    wanted = t->is_nearest && level == 0 ? 4 * wanted + 4 : wanted;
    int taps = t->level_count > 1 ? 1 + (int)LESSER(positive(wanted), MAX_TAPS - 1.0F) : 1;

    float2 middle = uv_at(p, t->layout, bary);
    /* Many taps could alias with the texels; a random shift turns that into faint noise. */
    float shift = taps > 4 ? to_unit(reseed(as_uint(middle.x), as_uint(middle.y))) : 0.5F;
    float3 sum = 0;
    for (int i = 0; i < taps; i++) {
        float tap = i - 0.5F * (taps - 1);
        float across = fraction(MAX_TAPS + shift + tap * GOLDEN_FRACTION) - 0.5F;
        sum += texture_at(w->texels, t, middle + along * (tap / taps) + aside * across, level);
    }
    return sum / (float)taps;
}

/* ---- Opacity ---- */

static inline bool has_alpha(const world *w, uint triangle) {
    uint index = w->attributes[triangle].mapping;
    return HAS(FEATURE_ALPHA) && index != NONE &&
           w->textures[w->mappings[index].material].has_alpha;
}

/* Rounding must not let a trace of light through what is opaque. */
#define OPAQUE 0.9999F

static inline float opacity_in(const world *w, __global const texture_mapping *p, float2 bary) {
    __global const material_textures *c = w->textures + p->material;
    float opacity =
        c->opacity * vertex_color_at(p, bary).w * sample_map(w, p, OPACITY_MAP, bary, 0).x;
    return c->cutoff > 0 ? opacity >= c->cutoff * OPAQUE : opacity >= OPAQUE ? 1 : opacity;
}

/* The fraction of light that an alpha mask stops at a point. */
OUT_OF_LINE float opacity_at(const world *w, uint triangle, float3 point) {
    __global const texture_mapping *p = w->mappings + w->attributes[triangle].mapping;
    return opacity_in(w, p, barycentrics_of(p, point));
}

/* Whether a partly opaque triangle colours the light that passes it, as a fabric may. */
static inline bool is_tinted(const world *w, uint triangle) {
    return HAS(FEATURE_TRANSLUCENCY) && HAS(FEATURE_GLASS) &&
           largest(unpack(w->textures[w->attributes[triangle].material].clear_tint)) > 0;
}

/* The colour of what a tinted triangle passes at a point of some `opacity`. Only the sheet tints,
 * and not the holes of its alpha mask. */
static inline float3 clear_tint(const world *w, uint triangle, float opacity) {
    __global const material_textures *m = w->textures + w->attributes[triangle].material;
    float through_sheet = opacity / m->opacity * (1 - m->opacity);
    return mix((float3)(1), unpack(m->clear_tint), through_sheet / GREATER(1 - opacity, FLT_MIN));
}

/* The random numbers that decide which partly opaque triangles stop one ray. Each triangle gets its
 * own number, which is stratified among rays that differ only in `stratum`. */
typedef struct alpha_sample {
    uint seed, stratum;
    float glass_stop_scale; /* the probability of stopping at glass, over 1 - transmittance */
    bool meets_tints;       /* a tinted sheet that the ray passes is a hit, as glass is */
    bool is_whole;          /* the ray continues no other that has entered a clear solid */
} alpha_sample;

static inline alpha_sample alpha_sample_of(float3 a, float3 b) {
    return (alpha_sample){
        as_uint(a.x + a.y + a.z) + 0x2545f491U * (as_uint(b.x) + 0x9e3779b1U * as_uint(b.y)), 0};
}

static inline bool is_stopped(alpha_sample alpha, uint triangle, float opacity) {
    return to_unit(reseed(alpha.seed, triangle) + alpha.stratum) < opacity;
}

/* Whether a ray with this alpha sample meets the triangle at a point, not a hole in its mask. */
static inline bool is_opaque_at(const world *w, uint triangle, float3 point, alpha_sample alpha) {
    return !has_alpha(w, triangle) || is_stopped(alpha, triangle, opacity_at(w, triangle, point));
}

/* ---- Colours ---- */

/* A filter covers at most this fraction of a triangle's width: beyond the triangle, the image may
 * show something else. */
#define MAX_FILTER_WIDTH 0.25F

/* A width in metres, as a fraction of the triangle's. */
static inline float relative_width(__global const texture_mapping *p, float width) {
    return width * sqrt(norm(cross(unpack(p->gradient[0]), unpack(p->gradient[1]))));
}

/* Multiplies a material's reflectance by a textured colour; see material_reflectance_limit. */
static inline float3 final_reflectance(float3 factor, float3 color) {
    return LESSER(factor * color, (float3)(largest(factor) >= 1 ? 0.9F : 1));
}

OUT_OF_LINE float3 filtered_color(const world *w, __global const texture_mapping *p, float2 bary,
                                  float width) {
    return vertex_color_at(p, bary).xyz *
           sample_map(w, p, COLOR_MAP, bary, LESSER(width, MAX_FILTER_WIDTH));
}

/* The reflectance at a point, filtered over about `width` metres. */
static inline float3 reflectance_at(const world *w, uint side, float3 point, float width) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    float3 own = unpack(w->materials[f->material].reflectance);
    if (!is_textured(f))
        return own;
    __global const texture_mapping *p = w->mappings + f->mapping;
    return final_reflectance(
        own, filtered_color(w, p, barycentrics_of(p, point), relative_width(p, width)));
}

/* A side's emission without its map; see side_emits on the host. */
static inline float3 side_emission(const world *w, uint side) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    __global const material *m = w->materials + f->material;
    if (HAS(NON_OPAQUE_FEATURES) && f->exit_sides)
        return f->exit_sides >> (side & 1) & 1 ? 0 : unpack(m->emission[0]);
    return unpack(m->emission[side & 1]);
}

static inline float3 emission_at(const world *w, uint side, float3 point) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    float3 own = side_emission(w, side);
    if (!is_textured(f) || largest(own) <= 0)
        return own;
    __global const texture_mapping *p = w->mappings + f->mapping;
    return own * sample_map(w, p, EMISSION_MAP, barycentrics_of(p, point), 0);
}
