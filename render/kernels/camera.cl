/* Primary rays of a pinhole, parallel or fisheye camera, with smooth normals and texture
 * footprints. */

typedef struct camera_hit {
    surface_hit hit;
    shading_point point;
    float3 direction;
    float pixel_size; /* m */
    float curvature;  /* 1/m, of a specular surface */
} camera_hit;

/* Vertex normals more than about 25 degrees from their face's do not describe a smooth curve. */
#define SMOOTH_CURVE_COSINE 0.9F

/* Interpolates the vertex normals. On a smooth curve the point also rises to the implied surface,
 * which avoids a stepped shadow terminator (Hanika, 2021). */
static inline void smooth_shading_point(world *w, __global const smooth_triangle *t,
                                        shading_point *s) {
    smooth_point on_curve = smooth_point_at(t, s->position, s->geometric_normal);
    s->normal = on_curve.normal;
    float3 raised = s->position + s->geometric_normal * on_curve.rise;
    if (on_curve.agreement > SMOOTH_CURVE_COSINE && on_curve.rise > 0 &&
        sees(w, s->position, raised))
        s->position = raised;
}

/* The fastest turn of the vertex normals along an edge, in radians a metre. */
static inline float curvature_of(__global const smooth_triangle *t) {
    float most = 0;
    for (int i = 0; i < 3; i++) {
        float3 turn = cross(unpack(t->normal[i]), unpack(t->normal[(i + 1) % 3]));
        float3 edge = unpack(t->corner[i]) - unpack(t->corner[(i + 1) % 3]);
        most = GREATER(most, dot(turn, turn) / (dot(edge, edge) + FLT_MIN));
    }
    return sqrt(most);
}

typedef struct camera_ray {
    float3 eye, forward; /* `forward` advances 1 m along the camera's axis, or a fisheye's ray */
} camera_ray;

static inline bool is_fisheye(const view *v) {
    return HAS(FEATURE_FISHEYE) && v->rim > 0;
}

static inline float3 on_image_plane(const view *v, float2 at) {
    return unpack(v->corner) + unpack(v->right) * at.x + unpack(v->down) * at.y;
}

static inline camera_ray camera_ray_at(const view *v, float2 at) {
    float3 sum = on_image_plane(v, at);
    camera_ray primary = {unpack(v->position), sum};
    if (v->parallel) {
        primary.eye += sum;
        primary.forward = unpack(v->axis);
    } else if (is_fisheye(v)) {
        float angle = norm(sum) + 1e-9F;
        float2 turn = on_circle(0.5F + LESSER(angle * M_1_PI_F, 1.0F) / 2);
        primary.forward = unpack(v->axis) * turn.x + sum * (turn.y / angle);
    }
    return primary;
}

/* The pinhole camera that agrees with a fisheye to first order at a point of the picture. Any other
 * view is returned as it is. */
static inline view local_pinhole(const view *v, float2 at) {
    view pinhole = *v;
    if (!is_fisheye(v))
        return pinhole;
    float3 axis = unpack(v->axis), forward = camera_ray_at(v, at).forward;
    float3 turn = on_image_plane(v, at), step[2] = {unpack(v->right), unpack(v->down)};
    float angle2 = dot(turn, turn), sinc = angle2 > 1e-6F ? dot(forward, turn) / angle2 : 1;
    float3 radial = turn * ((dot(forward, axis) - sinc) / GREATER(angle2, 1e-6F)) - axis * sinc;
    for (int i = 0; i < 2; i++)
        step[i] = step[i] * sinc + radial * dot(step[i], turn);
    pinhole.corner = pack(forward - step[0] * at.x - step[1] * at.y);
    pinhole.right = pack(step[0]);
    pinhole.down = pack(step[1]);
    pinhole.axis = pack(forward);
    pinhole.rim = 0;
    return pinhole;
}

/* How much larger a pixel is at `depth` than 1 m ahead. */
static inline float pixel_scale_at(const view *v, float depth) {
    return v->parallel ? 1 : depth;
}

/* The angle between the rays of neighbouring pixels, in the middle of the picture. */
static inline float pixel_angle(const view *v) {
    return v->parallel ? 0 : norm(unpack(v->right));
}

/* Position `index` of `count` in the unit square, near a Fibonacci lattice. A uniform `shift` makes
 * each uniform, so no thin line escapes them for sure. */
static inline float2 area_position(uint index, uint count, float2 shift) {
    return (float2)((index + shift.x) / count, fraction(index * GOLDEN_FRACTION + shift.y));
}

/* Stratifies the alpha test over a pixel's samples, by their horizontal position. */
static inline alpha_sample alpha_sample_in_pixel(float2 at) {
    uint seed = reseed((uint)at.x, (uint)at.y);
    return (alpha_sample){seed, hash_bits(seed) + (uint)(fraction(at.x) * 0x1p32F)};
}

