/* Stage 4: the light that the solver starts from, averaged over each patch. */

/* Looks at a whole triangle. */
#define TRIANGLE_LOOKS 32

/* The colour of a triangle's opaque part. */
static inline float3 triangle_color(const world *w, __global const texture_mapping *p, uint seed) {
    float4 sum = 0;
    for (uint i = 0; i < TRIANGLE_LOOKS; i++) {
        float2 place = in_triangle((float3)(1, 0, 0), (float3)(0, 1, 0), lattice(i, seed)).xy;
        sum += (float4)(filtered_color(w, p, place, 1), 1) * (opacity_in(w, p, place) + 1e-6F);
    }
    return sum.xyz / sum.w;
}

/* Of the square, `width` metres wide, that a patch's point stands for. A point in a hole, or on a
 * triangle smaller than that, stands for its triangle. */
static inline float3 point_reflectance(const world *w, surface_point point, float width,
                                       uint seed) {
    __global const triangle_attributes *f = w->attributes + point.side / 2;
    float3 own = unpack(w->materials[f->material].reflectance);
    if (!is_textured(f))
        return own;
    __global const texture_mapping *p = w->mappings + f->mapping;
    float2 place = barycentrics_of(p, unpack(point.position));
    float share = relative_width(p, width);
    bool is_typical = share < M_SQRT1_2_F && opacity_in(w, p, place) > 0;
    return own * (is_typical ? filtered_color(w, p, place, share) : triangle_color(w, p, seed));
}

/* One work-item a patch: its mean reflectance, with the largest colour's in the fourth lane. */
__kernel void find_reflectance(GEOMETRY_ARGS, INPUT(material, materials), INPUT(patch, patches),
                               INPUT(surface_point, points), uint count,
                               OUTPUT(float4, reflectance)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {GEOMETRY, .materials = materials};
    patch p = patches[item];
    float width = sqrt(p.area / p.point_count);
    float3 sum = 0;
    for (uint i = p.first_point; i < p.first_point + p.point_count; i++)
        sum += point_reflectance(&w, points[i], width, i);
    reflectance[item] = (float4)(sum, largest(sum)) / (float)p.point_count;
}

/* A patch takes a batch from one of its points in each round. The points lie in strips, so the
 * rounds stride through them. */
static inline shading_point site_in_round(const world *w, __global const surface_point *points,
                                          patch p, uint round, uint seed) {
    uint turn = seed % 65536 + 7 * round % CELL_POINTS;
    surface_point point = points[p.first_point + turn % p.point_count];
    float3 normal = side_normal(w, point.side);
    bool is_solid = !has_alpha(w, point.side / 2) && !is_glass(w, point.side / 2);
    return (shading_point){unpack(point.position), normal, normal, is_solid ? p.area : 0};
}

