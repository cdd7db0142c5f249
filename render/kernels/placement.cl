/* Where probes are needed. */

/* One work-item a site. */
__kernel void trace_gbuffer(GEOMETRY_ARGS, INPUT(smooth_triangle, smooth), view v,
                            OUTPUT(gbuffer_sample, gbuffer)) {
    uint item = get_global_id(0);
    if (item >= v.columns * v.rows)
        return;
    world w = {GEOMETRY};
    seen s = trace_camera_ray(&w, &v, smooth, site_place(&v, item % v.columns, item / v.columns));
    gbuffer[item] = (gbuffer_sample){
        {pack(s.point.position), pack(s.point.normal), pack(s.point.facing)}, s.pixel_size};
    count_rays(&w, item);
}

/* Whether a fit's probes disagree by more than `tolerance` of all the light at a site. */
static inline bool is_rough(fit f, irradiance_cache other, const view *v, float2 at,
                            const shading_point *s, float pixel_size, float tolerance) {
    float excess = f.misfit - tolerance * largest(f.lux);
    return excess > 0 && excess > tolerance * largest(interpolate(other, v, at, s, pixel_size).lux);
}

/* How much a site wants a probe, from 0 to 2. */
static inline float want(irradiance_cache own, irradiance_cache other, const view *v, float2 at,
                         gbuffer_sample seen, coverage_goal asked) {
    if (seen.pixel_size == 0)
        return 0;
    shading_point s = shading_point_of(seen.surface);
    fit f = interpolate(own, v, at, &s, seen.pixel_size);
    float cover = f.cover / asked.cover;
    return cover < 1 ? 2 - cover : is_rough(f, other, v, at, &s, seen.pixel_size, asked.tolerance);
}

/* Whether the surface at another site rises from this one's, close by. */
static inline bool rises_beside(gbuffer_sample own, gbuffer_sample other, uint step) {
    float3 offset = unpack(other.surface.position) - unpack(own.surface.position);
    float3 facing = unpack(own.surface.facing);
    return other.pixel_size > 0 && dot(facing, unpack(other.surface.facing)) < 0.7F &&
           dot(offset, facing) > 0.01F * own.pixel_size && norm(offset) < 8 * step * own.pixel_size;
}

/* The dark seam in a corner is too narrow for wide probes to notice, and would show only in
 * stretches. So the sites along it are sought out. */
static inline bool is_in_seam(__global const gbuffer_sample *gbuffer, const view *v, uint x,
                              uint y) {
    __global const gbuffer_sample *own = gbuffer + y * v->columns + x;
    return (x > 0 && rises_beside(*own, own[-1], v->step)) ||
           (y > 0 && rises_beside(*own, *(own - v->columns), v->step)) ||
           (x + 1 < v->columns && rises_beside(*own, own[1], v->step)) ||
           (y + 1 < v->rows && rises_beside(*own, own[v->columns], v->step));
}

/* One work-item a square tile of sites: the one that most wants a probe, the middle one among
 * equals; or NONE. A large tile tries only some. */
__kernel void pick_positions(CACHE_ARGS(own), CACHE_ARGS(other), INPUT(gbuffer_sample, gbuffer),
                             view v, uint tile, coverage_goal asked, OUTPUT(uint, picks)) {
    uint item = get_global_id(0), tiles = (v.columns + tile - 1) / tile;
    uint left = item % tiles * tile, top = item / tiles * tile, stride = max(tile / 4, 1U);
    if (top >= v.rows)
        return;
    uint pick = NONE;
    float most = 0;
    for (uint y = stride / 2; y < tile && top + y < v.rows; y += stride) {
        for (uint x = stride / 2; x < tile && left + x < v.columns; x += stride) {
            uint index = (top + y) * v.columns + left + x;
            float wanted = want(CACHE(own), CACHE(other), &v, site_place(&v, left + x, top + y),
                                gbuffer[index], asked);
            if (asked.seams && is_in_seam(gbuffer, &v, left + x, top + y))
                wanted = GREATER(wanted, 1.2F);
            wanted *= 1 - 0.1F * (fabs((x + 0.5F) / tile - 0.5F) + fabs((y + 0.5F) / tile - 0.5F));
            if (wanted > most) {
                most = wanted;
                pick = index;
            }
        }
    }
    picks[item] = pick;
}

/* One work-item a picked site. */
__kernel void fetch_gbuffer(INPUT(gbuffer_sample, gbuffer), INPUT(uint, sites), uint count,
                            OUTPUT(gbuffer_sample, picked)) {
    uint i = get_global_id(0);
    if (i < count)
        picked[i] = gbuffer[sites[i]];
}
