/* The sky's luminance in cd/m2: a CIE or Perez model, times an equirectangular image if the scene
 * has one. See scene/light/sky_image.h for the image's tables, by which rays are also guided. */

/* The relative luminance of a pattern. The angle to the sun comes from the chord, which stays
 * precise near the sun. */
OUT_OF_LINE float sky_pattern(__global const sky_shape *k, float3 direction, float rise) {
    float gradation = 1 + k->a * exp(k->b / GREATER(rise, 0.005F));
    if (k->c == 0)
        return gradation * k->base;
    float half_chord = LESSER(0.5F * norm(direction - unpack(k->sun)), 1.0F);
    return gradation * (k->base + k->c * exp(2 * k->d * asin(half_chord)) +
                        k->e * square(1 - 2 * square(half_chord)));
}

static inline float3 sky_model(const world *w, float3 direction) {
    __global const light_setup *l = w->setup;
    float rise = dot(direction, unpack(l->up));
    if (rise < 0)
        return unpack(l->ground);
    float3 horizon = unpack(l->sky_horizon);
    float3 plain = horizon + (unpack(l->sky_zenith) - horizon) * rise;
    return l->sky.base > 0 ? plain * sky_pattern(&l->sky, direction, rise) : plain;
}

/* ---- The image ---- */

static inline bool has_sky_image(const world *w) {
    return HAS(FEATURE_SKY_IMAGE) && w->setup->image.rows > 0;
}

static inline bool is_in_sky_image(const world *w, float3 direction) {
    return has_sky_image(w) &&
           !(w->setup->image.has_ground && dot(direction, unpack(w->setup->up)) < 0);
}

/* The angle of a vector in turns. A Newton step makes it as precise as on_circle, so that a drawn
 * direction is found again in its own cell. */
static inline float turns_of(float2 v) {
    float turns = angle_of(v) * (0.5F * M_1_PI_F);
    float2 opposite = on_circle(turns);
    float sine = (v.x * opposite.y - v.y * opposite.x) * rsqrt(dot(v, v) + FLT_MIN);
    return clamp(turns + sine * (0.5F * M_1_PI_F), 0.0F, BELOW_ONE);
}

/* A direction's place in the picture, as fractions from the top left corner. */
static inline float2 sky_coordinates(const world *w, float3 direction) {
    float3 centre = unpack(w->setup->image.centre), up = unpack(w->setup->up);
    float2 level = (float2)(dot(direction, centre), dot(direction, cross(centre, up)));
    float polar = turns_of((float2)(dot(direction, up), sqrt(dot(level, level))));
    return (float2)(turns_of(-level), 2 * polar);
}

static inline __global const float4 *sky_cells(const world *w) {
    return (__global const float4 *)w->sky_image + w->setup->image.first_cell;
}

static inline float3 sky_texel(const world *w, uint x, uint y) {
    __global const sky_layout *m = &w->setup->image;
    uint texel = w->sky_image[m->first_texel + y * m->width + x];
    return convert_float3((uint3)(texel, texel >> 9, texel >> 18) & 511) *
           ((float)(1U << (texel >> 27)) * m->texel_unit);
}

/* The colour of the cell in a direction, or of the picture's own pixel. */
OUT_OF_LINE float3 sky_image_color(const world *w, float3 direction, bool of_pixel) {
    __global const sky_layout *m = &w->setup->image;
    uint2 size = of_pixel ? (uint2)(m->width, m->height) : (uint2)(m->columns, m->rows);
    uint2 at = min(convert_uint2(sky_coordinates(w, direction) * convert_float2(size)), size - 1);
    return of_pixel ? sky_texel(w, at.x, at.y) : sky_cells(w)[at.y * size.x + at.x].xyz;
}

/* The image's factor on the model. If it `is_sharp`, a picture that is finer than its cells gives
 * its pixels, so that small sources have their true penumbras. Only the cells lack an enumerated
 * sun. */
static inline float3 sky_factor(const world *w, float3 direction, bool is_sharp) {
    __global const sky_layout *m = &w->setup->image;
    is_sharp = is_sharp && (m->width > m->columns || m->height > m->rows) &&
               dot(direction, unpack(m->sun)) < m->sun_cosine;
    return is_in_sky_image(w, direction) ? sky_image_color(w, direction, is_sharp) : 1;
}

