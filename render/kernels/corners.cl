/* The first pass of shading.cl: the corners of the pixels. */

/* One work-item a node of the upsampling grid: the caches' illuminance at its G-buffer sample. */
__kernel void fill_upsampling_grid(INPUT(gbuffer_sample, gbuffer), CACHE_ARGS(sampled),
                                   CACHE_ARGS(bounce), view v, shading plan,
                                   OUTPUT(upsampling_node, upsampling)) {
    upsampling_grid layout = plan.upsampling;
    uint item = get_global_id(0);
    if (item >= layout.columns * layout.rows)
        return;
    gbuffer_sample sample = gbuffer[item];
    picture p = {v, plan, .sampled = CACHE(sampled), .bounce = CACHE(bounce)};
    shading_point s = shading_point_of(sample.point);
    float2 at = (float2)(item % layout.columns, item / layout.columns) * (float)layout.step;
    cached_light found = {(float3)(0)};
    if (sample.surface != NONE)
        found = interpolate_caches(&p, &s, sample.pixel_size, at);
    upsampling[item] =
        (upsampling_node){pack(found.lux), sample.point.normal, found.variance,
                          found.misses_sampled || found.misses_bounce ? NONE : sample.surface};
}

/* A corner whose light would take more rays, which the pixels around it cast instead. */
#define UNKNOWN_CORNER ((pixel_corner){.surface = NONE, .side = NONE})

/* The four corners of any pixel test the four quadrants of each light.
 * Textures are left to the pixels, since light is smooth where a texture is not. */
static inline pixel_corner light_corner(world *w, const picture *p, const camera_hit *s, uint x,
                                        uint y) {
    uint side = s->hit.side;
    if (side == NONE)
        return (pixel_corner){pack(background_luminance(w, p, s->direction)), SKY_SURFACE,
                              .side = NONE};
    uint surface = surface_id(w, side);
    shadows found = {0};
    float3 lux;
    float variance = 0;
    if (p->shading.patches) {
        surface = w->cells[find_cell(w, &s->hit).index];
        if (surface & CELL_SPLIT)
            return UNKNOWN_CORNER;
        lux = w->illuminance[surface].xyz;
    } else {
        cached_light cached = read_caches(p, s, surface, (float2)(x, y));
        if (cached.misses_sampled || cached.misses_bounce)
            return UNKNOWN_CORNER;
        lux = cached.lux;
        variance = cached.variance;
    }
    direct_light direct = direct_light_at(
        w, p, s, 1, in_quadrant(x % 2 + y % 2 * 2, reseed(p->shading.seed + x, y)), &found);
    surface_sample at = surface_sample_of(s, 1);
    float3 shown = lux + direct.mapped_lux;
    if (!is_textured(w->attributes + side / 2))
        shown = luminance_under(response_of(w, p, side, 0, 0, at), shown);
    lux += direct.lux;
    return (pixel_corner){pack(shown),
                          surface,
                          found,
                          largest(lux),
                          sqrt(variance) / (largest(lux) + FLT_MIN),
                          pack(s->point.position),
                          side,
                          pack(direct.highlight * glass_weight(p, s)),
                          at.cosine,
                          any(direct.mapped_lux != direct.lux)};
}

/* One work-item a corner in a band of rows. The pixels around it must be sampled if it met an alpha
 * mask, where corners may agree by chance, or if it is textured and behind glass. */
__kernel void shade_corners(PICTURE_ARGS, OUTPUT(pixel_corner, corners)) {
    uint item = get_global_id(0), x = item % (v.width + 1), y = band.first + item / (v.width + 1);
    if (y > band.first + band.count)
        return;
    world w = {WORLD};
    picture p = {PICTURE};
    camera_hit s = trace_camera_ray(&w, &v, smooth, (float2)(x, y));
    pixel_corner corner = light_corner(&w, &p, &s, x, y);
    if (is_textured_corner(&w, &corner) && is_behind_glass(&p, &s))
        corner.surface = NONE;
    else
        corner.luminance = pack(unpack(corner.luminance) * glass_weight(&p, &s));
    corner.surface = w.hit_alpha ? NONE : corner.surface;
    corners[item] = corner;
    count_rays(&w, item);
}
