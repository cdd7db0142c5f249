/* From a place in the picture to the surface that shows there. */

typedef struct seen {
    surface_hit hit;
    shading_point point;
    float3 direction;
    float pixel_size; /* m */
} seen;

/* Vertex normals further than about 25 degrees from their face's are no curve to be followed. */
#define GENTLE_COSINE 0.9F

/* Gives a site the normal between its triangle's. On a gentle curve it also rises to the smooth
 * surface, whose shadow's edge the facets would cut into steps (Hanika, 2021). */
static inline void smooth_shading_point(world *w, __global const smooth_triangle *t,
                                        shading_point *s) {
    float3 to[3], normal[3];
    for (int i = 0; i < 3; i++)
        to[i] = unpack(t->corner[i]) - s->position;
    float3 share =
        (float3)(dot(cross(to[1], to[2]), s->facing), dot(cross(to[2], to[0]), s->facing),
                 dot(cross(to[0], to[1]), s->facing));
    share = clamp(share / (share.x + share.y + share.z), 0.0F, 1.0F);
    float shares[3] = {share.x, share.y, share.z}, rise = 0, agreement = 1;
    float3 blend = 0;
    for (int i = 0; i < 3; i++) {
        normal[i] = unpack(t->normal[i]);
        normal[i] *= dot(normal[i], s->facing) < 0 ? -1.0F : 1.0F;
        blend += shares[i] * normal[i];
        rise += shares[i] * positive(dot(to[i], normal[i]));
        agreement = LESSER(agreement, dot(normal[i], s->facing));
    }
    if (!(dot(blend, blend) > 1e-6F))
        return;
    s->normal = unit(blend);
    float3 raised = s->position + s->facing * rise;
    if (agreement > GENTLE_COSINE && rise > 0 && sees(w, s->position, raised))
        s->position = raised;
}

typedef struct sightline {
    float3 eye, through; /* the second advances 1 m along the camera's axis */
} sightline;

static inline sightline sightline_at(const view *v, float2 at) {
    float3 sum = unpack(v->corner) + unpack(v->right) * at.x + unpack(v->down) * at.y;
    sightline line = {unpack(v->position), sum};
    if (v->parallel) {
        line.eye += sum;
        line.through = unpack(v->axis);
    }
    return line;
}

/* How much larger a pixel is at that depth than 1 m ahead. */
static inline float spread_at(const view *v, float depth) {
    return v->parallel ? 1 : depth;
}

/* The samples of a pixel, which lie side by side, pass what is partly opaque in just proportion. */
static inline alpha_sample alpha_sample_in_pixel(float2 at) {
    return (alpha_sample){reseed((uint)at.x, (uint)at.y), (uint)(fraction(at.x) * 0x1p32F)};
}

SHARED seen trace_camera_ray(world *w, const view *v, __global const smooth_triangle *smooth,
                             float2 at) {
    sightline line = sightline_at(v, at);
    float3 through = line.through;
    seen s = {.direction = unit(through)};
    s.hit =
        cast_with_sample(w, line.eye + through * v->near, s.direction, alpha_sample_in_pixel(at));
    if (s.hit.side == NONE)
        return s;
    s.point = (shading_point){s.hit.position, s.hit.normal, s.hit.normal, 0};
    s.pixel_size = spread_at(v, s.hit.distance / norm(through) + v->near) * norm(unpack(v->right));
    if (v->smooth)
        smooth_shading_point(w, smooth + s.hit.side / 2, &s.point);
    return s;
}

typedef struct colors {
    float3 reflectance, emission;
} colors;

/* What paint makes of a side's own colours in a square of the picture, which is followed onto the
 * side's plane. */
SHARED colors paint_square(const world *w, const view *v, __global const triangle_attributes *f,
                           colors own, float2 middle, float pixels) {
    __global const texture_mapping *p = w->mappings + f->mapping;
    sightline line = sightline_at(v, middle);
    float3 normal = unpack(f->normal), through = line.through;
    float3 right = unpack(v->right), down = unpack(v->down);
    float descent = dot(normal, through);
    descent = fabs(descent) > 1e-9F ? descent : 1e-9F;
    float depth = (f->offset - dot(normal, line.eye)) / descent;
    float width = spread_at(v, depth) * pixels;
    float2 place = barycentrics_of(p, line.eye + through * depth);
    float2 a = barycentric_step(p, right - through * (dot(normal, right) / descent)) * width;
    float2 b = barycentric_step(p, down - through * (dot(normal, down) / descent)) * width;
    own.reflectance *= vertex_color_at(p, place).xyz * map_over(w, p, COLOR_MAP, place, a, b);
    if (largest(own.emission) > 0)
        own.emission *= map_over(w, p, EMISSION_MAP, place, a, b);
    return own;
}

/* The mean luminance of a side in a square of the picture, `pixels` wide. */
static inline float3 luminance_in(const world *w, const view *v, uint side, float2 middle,
                                  float pixels, float3 lux, bool emits) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    __global const material *m = w->materials + f->material;
    colors c = {unpack(m->reflectance), emits && !(side & 1) ? unpack(m->emission) : 0};
    if (is_textured(f))
        c = paint_square(w, v, f, c, middle, pixels);
    return c.reflectance * lux * M_1_PI_F + c.emission;
}

/* The middle of a site's pixels. */
static inline float2 site_place(const view *v, uint column, uint row) {
    float2 low = (float2)(column, row) * (float)v->step;
    return 0.5F * (low + fmin(low + (float)v->step, (float2)(v->width, v->height)));
}