/* One work-item a patch: adds a plan's samples of the lights to `lux`. */
__kernel void light_patches(WORLD_ARGS, INPUT(patch, patches), INPUT(surface_point, points),
                            uint count, gather_plan plan, row_range rounds, OUTPUT(float4, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {WORLD};
    uint seed = reseed(plan.seed, item);
    float3 sum = 0;
    for (uint i = rounds.first; i < rounds.first + rounds.count; i++) {
        shading_point s = site_in_round(&w, points, patches[item], i, seed);
        sum += sample_lights(&w, &s, &plan, i, seed);
    }
    lux[item].xyz += sum / CELL_POINTS;
    count_rays(&w, item);
}

/* One work-item a patch: adds what a plan's rays bring to `lux`. A bundle spans several rounds. */
__kernel void gather_at_patches(WORLD_ARGS, INPUT(patch, patches), INPUT(surface_point, points),
                                uint count, gather_plan plan, row_range rounds,
                                OUTPUT(float4, lux)) {
    uint item = get_global_id(0);
    if (item >= count)
        return;
    world w = {WORLD};
    uint seed = reseed(plan.seed, item), ray_seed = reseed(seed, 0);
    uint end = (rounds.first + rounds.count) * plan.rays;
    float3 sum = 0;
    shading_point s;
    guiding_distribution o;
    for (uint first = rounds.first * plan.rays; first < end; first += PACKET_RAYS) {
        ray_packet b;
        gather_result h;
        float weights[PACKET_RAYS];
        lane_mask live = 0;
        for (uint lane = 0; lane < PACKET_RAYS && first + lane < end; lane += plan.rays) {
            if ((first + lane) % plan.rays == 0) {
                s = site_in_round(&w, points, patches[item], (first + lane) / plan.rays, seed);
                guiding_at(&w, &s, plan.flags, &o);
            }
            live |= draw_packet(&w, &s, &o, first, first_lanes(plan.rays) << lane, ray_seed, &b,
                                weights);
        }
        follow_rays(&w, &b, live, &plan, hash_bits(~ray_seed) + first, &h);
        FOR_LANES (i, live)
            sum += weights[i] * h.luminance[i];
    }
    lux[item].xyz += sum / (float)(plan.rays * CELL_POINTS);
    count_rays(&w, item);
}

/* One work-item a photon, spread over its lamp's beam and opening: deposits flux, in quanta, on a
 * patch that is too near or too large for shadow rays (see photon_fraction). Cut-outs take none:
 * their area is known too roughly. Nor does glass. */
__kernel void trace_photons(WORLD_ARGS, INPUT(patch, patches), row_range photons, uint seed,
                            __global uint *fixed_flux) {
    uint item = get_global_id(0), index = item / photons.count, count = setup->photons_per_lamp;
    if (index >= setup->lamp_count)
        return;
    world w = {WORLD};
    __global const lamp *l = lamps + index;
    float2 u = lattice(photons.first + item % photons.count, reseed(seed, index));
    float steradians = l->steradians;
    float versine = is_photometric(l) ? draw_versine(&w, l, u.x, &steradians) : u.x * l->versine;
    float3 direction =
        unpack(l->direction) * (1 - versine) +
        across(unpack(l->direction), on_circle(u.y) * sqrt(positive(versine * (2 - versine))));
    float3 origin = unpack(l->position) + direction * l->clearance;
    if (has_opening(l))
        origin = clamp_to_walls(&w, origin,
                                opening_offset(l, random2(reseed(seed + photons.first, item))));
    surface_hit s = cast_through(&w, origin, direction, 0);
    uint target =
        s.side == NONE || has_alpha(&w, s.side / 2) ? NONE : find_patch(&w, &s, find_cell(&w, &s));
    if (target != NONE) {
        float slant = -dot(direction, s.normal) / square(s.distance + l->clearance);
        float value = is_photometric(l) ? table_value(&w, l, in_frame(l, direction)) : 1;
        float3 intensity =
            is_photometric(l) ? unpack(l->intensity) * value : lamp_intensity(l, direction);
        float3 flux = s.weight * intensity * (steradians / count) *
                      photon_fraction(&w, l, patches[target].area * slant * value);
        /* Rounding at random keeps the flux of a lamp too dim for whole quanta. */
        uint3 whole = convert_uint3(flux * setup->units_per_lumen + to_unit(reseed(~seed, item)));
        if (largest(flux) > 0) {
            atomic_add(fixed_flux + 3 * target, whole.x);
            atomic_add(fixed_flux + 3 * target + 1, whole.y);
            atomic_add(fixed_flux + 3 * target + 2, whole.z);
        }
    }
    count_rays(&w, item);
}

/* One work-item a patch: adds the photons' illuminance. */
__kernel void collect_photons(INPUT(light_setup, setup), INPUT(patch, patches),
                              INPUT(uint, fixed_flux), uint count, OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    if (i < count)
        lux[i].xyz +=
            convert_float3(vload3(i, fixed_flux)) / setup->units_per_lumen / patches[i].area;
}

/* One work-item a patch: adds light, each of whose lanes stands for a colour. */
__kernel void add_light(INPUT(float4, more), xyz first, xyz second, xyz third, uint count,
                        OUTPUT(float4, lux)) {
    uint i = get_global_id(0);
    if (i < count)
        lux[i].xyz +=
            more[i].x * unpack(first) + more[i].y * unpack(second) + more[i].z * unpack(third);
}
