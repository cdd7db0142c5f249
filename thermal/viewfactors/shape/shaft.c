#include "thermal/viewfactors/shape/shaft.h"

#include <float.h>

/* A triangle grazes the shaft if it reaches in by less than this share of an end's width. */
#define GRAZING_SHARE 2e-4

bool shaft_trim(shaft_end ends[2]) {
    for (int i = 0; i < 2; i++) {
        const shaft_end *other = &ends[1 - i];
        if (convex_height(&ends[i].shape, other->plane) <= other->slack_m / 4)
            return false;
        convex_clip(&ends[i].shape, other_half(other->plane));
    }
    return ends[0].shape.count > 0 && ends[1].shape.count > 0;
}

/* Tilts a plane about an edge of one end until it touches the other. It then moves out to hold
 * both, so that rounding can only make the shaft too wide. */
static half_space side_on_edge(const shaft_end *own, int edge, const convex *other) {
    half_space border = convex_border(&own->shape, edge, own->plane.normal);
    double best_out = -1, best_up = 0;
    for (int i = 0; i < other->count; i++) {
        double out = height_over(border, other->corner[i]);
        double up = height_over(own->plane, other->corner[i]), distance = sqrt(out * out + up * up);
        if (distance > own->slack_m && out > best_out * distance) {
            best_out = out / distance;
            best_up = up / distance;
        }
    }
    half_space side = {vec_step(vec_scale(border.normal, best_up), own->plane.normal, -best_out),
                       0};
    side.offset = greater(convex_height(&own->shape, side), convex_height(other, side));
    return side;
}

bool shaft_is_clear(const host_bvh *world, const shaft_end ends[2]) {
    volume shaft;
    shaft.bounds = box_join(convex_bounds(&ends[0].shape), convex_bounds(&ends[1].shape));
    shaft.side_count = 0;
    double width = lesser(convex_width(&ends[0].shape), convex_width(&ends[1].shape));
    double reach = greater(vec_largest(shaft.bounds.min), vec_largest(shaft.bounds.max));
    double grazing = lesser(greater(GRAZING_SHARE * width, 2 * FLT_EPSILON * reach),
                            greater(ends[0].slack_m, ends[1].slack_m));
    for (int i = 0; i < 2; i++)
        shaft.sides[shaft.side_count++] = inset(other_half(ends[i].plane), ends[i].slack_m);
    for (int i = 0; i < 2; i++)
        for (int edge = 0; edge < ends[i].shape.count && shaft.side_count < MOST_SIDES; edge++)
            if (vec_length(convex_edge(&ends[i].shape, edge)) > grazing)
                shaft.sides[shaft.side_count++] =
                    inset(side_on_edge(&ends[i], edge, &ends[1 - i].shape), grazing);
    volume_search search;
    volume_search_begin(&search, world, &shaft);
    return volume_search_next(&search) == NONE;
}
