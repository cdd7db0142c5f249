/* Adaptive placement of irradiance cache records, on a G-buffer of candidate positions, and their
 * denoising. */

/* One work-item a G-buffer sample: the surface that the camera sees in the centre of a block of
 * pixels, or at its corner. */
__kernel void trace_gbuffer(GEOMETRY_ARGS, INPUT(smooth_triangle, smooth), view v, uint at_corners,
                            OUTPUT(gbuffer_sample, gbuffer)) {
    uint item = get_global_id(0), column = item % v.columns, row = item / v.columns;
    if (row >= v.rows)
        return;
    world w = {GEOMETRY};
    float2 at =
        at_corners ? (float2)(column, row) * (float)v.step : gbuffer_position(&v, column, row);
    camera_hit s = trace_camera_ray(&w, &v, smooth, at);
    gbuffer[item] =
        (gbuffer_sample){oriented_point_of(&s.point),
                         s.hit.side == NONE ? NONE : surface_id(&w, s.hit.side), s.pixel_size, 1};
    count_rays(&w, item);
}

/* How much a position needs a record, from 0 to 2: more than 1 if records hardly cover it, and 1 if
 * their fit's residual exceeds the tolerance times the light of both caches. */
static inline float record_priority(irradiance_cache own, irradiance_cache other, const view *v,
                                    float2 at, gbuffer_sample sample, coverage_goal goal) {
    if (sample.pixel_size == 0)
        return 0;
    shading_point s = shading_point_of(sample.point);
    float excess = 0;
    UNROLL_ON_CPU
    for (uint is_other = 0; is_other < 2; is_other++) {
        cache_fit f = interpolate(is_other ? other : own, v, at, &s, sample.pixel_size);
        float coverage = f.coverage / (goal.coverage * sample.importance);
        if (!is_other && coverage < 1)
            return 2 - coverage;
        excess =
            (is_other ? excess : f.residual) - goal.tolerance / sample.importance * largest(f.lux);
        if (!(excess > 0))
            return 0;
    }
    return 1;
}

/* Whether the surface at `other` rises from the surface at `own`, close by. */
static inline bool forms_concave_edge(gbuffer_sample own, gbuffer_sample other, uint step) {
    float3 offset = unpack(other.point.position) - unpack(own.point.position);
    float3 geometric_normal = unpack(own.point.geometric_normal);
    return other.pixel_size > 0 && own.importance > 0.5F &&
           dot(geometric_normal, unpack(other.point.geometric_normal)) < 0.7F &&
           dot(offset, geometric_normal) > 0.01F * own.pixel_size &&
           norm(offset) < 8 * step * own.pixel_size;
}

/* The dark line along a concave edge is too narrow for wide records to detect, and would show only
 * in stretches, so such edges are found from the geometry. */
static inline bool is_at_concave_edge(__global const gbuffer_sample *gbuffer, const view *v, uint x,
                                      uint y) {
    UNROLL_ON_CPU
    for (uint i = 0; i < 4; i++) {
        uint column = x + (i == 0) - (i == 1), row = y + (i == 2) - (i == 3);
        if (column < v->columns && row < v->rows &&
            forms_concave_edge(gbuffer[y * v->columns + x], gbuffer[row * v->columns + column],
                               v->step))
            return true;
    }
    return false;
}

/* Whether one lookup in the caches can stand for two neighbouring positions. */
static inline bool is_alike(gbuffer_sample a, gbuffer_sample b) {
    return a.surface == b.surface &&
           dot(unpack(a.point.normal), unpack(b.point.normal)) > MEMOIZED_COSINE;
}

/* One work-item a square tile of the G-buffer: the position that most needs a record, the most
 * central among equals; or NONE. A large tile tries only some positions, in blocks of 2 x 2. */
__kernel void pick_positions(CACHE_ARGS(own), CACHE_ARGS(other), INPUT(gbuffer_sample, gbuffer),
                             view v, uint tile, coverage_goal goal, OUTPUT(uint, picks)) {
    uint item = get_global_id(0), tiles = (v.columns + tile - 1) / tile;
    uint left = item % tiles * tile, top = item / tiles * tile, stride = max(tile / 4, 1U);
    if (top >= v.rows)
        return;
    uint pick = NONE, looked_up = 0;
    float most = 0, need = 0;
    for (uint i = 0; i < min(tile * tile, 16U); i++) {
        uint x = ((i & 1) + (i >> 1 & 2)) * stride + stride / 2;
        uint y = ((i >> 1 & 1) + (i >> 2 & 2)) * stride + stride / 2;
        uint index = (top + y) * v.columns + left + x;
        if (left + x >= v.columns || top + y >= v.rows)
            continue;
        if (i % 4 == 0 || stride > 1 || !is_alike(gbuffer[index], gbuffer[looked_up])) {
            need = record_priority(CACHE(own), CACHE(other), &v,
                                   gbuffer_position(&v, left + x, top + y), gbuffer[index], goal);
            looked_up = index;
        }
        bool is_at_edge = goal.at_edges && is_at_concave_edge(gbuffer, &v, left + x, top + y);
        float priority =
            GREATER(need, is_at_edge ? 1.2F : 0) *
            (1 - 0.1F * (fabs((x + 0.5F) / tile - 0.5F) + fabs((y + 0.5F) / tile - 0.5F)));
        if (priority > most) {
            most = priority;
            pick = index;
        }
    }
    picks[item] = pick;
}

/* One work-item a picked position: copies its G-buffer sample. */
__kernel void fetch_gbuffer(INPUT(gbuffer_sample, gbuffer), INPUT(uint, positions), uint count,
                            OUTPUT(gbuffer_sample, picked)) {
    uint i = get_global_id(0);
    if (i < count)
        picked[i] = gbuffer[positions[i]];
}

/* One work-item a record: a step of diffusion. The record moves to the fit of those around it, as
 * far as their spread is noise and their relative noise exceeds `goal`. The last step goes back by
 * all the others, which restores the curvature that they flattened (twicing; Tukey, 1977). */
__kernel void denoise_records(CACHE_ARGS(own), view v, uint count, float goal, uint is_last,
                              OUTPUT(cache_record, denoised)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    cache_record own = own_records[item];
    shading_point s = shading_point_of(own.point);
    cache_fit f = interpolate(CACHE(own), &v, (float2)(own.x, own.y), &s, own.pixel_size);
    float noise = sqrt(f.noise_square) / (luminance(f.lux) + FLT_MIN);
    float step = is_last ? -own.smoothing : f.noise_fraction * saturate(noise / goal - 1);
    float3 lux = unpack(own.lux);
    own.lux = pack(GREATER(lux + step * (f.lux - lux), 0.5F * LESSER(lux, f.lux)));
    own.noise_sample += step * (f.noise_sample - own.noise_sample);
    own.smoothing += step;
    denoised[item] = own;
}

/* One work-item a record in a range: gives it new light, with the relative noise of the old. */
__kernel void set_record_light(INPUT(estimate, estimates), index_range range,
                               OUTPUT(cache_record, records)) {
    uint i = get_global_id(0);
    if (i >= range.count)
        return;
    __global cache_record *own = records + range.first + i;
    own->lux = estimates[i].lux;
    own->variance = own->relative_variance * square(largest(unpack(own->lux)));
    own->noise_sample = sqrt(own->variance) * (hash_bits(range.first + i) % 2 ? 1 : -1);
}
