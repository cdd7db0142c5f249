/* Photon tracing, for the direct light on patches that are too near a lamp, or too large for its
 * beam, for shadow rays from their few points; see photon_fraction. */

/* One work-item a photon, spread over its lamp's beam and opening: adds its flux, in fixed point,
 * to the patch that it hits. Glass takes none, nor do alpha masks, whose area is too uncertain. */
__kernel void trace_photons(WORLD_ARGS, INPUT(patch, patches), index_range photons, uint seed,
                            __global uint *fixed_flux) {
    uint item = get_global_id(0), index = item / photons.count, count = setup->photons_per_lamp;
    if (index >= setup->lamp_count)
        return;
    world w = {WORLD};
    __global const lamp *l = lamps + index;
    float2 u = lattice(photons.first + item % photons.count, reseed(seed, index));
    float value;
    photon p = lamp_photon(&w, l, u, reseed(seed + photons.first, item), &value);
    surface_hit s = cast_through(&w, p.origin, p.direction, 0);
    for (uint face = 0, near = s.side; face < 2 && s.side != NONE; face++) {
        if (face > 0 &&
            (!move_to_far_face(&w, &s, p.direction) || is_far_face_hidden(&w, near, &s)))
            break;
        uint target = has_alpha(&w, s.side / 2) ? NONE : find_patch(&w, &s, find_cell(&w, &s));
        if (target == NONE)
            continue;
        float slant = -dot(p.direction, s.normal) / square(s.distance + l->clearance);
        float3 flux = s.weight * p.flux / (float)count *
                      photon_fraction(&w, l, patches[target].area * slant * value);
        /* Stochastic rounding keeps the flux of a lamp that is too dim for whole units. */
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
