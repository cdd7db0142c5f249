/* The hot spots of surfaces: the small parts on which narrow beams and near lamps put much light,
 * and which evenly spread points would miss. Pilot photons find them.
 *
 * A Z-order curve runs through each triangle of a surface in turn, so that one number from 0 to 1
 * names a point, and lengths on the curve are fractions of the area. A hot spot is a span of the
 * curve in which the photons crowd. The spans only stratify a surface, and cannot bias its mean. */
#ifndef SIM_RECEIVERS_HOT_SPOTS_H
#define SIM_RECEIVERS_HOT_SPOTS_H

#include "sim/geometry/groups.h"
#include "sim/receivers/gather.h"

typedef struct curve_span {
    double from, to;
} curve_span;

/* The spans of one side of one surface. They ascend, each from one photon to the next. */
typedef struct hot_spots {
    size_t count;
    const curve_span *spans;
} hot_spots;

/* Gives two lists for each group, front and back, in the job's scratch memory. */
lambert_status hot_spots_find(job *j, const world *w, const triangle_groups *groups,
                              hot_spots **by_side);

/* Whether a point of a group is in one of its hot spots. */
bool is_in_hot_spot(hot_spots spots, const triangle_groups *groups, const mesh *m, size_t group,
                    group_point point);

/* A point in the hot spots for a uniform `u`. `weight` is the inverse of its density by fraction of
 * the group's area. */
group_point draw_in_hot_spots(hot_spots spots, const triangle_groups *groups, const mesh *m,
                              size_t group, double u, double *weight);

#endif