/* The sky as it gives light, without a sun that is enumerated. */
static inline float3 sky_luminance(const world *w, float3 direction) {
    return sky_model(w, direction) * sky_factor(w, direction, false);
}

/* Bilinear, at the picture's full size. */
OUT_OF_LINE float3 sky_picture_color(const world *w, float3 direction) {
    __global const sky_layout *m = &w->setup->image;
    float2 at = sky_coordinates(w, direction) * (float2)(m->width, m->height) + 0.5F;
    float2 within = (float2)(fraction(at.x), fraction(at.y));
    float3 sum = 0;
    for (uint i = 0; i < 4; i++) {
        uint x = ((uint)at.x + i % 2 + m->width - 1) % m->width;
        uint y = clamp((uint)at.y + i / 2, 1U, m->height) - 1;
        sum += sky_texel(w, x, y) *
               ((i % 2 ? within.x : 1 - within.x) * (i / 2 ? within.y : 1 - within.y));
    }
    return sum;
}

/* The sky as a camera sees it: an image is whole and sharp. */
static inline float3 sky_background(const world *w, float3 direction) {
    return sky_model(w, direction) *
           (is_in_sky_image(w, direction) ? sky_picture_color(w, direction) : 1);
}

/* The sky in a mirror: sharp, but without an enumerated sun, which makes its own highlight. */
static inline float3 sky_in_mirror(const world *w, float3 direction) {
    bool is_sharp = has_sky_image(w) &&
                    dot(direction, unpack(w->setup->image.sun)) < w->setup->image.sun_cosine;
    return is_sharp ? sky_background(w, direction) : sky_luminance(w, direction);
}

/* Whether the picture has detail that rays so many radians apart could miss. */
static inline bool sky_has_detail(const world *w, float radians_apart) {
    return has_sky_image(w) && radians_apart * w->setup->image.height > M_PI_F;
}

/* ---- Importance sampling ---- */

static inline bool sky_guides_rays(const world *w) {
    return HAS(FEATURE_SKY_IMAGE) && w->setup->image.density > 0;
}

/* Draws one of `count` cells by their cumulative distribution. Rescales `u` to 0..1. */
static inline uint draw_sky_cell(__global const float4 *cells, uint count, float *u) {
    uint first = 0;
    for (; count > 1; count -= count / 2)
        first += cells[first + count / 2 - 1].w <= *u ? count / 2 : 0;
    float before = first ? cells[first - 1].w : 0;
    *u = saturate((*u - before) / (cells[first].w - before + FLT_MIN));
    return first;
}

OUT_OF_LINE float3 window_direction(const world *w, const sky_window *v, float2 u) {
    __global const float4 *cells = (__global const float4 *)w->sky_image + v->first_cell;
    float down = u.x, across = u.y;
    uint row = draw_sky_cell(cells + v->rows * v->columns, v->rows, &down);
    uint column = v->left + draw_sky_cell(cells + row * v->columns, v->columns, &across);
    column -= column < v->width ? 0 : v->width;

    /* Uniform in the cosine. The square of the sine of half the angle is linear in that, and stays
     * precise at the zenith. */
    float top = square(on_circle(0.5F + 0.25F * (v->top + row) / v->height).y);
    float bottom = square(on_circle(0.5F + 0.25F * (v->top + row + 1) / v->height).y);
    float haversine = saturate(mix(top, bottom, down));
    float2 level =
        on_circle((column + across) / v->width) * (2 * sqrt(haversine * (1 - haversine)));
    float3 centre = unpack(v->centre), up = unpack(w->setup->up);
    return centre * level.x + cross(centre, up) * level.y + up * (1 - 2 * haversine);
}

static inline float3 sky_direction(const world *w, float2 u) {
    __global const sky_layout *m = &w->setup->image;
    sky_window whole = {m->centre, m->first_cell, 0, 0, m->columns, m->rows, m->columns, m->rows};
    return window_direction(w, &whole, u);
}

/* The density of sky_direction, per steradian. */
static inline float sky_density(const world *w, float3 direction) {
    return positive(luminance(sky_image_color(w, direction, false)) - w->setup->image.mean) *
           w->setup->image.density;
}