/* At this hole in alpha masks, as in foliage, a ray skips ahead to whatever stops it. */
#define MAX_ORDERED_HOLES 2

/* An alpha mask or a pane on a ray, with the faces that are coplanar with it. */
typedef struct layer {
    float end; /* the distance behind them */
    hit pane;  /* its glass, if any */
    hit stop;  /* what stops the ray, in the layer or beyond */
} layer;

/* The layer at the hit `first` or, if the ray `skips`, at the first face that stops it. */
static inline layer cross_layer(world *w, float3 origin, float3 direction, alpha_sample alpha,
                                hit first, bool skips) {
    layer l = {first.distance + coplanar_distance(w, first.triangle, direction, first.distance),
               is_glass(w, first.triangle) && !is_exit(w, first.triangle, direction)
                   ? first
                   : (hit){0, NONE}};
    for (;; l.pane = l.stop, skips = false) {
        l.stop = trace_non_opaque(w, origin, direction, alpha, l.pane.triangle == NONE ? 0 : l.end);
        if (l.stop.triangle == NONE) {
            l.end = skips ? INFINITY : l.end;
            return l;
        }
        if (skips)
            l.end =
                l.stop.distance + coplanar_distance(w, l.stop.triangle, direction, l.stop.distance);
        if (l.stop.distance > l.end || !is_glass(w, l.stop.triangle))
            return l;
    }
}

/* As cast_with_sample for a ray that glass never stops, but alpha masks are met in order and share
 * one number: a mask that lets the ray pass rescales it to the unit interval. A stack of masks is
 * then as well stratified as one. Faces coplanar with a mask keep numbers of their own. */
static inline surface_hit cast_through_layers(world *w, float3 origin, float3 direction,
                                              alpha_sample alpha) {
    float3 weight = 1;
    float u = to_unit(alpha.stratum), travelled = 0;
    hit h;
    for (uint holes = 0, layers = 1;; layers++) {
        h = trace(w, origin, direction, INFINITY);
        if (h.triangle == NONE || !(has_alpha(w, h.triangle) || is_glass(w, h.triangle)))
            break;
        bool is_mask = !is_glass(w, h.triangle) && !is_exit(w, h.triangle, direction);
        float opacity = is_mask ? opacity_at(w, h.triangle, origin + direction * h.distance) : 0;
        alpha.stratum = (uint)(u * 0x1p32F) - reseed(alpha.seed, h.triangle); /* see is_stopped */
        layer l = cross_layer(w, origin, direction, alpha, h,
                              is_mask && opacity == 0 && ++holes >= MAX_ORDERED_HOLES);
        uint first = h.triangle;
        h = l.stop;
        if (h.distance <= l.end || layers == MAX_PANES)
            break;
        if (l.pane.triangle != NONE)
            weight *= pane_response_at(w, l.pane.triangle, direction).passed;
        if (is_mask && is_tinted(w, first))
            weight *= clear_tint(w, first, opacity);
        u = LESSER(positive(u - opacity) / GREATER(1 - opacity, FLT_MIN), BELOW_ONE);
        origin += direction * l.end;
        travelled += l.end;
    }
    surface_hit s = {origin, direction, INFINITY, NONE};
    if (h.triangle != NONE)
        s = surface_hit_of(w, origin, direction, h, alpha);
    s.distance += travelled;
    s.weight = weight;
    return s;
}

/* Casts a camera ray, which passes the backs of single-sided faces. */
static inline surface_hit cast_with_culling(world *w, float3 origin, float3 direction,
                                            alpha_sample alpha) {
    float3 weight = 1;
    float travelled = 0;
    for (int culls = 0;; culls++) {
        surface_hit s = HAS(FEATURE_ALPHA) ? cast_through_layers(w, origin, direction, alpha)
                                           : cast_with_sample(w, origin, direction, alpha);
        weight *= s.weight;
        if (!is_culled(w, s.side) || culls == MAX_PANES)
            return (surface_hit){s.position, s.normal, travelled + s.distance, s.side, weight};
        float past = distance_past(w, &s, direction);
        origin += direction * past;
        travelled += past;
        if (HAS(FEATURE_ALPHA) && w->hit_alpha) /* the masks so far have used up the number */
            alpha.stratum = hash_bits(alpha.stratum);
    }
}

static inline bool shows_backs(const view *v) {
    return HAS(FEATURE_TRANSLUCENCY) && v->shows_backs;
}

