/* Ray packets: from rays to their surface hits, cells, patches and clusters. */

typedef struct ray_packet {
    float3 origin[PACKET_RAYS], direction[PACKET_RAYS];
    surface_hit hit[PACKET_RAYS];
    cell cell[PACKET_RAYS];
    uint node[PACKET_RAYS];

    /* Of a walk; see lobes.cl */
    lane_mask first_backs; /* the rays whose first hit is a back side */
    lane_mask reflected,
        with_albedo; /* the rays that have the lengths and `absorbed`, or `albedo` */
    float first_leg[PACKET_RAYS], earlier_legs[PACKET_RAYS];
    uint absorbed[PACKET_RAYS]; /* for a link; see LINK_COLOR_SHIFT */
    float3 albedo[PACKET_RAYS];
    float highlight[PACKET_RAYS]; /* cd/m2, summed along the walk; see add_highlight */
} ray_packet;

static inline bool is_reflected(const ray_packet *packet, uint i) {
    return HAS(MIRRORING_FEATURES) && packet->reflected >> i & 1;
}

static inline float walk_length(const ray_packet *packet, uint i) {
    return is_reflected(packet, i) ? packet->earlier_legs[i] + packet->hit[i].distance
                                   : packet->hit[i].distance;
}

/* Finds the rays' surface hits, as cast_through does. Returns the rays that hit. */
static inline lane_mask cast_packet(world *w, ray_packet *packet, lane_mask which,
                                    float glass_stop_scale) {
    hit hits[PACKET_RAYS];
    float3 weights[PACKET_RAYS];
    alpha_sample alphas[PACKET_RAYS];
    lane_mask filtered = trace_opaque(w, packet->origin, packet->direction, which, hits);
    lane_mask hit_lanes = 0;
    FOR_LANES (i, which) {
        alphas[i] = whole_ray_sample(packet->origin[i], packet->direction[i], glass_stop_scale);
        weights[i] = 1;
    }
    FOR_LANES (i, filtered)
        hits[i] = trace_past_panes(w, packet->origin[i], packet->direction[i], alphas[i], hits[i],
                                   &weights[i]);
    FOR_LANES (i, which)
        hit_lanes |= (hits[i].triangle != NONE) << i;
    FOR_LANES (i, hit_lanes)
        packet->hit[i] =
            surface_hit_of(w, packet->origin[i], packet->direction[i], hits[i], alphas[i]);
    FOR_LANES (i, which & ~hit_lanes)
        packet->hit[i] = (surface_hit){packet->origin[i], packet->direction[i], INFINITY, NONE};
    FOR_LANES (i, which)
        packet->hit[i].weight = weights[i];
    return hit_lanes;
}

static inline void find_cells(const world *w, ray_packet *packet, lane_mask which) {
    grid_position positions[PACKET_RAYS];
    lane_mask at_split = 0;
    FOR_LANES (i, which) {
        positions[i] = chart_position(w, &packet->hit[i]);
        at_split |= is_kd_split(&positions[i]) << i;
    }
    while (at_split)
        FOR_LANES (i, at_split) {
            descend_kd_split(w, &positions[i]);
            at_split ^= !is_kd_split(&positions[i]) << i;
        }
    FOR_LANES (i, which)
        packet->cell[i] = cell_at(&positions[i]);
}

/* The packet form of find_patch. Returns the rays that have a patch. */
static inline lane_mask find_patches(world *w, ray_packet *packet, lane_mask which) {
    uint entries[PACKET_RAYS];
    lane_mask unresolved = 0, searching = 0;
    FOR_LANES (i, which) {
        packet->node[i] = entries[i] = w->cells[packet->cell[i].index];
        unresolved |= entries[i] / CELL_SPLIT << i;
        searching |= (entries[i] != NONE) << i & unresolved;
    }
    for (uint sub = 0; searching; sub++) {
        float3 from[PACKET_RAYS], to_point[PACKET_RAYS];
        hit hits[PACKET_RAYS];
        FOR_LANES (i, searching) {
            __global const sub_patch *own =
                w->sub_patches + (entries[i] - CELL_SPLIT) / MAX_SUB_PATCHES + sub;
            from[i] = packet->hit[i].position;
            to_point[i] = unpack(own->visibility_point) - from[i];
            packet->node[i] = own->patch;
        }
        trace_packet(w, from, to_point, searching, 1, true, hits);
        FOR_LANES (i, searching) {
            unresolved ^= (hits[i].triangle == NONE) << i;
            searching ^= (entries[i] % MAX_SUB_PATCHES == sub) << i;
        }
        searching &= unresolved;
    }
    return which & ~unresolved;
}

/* Finds each hit's largest node that is at most `cluster_angle` times the walk's length wide.
 * Returns the rays that have a node. */
static inline lane_mask find_nodes(world *w, ray_packet *packet, lane_mask which,
                                   float cluster_angle) {
    which = find_patches(w, packet, which);
    for (lane_mask climbing = cluster_angle > 0 ? which : 0; climbing;)
        FOR_LANES (i, climbing) {
            parent_link above = w->parent_links[packet->node[i]];
            uint stays =
                is_less(as_int(cluster_angle * walk_length(packet, i)), as_int(above.parent_width));
            packet->node[i] = pick(above.parent, packet->node[i], stays);
            climbing ^= stays << i;
        }
    return which;
}
