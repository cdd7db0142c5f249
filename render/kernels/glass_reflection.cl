/* Diffuse reflection from the glass in front of a surface. Panes have no cache records, so their
 * illuminance is interpolated from their patches. */

/* The illuminance on a pane, bilinear between the centres of the four nearest cells. */
static inline float3 pane_illuminance(world *w, const surface_hit *s) {
    __global const chart *frame = w->charts + w->attributes[s->side / 2].chart;
    cell own = find_cell(w, s);
    float2 aside = clamp(own.within, 0.0F, 1.0F) - 0.5F;
    float4 sum = 0;
    for (int i = 0; i < 4; i++) {
        float2 is_next = (float2)(i % 2, i / 2), weights = fabs(1 - is_next - fabs(aside));
        float2 offset = is_next * (sign(aside) - aside) * own.extent;
        surface_hit moved = *s;
        moved.position += unpack(frame->u) * offset.x + unpack(frame->v) * offset.y;
        uint found = find_patch(w, &moved, find_cell(w, &moved));
        if (found != NONE)
            sum += (float4)(w->illuminance[found].xyz, 1) * (weights.x * weights.y + 1e-6F);
    }
    return sum.w > 0 ? sum.xyz / sum.w : 0;
}

/* The luminance that the panes before `limit` reflect along the camera ray through `at`, which has
 * passed any alpha masks on its way there. */
OUT_OF_LINE float3 glass_reflection(world *w, const view *v, float2 at, float limit) {
    camera_ray primary = camera_ray_at(v, at);
    float3 direction = unit(primary.forward);
    float3 origin = primary.eye + primary.forward * v->near, sum = 0, throughput = 1;
    for (int i = 0; i < MAX_PANES; i++) {
        hit h = trace_non_opaque(w, origin, direction, alpha_sample_in_pixel(at), 0);
        if (h.triangle == NONE)
            break;
        float behind = h.distance + coplanar_distance(w, h.triangle, direction, h.distance);
        if (behind >= limit)
            break;
        if (is_glass(w, h.triangle)) {
            pane_response pane = pane_response_at(w, h.triangle, direction);
            surface_hit s = surface_hit_of(w, origin, direction, h, alpha_sample_in_pixel(at));
            sum += throughput * pane.reflected * pane_illuminance(w, &s);
            throughput *= pane.passed;
        }
        origin += direction * behind;
        limit -= behind;
    }
    return sum * M_1_PI_F;
}