OUT_OF_LINE camera_hit trace_camera_ray(world *w, const view *v,
                                        __global const smooth_triangle *smooth, float2 at) {
    camera_ray primary = camera_ray_at(v, at);
    float3 forward = primary.forward;
    camera_hit s = {.direction = unit(forward)};
    float3 origin = primary.eye + forward * v->near;
    if (is_fisheye(v) && norm(on_image_plane(v, at)) > v->rim)
        s.hit = (surface_hit){origin, s.direction, INFINITY, NONE}; /* and without weight */
    else
        s.hit = cast_with_culling(w, origin, s.direction, alpha_sample_in_pixel(at));
    if (shows_backs(v) && s.hit.side != NONE && is_translucent(w, s.hit.side / 2))
        s.hit = other_side(w, &s.hit);
    else if (shows_backs(v))
        s.hit = (surface_hit){origin, s.direction, INFINITY, NONE};
    if (s.hit.side == NONE)
        return s;
    s.point = (shading_point){s.hit.position, s.hit.normal, s.hit.normal, 0};
    s.pixel_size =
        pixel_scale_at(v, s.hit.distance / norm(forward) + v->near) * norm(unpack(v->right));
    if (v->smooth)
        smooth_shading_point(w, smooth + s.hit.side / 2, &s.point);
    if (v->smooth && is_specular(w, s.hit.side / 2))
        s.curvature = curvature_of(smooth + s.hit.side / 2);
    return s;
}

/* The part of a surface that a square of the picture shows. */
typedef struct surface_sample {
    float3 position;
    float width;  /* m, of a square of the same area */
    float cosine; /* of the viewer, from the shading normal */
} surface_sample;

/* The `width` of a surface_sample, for rays that are so wide. */
static inline float footprint_width(float ray_width, float cosine) {
    return ray_width * rsqrt(GREATER(cosine, 0.01F));
}

static inline surface_sample surface_sample_of(const camera_hit *s, float pixels) {
    float cosine = fabs(dot(s->point.normal, s->direction));
    return (surface_sample){s->hit.position, footprint_width(pixels * s->pixel_size, cosine),
                            cosine};
}

/* A hash of a side's chart, material and orientation; never NONE. */
static inline uint surface_id(const world *w, uint side) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    return reseed(f->chart, 2 * f->material + (side & 1)) / 2;
}

typedef struct colors {
    float3 reflectance, emission;
} colors;

/* Multiplies a material's colours by its textures, filtered over the footprint of a square of the
 * picture on the triangle's plane. */
OUT_OF_LINE colors textured_colors(const world *w, const view *v,
                                   __global const triangle_attributes *f, colors own, float2 middle,
                                   float pixels) {
    __global const texture_mapping *p = w->mappings + f->mapping;
    view pinhole = local_pinhole(v, middle);
    camera_ray primary = camera_ray_at(&pinhole, middle);
    float3 normal = unpack(f->normal), forward = primary.forward;
    float3 right = unpack(pinhole.right), down = unpack(pinhole.down);
    float slope = dot(normal, forward);
    slope = fabs(slope) > 1e-9F ? slope : 1e-9F;
    float depth = (f->offset - dot(normal, primary.eye)) / slope;
    float width = pixel_scale_at(v, depth) * pixels;
    float2 bary = barycentrics_of(p, primary.eye + forward * depth);
    float2 a = barycentric_step(p, right - forward * (dot(normal, right) / slope)) * width;
    float2 b = barycentric_step(p, down - forward * (dot(normal, down) / slope)) * width;
    own.reflectance =
        final_reflectance(own.reflectance, vertex_color_at(p, bary).xyz *
                                               sample_map_anisotropic(w, p, COLOR_MAP, bary, a, b));
    if (largest(own.emission) > 0)
        own.emission *= sample_map_anisotropic(w, p, EMISSION_MAP, bary, a, b);
    return own;
}

/* A side's luminance as a linear function of its illuminance. */
typedef struct surface_response {
    float3 per_lux, emission; /* cd/m2 */
} surface_response;

/* The mean diffuse response of a side in a square of the picture, `pixels` wide. */
static inline surface_response response_in(const world *w, const view *v, uint side, float2 middle,
                                           float pixels, surface_sample at, bool emits) {
    __global const triangle_attributes *f = w->attributes + side / 2;
    __global const material *m = w->materials + f->material;
    colors c = {unpack(m->reflectance), emits ? side_emission(w, side) : 0};
    if (is_textured(f))
        c = textured_colors(w, v, f, c, middle, pixels);
    if (is_specular(w, side / 2) || is_translucent(w, side / 2)) {
        bsdf b = bsdf_with_color(w, side ^ shows_backs(v), at.position, at.width, at.cosine,
                                 c.reflectance);
        c.reflectance = shows_backs(v) ? b.transmittance : b.reflectance;
    }
    return (surface_response){c.reflectance * M_1_PI_F, c.emission * v->glow_gain};
}

static inline float3 luminance_under(surface_response response, float3 lux) {
    return response.per_lux * lux + response.emission;
}

/* The picture coordinates of a G-buffer sample: the centre of its block of pixels. */
static inline float2 gbuffer_position(const view *v, uint column, uint row) {
    float2 low = (float2)(column, row) * (float)v->step;
    return 0.5F * (low + fmin(low + (float)v->step, (float2)(v->width, v->height)));
}
