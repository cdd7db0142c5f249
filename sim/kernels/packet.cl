/* From a bundle of rays to the nodes of the pyramid where they land. */

typedef struct ray_packet {
    float3 origin[PACKET_RAYS], direction[PACKET_RAYS];
    surface_hit hit[PACKET_RAYS];
    cell cell[PACKET_RAYS];
    uint node[PACKET_RAYS];
} ray_packet;

/* Finds the rays' spots, as cast_through does. Returns those that did not escape. */
static inline lane_mask cast_packet(world *w, ray_packet *b, lane_mask which, float at_panes) {
    hit hits[PACKET_RAYS];
    float3 weights[PACKET_RAYS];
    alpha_sample lots[PACKET_RAYS];
    lane_mask landed = 0;
    FOR_LANES (i, which) {
        lots[i] = alpha_sample_of(b->origin[i], b->direction[i]);
        lots[i].at_panes = at_panes;
        weights[i] = 1;
        if (HAS(FEATURE_ALPHA | FEATURE_GLASS))
            hits[i] = trace_past_panes(w, b->origin[i], b->direction[i], lots[i], &weights[i]);
    }
    if (!HAS(FEATURE_ALPHA | FEATURE_GLASS))
        trace_packet(w, b->origin, b->direction, which, INFINITY, false, hits);
    FOR_LANES (i, which)
        landed |= (hits[i].triangle != NONE) << i;
    FOR_LANES (i, landed)
        b->hit[i] = surface_hit_of(w, b->origin[i], b->direction[i], hits[i], lots[i]);
    FOR_LANES (i, which & ~landed)
        b->hit[i] = (surface_hit){b->origin[i], b->direction[i], INFINITY, NONE};
    FOR_LANES (i, which)
        b->hit[i].weight = weights[i];
    return landed;
}

static inline void find_cells(const world *w, ray_packet *b, lane_mask which) {
    grid_place places[PACKET_RAYS];
    lane_mask forked = 0;
    FOR_LANES (i, which) {
        places[i] = place_in_chart(w, &b->hit[i]);
        forked |= is_fork(&places[i]) << i;
    }
    while (forked)
        FOR_LANES (i, forked) {
            take_fork(w, &places[i]);
            forked ^= !is_fork(&places[i]) << i;
        }
    FOR_LANES (i, which)
        b->cell[i] = cell_at(&places[i]);
}

/* As find_patch. Returns the rays that have one. */
static inline lane_mask find_patches(world *w, ray_packet *b, lane_mask which) {
    uint entries[PACKET_RAYS];
    lane_mask lost = 0, seeking = 0;
    FOR_LANES (i, which) {
        b->node[i] = entries[i] = w->cells[b->cell[i].index];
        lost |= entries[i] / CELL_SPLIT << i;
        seeking |= (entries[i] != NONE) << i & lost;
    }
    for (uint part = 0; seeking; part++) {
        float3 from[PACKET_RAYS], way[PACKET_RAYS];
        hit hits[PACKET_RAYS];
        FOR_LANES (i, seeking) {
            __global const sub_patch *own =
                w->sub_patches + (entries[i] - CELL_SPLIT) / MAX_SUB_PATCHES + part;
            from[i] = b->hit[i].position;
            way[i] = unpack(own->visibility_point) - from[i];
            b->node[i] = own->patch;
        }
        trace_packet(w, from, way, seeking, 1, true, hits);
        FOR_LANES (i, seeking) {
            lost ^= (hits[i].triangle == NONE) << i;
            seeking ^= (entries[i] % MAX_SUB_PATCHES == part) << i;
        }
        seeking &= lost;
    }
    return which & ~lost;
}

/* From cells to the largest nodes that are at most `spread` of the rays' lengths wide. Returns the
 * rays that have one. */
static inline lane_mask find_nodes(world *w, ray_packet *b, lane_mask which, float spread) {
    which = find_patches(w, b, which);
    for (lane_mask rising = which; rising;)
        FOR_LANES (i, rising) {
            parent_link above = w->parent_links[b->node[i]];
            uint stays = is_less(as_int(spread * b->hit[i].distance), as_int(above.parent_width));
            b->node[i] = pick(above.parent, b->node[i], stays);
            rising ^= stays << i;
        }
    return which;
}
